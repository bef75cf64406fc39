package stacked

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// holdout is a set of pairs that are known, and that a learner predicts from data in which they are not.
type holdout struct {
	// seen returns the data to predict from. It is nil if that is all the data,
	// less each pair's own link.
	seen func() linkpred.Data
	// focus lists nodes of which every pair in the holdout has at least one. It is nil for all nodes.
	focus []int32
	// holds reports whether a pair is in the holdout, and linked whether it is then a link.
	holds, linked func(linkpred.Pair) bool
}

func (h *holdout) lacksNonLink(p linkpred.Pair) bool { return !h.holds(p) || h.linked(p) }

func (t *trainer) linked(p linkpred.Pair) bool { return pairs.Linked(t.Graph, p) }

// randomHoldout holds every tested pair.
func (t *trainer) randomHoldout() holdout {
	return holdout{focus: pairs.Marked(t.Tested), holds: func(p linkpred.Pair) bool { return pairs.IsTested(t.Tested, p) }, linked: t.linked}
}

// without returns the data with only some of its links, and their events among the given ones.
func (t *trainer) without(events []linkpred.Event, keep func(linkpred.Pair) bool) linkpred.Data {
	d := t.Data
	if d.Graph = pairs.Subgraph(t.Graph, keep); d.Events != nil {
		d.Events = slices.DeleteFunc(append([]linkpred.Event{}, events...), func(e linkpred.Event) bool { return !keep(e.Pair) })
	}
	return d
}

const untestedParts = 8

// untestedHoldouts splits the tested nodes into parts, and hides the tests of each in turn.
func (t *trainer) untestedHoldouts(random *rand.Rand) (holdouts []holdout) {
	nodes := pairs.Marked(t.Tested)
	if len(nodes) == len(t.Tested) {
		return nil
	}
	random.Shuffle(len(nodes), func(a, b int) { nodes[a], nodes[b] = nodes[b], nodes[a] })
	for hidden := range slices.Chunk(nodes, max((len(nodes)+untestedParts-1)/untestedParts, 1)) {
		tested := slices.Clone(t.Tested)
		for _, i := range hidden {
			tested[i] = false
		}
		holds := func(p linkpred.Pair) bool { return pairs.IsTested(t.Tested, p) && !pairs.IsTested(tested, p) }
		seen := func() linkpred.Data {
			d := t.without(t.Events, func(p linkpred.Pair) bool { return !holds(p) })
			d.Tested = tested
			return d
		}
		holdouts = append(holdouts, holdout{seen, hidden, holds, t.linked})
	}
	return holdouts
}

const (
	// periods is the most periods to learn from.
	periods = 2
	// pastShare is the share of the links at the end of a period that were there at its start.
	pastShare = 0.85
)

// laterHoldouts returns the latest periods, earliest first. Each holds the tested pairs that were not linked at its start.
func (t *trainer) laterHoldouts() (holdouts []holdout) {
	if t.Events == nil {
		return nil
	}
	// births holds the position of each link's first event, by the link's position in the graph.
	out := &t.Graph.Out
	births, order := slices.Repeat([]int{-1}, len(out.Neighbors)), []int(nil)
	birth := func(p linkpred.Pair) *int {
		if at, found := slices.BinarySearch(out.Row(int(p.Source)), p.Target); found {
			return &births[out.Offsets[p.Source]+at]
		}
		return nil
	}
	for at, e := range t.Events {
		if first := birth(e.Pair); *first < 0 {
			*first, order = at, append(order, at)
		}
	}
	before := func(end int) func(linkpred.Pair) bool {
		return func(p linkpred.Pair) bool { first := birth(p); return first != nil && *first < end }
	}
	for end := len(t.Events); len(holdouts) < periods && len(order) > 0; {
		// A period starts with the first event of some time, since events at one time have no order.
		time := t.Events[order[int(pastShare*float64(len(order)))]].Time
		start := sort.Search(end, func(at int) bool { return t.Events[at].Time >= time })
		if start == 0 {
			start = sort.Search(end, func(at int) bool { return t.Events[at].Time > time })
		}
		if order = order[:sort.SearchInts(order, start)]; start == end {
			break
		}
		old := before(start)
		holdouts = append(holdouts, holdout{
			seen: func() linkpred.Data { return t.without(t.Events[:start], old) }, focus: pairs.Marked(t.Tested),
			holds: func(p linkpred.Pair) bool { return pairs.IsTested(t.Tested, p) && !old(p) }, linked: before(end),
		})
		end = start
	}
	slices.Reverse(holdouts)
	return holdouts
}
