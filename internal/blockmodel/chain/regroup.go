package chain

import (
	"math"
)

// regrouping is the scratch space of the moves that merge, split or redeal two groups.
type regrouping struct {
	slots   [2]int
	members []member // the two anchors first

	links []int32 // the slots' rows before the move
	size  [2]int32
	stubs [2][2]int
}

type member struct {
	node int32
	half uint8 // the index in slots at which it stood
}

// mergeOrSplit picks two nodes. If they share a group it proposes to split it
// between them, and otherwise to merge their groups or to deal both anew.
// Nodes are dealt one by one, each by its probability given those before it
// (Dahl's sequential allocation), so the reverse move's probability is known.
func (c *Chain) mergeOrSplit() {
	i, j := c.anchors()
	side := c.side(i)
	a, b := int(c.slot[i]), int(c.slot[j])
	// Each move is accepted if its log acceptance ratio exceeds bar.
	bar := -c.random.ExpFloat64()
	switch {
	case i == j || c.side(j) != side:
	case a == b && !c.full(side):
		c.split(i, j, bar+c.countEnergy(side, c.count[side]+1)-c.countEnergy(side, c.count[side])-math.Log(MergeShare))
	case a == b:
	case c.random.Float64() < MergeShare:
		c.merge(i, j, bar+c.countEnergy(side, c.count[side]-1)-c.countEnergy(side, c.count[side])+math.Log(MergeShare))
	default:
		c.redeal(i, j, bar)
	}
}

var MergeShare = 0.9
var Uniform = 0.2
var SortDegree = 0.0
var Stats [6]int

// anchors picks two nodes that are likely to be alike: mostly the ends of a
// walk of two steps. The choice ignores the partition, so it cancels from acceptance ratios.
func (c *Chain) anchors() (i, j int) {
	adjacency, back := c.ways[0], c.ways[c.opposite(0)]
	if len(adjacency.Neighbors) == 0 || c.random.Float64() < Uniform {
		return c.random.IntN(len(c.slot)), c.random.IntN(len(c.slot))
	}
	if c.random.Uint64()&1 == 0 {
		adjacency, back = back, adjacency
	}
	i = int(back.Neighbors[c.random.IntN(len(back.Neighbors))])
	row := adjacency.Row(i)
	row = back.Row(int(row[c.random.IntN(len(row))]))
	return i, int(row[c.random.IntN(len(row))])
}

func (c *Chain) split(i, j int, bar float64) {
	a, b := int(c.slot[i]), c.vacant(c.side(i))
	before := c.energyAround(a, b)
	c.gather(i, j, a, b)
	Stats[0]++
	if proposal := c.deal(false, math.Inf(-1)); before-c.energyAround(a, b)-proposal > bar {
		c.keep(a, b)
		Stats[1]++
	} else {
		c.restore()
	}
}

func (c *Chain) merge(i, j int, bar float64) {
	a, b := int(c.slot[i]), int(c.slot[j])
	Stats[2]++
	// The reverse proposal's probability is at most 1, so most merges fail without it.
	if bar += c.mergedEnergy(a, b) - c.energyAround(a, b); bar >= 0 {
		return
	}
	c.gather(i, j, a, b)
	if c.deal(true, bar) <= bar {
		c.restore()
		return
	}
	Stats[3]++
	c.pour(b, a)
	c.keep(b, a)
}

func (c *Chain) redeal(i, j int, bar float64) {
	a, b := int(c.slot[i]), int(c.slot[j])
	before := c.energyAround(a, b)
	c.gather(i, j, a, b)
	Stats[4]++
	bar += c.deal(false, math.Inf(-1)) + c.energyAround(a, b) - before
	if bar >= 0 {
		c.restore()
		return
	}
	proposed := append([]member(nil), c.regroup.members...)
	same := true
	for k, m := range proposed {
		proposed[k].half = 0
		if int(c.slot[m.node]) == b {
			proposed[k].half = 1
		}
		same = same && proposed[k].half == m.half
	}
	if same || c.deal(true, bar) <= bar {
		c.restore()
		return
	}
	Stats[5]++
	c.regroup.members = proposed
	c.deal(true, math.Inf(-1))
	c.keep(a, b)
}

// keep finishes a move of nodes from one slot to another.
func (c *Chain) keep(from, to int) {
	c.refresh(from)
	c.refresh(to)
	c.settle(from, to)
}

// gather lists the nodes of two slots in random order after the anchors, and saves the slots' tables.
func (c *Chain) gather(i, j, a, b int) {
	r := &c.regroup
	r.slots = [2]int{a, b}
	r.members = append(r.members[:0], member{int32(i), 0}, member{int32(j), 0})
	if int(c.slot[j]) == b {
		r.members[1].half = 1
	}
	for node, slot := range c.slot {
		if (int(slot) == a || int(slot) == b) && node != i && node != j {
			m := member{node: int32(node)}
			if int(slot) == b {
				m.half = 1
			}
			r.members = append(r.members, m)
			last, other := len(r.members)-1, 2+c.random.IntN(len(r.members)-2)
			r.members[last], r.members[other] = r.members[other], m
		}
	}
	r.links = r.links[:0]
	for half, slot := range r.slots {
		r.size[half], r.stubs[half] = c.size[slot], c.stubs[slot]
		for way := range c.ways {
			r.links = append(r.links, c.row(way, slot)...)
		}
	}
}

