package graph

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphodds/graphodds/internal/fault"
)

// needForRCA returns what must be built before links can be chosen by their
// revealed comparative advantage: a table of weights with rows and columns.
func (in *Input) needForRCA(need Need) (Need, error) {
	if in.RCA == 0 {
		return need, nil
	}
	if !(in.RCA > 0) || math.IsInf(in.RCA, 0) {
		return need, fault.Setting("graph.rca", in.RCA, "a positive number")
	}
	if need.Shape == AnyShape && in.Declared != Directed {
		need.Shape = Bipartite
	}
	if need.Shape == Undirected {
		return need, fault.Setting("graph.rca", in.RCA, "left out of "+need.Model+", since an undirected graph has no rows and columns")
	}
	if need.Weights == IgnoreWeights {
		need.Weights = RealWeights
	}
	need.Model = cmp.Or(need.Model, "comparative advantage")
	return need, nil
}

// keepAdvantaged drops the links whose revealed comparative advantage (Balassa, 1965)
//
//	RCA = (w / the total of its row) / (the total of its column / the grand total)
//
// is below a threshold, and then all weights if they are to be ignored.
func (g *Graph) keepAdvantaged(threshold float64, use WeightUse) error {
	out, in, before := g.Out.Strengths(), g.In.Strengths(), g.EdgeCount()
	total := floats.Sum(out)
	if !g.Directed {
		total /= 2 // each link is listed twice
	}
	if math.IsInf(total*total, 0) {
		return fault.Invalidf(fault.InvalidWeight, "the weights are too large to multiply for their comparative advantage: rescale them")
	}
	keep := func(a *Adjacency, own, other []float64) {
		// Products of whole numbers are exact, so that an RCA of exactly 1 is kept.
		a.filter(func(i int, j int32, weight float64) bool { return weight*total >= threshold*(own[i]*other[j]) })
		if use == IgnoreWeights {
			a.Weights = nil
		}
	}
	if keep(&g.Out, out, in); g.Directed {
		keep(&g.In, in, out)
	} else {
		g.In = g.Out
	}
	g.Summary.BelowRCA = before - g.EdgeCount()
	return nil
}

// Strengths returns the sum of the weights in each row, which a must have.
func (a *Adjacency) Strengths() []float64 {
	sums := make([]float64, len(a.Offsets)-1)
	for i := range sums {
		sums[i] = floats.Sum(a.Weights[a.Offsets[i]:a.Offsets[i+1]])
	}
	return sums
}

// filter keeps the weighted entries that pass a test.
func (a *Adjacency) filter(keep func(i int, j int32, weight float64) bool) {
	kept, start := 0, 0
	for i := range len(a.Offsets) - 1 {
		end := a.Offsets[i+1]
		for at := start; at < end; at++ {
			if keep(i, a.Neighbors[at], a.Weights[at]) {
				a.Neighbors[kept], a.Weights[kept] = a.Neighbors[at], a.Weights[at]
				kept++
			}
		}
		start, a.Offsets[i+1] = end, kept
	}
	a.Neighbors, a.Weights = a.Neighbors[:kept], a.Weights[:kept]
}
