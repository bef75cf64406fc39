package graph

import (
	"fmt"
	"math"

	"github.com/graphodds/graphodds/internal/fault"
)

// finishWeights scales, checks and totals the merged weights.
func (g *Graph) finishWeights(scale float64, need Need) error {
	if need.Weights == IgnoreWeights {
		g.Summary.TotalWeight = float64(g.EdgeCount())
		return nil
	}
	if scale != 0 {
		before := g.EdgeCount()
		g.Out.scale(scale, need.Weights)
		if g.Directed {
			g.In.scale(scale, need.Weights)
		} else {
			g.In = g.Out
		}
		g.Summary.ZeroWeights += before - g.EdgeCount()
	}
	for e := range g.Edges() {
		if need.Weights == IntegerWeights && e.Weight != math.Trunc(e.Weight) {
			return fault.Invalidf("FRACTIONAL_WEIGHT",
				"%s has the weight %v, but %s needs whole numbers: multiply and round them with --weight-scale F "+
					"(the graph's weight_scale field), or use a continuous model (crem, dcrem, crwcm)",
				g.linkName(int(e.Source), int(e.Target)), e.Weight, need.Model)
		}
		g.Summary.TotalWeight += e.Weight
	}
	if math.IsInf(g.Summary.TotalWeight, 0) {
		return fault.Invalidf("INVALID_WEIGHT", "the weights add up to more than a 64-bit float can hold")
	}
	return nil
}

// scale multiplies the weights, rounds them if they must be whole, and drops those that become 0.
func (a *Adjacency) scale(factor float64, use WeightUse) {
	kept, start := 0, 0
	for i := range len(a.Offsets) - 1 {
		end := a.Offsets[i+1]
		for at := start; at < end; at++ {
			weight := a.Weights[at] * factor
			if use == IntegerWeights {
				weight = math.Round(weight)
			}
			if weight != 0 {
				a.Neighbors[kept], a.Weights[kept] = a.Neighbors[at], weight
				kept++
			}
		}
		start, a.Offsets[i+1] = end, kept
	}
	a.Neighbors, a.Weights = a.Neighbors[:kept], a.Weights[:kept]
}

func (n *Nodes) linkName(source, target int) string {
	return fmt.Sprintf("the edge from %.200q to %.200q", n.Label(source), n.Label(target))
}
