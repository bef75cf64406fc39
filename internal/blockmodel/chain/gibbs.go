package chain

import (
	"math"

	"github.com/graphodds/graphodds/internal/blockmodel/kernel"
)

// joinCache holds the rise in H were a node without links to join each group.
// A real node then needs one correction per link, and a move two new rows.
type joinCache struct {
	valid bool
	term  []float64 // term[b*stride+a] is the rise in the blocks of a with b when a grows
	total []float64 // total[a] adds term over b

	own, other []float64 // term's column and row for the slot last measured
	links      []kernel.Link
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
	}
	cache.valid = true
	for a := range c.slots {
		cache.total[a] = c.measure(a)
		copy(cache.term[a*c.stride:], cache.other[:c.slots])
	}
}

// refresh brings the cache up to date with slot a.
func (c *Chain) refresh(a int) {
	if c.cache.valid {
		c.commit(a, c.measure(a))
	}
}

// measure computes a's column and row of the cache, and returns the column's sum.
func (c *Chain) measure(a int) (total float64) {
	own, other := c.cache.own[:c.slots], c.cache.other[:c.slots]
	clear(own)
	clear(other)
	n := int(c.size[a])
	for way := range c.ways {
		if c.Corrected {
			c.measureCorrected(a, c.row(way, a), own, other)
		} else {
			c.measurePlain(a, c.row(way, a), own, other)
		}
	}
	inside := int(c.row(0, a)[a])
	own[a] = c.blockEnergy(c.pairsInside(n+1), inside) - c.blockEnergy(c.pairsInside(n), inside)
	other[a] = own[a]
	for _, rise := range own {
		total += rise
	}
	return total
}

func (c *Chain) measurePlain(a int, links []int32, own, other []float64) {
	table, sizes, n := c.logFactorial, c.size[:len(links)], int(c.size[a])
	own, other = own[:len(links)], other[:len(links)]
	for b := c.firstPartner(a); b < len(links); b += c.sides {
		m, l := int(sizes[b]), int(links[b])
		r := n * m
		if r+n+m+1 >= len(table) {
			c.measureLarge(n, m, l, &own[b], &other[b])
			continue
		}
		now := table[r+1] - table[r-l]
		own[b] += table[r+m+1] - table[r+m-l] - now
		other[b] += table[r+n+1] - table[r+n-l] - now
	}
}

func (c *Chain) measureCorrected(a int, links []int32, own, other []float64) {
	table, sizes, n := c.logExposure, c.size[:len(links)], int(c.size[a])
	own, other = own[:len(links)], other[:len(links)]
	for b := c.firstPartner(a); b < len(links); b += c.sides {
		m, l := int(sizes[b]), int(links[b])
		r := n * m
		if r+n+m >= len(table) {
			c.measureLarge(n, m, l, &own[b], &other[b])
			continue
		}
		own[b] += float64(l+1) * (table[r+m] - table[r])
		other[b] += float64(l+1) * (table[r+n] - table[r])
	}
}

func (c *Chain) measureLarge(n, m, l int, own, other *float64) {
	r := float64(n) * float64(m)
	now := c.blockEnergy(r, l)
	*own += c.blockEnergy(r+float64(m), l) - now
	*other += c.blockEnergy(r+float64(n), l) - now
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
	total := c.measure(from)
	to := c.choose(c.weigh(i, from, total), from)
	if to == from {
		c.shift(from, 1)
		return
	}
	c.commit(from, total)
	c.shift(to, 1)
	c.slot[i] = uint16(to)
	c.refresh(to)
	c.settle(from, to)
}

// weigh returns minus the rise in H for each slot that node i could join,
// once it is out of the slot from, which measure has found to cost total.
func (c *Chain) weigh(i, from int, total float64) []float64 {
	cache := &c.cache
	logWeight := c.logWeight[:kernel.Padded(c.slots)]
	stale := cache.term[from*c.stride:][:c.slots]
	other, totals := cache.other[:len(stale)], cache.total[:len(stale)]
	for a := range stale {
		logWeight[a] = stale[a] - other[a] - totals[a]
	}
	logWeight[from] = -total
	c.addLinkOdds(logWeight, i)
	side, open := c.sideOf(from), c.vacant(c.sideOf(from))
	if c.Corrected || c.Penalised {
		c.addGroupOdds(logWeight, side)
	}
	switch {
	case c.size[from] == 0:
		logWeight[from] -= c.countEnergy(side, c.count[side]) - c.countEnergy(side, c.count[side]-1)
	case !c.full(side):
		logWeight[open] -= c.countEnergy(side, c.count[side]+1) - c.countEnergy(side, c.count[side])
		open += c.sides
	}
	c.exclude(logWeight, side, open)
	return logWeight
}

// addLinkOdds corrects the weights for node i's links. One more link in a
// block that then has l multiplies exp(-H) by l / (r + 1 - l), or by
// l / (r + sparsity) in the corrected model.
func (c *Chain) addLinkOdds(logWeight []float64, i int) {
	table := kernel.Table{Links: c.links, Grown: c.grown, Offset: 1, Slope: 1}
	if c.Corrected {
		table.Offset, table.Slope = c.sparsity, 0
	}
	links := c.cache.links[:0]
	for _, row := range c.tally.rows {
		b := row
		if int(b) >= c.stride {
			b -= int32(c.stride)
			logWeight[b] -= c.sharedBlock(int(b))
		}
		size := c.grown[b] - 1
		link := kernel.Link{Row: int64(row) * int64(c.stride), Group: float64(b), Size: size}
		if c.sides == 1 {
			link.Inside = c.pairsInside(int(c.size[b])+1) - size*(size+1)
		}
		for range c.tally.count[row] {
			link.Rank++
			links = append(links, link)
		}
	}
	c.cache.links = links
	for len(links) > 0 {
		some := min(len(links), c.linksAtOnce)
		kernel.AddLinkOdds(logWeight, &table, links[:some])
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

// choose draws a slot with probability proportional to exp(logWeight). It tries the likely one first.
func (c *Chain) choose(logWeight []float64, likely int) int {
	rest := c.random.Float64()*kernel.Exponentiate(logWeight) - logWeight[likely]
	if rest < 0 {
		return likely
	}
	logWeight[likely] = 0
	for a, weight := range logWeight {
		if rest -= weight; rest < 0 {
			return a
		}
	}
	return likely
}
