package chain

import "math"

// dealing is the scratch space of the moves that merge, split or redeal two groups.
type dealing struct {
	slots    [2]int
	members  []member // the two anchors first
	proposed []member

	// The slots' tables before the move.
	links []int32
	size  [2]int32
	stubs [2][2]int

	// prior, by way and slot, is empty when nodes are dealt by the model's own predictions.
	prior  []pseudoCounts
	inside pseudoCounts // replaces prior within each half
}

type member struct {
	node int32
	half uint8 // its index in slots
}

// pseudoCounts is a prior on a block's density, as links among pairs already seen.
type pseudoCounts struct{ links, pairs float64 }

// gather lists the nodes of two slots, in random order after the anchors i
// and j, and saves the slots' tables.
func (c *Chain) gather(i, j, a, b int) {
	d := &c.dealing
	d.slots = [2]int{a, b}
	d.members = append(d.members[:0], d.member(c, i), d.member(c, j))
	for node, slot := range c.slot {
		if (int(slot) == a || int(slot) == b) && node != i && node != j {
			d.members = append(d.members, d.member(c, node))
			last, other := len(d.members)-1, 2+c.random.IntN(len(d.members)-2)
			d.members[last], d.members[other] = d.members[other], d.members[last]
		}
	}
	d.links, d.prior = d.links[:0], d.prior[:0]
	for half, slot := range d.slots {
		d.size[half], d.stubs[half] = c.size[slot], c.stubs[slot]
		for way := range c.ways {
			d.links = append(d.links, c.row(way, slot)...)
		}
	}
	// The model's own predictions favour whichever half is ahead, by about
	// groups/size nats a node. That suits small groups, but never halves a large one.
	if size := float64(len(d.members)); c.random.Float64() < size/(size+centredFrom) {
		c.centrePriors()
	}
}

const (
	// centredFrom is the number of members at which half of all deals use centred priors.
	centredFrom = 48
	// Communities are expected to be denser inside, and sparser between, by this share.
	communityContrast = 0.9
	// communityStrength is how many observed links that expectation is worth.
	communityStrength = 50
)

func (d *dealing) member(c *Chain, node int) member {
	if int(c.slot[node]) == d.slots[1] {
		return member{int32(node), 1}
	}
	return member{int32(node), 0}
}

// centrePriors gives each block a weak prior at the density that it has with the two slots merged.
// Half of the time it firmly expects the halves to be communities instead,
// because the first few nodes of a sparse group are too few to show that.
func (c *Chain) centrePriors() {
	d := &c.dealing
	a, b, communities := d.slots[0], d.slots[1], float64(c.random.IntN(2))
	for way := range c.ways {
		first, second := c.row(way, a), c.row(way, b)
		for x := range first {
			links, pairs := float64(first[x]+second[x]), float64(len(d.members))*float64(c.size[x])
			if x == a || x == b {
				links, pairs = float64(c.linksInsideUnion(a, b)), c.pairsInside(len(d.members))
			}
			density := (links + 1) / (pairs + 2)
			strength := 1 / min(density, 1-density)
			if x == a || x == b {
				contrast := communities * communityContrast / strength
				strength *= 1 + communities*communityStrength
				d.inside = pseudoCounts{(density + contrast) * strength, strength}
				density -= contrast
			}
			d.prior = append(d.prior, pseudoCounts{density * strength, strength})
		}
	}
}

// restore undoes everything since gather.
func (c *Chain) restore() {
	d := &c.dealing
	for _, m := range d.members {
		c.slot[m.node] = uint16(d.slots[m.half])
	}
	saved := d.links
	for half, a := range d.slots {
		c.size[a], c.stubs[a] = d.size[half], d.stubs[half]
		for way := range c.ways {
			copy(c.row(way, a), saved)
			c.mirror(way, a)
			saved = saved[c.slots:]
		}
	}
}

// mirror copies a row of the link counts to the column that holds the same links.
func (c *Chain) mirror(way, a int) {
	column := c.links[c.opposite(way)*c.stride*c.stride+a:]
	for b, l := range c.row(way, a) {
		column[b*c.stride] = l
	}
}

// deal empties the two slots and refills them, one anchor in each. It returns
// the log probability of its choices. With replay the members go to their
// recorded halves, and it gives up once that falls to floor.
func (c *Chain) deal(replay bool, floor float64) (logProbability float64) {
	d, waiting := &c.dealing, c.stride-1
	for _, m := range d.members {
		c.slot[m.node] = uint16(waiting)
	}
	for _, a := range d.slots {
		c.size[a], c.stubs[a] = 0, [2]int{}
		for way := range c.ways {
			clear(c.row(way, a))
			c.mirror(way, a)
		}
	}
	for k, m := range d.members {
		c.countLinks(int(m.node))
		for way := range c.ways {
			c.tally.count[way*c.stride+waiting] = 0
		}
		half := k
		if k >= 2 {
			likely, lead := c.likelyHalf()
			odds := math.Exp(-lead)
			if half = likely; replay {
				half = int(m.half)
			} else if c.random.Float64()*(1+odds) >= 1 {
				half = 1 - likely
			}
			if logProbability -= math.Log(1 + odds); half != likely {
				logProbability -= lead
			}
			if logProbability <= floor {
				break
			}
		}
		c.shift(d.slots[half], 1)
		c.slot[m.node] = uint16(d.slots[half])
	}
	return logProbability
}

// likelyHalf returns the half that suits the tallied node, and its log odds.
func (c *Chain) likelyHalf() (half int, lead float64) {
	d := &c.dealing
	if len(d.prior) == 0 {
		lead = c.rise(d.slots[0]) - c.rise(d.slots[1])
	} else {
		lead = c.fit(d.slots[1]) - c.fit(d.slots[0])
	}
	if lead *= c.coldness; lead > 0 {
		return 1, lead
	}
	return 0, -lead
}

// fit approximates the log probability of the tallied node's links were it to
// join slot a, under the centred priors. Only proposals depend on it.
func (c *Chain) fit(a int) (logFit float64) {
	n, odds := float64(c.size[a]), 1.0
	if c.Penalised {
		odds = n + 1
	}
	for way := range c.ways {
		links := c.row(way, a)
		prior := c.dealing.prior[way*c.slots:][:len(links)]
		sizes, counts := c.size[:len(links)], c.tally.count[c.opposite(way)*c.stride:][:len(links)]
		expected, degree := 0.0, int32(0) // expected is minus the log probability of no links
		for b := c.firstPartner(a); b < len(links); b += c.sides {
			m, l := float64(sizes[b]), float64(links[b])+prior[b].links
			pairs := n*m + prior[b].pairs
			if b == a {
				l, pairs = float64(links[b])+c.dealing.inside.links, c.pairsInside(int(n))+c.dealing.inside.pairs
			}
			room, slope := pairs+m-1, 1.0
			switch middle := pairs + (m-1)/2; {
			case c.Corrected:
				expected, room, slope = expected+m*l/pairs, pairs, 0
			case 4*l < middle:
				expected += m * l / (middle - l/2)
			case m > 0:
				expected -= m * math.Log(1-l/middle)
			}
			for range counts[b] {
				odds *= l / (room - slope*l)
				if l, degree = l+1, degree+1; odds < 1e-250 || odds > 1e250 {
					logFit, odds = logFit+math.Log(odds), 1
				}
			}
		}
		if c.Corrected { // with an exponential propensity the degree is geometric
			expected = float64(degree+1) * math.Log(1+expected)
		}
		logFit -= expected
	}
	return logFit + math.Log(odds)
}
