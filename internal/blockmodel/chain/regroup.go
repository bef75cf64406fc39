package chain

import (
	"math"
	"slices"
)

const (
	// mergeShare is how often two groups are proposed a merge rather than a new deal.
	mergeShare = 0.9
	// uniformShare is how often the anchors are any two nodes.
	uniformShare = 0.2
)

// regroup picks two nodes. If they share a group it proposes to split it
// between them, and otherwise to merge their groups or to deal both anew.
// Nodes are dealt one by one, each by its probability given those before it
// (sequential allocation), so the reverse move's probability is known.
//
// Each move is accepted if the rest of its log acceptance ratio exceeds bar.
func (c *Chain) regroup() {
	i, j := c.anchors()
	side := c.side(i)
	bar := -c.random.ExpFloat64()
	switch together := c.slot[i] == c.slot[j]; {
	case i == j || c.side(j) != side || together && c.full(side):
	case together:
		c.split(i, j, bar+c.coldness*c.countRise(side, 1)-math.Log(mergeShare))
	case c.random.Float64() < mergeShare:
		c.merge(i, j, bar+c.coldness*c.countRise(side, -1)+math.Log(mergeShare))
	default:
		c.redeal(i, j, bar)
	}
}

// anchors picks two nodes that are likely to be alike: mostly the ends of a
// walk of two steps. The choice ignores the partition, so it cancels from acceptance ratios.
func (c *Chain) anchors() (i, j int) {
	if c.Graph.EdgeCount() == 0 || c.random.Float64() < uniformShare {
		return c.random.IntN(len(c.slot)), c.random.IntN(len(c.slot))
	}
	way := c.random.IntN(len(c.ways))
	there, back := c.ways[way], c.ways[c.opposite(way)]
	i = c.pick(back.Neighbors)
	return i, c.pick(back.Row(c.pick(there.Row(i))))
}

func (c *Chain) pick(nodes []int32) int { return int(nodes[c.random.IntN(len(nodes))]) }

func (c *Chain) split(i, j int, bar float64) {
	a, b := int(c.slot[i]), c.vacant(c.side(i))
	before := c.energyAround(a, b)
	c.gather(i, j, a, b)
	if proposal := c.deal(false, math.Inf(-1)); c.coldness*(before-c.energyAround(a, b))-proposal > bar {
		c.keep(a, b)
	} else {
		c.restore()
	}
}

func (c *Chain) merge(i, j int, bar float64) {
	a, b := int(c.slot[i]), int(c.slot[j])
	// The reverse proposal's probability is at most 1, so most merges fail without it.
	if bar += c.coldness * (c.mergedEnergy(a, b) - c.energyAround(a, b)); bar >= 0 {
		return
	}
	c.gather(i, j, a, b)
	if c.deal(true, bar) <= bar {
		c.restore()
		return
	}
	c.pour(b, a)
	c.keep(b, a)
}

func (c *Chain) redeal(i, j int, bar float64) {
	d, a, b := &c.dealing, int(c.slot[i]), int(c.slot[j])
	bar -= c.coldness * c.energyAround(a, b)
	c.gather(i, j, a, b)
	bar += c.deal(false, math.Inf(-1))
	bar += c.coldness * c.energyAround(a, b)
	d.proposed = d.proposed[:0]
	for _, m := range d.members {
		d.proposed = append(d.proposed, d.member(c, int(m.node)))
	}
	if bar >= 0 || slices.Equal(d.proposed, d.members) || c.deal(true, bar) <= bar {
		c.restore()
		return
	}
	d.members, d.proposed = d.proposed, d.members
	c.deal(true, math.Inf(-1))
	c.keep(a, b)
}

// keep finishes a move of nodes from one slot to another.
func (c *Chain) keep(from, to int) {
	c.largest = max(c.largest, c.size[from], c.size[to])
	c.refresh(from)
	c.refresh(to)
	c.settle(from, to)
}
