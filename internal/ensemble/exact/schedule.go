package exact

import (
	"cmp"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/statistic"
)

// schedule says who trades with whom, and how often. It depends on the
// constraints alone, so every graph that meets them has the same chain.
type schedule struct {
	spec         *canonical.Spec
	keepsDegrees bool
	// fixedLinks says that only weight moves.
	fixedLinks bool
	// support, unless nil, says that the chain holds the links of the support that a sample lacks.
	support  *support
	used     []layer
	rivalsOf [layers][]layer
	groups   []group
	// degrees[l][i] is the length of a row where a chain starts, and strengths[l][i] its total.
	degrees   [layers][]int32
	strengths [layers][]int64
	// sizes[l][i] is the length of a row, or where degrees vary an estimate of its mean.
	sizes [layers][]int32
	// links is half the sum of the sizes.
	links int64
	// work is about the number of slots that a sweep reads.
	work float64
}

// A group is rows that can trade with one another: those of one layer, or of one side of a bipartite graph.
type group struct {
	layer layer
	// members have a positive strength, and are in its rising order.
	members []member
}

type member struct {
	node int32
	// visits is the mean number of times in a sweep that the node is the anchor.
	visits float32
	// trades is the mean number of its partners each time. Of every 2^16, near are of
	// a similar rank, linked are second neighbours, and the rest are uniform.
	trades       float32
	near, linked uint16
}

func newSchedule(g *graph.Graph, spec *canonical.Spec) *schedule {
	s := &schedule{spec: spec, support: denseSupport(g, spec), keepsDegrees: spec.Keeps&statistic.Degrees != 0}
	switch {
	case !spec.Directed:
		s.used = []layer{mutual}
	case !spec.Reciprocal():
		s.used = []layer{outgoing, incoming}
	case spec.Weights == canonical.Integer: // a surplus in one direction may lie on top of a mutual weight
		s.used, s.rivalsOf = []layer{mutual, outgoing, incoming}, [layers][]layer{outgoing: {incoming}, incoming: {outgoing}}
	default:
		s.used, s.rivalsOf = []layer{mutual, outgoing, incoming}, [layers][]layer{{outgoing, incoming}, {mutual, incoming}, {mutual, outgoing}}
	}
	for _, l := range s.used {
		s.degrees[l], s.strengths[l] = make([]int32, g.NodeCount), make([]int64, g.NodeCount)
	}
	s.eachStartingLink(g, func(l layer, i, j int32, weight int64) {
		s.degrees[l][i]++
		s.degrees[l.opposite()][j]++
		s.strengths[l][i] += weight
		s.strengths[l.opposite()][j] += weight
	})
	for _, l := range s.used {
		s.groups = append(s.groups, newGroup(l, s.strengths[l], func(i int) bool { return !g.OnSecond(i) }))
	}
	if spec.Bipartite {
		s.groups = append(s.groups, newGroup(mutual, s.strengths[mutual], g.OnSecond))
	}
	if s.sizes = s.degrees; !s.keepsDegrees {
		s.estimateDegrees(g.NodeCount)
	}
	for k := range s.groups {
		s.setRates(k)
	}
	s.links /= 2
	return s
}

// eachStartingLink lists the links of a chain that is at the observed graph.
func (s *schedule) eachStartingLink(g *graph.Graph, visit func(l layer, i, j int32, weight int64)) {
	if s.support != nil {
		s.support.eachComplementLink(g, s.spec, visit)
	} else {
		eachLink(g, s.spec, visit)
	}
}

func newGroup(l layer, strengths []int64, belongs func(i int) bool) group {
	g := group{layer: l}
	for i, strength := range strengths {
		if strength > 0 && belongs(i) {
			g.members = append(g.members, member{node: int32(i)})
		}
	}
	slices.SortFunc(g.members, func(a, b member) int {
		return cmp.Or(cmp.Compare(strengths[a.node], strengths[b.node]), cmp.Compare(a.node, b.node))
	})
	return g
}

