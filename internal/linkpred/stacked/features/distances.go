package features

import (
	"context"
	"slices"

	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

const (
	// maxRadius bounds the steps of a search.
	maxRadius = 24
	// searchBudget is the most links that a search from one end follows.
	searchBudget = 300
)

// distancesHelp reports whether a graph with so many links and that mean degree is described
// by distances. With a high degree a search gets little further than the walks of three links
// do. That is not worth its time in a large graph, and in a tiny one it only adds noise.
func distancesHelp(links, degree int) bool {
	switch {
	case links < 1000:
		return degree < 4
	case links < 100_000:
		return degree < 24
	default:
		return degree < 8
	}
}

// distances describes a pair by a breadth-first search from each end: how far
// apart they are, and how large the neighbourhood and the component of each is.
type distances struct{}

const (
	meetingColumns = 6
	ballColumns    = 6
)

func (distances) columns() int { return meetingColumns + 2*ballColumns }

// ball holds the nodes that a search reached, nearest first.
type ball struct {
	members []member
	summary [ballColumns]float32
}

type member struct {
	node, distance int32
	// chance is that of a random walk being here after the fewest steps possible.
	// It is divided by the root of the node's degree, so that the product of two is symmetric.
	chance float32
}

type searcher struct {
	// place gives a node's position in a ball plus one, or 0.
	place []uint16
	queue []member
}

// search explores from origin as if it were not linked to other.
func (s *searcher) search(links *pairs.Rows, origin, other int32) *ball {
	queue, budget, whole := s.queue[:0], searchBudget, true
	queue = append(queue, member{origin, 0, 1})
	s.place[origin] = 1
	for at := 0; at < len(queue); at++ {
		from := queue[at]
		row, skipped := links.Row(from.node), int32(-1)
		degree := len(row)
		if other >= 0 && (from.node == origin || from.node == other) {
			skipped, degree = origin^other^from.node, degree-1 // the one of the two that from is not
		}
		share := shareOf(degree)
		if queue[at].chance *= share.root; degree > budget || from.distance == maxRadius {
			whole = false
			continue
		}
		budget -= degree
		for _, node := range row {
			switch place := s.place[node]; {
			case node == skipped:
			case place == 0:
				queue = append(queue, member{node, from.distance + 1, from.chance * share.inverse})
				s.place[node] = uint16(len(queue))
			case queue[place-1].distance > from.distance:
				queue[place-1].chance += from.chance * share.inverse
			}
		}
	}
	var within [maxRadius + 1]float32
	for _, m := range queue {
		s.place[m.node] = 0
		within[m.distance]++
	}
	for d := range maxRadius {
		within[d+1] += within[d]
	}
	s.queue = queue
	radius := float32(queue[len(queue)-1].distance)
	return &ball{slices.Clone(queue), [...]float32{
		Log(within[2]), Log(within[3]), Log(within[5]), Log(within[maxRadius]), Log(radius + 1), indicator(whole),
	}}
}

func (distances) describe(ctx context.Context, b *Batch, network *pairs.Network, s *scratch) error {
	links, kept := network.Any, map[int32]*ball{}
	find := func(origin, other int32, linked bool) *ball {
		if linked {
			return s.search(links, origin, other)
		}
		found := kept[origin]
		if found == nil {
			if found = s.search(links, origin, -1); len(kept) == maxKept {
				clear(kept)
			}
			kept[origin] = found
		}
		return found
	}
	for at, p := range b.Pairs {
		if at%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		linked := links.Has(p.Source, p.Target)
		source, target := find(p.Source, p.Target, linked), find(p.Target, p.Source, linked)
		row := b.rest(at)
		s.meet(row, source.members, target.members)
		copy(row[meetingColumns:], source.summary[:])
		copy(row[meetingColumns+ballColumns:], target.summary[:])
	}
	return nil
}

// meet describes the nodes that two balls share.
func (s *searcher) meet(row []float32, a, b []member) {
	for at, m := range a {
		s.place[m.node] = uint16(at + 1)
	}
	distance, shared, chance := int32(2*maxRadius), float32(0), float32(0)
	for _, m := range b {
		if place := s.place[m.node]; place != 0 {
			other := &a[place-1]
			distance, shared, chance = min(distance, m.distance+other.distance), shared+1, chance+m.chance*other.chance
		}
	}
	for _, m := range a {
		s.place[m.node] = 0
	}
	*(*[meetingColumns]float32)(row) = [...]float32{
		indicator(shared == 0),
		Log(float32(distance)),
		4 / float32(distance),
		Log(chance + 1e-7),
		Log(chance + 1e-3),
		shared / float32(min(len(a), len(b))),
	}
}

// nominate names the nearest nodes.
func (distances) nominate(s *scratch, links *pairs.Rows, node int32, found *shortlist) {
	var nearest []int32
	for _, m := range s.search(links, node, -1).members {
		nearest = append(nearest, m.node)
	}
	found.takeFirst(nearest, found.count)
}
