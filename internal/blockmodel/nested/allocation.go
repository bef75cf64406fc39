package nested

import (
	"math"
	"slices"
)

const (
	// priorLinks is the weight, in links, of the prior that two halves link alike.
	priorLinks = 10
	// maxLogOdds keeps every allocation possible, and so every merge.
	maxLogOdds = 12
	// Every other split looks for communities: its prior is that a link within the group
	// stays within one half with the probability assortativity, rather than 1/2.
	assortativity = 0.9
)

// allocation is the scratch space of a split.
type allocation struct {
	items []int32 // the two anchors first
	state []uint8 // by item: outside, queued or 2 + its half
	// links tallies each half's links with other groups, and inside its links with each half.
	links  [2]tally
	inside [2][2]float64
	// size, outside and stubs count each half's items, links with other groups, and all links.
	size, outside, stubs [2]float64
	moved                []int32 // the second half
}

const (
	outside uint8 = iota
	queued
	firstHalf
)

// allocate divides the members of the groups of i and j between those two, and
// returns the log probability of the result, or stops once that falls to floor.
// If they are in different groups, the result is the present division.
func (c *Chain) allocate(l int, i, j int32, floor float64) (logProbability float64) {
	a, lv := &c.allocation, c.levels[l]
	r, s := lv.groupOf[i], lv.groupOf[j]
	c.orderMembers(l, i, j)
	ownShare := 0.5
	if c.random.IntN(2) == 0 {
		ownShare = assortativity
	}
	// The halves are tallied as the groups r and spare.
	spare := s
	if r == s {
		spare = lv.free[len(lv.free)-1]
	}
	for k := 0; k < len(a.items) && logProbability > floor; k++ {
		item, half := a.items[k], k
		stubs := c.tallyUnallocated(l, item, [2]int32{r, spare})
		if k >= 2 {
			second := 1 / (1 + math.Exp(-c.halfLogOdds(l, [2]int32{r, spare}, stubs, ownShare)))
			if r == s && c.random.Float64() < second || r != s && lv.groupOf[item] == s {
				half, logProbability = 1, logProbability+math.Log(second)
			} else {
				half, logProbability = 0, logProbability+math.Log(1-second)
			}
		}
		a.assign(item, half, &lv.tally, [2]int32{r, spare}, stubs)
	}
	for _, item := range a.items {
		a.state[item] = outside
	}
	return logProbability
}

// orderMembers starts an allocation. Nodes come breadth first from the anchors,
// so that most have a neighbour allocated before them. Other items come in random order.
func (c *Chain) orderMembers(l int, i, j int32) {
	a, lv := &c.allocation, c.levels[l]
	r, s := lv.groupOf[i], lv.groupOf[j]
	a.state = append(a.state, make([]uint8, max(0, len(lv.groupOf)-len(a.state)))...)
	a.items = append(a.items[:0], i, j)
	a.state[i], a.state[j] = queued, queued
	for at := 0; l == 0 && at < len(a.items); at++ {
		for _, adjacency := range c.adjacency {
			for _, node := range adjacency.Row(int(a.items[at])) {
				if group := lv.groupOf[node]; (group == r || group == s) && a.state[node] == outside {
					a.state[node], a.items = queued, append(a.items, node)
				}
			}
		}
	}
	reached := len(a.items)
	for _, group := range slices.Compact([]int32{r, s}) {
		for _, item := range lv.groups[group].members {
			if a.state[item] == outside {
				a.state[item], a.items = queued, append(a.items, item)
			}
		}
	}
	rest := a.items[reached:]
	c.random.Shuffle(len(rest), func(x, y int) { rest[x], rest[y] = rest[y], rest[x] })
	for half := range a.links {
		a.links[half].reset()
		a.links[half].grow(max(len(lv.groups), len(a.links[half].count)))
	}
	a.inside, a.size, a.outside, a.stubs, a.moved = [2][2]float64{}, [2]float64{}, [2]float64{}, [2]float64{}, a.moved[:0]
}

// tallyUnallocated tallies an item's links with other groups and with the two
// halves so far, which take the given labels. It returns the item's degree.
func (c *Chain) tallyUnallocated(l int, item int32, halves [2]int32) (stubs float64) {
	lv, state := c.levels[l], c.allocation.state
	lv.tally.reset()
	count := func(other int32, dir int, links int32) {
		if at := state[other]; at == outside {
			lv.tally.add(lv.groupOf[other], dir, links)
		} else if at != queued {
			lv.tally.add(halves[at-firstHalf], dir, links)
		}
	}
	for dir, adjacency := range c.adjacency {
		stubs += float64(c.degree(l, item, dir))
		if l == 0 {
			for _, j := range adjacency.Row(int(item)) {
				count(j, dir, 1)
			}
			continue
		}
		for _, block := range c.levels[l-1].groups[item].links[dir].cells {
			if block.count != 0 {
				count(block.group, dir, block.count)
			}
		}
	}
	return stubs
}

// halfLogOdds approximates the log odds that the tallied item belongs to the
// second half: its degree is geometric, and its links are multinomial. Only proposals depend on it.
func (c *Chain) halfLogOdds(l int, halves [2]int32, stubs, ownShare float64) float64 {
	a, t := &c.allocation, &c.levels[l].tally
	logOdds := math.Log(a.size[1] / a.size[0])
	mean0, mean1 := (a.stubs[0]+1)/a.size[0], (a.stubs[1]+1)/a.size[1]
	logOdds += stubs*math.Log(mean1/mean0) - (stubs+1)*math.Log((1+mean1)/(1+mean0))
	scale, weight := (a.outside[0]+priorLinks)/(a.outside[1]+priorLinks), priorLinks/(a.outside[0]+a.outside[1]+1)
	for _, group := range t.groups {
		for dir := range c.adjacency {
			if k := t.count[group][dir]; k > 0 && group != halves[0] && group != halves[1] {
				first, second := float64(a.links[0].count[group][dir]), float64(a.links[1].count[group][dir])
				prior := weight * (first + second + 1)
				logOdds += float64(k) * math.Log(scale*(second+prior)/(first+prior))
			}
		}
	}
	for half, label := range halves {
		if k := t.both(label); k > 0 {
			own, other := &a.inside[half], &a.inside[1-half]
			ratio := (own[half] + priorLinks*ownShare) / (own[0] + own[1] + priorLinks) *
				(other[0] + other[1] + priorLinks) / (other[half] + priorLinks*(1-ownShare))
			logOdds += float64(k*(2*half-1)) * math.Log(ratio)
		}
	}
	return min(max(logOdds, -maxLogOdds), maxLogOdds)
}

// assign puts a tallied item in a half.
func (a *allocation) assign(item int32, half int, t *tally, halves [2]int32, stubs float64) {
	a.state[item] = firstHalf + uint8(half)
	a.size[half]++
	a.stubs[half] += stubs
	if half == 1 {
		a.moved = append(a.moved, item)
	}
	for _, group := range t.groups {
		k := float64(t.both(group))
		if other := slices.Index(halves[:], group); other >= 0 {
			a.inside[half][other] += k
			a.inside[other][half] += k
			continue
		}
		a.outside[half] += k
		for dir, links := range t.count[group] {
			a.links[half].add(group, dir, links)
		}
	}
}
