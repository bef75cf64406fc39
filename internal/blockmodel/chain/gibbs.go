package chain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/graphodds/graphodds/internal/blockmodel/kernel"
)

// joinCache holds the rise in H were a node without links to join each group.
// A real node then needs one correction per link, and a move two new rows.
type joinCache struct {
	valid bool
	term  []float64 // term[b*stride+a] is the rise in the blocks of a with b when a grows
	total []float64 // total[a] adds term over b

	own, other []float64    // term's column and row for the slot last measured
	back       [2][]float64 // their parts from incoming links
	table      kernel.Table
}

// fillCache computes the cache, if a move has spoilt it, in O(groups^2).
func (c *Chain) fillCache() {
	cache := &c.cache
	if cache.valid {
		return
	}
	if cache.term == nil {
		cache.term = make([]float64, c.stride*c.stride)
		cache.total, cache.own, cache.other = make([]float64, c.stride), make([]float64, c.stride), make([]float64, c.stride)
		cache.back = [2][]float64{make([]float64, c.stride), make([]float64, c.stride)}
		cache.table = kernel.Table{Links: c.links, Size: make([]float64, c.stride), Inside: make([]float64, c.stride), Offset: 1, Slope: 1}
		if c.Corrected {
			cache.table.Offset, cache.table.Slope = c.sparsity, 0
		}
	}
	cache.valid, c.largest = true, slices.Max(c.size)
	for a := range c.slots {
		c.publishSize(a)
		cache.total[a] = c.measure(a)
		copy(cache.term[a*c.stride:], cache.other[:c.slots])
	}
}

// refresh brings the cache up to date with slot a.
func (c *Chain) refresh(a int) {
	if c.cache.valid {
		c.publishSize(a)
		c.commit(a, c.measure(a))
	}
}

// publishSize tells the kernel of slot a's size.
func (c *Chain) publishSize(a int) {
	c.largest = max(c.largest, c.size[a])
	n := int(c.size[a])
	c.cache.table.Size[a] = float64(n)
	if c.sides == 1 {
		c.cache.table.Inside[a] = c.pairsInside(n+1) - float64(n*(n+1))
	}
}

// measure computes a's column and row of the cache, and returns the column's sum.
func (c *Chain) measure(a int) (total float64) {
	own, other := c.cache.own[:c.slots], c.cache.other[:c.slots]
	if c.sides == 2 {
		clear(own)
		clear(other)
	}
	links := c.row(0, a)
	total = c.measureRow(a, links, own, other)
	if c.Graph.Directed {
		back := c.cache.back
		total += c.measureRow(a, c.row(1, a), back[0][:len(own)], back[1][:len(own)])
		floats.Add(own, back[0][:len(own)])
		floats.Add(other, back[1][:len(own)])
	}
	n, inside := int(c.size[a]), int(links[a])
	rise := c.insideRise(n, inside)
	total += rise - own[a]
	own[a], other[a] = rise, rise
	return total
}

// measureRow is measure for one direction. It treats a's own block like any other.
func (c *Chain) measureRow(a int, links []int32, own, other []float64) (total float64) {
	sizes, n, step := c.size[:len(links)], int(c.size[a]), c.sides
	own, other = own[:len(links)], other[:len(links)]
	table, first := c.logFactorial, c.firstPartner(a)
	if c.Corrected {
		table = c.logExposure
	}
	switch {
	case (n+1)*(int(c.largest)+1) >= len(table):
		for b := first; b < len(links); b += step {
			m, l := float64(sizes[b]), int(links[b])
			r := float64(n) * m
			now := c.blockEnergy(r, l)
			own[b], other[b] = c.blockEnergy(r+m, l)-now, c.blockEnergy(r+float64(n), l)-now
			total += own[b]
		}
	case c.Corrected:
		for b := uint(first); b < uint(len(links)); b += uint(step) {
			m, l := int(sizes[b]), float64(links[b]+1)
			r := n * m
			rise := l * (table[r+m] - table[r])
			own[b], other[b] = rise, l*(table[r+n]-table[r])
			total += rise
		}
	default:
		for b := uint(first); b < uint(len(links)); b += uint(step) {
			m := int(sizes[b])
			top, rest := n*m+1, n*m-int(links[b])
			now := table[top] - table[rest]
			rise := table[top+m] - table[rest+m] - now
			own[b], other[b] = rise, table[top+n]-table[rest+n]-now
			total += rise
		}
	}
	return total
}

// commit stores what measure(a) found.
func (c *Chain) commit(a int, total float64) {
	cache := &c.cache
	row := cache.term[a*c.stride:][:c.slots]
	own, other, totals := cache.own[:len(row)], cache.other[:len(row)], cache.total[:len(row)]
	for b := range row {
		totals[b] += other[b] - row[b]
		row[b] = other[b]
		cache.term[b*c.stride+a] = own[b]
	}
	totals[a] = total
}

