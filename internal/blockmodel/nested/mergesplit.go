package nested

import (
	"math"
)

const (
	// A merge or split of more than fullRateSize items is tried less often, in proportion to its cost.
	fullRateSize = 6
	// anyItemShare is how often a similar item is any item.
	anyItemShare = 0.1
)

// similarItem returns an item that is likely to be like item i, or -1: any item, a
// neighbour, or a neighbour's neighbour. The choice ignores the level's partition.
func (c *Chain) similarItem(l int, i int32) int32 {
	j, dir := c.randomNeighbor(l, i)
	switch u := c.random.Float64(); {
	case j < 0 || u < anyItemShare:
		if j = c.randomItem(l); c.itemSide(l, j) != c.itemSide(l, i) {
			return -1
		}
		return j
	case u < anyItemShare+(1-anyItemShare)*c.adjacentShare:
		return j
	}
	back := c.opposite(dir)
	return c.neighbor(l, j, back, c.random.IntN(c.degree(l, j, back)))
}

// partnerProbability returns the chance that similarItem(l+1, r) is s, for two groups of level l.
func (c *Chain) partnerProbability(l int, r, s int32) float64 {
	lv := c.levels[l]
	uniform, degree, oneStep, twoSteps := 1/float64(lv.groupCount()), 0, 0, 0.0
	for dir := range c.adjacency {
		degree, oneStep = degree+c.degree(l+1, r, dir), oneStep+lv.groups[r].links[dir].get(s)
		for _, block := range lv.groups[r].links[dir].cells {
			if block.count != 0 {
				twoSteps += float64(block.count) * float64(lv.groups[s].links[dir].get(block.group)) / float64(c.degree(l+1, block.group, c.opposite(dir)))
			}
		}
	}
	if degree == 0 {
		return uniform
	}
	return anyItemShare*uniform + (1-anyItemShare)*(c.adjacentShare*float64(oneStep)+(1-c.adjacentShare)*twoSteps)/float64(degree)
}

// mergeSplit picks an item, and a second one from its group or from a similar
// group. It proposes to split the group between the two by sequential allocation (Dahl
// and Newcomb, 2022, https://doi.org/10.1080/00949655.2021.1998502), or to merge both groups.
//
// The acceptance ratio of splitting s off r, and the inverse of that of merging them, is
//
//	exp(-ΔH) P(partner s | r) (n_r + n_s) / (n_s P(parent of s) P(allocation)).
//
// The test is ln u < ln ratio. threshold starts as ln u, and takes in each term once it is known.
func (c *Chain) mergeSplit(l int) {
	lv, i := c.levels[l], c.randomItem(l)
	r := lv.groupOf[i]
	s, size, merging := r, lv.groups[r].size, c.random.IntN(2) == 0
	if merging {
		if s = c.similarItem(l+1, r); s < 0 || s == r {
			return
		}
		size += lv.groups[s].size
	}
	// The size is the same in both directions, so it cancels from the acceptance ratio.
	switch j, threshold := c.pick(lv.groups[s].members), -c.random.ExpFloat64(); {
	case j == i || c.random.IntN(size) >= fullRateSize:
	case !merging && lv.groupCount() < MaxGroups:
		c.split(l, i, j, threshold)
	case merging && !c.onlyChild(l, s):
		c.merge(l, i, j, threshold)
	}
}

// split moves j's half to a new group, if the log acceptance ratio exceeds threshold.
func (c *Chain) split(l int, i, j int32, threshold float64) {
	lv := c.levels[l]
	r := lv.groupOf[i]
	s := c.proposeNewGroup(l, r)
	threshold += c.allocate(l, i, j, math.Inf(-1))
	moved := c.allocation.moved
	threshold += math.Log(c.parentProbability(l, r, s) * float64(len(moved)) / float64(lv.groups[r].size))
	// Labelling the half as s for a moment tells its inside links from those with the rest of r.
	for _, item := range moved {
		lv.groupOf[item] = s
	}
	set := c.tallyItems(l, moved)
	set.inside += c.takeInside(&lv.tally, s)
	for _, item := range moved {
		lv.groupOf[item] = r
	}
	c.plan(l, set, r, s)
	if threshold += c.delta(); threshold >= 0 {
		return
	}
	// The reverse probability is read from the tables after the move.
	if c.apply(moved); math.Log(c.partnerProbability(l, r, s)) <= threshold {
		c.plan(l, c.tallyGroup(l, s), s, r)
		c.apply(moved)
	}
}

// merge moves j's group into i's, if the log acceptance ratio exceeds threshold.
func (c *Chain) merge(l int, i, j int32, threshold float64) {
	lv := c.levels[l]
	r, s := lv.groupOf[i], lv.groupOf[j]
	c.plan(l, c.tallyGroup(l, s), s, r)
	share := float64(lv.groups[s].size) / float64(lv.groups[r].size+lv.groups[s].size)
	threshold += c.delta() + math.Log(c.partnerProbability(l, r, s)/(share*c.parentProbability(l, r, s)))
	// The reverse allocation's probability is at most 1, so most merges fail without it.
	if threshold < 0 && c.allocate(l, i, j, threshold) > threshold {
		c.tallyGroup(l, s)
		c.apply(lv.groups[s].members)
	}
}
