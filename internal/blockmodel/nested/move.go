package nested

import "slices"

// move takes a tallied set of items from one group to another. It has a step
// for each level up to the first at which both groups have the same ancestor.
type move struct {
	level int
	side  uint8
	steps []step
}

// step is the effect of a move on one level.
type step struct {
	from, to int32
	// source and target are the new totals of those groups. Only target counts if they are the same.
	source, target totals
	// items and groups are the changes in the level's numbers of them.
	items, groups int
}

// plan prepares the move of the set that level l has tallied, whose totals are given.
func (c *Chain) plan(l int, set totals, from, to int32) {
	m := &c.move
	m.level, m.side, m.steps = l, c.levels[l].groups[from].side, m.steps[:0]
	// lost and gained are the changes in size and diagonal, which come from the level below.
	lost, gained, items := set, set, 0
	for k, lv := range c.levels[l:] {
		s := step{from: from, to: to, items: items}
		source, target := lv.groups[from].totals, lv.groups[to].totals
		if from == to {
			s.target = target
			s.target.size += gained.size - lost.size
			s.target.diagonal += gained.diagonal - lost.diagonal
			m.steps = append(m.steps, s)
			return
		}
		if k > 0 {
			c.tallyFromBelow(l + k)
		}
		lost.inside, gained.inside = set.inside+lv.tally.both(from), set.inside+lv.tally.both(to)
		s.source, s.target = source.plus(-1, lost), target.plus(1, gained)
		lost.size, gained.size = 1-min(1, s.source.size), min(1, s.target.size)-min(1, target.size)
		lost.diagonal, gained.diagonal = lost.inside, gained.inside
		s.groups = gained.size - lost.size
		m.steps, items = append(m.steps, s), s.groups
		above := c.levels[l+k+1]
		from, to = above.groupOf[from], above.groupOf[to]
	}
}

func (c *Chain) tallyFromBelow(l int) {
	below, lv := &c.levels[l-1].tally, c.levels[l]
	lv.tally.reset()
	for _, t := range below.groups {
		for dir := range c.adjacency {
			lv.tally.add(lv.groupOf[t], dir, below.count[t][dir])
		}
	}
}

// delta returns the change in H from the planned move.
func (c *Chain) delta() (delta float64) {
	for k := range c.move.steps {
		s, l := &c.move.steps[k], c.move.level+k
		lv := c.levels[l]
		if s.items != 0 || s.groups != 0 {
			items, groups := lv.items[c.move.side], len(lv.active[c.move.side])
			delta += c.countEnergy(items+s.items, groups+s.groups) - c.countEnergy(items, groups)
		}
		delta += c.totalsDelta(l, s.to, s.from, s.target)
		if s.from != s.to {
			delta += c.totalsDelta(l, s.from, s.to, s.source) + c.linksDelta(l, s)
		}
	}
	return delta
}

// totalsDelta returns the change in H as group r takes new totals and keeps its links, apart from its blocks with the group other.
func (c *Chain) totalsDelta(l int, r, other int32, after totals) float64 {
	lv := c.levels[l]
	g := &lv.groups[r]
	if after == g.totals {
		return 0
	}
	delta := c.groupEnergy(l, after) - c.groupEnergy(l, g.totals)
	if l == 0 || after.size == g.size {
		return delta // only above the nodes does a block's energy depend on its groups' sizes
	}
	for dir := range c.adjacency {
		for _, block := range g.links[dir].cells {
			if block.count != 0 && block.group != other {
				n, links := lv.groups[block.group].size, int(block.count)
				delta += c.logMultiset(after.size*n, links) - c.logMultiset(g.size*n, links)
			}
		}
	}
	return delta
}

// linksDelta returns the change in H as the tallied links change blocks, once the two groups have their new sizes.
func (c *Chain) linksDelta(l int, s *step) (delta float64) {
	lv := c.levels[l]
	source, target, count := &lv.groups[s.from], &lv.groups[s.to], lv.tally.count
	for dir := range c.adjacency {
		out, in := &source.links[dir], &target.links[dir]
		for _, t := range lv.tally.groups {
			k := int(count[t][dir])
			if k == 0 || t == s.from || t == s.to {
				continue
			}
			left, joined := out.get(t), in.get(t)
			if l == 0 {
				delta += c.logFactorial(left) - c.logFactorial(left-k) + c.logFactorial(joined) - c.logFactorial(joined+k)
				continue
			}
			n := lv.groups[t].size
			delta += c.logMultiset(s.source.size*n, left-k) - c.logMultiset(s.source.size*n, left) +
				c.logMultiset(s.target.size*n, joined+k) - c.logMultiset(s.target.size*n, joined)
		}
		between := out.get(s.to)
		change := int(count[s.from][c.opposite(dir)] - count[s.to][dir])
		delta += c.blockEnergy(l, s.source.size*s.target.size, between+change) - c.blockEnergy(l, source.size*target.size, between)
	}
	return delta
}

// apply makes the planned move. items is the set, and may be the whole member list of its group.
func (c *Chain) apply(items []int32) {
	m := &c.move
	lv := c.levels[m.level]
	for _, item := range slices.Backward(items) {
		lv.leave(item)
		lv.join(item, m.steps[0].to)
	}
	for k := range m.steps {
		s, lv := &m.steps[k], c.levels[m.level+k]
		lv.items[m.side] += s.items
		opened := lv.groups[s.to].size == 0
		lv.groups[s.to].totals = s.target
		if s.from == s.to {
			return
		}
		lv.groups[s.from].totals = s.source
		c.moveLinks(lv, s.from, s.to)
		above := c.levels[m.level+k+1]
		if opened {
			lv.free = lv.free[:len(lv.free)-1]
			lv.activate(s.to, m.side)
			above.join(s.to, above.groupOf[s.to])
		}
		if s.source.size == 0 {
			lv.deactivate(s.from)
			above.leave(s.from)
		}
	}
}

func (c *Chain) moveLinks(lv *level, from, to int32) {
	for dir := range c.adjacency {
		link := func(r, t, count int32) {
			if r != t && count != 0 {
				lv.groups[r].links[dir].add(t, count)
				lv.groups[t].links[c.opposite(dir)].add(r, count)
			}
		}
		for _, t := range lv.tally.groups {
			link(from, t, -lv.tally.count[t][dir])
			link(to, t, lv.tally.count[t][dir])
		}
	}
}
