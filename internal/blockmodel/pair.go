package blockmodel

import (
	"cmp"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
)

// Pair is two nodes that could be linked.
type Pair struct{ Source, Target int32 }

// Row is the result for one pair.
type Row struct {
	Pair
	// Observed says that the graph has this link.
	Observed bool
	// Score is the posterior probability of the link.
	Score float64
	// StdError is the Monte Carlo error of Score, from the spread between
	// chains. Two of them make a 95% interval.
	StdError float64
}

func validatePairs(g *graph.Graph, pairs []Pair) error {
	for at, p := range pairs {
		i, j := int(p.Source), int(p.Target)
		if min(i, j) < 0 || max(i, j) >= g.NodeCount {
			return fault.Invalidf(fault.IndexOutOfRange, "pair %d joins the nodes %d and %d, but there are %d nodes", at, i, j, g.NodeCount)
		}
		if !g.IsPair(i, j) && !g.IsPair(j, i) {
			return fault.Invalidf(fault.InvalidPair, "%.200q and %.200q cannot be linked", g.Label(i), g.Label(j))
		}
	}
	return nil
}

// Links returns the links of g in order.
func Links(g *graph.Graph) []Pair {
	links := make([]Pair, 0, g.EdgeCount())
	for e := range g.Edges() {
		links = append(links, Pair{e.Source, e.Target})
	}
	return links
}

// ComparePairs orders pairs by source and then by target.
func ComparePairs(a, b Pair) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
}

// LowestFirst orders rows by rising score, and then by source and target.
func LowestFirst(a, b Row) int {
	if a.Score != b.Score {
		return cmp.Compare(a.Score, b.Score)
	}
	return ComparePairs(a.Pair, b.Pair)
}

// HighestFirst orders rows by falling score, and then by source and target.
func HighestFirst(a, b Row) int {
	a.Score, b.Score = b.Score, a.Score
	return LowestFirst(a, b)
}
