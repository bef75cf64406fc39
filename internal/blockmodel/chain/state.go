package chain

import (
	"math/rand/v2"

	"github.com/graphodds/graphodds/internal/blockmodel/kernel"
)

// Partition gives each node's group. Groups are numbered from 0 without gaps.
type Partition []uint16

// Chain is a partition with the tables that its moves need.
//
// Groups live in slots. In a bipartite graph even slots belong to the first
// side and odd ones to the second. A side's groups fill its lowest slots, and
// its next slot is vacant: that is the one new group that a move can open.
type Chain struct {
	*Model
	random *rand.Rand
	// beta is the inverse temperature: the chain samples exp(-beta H). It is 1 except in a hot replica.
	beta float64

	slot   []uint16 // of each node
	count  [2]int   // groups on each side
	slots  int      // in use, the vacant ones included
	stride int      // allocated; the last is never in use, and holds unallocated nodes during a split

	size    []int32
	largest int32    // at least the largest size, while the cache is valid
	stubs   [][2]int // a group's total degree in each direction
	// links[(dir*stride+b)*stride+a] counts the links that a's nodes have
	// to b's (dir 0) or, in a directed graph, from them (dir 1).
	links []int32

	tally      neighborCounts
	logWeight  []float64
	cache      joinCache
	allocation allocation
	densities  densities
}

// New returns a chain at the partition start.
func New(m *Model, start Partition, random *rand.Rand) *Chain {
	c := &Chain{Model: m, beta: 1, random: random, slot: make([]uint16, len(start))}
	c.tally.links = make([]kernel.Link, m.maxDegree)
	c.load(start)
	return c
}

// Memory bounds the bytes that a chain holds.
func Memory(nodes, groups int64) int64 {
	stride := groups + groups/8 + 2*kernel.Lanes
	return 64*nodes + 48*stride*stride
}

// load rebuilds every table from labels, which may have gaps and may be c.slot.
// A label used on both sides makes two groups.
func (c *Chain) load(labels []uint16) {
	top := 0
	for _, label := range labels {
		top = max(top, int(label))
	}
	slotOf := make([]uint16, 2*(top+1)) // plus one
	c.count = [2]int{}
	for i, label := range labels {
		side := c.side(i)
		known := &slotOf[2*int(label)+side]
		if *known == 0 {
			if !c.full(side) {
				c.count[side]++
			}
			*known = uint16(c.vacant(side) - c.sides + 1)
		}
		c.slot[i] = *known - 1
	}
	c.slots = c.sides * (max(c.count[0], c.count[1]) + 1)
	c.makeTables()
	c.recount()
}

// makeTables makes empty tables, with room for a few more groups.
func (c *Chain) makeTables() {
	c.stride = kernel.Padded(c.slots + c.slots/8 + 4)
	c.size = make([]int32, c.stride)
	c.stubs = make([][2]int, c.stride)
	c.links = make([]int32, len(c.adjacency)*c.stride*c.stride)
	c.logWeight = make([]float64, c.stride)
	c.tally.count = make([]int32, len(c.adjacency)*c.stride)
	c.tally.rows = make([]int32, 0, len(c.tally.count)+1)
	c.cache = joinCache{}
}

// recount fills the tables from the nodes' slots.
func (c *Chain) recount() {
	clear(c.size)
	clear(c.stubs)
	clear(c.links)
	for i, a := range c.slot {
		c.size[a]++
		for dir, adjacency := range c.adjacency {
			c.stubs[a][dir] += adjacency.Degree(i)
			row := c.row(c.opposite(dir), int(a))
			for _, j := range adjacency.Row(i) {
				row[c.slot[j]]++
			}
		}
	}
	if !c.Graph.Directed { // a link inside a group was counted at both ends
		for a := range c.slots {
			c.links[a*c.stride+a] /= 2
		}
	}
	c.cache.valid = false
}

func (c *Chain) row(dir, b int) []int32 {
	return c.links[(dir*c.stride+b)*c.stride:][:c.slots]
}

func (c *Chain) opposite(dir int) int { return len(c.adjacency) - 1 - dir }

func (c *Chain) vacant(side int) int { return c.count[side]*c.sides + side }

func (c *Chain) full(side int) bool { return c.count[side] == MaxGroups/c.sides }

func (c *Chain) sideOf(slot int) int { return slot & (c.sides - 1) }

// firstPartner returns the lowest slot whose nodes can link with those of a.
// The others follow at steps of c.sides.
func (c *Chain) firstPartner(a int) int { return c.sideOf(a + 1) }

// Groups returns the number of groups.
func (c *Chain) Groups() int { return c.count[0] + c.count[1] }

