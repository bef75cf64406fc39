package stacked

import (
	"slices"

	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/net"
)

const (
	foldCount = 5
	// modelColumns counts the features that the block models and the vectors give a pair.
	modelColumns = 3
	// crossFitLinks is the most links at which a net could remember single ones.
	// There each fold has a net of its own, which learned from the other folds.
	crossFitLinks = 2500
)

// question is a reason why a pair's truth is unknown. A learner has a net for each
// one that the data raises, trained on holdouts that imitate it.
type question int

const (
	// atRandom asks of a tested pair whether it is listed, given everything else.
	atRandom question = iota
	// untested asks whether a test would list a pair of which neither node was tested.
	untested
	// later asks whether a non-link is among the next to link.
	later
	questionCount
)

// learner is one independent fit of the stack.
//
// It gives every pair to one of foldCount folds, and has block models of the
// graph without each fold's links. A sampled partition bends towards each link
// that it sees, so a link is judged only by the models that did not see it.
type learner struct {
	Salt uint64
	// Blocks holds the draws for each fold and then, if the data has events, those for the past.
	Blocks *blocks
	// Vectors holds those of the same graphs, if the graph is dense.
	Vectors []vectors
	// Nets holds for each question no net if it is not asked, and otherwise one, or one for each fold.
	Nets  [questionCount][]net.Net
	Chain chainRecord
}

// describe sets the features that the models of one graph give a pair, and returns the
// log odds from which a net starts. degrees is the product of the pair's degrees plus one.
func (l *learner) describe(to []float32, graph int, p linkpred.Pair, degrees float32, directed bool) float32 {
	if l.Vectors != nil {
		to[2] = l.Vectors[graph].logit(p, directed)
	}
	return l.Blocks.describe(to, graph, p, degrees)
}

// fits reports whether the learner has the nets that it needs, for so many features.
func (l *learner) fits(columns int) bool {
	for _, nets := range l.Nets {
		if len(nets) > 1 && len(nets) != foldCount || slices.ContainsFunc(nets, func(n net.Net) bool { return n.Columns() != columns+modelColumns }) {
			return false
		}
	}
	return len(l.Nets[atRandom]) > 0
}

// foldOf mixes the bits of a pair's keys as SplitMix64 does.
func (l *learner) foldOf(keys []int32, p linkpred.Pair, directed bool) int {
	a, b := keys[p.Source], keys[p.Target]
	if !directed {
		a, b = min(a, b), max(a, b)
	}
	x := uint64(a)<<32 + uint64(b) + l.Salt
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return int(x >> 32 * foldCount >> 32)
}