// gibbs draws node i's group from its distribution given all the others: any
// group of its side, or one new group. It takes O(groups x (1 + degree/lanes)).
func (c *Chain) gibbs(i int) {
	c.fillCache()
	from := int(c.slot[i])
	c.countLinks(i)
	c.shift(from, -1)
	c.publishSize(from)
	total := c.measure(from)
	to := c.choose(c.weigh(from, total), from)
	if to == from {
		c.shift(from, 1)
		c.publishSize(from)
		return
	}
	c.commit(from, total)
	c.shift(to, 1)
	c.slot[i] = uint16(to)
	c.refresh(to)
	c.settle(from, to)
}

// weigh returns minus the rise in H for each slot that the tallied node could join,
// once it is out of the slot from, which measure has found to cost total.
func (c *Chain) weigh(from int, total float64) []float64 {
	cache := &c.cache
	logWeight := c.logWeight[:kernel.Padded(c.slots)]
	stale := cache.term[from*c.stride:][:c.slots]
	other, totals := cache.other[:len(stale)], cache.total[:len(stale)]
	for a := range stale {
		logWeight[a] = stale[a] - other[a] - totals[a]
	}
	logWeight[from] = -total
	side, open := c.sideOf(from), c.vacant(c.sideOf(from))
	if c.Corrected || c.Penalised {
		c.addGroupOdds(logWeight, side)
	}
	if alone, cost := c.opening(from); alone >= 0 {
		logWeight[alone] -= cost
		open = max(open, alone+c.sides)
	}
	c.exclude(logWeight, side, open)
	// Last, because a vector load must wait for the single stores before it.
	c.addLinkOdds(logWeight)
	return logWeight
}

// addLinkOdds corrects the weights for the tallied node's links. One more link in a
// block that then has l multiplies exp(-H) by l / (r + 1 - l), or by
// l / (r + sparsity) in the corrected model.
func (c *Chain) addLinkOdds(logWeight []float64) {
	if c.Graph.Directed {
		for _, row := range c.tally.rows {
			if b := int(row) - c.stride; b >= 0 {
				logWeight[b] -= c.sharedBlock(b)
			}
		}
	}
	for links := c.tally.links; len(links) > 0; {
		some := min(len(links), c.linksAtOnce)
		kernel.AddLinkOdds(logWeight, &c.cache.table, links[:some])
		links = links[some:]
	}
}

// sharedBlock is what addLinkOdds would miss of H in a directed graph: links
// to and from group b fall in the same block if their node joins b.
func (c *Chain) sharedBlock(b int) float64 {
	out, in := int(c.tally.count[b]), int(c.tally.count[c.stride+b])
	if out == 0 {
		return 0
	}
	r, l := c.pairsInside(int(c.size[b])+1), int(c.row(0, b)[b])
	return c.blockEnergy(r, l+out+in) - c.blockEnergy(r, l+out) - c.blockEnergy(r, l+in) + c.blockEnergy(r, l)
}

// addGroupOdds corrects the weights for the change in groupEnergy.
func (c *Chain) addGroupOdds(logWeight []float64, side int) {
	table, logs, sizes := c.logFactorial, c.logSize, c.size[:c.slots]
	logWeight = logWeight[:len(sizes)]
	for a := side; a < len(sizes) && c.Penalised; a += c.sides {
		logWeight[a] += logs[sizes[a]+1]
	}
	for way := 0; way < len(c.ways) && c.Corrected; way++ {
		degree, stubs := c.tally.degree[way], c.stubs[:len(sizes)]
		for a := side; a < len(sizes); a += c.sides {
			n, k := int(sizes[a]), stubs[a][way]
			logWeight[a] -= table[n+k+degree] - table[max(n+k-1, 0)] + float64(k-1)*logs[n] - float64(k+degree)*logs[n+1]
		}
	}
}

// exclude rules out the slots of the other side, and all from end on.
func (c *Chain) exclude(logWeight []float64, side, end int) {
	never := math.Inf(-1)
	for a := end - side; a < len(logWeight); a++ {
		logWeight[a] = never
	}
	if c.sides == 2 {
		for a := 1 - side; a < len(logWeight); a += 2 {
			logWeight[a] = never
		}
	}
}

// choose picks the next slot of a node, leaving exp(logWeight) invariant. It
// proposes among the other slots only and corrects by Metropolis (Liu, 1996),
// which moves more often than a plain draw: to a with probability
// w(a) / (total - min(w(a), w(from))).
func (c *Chain) choose(logWeight []float64, from int) int {
	total := kernel.Exponentiate(logWeight, c.coldness)
	weights, stay := logWeight, logWeight[from]
	scale := max(stay, total-stay)
	rest := c.random.Float64() * scale
	if rest >= total-stay {
		return from
	}
	weights[from] = 0
	for a, weight := range weights {
		if rest < weight {
			// rest / weight is uniform, and serves for the test.
			if rest*(total-min(weight, stay)) < weight*scale {
				return a
			}
			break
		}
		rest -= weight
	}
	return from
}
