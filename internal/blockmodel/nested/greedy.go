package nested

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// mergeCandidates is how many partners are tried for each group's merge.
	mergeCandidates = 5
	// mergeShare is the most merges in a stage, as a share of the groups.
	mergeShare = 0.35
	// A stage stops sweeping once under settledShare of the items move.
	settledShare = 0.005
	// minGain keeps rounding error from passing for a gain.
	minGain = 1e-6
)

// stage is a partition of a level on the way from a group for each item to a single one.
type stage struct {
	labels []int32
	groups int
	energy float64 // with no further level but the root
}

func (s stage) label(item int32) int32 { return s.labels[item] }

// agglomerate takes level l from a group for each item down to a single one.
// It returns the stages, and the index of the one with the lowest H.
func (c *Chain) agglomerate(ctx context.Context, l int) (stages []stage, best int, err error) {
	c.levels = c.levels[:l]
	c.push(func(item int32) int32 { return item })
	c.pushRoot()
	for lv := c.levels[l]; ; {
		if lv.groupCount() <= MaxGroups {
			stages = append(stages, stage{slices.Clone(lv.groupOf), lv.groupCount(), c.Energy()})
			if stages[len(stages)-1].energy < stages[best].energy {
				best = len(stages) - 1
			}
		}
		if lv.isRoot() {
			return stages, best, nil
		}
		if _, err := c.mergeBest(ctx, l, true); err != nil {
			return nil, 0, err
		}
		if err := c.refine(ctx, l); err != nil {
			return nil, 0, err
		}
	}
}

// descend makes merges and moves that lower H, at each level from the given one up.
func (c *Chain) descend(ctx context.Context, from int) error {
	for l := from; l < len(c.levels)-1; l++ {
		for merged := 1; merged > 0 && !c.levels[l].isRoot(); {
			var err error
			if merged, err = c.mergeBest(ctx, l, false); err != nil {
				return err
			}
			if err := c.refine(ctx, l); err != nil {
				return err
			}
		}
	}
	return nil
}

// candidate returns a group that an item might join, or -1.
func (c *Chain) candidate(l int, item int32) int32 {
	if j := c.similarItem(l, item); j >= 0 {
		return c.levels[l].groupOf[j]
	}
	return -1
}

// bestTarget returns the one of some groups to which the tallied set is best moved, or -1, and the change in H.
func (c *Chain) bestTarget(l int, set totals, from int32, candidates []int32) (best int32, lowest float64) {
	best, lowest = -1, math.Inf(1)
	for k, to := range candidates {
		if to >= 0 && to != from && !slices.Contains(candidates[:k], to) {
			c.plan(l, set, from, to)
			if delta := c.delta(); delta < lowest {
				best, lowest = to, delta
			}
		}
	}
	return best, lowest
}

// mergeBest makes the best merges of disjoint pairs of groups, and returns their number.
// It makes those that lower H or, with force and if they are few, also others.
func (c *Chain) mergeBest(ctx context.Context, l int, force bool) (merged int, err error) {
	type merge struct {
		from, to int32
		delta    float64
	}
	lv := c.levels[l]
	groups, gains := lv.groupCount(), 0
	merges := make([]merge, 0, groups)
	for k := range groups {
		if k%checkEvery == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		from := lv.activeGroup(k)
		g := &lv.groups[from]
		candidates := [mergeCandidates]int32{c.pick(lv.active[g.side])}
		for i := 1; i < len(candidates); i++ {
			candidates[i] = c.candidate(l, c.pick(g.members))
			if candidates[i] == from {
				candidates[i] = c.proposeGroup(l, c.pick(g.members))
			}
		}
		if to, delta := c.bestTarget(l, c.tallyGroup(l, from), from, candidates[:]); to >= 0 {
			merges = append(merges, merge{from, to, delta})
			if delta < -minGain {
				gains++
			}
		}
	}
	slices.SortStableFunc(merges, func(a, b merge) int { return cmp.Compare(a.delta, b.delta) })
	if !force || gains > groups/20 {
		merges = merges[:gains]
	}
	used := make([]bool, len(lv.groups))
	for _, m := range merges {
		if used[m.from] || used[m.to] {
			continue
		}
		if c.plan(l, c.tallyGroup(l, m.from), m.from, m.to); !force && c.delta() > -minGain {
			continue
		}
		c.apply(lv.groups[m.from].members)
		used[m.from], used[m.to] = true, true
		if merged++; float64(merged+1) > mergeShare*float64(groups) {
			break
		}
	}
	return merged, ctx.Err()
}

// refine moves single items where that lowers H. Tiny groups get one sweep, since merges will replace them.
func (c *Chain) refine(ctx context.Context, l int) error {
	lv := c.levels[l]
	sweeps := 3
	if 10*lv.groupCount() > lv.itemCount() {
		sweeps = 1
	}
	for range sweeps {
		moved := 0
		for k := range lv.itemCount() {
			if k%checkEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			items := []int32{c.item(l, k)}
			from, set := lv.groupOf[items[0]], c.tallyItems(l, items)
			candidates := []int32{c.mostLinked(lv), c.candidate(l, items[0])}
			if to, delta := c.bestTarget(l, set, from, candidates); delta < -minGain {
				c.plan(l, set, from, to)
				c.apply(items)
				moved++
			}
		}
		if float64(moved) <= settledShare*float64(lv.itemCount()) {
			break
		}
	}
	return nil
}

// mostLinked returns the group that has most links with the tallied item, or -1 if the item cannot join any such.
func (c *Chain) mostLinked(lv *level) int32 {
	if c.Graph.Bipartite() {
		return -1
	}
	best, most := int32(-1), 0
	for _, t := range lv.tally.groups {
		if links := lv.tally.both(t); links > most {
			best, most = t, links
		}
	}
	return best
}
