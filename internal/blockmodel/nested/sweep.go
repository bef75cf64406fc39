package nested

import (
	"context"
	"math"
)

const (
	// A single item is proposed a new group, or else any group of its side, with these probabilities.
	newGroupShare = 0.01
	uniformShare  = 0.02
	// siblingShare is how often a new group is proposed the parent of the group that it comes from, rather than any.
	siblingShare = 0.8
	// itemsPerMergeSplit sets the merge-split proposals in a sweep.
	itemsPerMergeSplit = 16
	// checkEvery is the number of moves between looks at the context.
	checkEvery = 1024
)

// Sweep proposes a move for each item of each level, and some merges and
// splits. The moves of a level leave its items unchanged, so their number may depend on those.
func (c *Chain) Sweep(ctx context.Context) error { return c.sweepFrom(ctx, 0) }

func (c *Chain) sweepFrom(ctx context.Context, first int) error {
	for l := first; l < len(c.levels)-1 && (l == 0 || !c.levels[l-1].isRoot()); l++ {
		items := c.levels[l].itemCount()
		for k := range items {
			if k%checkEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			if l == 0 {
				c.moveItem(0, int32(k))
			} else {
				c.moveItem(l, c.randomItem(l))
			}
			if k%itemsPerMergeSplit == 0 {
				c.mergeSplit(l)
			}
		}
	}
	return nil
}

// item returns the kth item of a level.
func (c *Chain) item(l, k int) int32 {
	if l == 0 {
		return int32(k)
	}
	return c.levels[l-1].activeGroup(k)
}

func (c *Chain) randomItem(l int) int32 { return c.item(l, c.random.IntN(c.levels[l].itemCount())) }

func (c *Chain) pick(from []int32) int32 { return from[c.random.IntN(len(from))] }

// degree returns an item's links with other items in one direction.
func (c *Chain) degree(l int, item int32, dir int) int {
	if l == 0 {
		return c.adjacency[dir].Degree(int(item))
	}
	g := &c.levels[l-1].groups[item]
	return g.stubs[dir] - c.insideStubs(g)
}

// insideStubs returns the part of a group's stubs, in each direction, that end inside it.
func (c *Chain) insideStubs(g *group) int { return g.inside * 2 / len(c.adjacency) }

// neighbor returns the item at the far end of an item's kth link in one direction.
func (c *Chain) neighbor(l int, item int32, dir, k int) int32 {
	if l == 0 {
		return c.adjacency[dir].Row(int(item))[k]
	}
	return c.levels[l-1].groups[item].links[dir].at(k)
}

// randomNeighbor follows a random link of an item, in either direction. It returns -1 if there is none.
func (c *Chain) randomNeighbor(l int, item int32) (neighbor int32, dir int) {
	out, in := c.degree(l, item, 0), 0
	if c.Graph.Directed {
		in = c.degree(l, item, 1)
	}
	if out+in == 0 {
		return -1, 0
	}
	k := c.random.IntN(out + in)
	if k >= out {
		return c.neighbor(l, item, 1, k-out), 1
	}
	return c.neighbor(l, item, 0, k), 0
}

// proposeGroup picks the group of one of an item's neighbours, or a group that
// links with that one (Peixoto, 2014, https://doi.org/10.1103/PhysRevE.89.012804).
func (c *Chain) proposeGroup(l int, item int32) int32 {
	lv := c.levels[l]
	neighbor, dir := c.randomNeighbor(l, item)
	u := c.random.Float64()
	if neighbor < 0 || u < uniformShare {
		return c.pick(lv.active[c.itemSide(l, item)])
	}
	t := lv.groupOf[neighbor]
	if u < uniformShare+(1-uniformShare)*c.adjacentShare {
		return t
	}
	g, back := &lv.groups[t], c.opposite(dir)
	if k := c.random.IntN(g.stubs[back]) - c.insideStubs(g); k >= 0 {
		return g.links[back].at(k)
	}
	return t
}

// proposalProbability returns the chance that proposeGroup gives the tallied item the group s.
func (c *Chain) proposalProbability(l int, s int32) float64 {
	lv := c.levels[l]
	g := &lv.groups[s]
	uniform, twoSteps, degree := 1/float64(len(lv.active[g.side])), 0.0, 0
	for _, t := range lv.tally.groups {
		for dir := range c.adjacency {
			if k := int(lv.tally.count[t][dir]); k > 0 {
				links := g.links[dir].get(t)
				if t == s {
					links = c.insideStubs(g)
				}
				twoSteps += float64(k) * float64(links) / float64(lv.groups[t].stubs[c.opposite(dir)])
				degree += k
			}
		}
	}
	if degree == 0 {
		return uniform
	}
	share := c.adjacentShare
	return uniformShare*uniform + (1-uniformShare)*(share*float64(lv.tally.both(s))+(1-share)*twoSteps)/float64(degree)
}

// proposeNewGroup returns an empty group for some members of group r, under a random parent.
func (c *Chain) proposeNewGroup(l int, r int32) int32 {
	above := c.levels[l+1]
	if c.random.Float64() < siblingShare {
		return c.vacant(l, above.groupOf[r])
	}
	return c.vacant(l, c.pick(above.active[c.levels[l].groups[r].side]))
}

// parentProbability returns the chance that proposeNewGroup(l, r) picks the parent of group s.
func (c *Chain) parentProbability(l int, r, s int32) float64 {
	above := c.levels[l+1]
	parent := above.groupOf[s]
	probability := (1 - siblingShare) / float64(len(above.active[above.groups[parent].side]))
	if above.groupOf[r] == parent {
		probability += siblingShare
	}
	return probability
}

// onlyChild reports whether closing group r would also close its parent. No move reverses that, so none does it.
func (c *Chain) onlyChild(l int, r int32) bool {
	above := c.levels[l+1]
	return above.groups[above.groupOf[r]].size == 1
}

// moveItem is a Metropolis-Hastings move of one item to another group, which may be new.
func (c *Chain) moveItem(l int, item int32) {
	lv := c.levels[l]
	from := lv.groupOf[item]
	opens, closes := c.random.Float64() < newGroupShare, lv.groups[from].size == 1
	if opens && (closes || lv.groupCount() == MaxGroups) || closes && c.onlyChild(l, from) {
		return
	}
	var to int32
	if opens {
		to = c.proposeNewGroup(l, from)
	} else if to = c.proposeGroup(l, item); to == from {
		return
	}
	items := []int32{item}
	set := c.tallyItems(l, items)
	c.plan(l, set, from, to)
	// The move stands if the reverse proposal's probability exceeds needed = u exp(ΔH) P(forward proposal).
	needed := math.Exp(c.delta() - c.random.ExpFloat64())
	if opens {
		needed *= newGroupShare * c.parentProbability(l, from, to)
	} else if needed*uniformShare*(1-newGroupShare) < float64(len(lv.active[c.move.side])) {
		// Otherwise even the uniform part of the proposal leaves needed at 1 or more, and the move fails.
		needed *= (1 - newGroupShare) * c.proposalProbability(l, to)
	}
	switch {
	case needed >= 1: // rejected
	case closes:
		if newGroupShare*c.parentProbability(l, to, from) > needed {
			c.apply(items)
		}
	default:
		// The reverse probability is read from the tables after the move.
		if c.apply(items); (1-newGroupShare)*c.proposalProbability(l, from) <= needed {
			c.plan(l, set, to, from)
			c.apply(items)
		}
	}
}
