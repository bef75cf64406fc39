package chain

import "math"

// Draw is one sampled partition with its block tables. Nothing may change it.
type Draw struct {
	// Group gives each node's group, and Sizes each group's number of nodes.
	Group Partition
	Sizes []int32
	// Energy is H: minus the log posterior, up to a constant.
	Energy float64
	// Counts[a*len(Sizes)+b] is the number of links from group a to group b.
	Counts []int32
	// Rates is laid out like Counts. It holds a pair's probability or, in the
	// corrected model, its expected links divided by both nodes' propensities.
	Rates []float32
	// Stubs adds up each group's degrees, out and in, in the corrected model.
	Stubs [][2]int
	// FirstSide is the number of groups on a bipartite graph's first side,
	// which come before the others. It is 0 for other graphs.
	FirstSide int
	// Directed says that blocks are ordered pairs of groups.
	Directed bool
}

// Links returns the number of links from group a to group b, or between them if the graph is undirected.
func (d *Draw) Links(a, b int) int64 { return int64(d.Counts[a*len(d.Sizes)+b]) }

// Pairs returns the number of node pairs that [Draw.Links] counts among.
func (d *Draw) Pairs(a, b int) int64 {
	n := int64(d.Sizes[a])
	switch {
	case d.FirstSide > 0 && (a < d.FirstSide) == (b < d.FirstSide):
		return 0
	case a != b:
		return n * int64(d.Sizes[b])
	case d.Directed:
		return n * (n - 1)
	default:
		return n * (n - 1) / 2
	}
}

// DrawMemory returns the bytes that a [Draw] holds.
func DrawMemory(nodes, groups int64) int64 { return 192 + 2*nodes + 20*groups + 8*groups*groups }

// groupOf numbers the slots in use without gaps, first side first.
func (c *Chain) groupOf(slot int) int {
	return slot>>(c.sides-1) + c.sideOf(slot)*c.count[0]
}

// Partition returns a copy of where the chain stands.
func (c *Chain) Partition() Partition {
	groups := make(Partition, len(c.slot))
	for i, a := range c.slot {
		groups[i] = uint16(c.groupOf(int(a)))
	}
	return groups
}

// Draw records where the chain stands, in O(nodes + groups^2).
func (c *Chain) Draw() *Draw {
	groups := c.Groups()
	d := &Draw{
		Group: c.Partition(), Sizes: make([]int32, groups), Energy: c.Energy(), Directed: c.Graph.Directed,
		Counts: make([]int32, groups*groups), Rates: make([]float32, groups*groups),
	}
	if c.sides == 2 {
		d.FirstSide = c.count[0]
	}
	if c.Corrected {
		d.Stubs = make([][2]int, groups)
	}
	for a, size := range c.size[:c.slots] {
		if size == 0 {
			continue
		}
		group, links := c.groupOf(a), c.row(c.opposite(0), a)
		d.Sizes[group] = size
		if c.Corrected {
			d.Stubs[group] = [2]int{c.stubs[a][0], c.stubs[a][c.opposite(0)]}
		}
		for b := c.firstPartner(a); b < c.vacant(c.firstPartner(a)); b += c.sides {
			cell := group*groups + c.groupOf(b)
			d.Counts[cell] = links[b]
		}
	}
	for a := range groups {
		for b := range groups {
			d.Rates[a*groups+b] = float32(c.rate(d, a, b, 0))
		}
	}
	return d
}

// rate returns the entry of Rates for groups a and b, were their block to lose so many links.
func (m *Model) rate(d *Draw, a, b, lost int) float64 {
	pairs, links := float64(d.Pairs(a, b)), float64(d.Links(a, b)-int64(lost))
	if pairs == 0 {
		return 0
	}
	if !m.Corrected {
		return (links + 1) / (pairs + 2)
	}
	// Propensities are a scaled Dirichlet: one node's mean is n (degree + 1) / (n + stubs).
	sizeA, sizeB := float64(d.Sizes[a]), float64(d.Sizes[b])
	massA, massB := sizeA+float64(d.Stubs[a][0]-lost), sizeB+float64(d.Stubs[b][1]-lost)
	if a == b {
		pairs = m.pairsInside(int(d.Sizes[a]))
		if !d.Directed {
			// Both ends count towards one total, and the two propensities are correlated.
			massA -= float64(lost)
			massB = massA + 1
		}
	}
	return (links + 1) / (pairs + m.sparsity) * sizeA / massA * sizeB / massB
}

// Unlinked returns the score that the linked nodes i and j would have in d
// were they not linked, and the weight that turns a draw for the graph into
// one for the graph without that link.
func (m *Model) Unlinked(d *Draw, i, j int) (score, weight float64) {
	a, b := int(d.Group[i]), int(d.Group[j])
	rate := m.rate(d, a, b, 1)
	if m.Corrected {
		rate *= float64(m.Graph.Out.Degree(i)) * float64(m.Graph.In.Degree(j))
		return Chance(rate), 1 / rate
	}
	links := d.Links(a, b)
	return rate, float64(d.Pairs(a, b)-links+1) / float64(links)
}

// Chance returns 1 - exp(-rate), the probability that a Poisson count is not 0.
func Chance(rate float64) float64 {
	if rate < 1.0/16 { // the series is then good to 1e-11
		return rate * (1 - rate*(1.0/2-rate*(1.0/6-rate*(1.0/24-rate*(1.0/120-rate*(1.0/720))))))
	}
	return 1 - math.Exp(-rate)
}