// pairs returns the number of node pairs between two slots.
func (c *Chain) pairs(a, b int) float64 {
	switch {
	case a == b:
		return c.pairsInside(int(c.size[a]))
	case c.sideOf(b) != c.firstPartner(a):
		return 0
	default:
		return float64(c.size[a]) * float64(c.size[b])
	}
}

// neighborCounts counts one node's links to each group.
type neighborCounts struct {
	count  []int32 // by direction*stride + slot
	rows   []int32 // the indices at which count is not 0
	degree [2]int
	links  []kernel.Link
}

// countLinks fills the tally for node i.
func (c *Chain) countLinks(i int) {
	t := &c.tally
	for _, row := range t.rows {
		t.count[row] = 0
	}
	count, rows, used, slot, stride := t.count, t.rows[:cap(t.rows)], 0, c.slot, c.stride
	links := t.links[:cap(t.links)]
	for dir, adjacency := range c.adjacency {
		neighbors := adjacency.Row(i)
		t.degree[dir] = len(neighbors)
		for k, j := range neighbors {
			b := int(slot[j])
			row := dir*stride + b
			rows[used] = int32(row)
			if count[row] == 0 {
				used++
			}
			count[row]++
			links[k] = kernel.Link{Row: int64(row * stride), Group: int64(b), Rank: float64(count[row])}
		}
		links = links[len(neighbors):]
	}
	t.rows, t.links = rows[:used], t.links[:t.degree[0]+t.degree[1]]
}

// resizeGroup adds the tallied node to the size and degrees of slot a, or takes it out if sign is -1.
func (c *Chain) resizeGroup(a int, sign int32) {
	c.size[a] += sign
	c.stubs[a][0] += int(sign) * c.tally.degree[0]
	c.stubs[a][1] += int(sign) * c.tally.degree[1]
}

// addToTables adds the tallied node to the tables of slot a, or takes it out if sign is -1.
func (c *Chain) addToTables(a int, sign int32) {
	c.resizeGroup(a, sign)
	stride, links := c.stride, c.links
	for _, row := range c.tally.rows {
		k, dir, b := sign*c.tally.count[row], 0, int(row)
		if b >= stride {
			dir, b = 1, b-stride
		}
		// Inside a group of an undirected graph the two cells are one.
		cell, mirror := int(row)*stride+a, (c.opposite(dir)*stride+a)*stride+b
		value := links[cell] + k
		links[cell], links[mirror] = value, value
	}
}

// updateSlots opens or closes a group, as needed, after nodes moved from one slot to another.
func (c *Chain) updateSlots(from, to int) {
	if side := c.sideOf(to); to == c.vacant(side) {
		c.count[side]++
		c.resize()
	}
	if c.size[from] == 0 {
		c.close(from)
	}
}

// resize sets the number of slots to the fewest that leave each side a vacant one.
func (c *Chain) resize() {
	before := c.slots
	c.slots = c.sides * (max(c.count[0], c.count[1]) + 1)
	if c.slots >= c.stride {
		c.makeTables()
		c.recount()
	}
	for a := before; a < c.slots && c.cache.valid; a++ {
		clear(c.cache.term[a*c.stride:][:c.stride])
	}
	for a := before; a < c.slots; a++ {
		c.refresh(a)
	}
}

// close moves its side's last group into the emptied slot a.
func (c *Chain) close(a int) {
	side := c.sideOf(a)
	c.count[side]--
	if last := c.vacant(side); last != a {
		c.moveAll(last, a)
		c.refresh(a)
		c.refresh(last)
	}
	c.resize()
}

// moveAll moves all the nodes of one slot into another, in O(nodes + groups).
func (c *Chain) moveAll(from, to int) {
	for i, a := range c.slot {
		if int(a) == from {
			c.slot[i] = uint16(to)
		}
	}
	inside := c.linksInsideUnion(from, to)
	for dir := range c.adjacency {
		source, target := c.row(dir, from), c.row(dir, to)
		for b := range c.slots {
			row := c.row(dir, b)
			row[to], row[from] = row[to]+row[from], 0
		}
		for b, l := range source {
			target[b], source[b] = target[b]+l, 0
		}
		target[to] = int32(inside)
		c.stubs[to][dir] += c.stubs[from][dir]
	}
	c.size[to] += c.size[from]
	c.size[from], c.stubs[from] = 0, [2]int{}
}

func (c *Chain) linksInsideUnion(a, b int) int {
	inside := c.row(0, a)[a] + c.row(0, b)[b]
	for dir := range c.adjacency {
		inside += c.row(dir, a)[b]
	}
	return int(inside)
}