// capacity returns the slots to set aside for a row at first.
func (s *schedule) capacity(l layer, i int) int32 {
	degree, size := s.degrees[l][i], s.sizes[l][i]
	if s.keepsDegrees {
		return degree
	}
	return max(degree, int32(min(int64(size)+int64(size)/4+4, s.strengths[l][i])))
}

// facing returns the group that holds the other ends of group k's links: the last two face each other, and any other itself.
func (s *schedule) facing(k int) int {
	if last := len(s.groups) - 1; last > 0 && k >= last-1 {
		return 2*last - 1 - k
	}
	return k
}

// estimateDegrees sets the sizes where only strengths are kept. A pair is linked
// with a probability near x x', with x = s / (s + X') and X' the sum of x over the
// rows that hold the other ends. So a degree is near x X'.
func (s *schedule) estimateDegrees(nodes int) {
	sums := make([]float64, len(s.groups))
	for k, g := range s.groups {
		sums[k] = float64(len(g.members))
	}
	share := func(k int, m member) float64 {
		strength := float64(s.strengths[s.groups[k].layer][m.node])
		return strength / (strength + sums[s.facing(k)])
	}
	for range 12 {
		for k, g := range s.groups {
			sum := 0.0
			for _, m := range g.members {
				sum += share(k, m)
			}
			sums[k] = math.Sqrt(sums[k] * sum)
		}
	}
	for _, l := range s.used {
		s.sizes[l] = make([]int32, nodes)
	}
	for k, g := range s.groups {
		for _, m := range g.members {
			s.sizes[g.layer][m.node] = int32(math.Ceil(share(k, m) * sums[s.facing(k)]))
		}
	}
}

// setRates decides how often the members of group k trade, and with whom. The
// rates change only how fast the chain mixes, never its law.
//
// A partner comes before its anchor in the group. The base rates make every two
// slots meet equally often, as when edges are swapped at random, so hubs mix with
// leaves as fast as with one another. Rows that move less in a trade make more.
func (s *schedule) setRates(k int) {
	g, columns := &s.groups[k], &s.groups[s.facing(k)]
	sizes, strengths, weighted := s.sizes[g.layer], s.strengths[g.layer], s.spec.Weights == canonical.Integer
	var total, weight, columnSquares float64
	for _, m := range g.members {
		total, weight = total+float64(sizes[m.node]), weight+float64(strengths[m.node])
	}
	for _, m := range columns.members {
		size := float64(s.sizes[columns.layer][m.node])
		columnSquares += size * (size - 1)
	}
	var before, squares float64
	for rank := range g.members {
		m := &g.members[rank]
		size, strength := float64(sizes[m.node]), float64(strengths[m.node])
		before, squares = before+size, squares+size*size
		// A nearly full row differs from few others, most of them of its own size.
		density := size / float64(len(columns.members))
		full := density * density
		// The kinds of partner are budgeted in multiples of the anchor's size.
		visits, uniform, near, linked := before/total, 2.0, 0.25+6*full, 0.0
		if !weighted {
			visits *= 1 + 5*full
		}
		if weighted && s.keepsDegrees {
			// Links of different weights can be exchanged only through a shared column, which a uniform partner may lack.
			stuck := max(1-size/strength, 0) * math.Exp(-size*columnSquares/total/float64(len(g.members)))
			visits, uniform, linked = visits*(1+2*stuck), uniform*(1-0.9*stuck), 2*(1+stuck)
		}
		if weighted { // only its equals can move the weight of a row that holds much of it
			visits = max(visits, min(strength/weight*total/size/2, 8))
		}
		s.work += visits * size * (1 + uniform + near + linked)
		uniform, linked = uniform*size*float64(rank+1)/before, linked*size*before/squares
		trades := uniform + near + linked
		m.visits, m.trades = float32(visits), float32(trades)
		m.near, m.linked = uint16(near/trades*(1<<16)), uint16(linked/trades*(1<<16))
	}
	s.links += int64(total)
}