// restore undoes everything since gather.
func (c *Chain) restore() {
	r := &c.regroup
	for _, m := range r.members {
		c.slot[m.node] = uint16(r.slots[m.half])
	}
	saved := r.links
	for half, a := range r.slots {
		c.size[a], c.grown[a], c.stubs[a] = r.size[half], float64(r.size[half]+1), r.stubs[half]
		for way := range c.ways {
			column := c.links[c.opposite(way)*c.stride*c.stride+a:]
			for b, l := range saved[:copy(c.row(way, a), saved)] {
				column[b*c.stride] = l
			}
			saved = saved[c.slots:]
		}
	}
}

// deal empties the two slots and refills them, one anchor in each. It returns
// the log probability of its choices. With replay the members go where they
// stood, and it gives up once that falls to floor.
func (c *Chain) deal(replay bool, floor float64) (logProbability float64) {
	r, waiting := &c.regroup, c.stride-1
	for _, m := range r.members {
		c.slot[m.node] = uint16(waiting)
	}
	for _, a := range r.slots {
		c.size[a], c.stubs[a] = 0, [2]int{}
		for way := range c.ways {
			clear(c.row(way, a))
			for b := range c.slots {
				c.links[(way*c.stride+b)*c.stride+a] = 0
			}
		}
	}
	for k, m := range r.members {
		c.countLinks(int(m.node))
		for way := range c.ways {
			c.tally.count[way*c.stride+waiting] = 0
		}
		half := k
		if k >= 2 {
			// lead is the log odds of the second half.
			lead := c.rise(r.slots[0]) - c.rise(r.slots[1])
			odds := math.Exp(-math.Abs(lead))
			if half = int(m.half); !replay {
				half = 0
				if likely := c.random.Float64()*(1+odds) < 1; likely == (lead > 0) {
					half = 1
				}
			}
			if logProbability -= math.Log(1 + odds); (half == 1) != (lead > 0) {
				logProbability -= math.Abs(lead)
			}
			if logProbability <= floor {
				break
			}
		}
		c.shift(r.slots[half], 1)
		c.slot[m.node] = uint16(r.slots[half])
	}
	return logProbability
}

// rise returns the rise in H, apart from countEnergy, were the tallied node to join slot a.
func (c *Chain) rise(a int) float64 {
	n, stubs, degree := int(c.size[a]), c.stubs[a], c.tally.degree
	rise := c.groupEnergy(n+1, [2]int{stubs[0] + degree[0], stubs[1] + degree[1]}) - c.groupEnergy(n, stubs)
	inside, more := int(c.row(0, a)[a]), 0
	table := c.logFactorial
	for way := range c.ways {
		links := c.row(way, a)
		sizes, counts := c.size[:len(links)], c.tally.count[c.opposite(way)*c.stride:][:len(links)]
		more += int(counts[a])
		for b := c.firstPartner(a); b < len(links); b += c.sides {
			m, l, k := int(sizes[b]), int(links[b]), int(counts[b])
			switch r := n * m; {
			case b == a:
			case !c.Corrected && r+m+1 < len(table):
				rise += table[r+m+1] - table[r+1] - (table[l+k] - table[l]) - (table[r+m-l-k] - table[r-l])
			case c.Corrected && r+m < len(c.logExposure):
				rise += float64(l+k+1)*c.logExposure[r+m] - float64(l+1)*c.logExposure[r] - (table[l+k] - table[l])
			default:
				rise += c.blockEnergy(float64(r+m), l+k) - c.blockEnergy(float64(r), l)
			}
		}
	}
	return rise + c.blockEnergy(c.pairsInside(n+1), inside+more) - c.blockEnergy(c.pairsInside(n), inside)
}

// energyAround returns the part of H that involves either of two slots of one side, apart from countEnergy.
func (c *Chain) energyAround(a, b int) (energy float64) {
	for _, u := range [2]int{a, b} {
		energy += c.groupEnergy(int(c.size[u]), c.stubs[u]) + c.blockEnergy(c.pairs(u, u), int(c.row(0, u)[u]))
		for way := range c.ways {
			links := c.row(way, u)
			for x := c.firstPartner(u); x < len(links); x += c.sides {
				if x != u && x != a {
					energy += c.blockEnergy(float64(c.size[u])*float64(c.size[x]), int(links[x]))
				}
			}
		}
	}
	return energy
}

// mergedEnergy returns what energyAround would after a merge of the two slots.
func (c *Chain) mergedEnergy(a, b int) float64 {
	n := int(c.size[a] + c.size[b])
	stubs := [2]int{c.stubs[a][0] + c.stubs[b][0], c.stubs[a][1] + c.stubs[b][1]}
	energy := c.groupEnergy(n, stubs) + c.blockEnergy(c.pairsInside(n), c.linksInsideUnion(a, b))
	for way := range c.ways {
		first, second := c.row(way, a), c.row(way, b)
		for x := c.firstPartner(a); x < len(first); x += c.sides {
			if x != a && x != b {
				energy += c.blockEnergy(float64(n)*float64(c.size[x]), int(first[x]+second[x]))
			}
		}
	}
	return energy
}
