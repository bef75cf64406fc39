package graph

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/graphodds/graphodds/internal/fault"
)

// weightTally is what the merged weights of some rows come to.
type weightTally struct {
	total float64
	// fractional is the first link whose weight is not a whole number, if its Weight is not 0.
	fractional Edge
	// lost counts the links whose weight scaling takes to 0. named holds the first few, and least is their least weight.
	lost  int
	named []Edge
	least float64
}

const mostNamed = 3

// finishWeights scales and totals the merged weights of some of g's rows.
func (g *Graph) finishWeights(rows *Rows, scale float64, use WeightUse) (tally weightTally) {
	share := 1.0
	if !g.Directed {
		share = 0.5 // each link is listed twice
	}
	if use == IgnoreWeights {
		return weightTally{total: share * float64(len(rows.Out.Neighbors))}
	}
	if scale != 0 {
		for e := range g.edgesOf(rows) {
			if scaled(e.Weight, scale, use) == 0 {
				tally.add(&weightTally{lost: 1, named: []Edge{e}, least: e.Weight})
			}
		}
		if rows.Out.scale(scale, use); g.Directed {
			rows.In.scale(scale, use)
		}
	}
	total := 0.0
	for _, weight := range rows.Out.Weights {
		total += share * weight
	}
	tally.total = total
	if at := slices.IndexFunc(rows.Out.Weights, func(w float64) bool { return w != math.Trunc(w) }); at >= 0 {
		row := sort.SearchInts(rows.Out.Offsets, at+1) - 1
		tally.fractional = Edge{int32(rows.First + row), rows.Out.Neighbors[at], rows.Out.Weights[at]}
	}
	return tally
}

// add takes in the tally of the rows that follow.
func (t *weightTally) add(next *weightTally) {
	if t.lost == 0 || next.lost > 0 && next.least < t.least {
		t.least = next.least
	}
	t.total, t.lost, t.fractional = t.total+next.total, t.lost+next.lost, cmp.Or(t.fractional, next.fractional)
	t.named = append(t.named, next.named[:min(len(next.named), mostNamed-len(t.named))]...)
}

// conclude checks the tally of all rows, and enters it in g's summary.
func (t *weightTally) conclude(g *Graph, scale float64, need Need) error {
	g.Summary.TotalWeight, g.Summary.Fractional = t.total, t.fractional.Weight != 0
	switch {
	case t.lost > 0:
		return t.lostLinks(g, scale)
	case g.Summary.Fractional && need.Weights == IntegerWeights:
		source, target, weight := int(t.fractional.Source), int(t.fractional.Target), t.fractional.Weight
		return fault.Invalidf(fault.FractionalWeight,
			"%s has the weight %v, but %s needs whole numbers: multiply and round them with `graph.weight_scale`, "+
				"or use a continuous model (crem, dcrem, crwcm)", g.linkName(source, target), weight, need.Model).
			With(fault.Source, g.Label(source)).With(fault.Target, g.Label(target)).With(fault.Value, weight)
	case math.IsInf(t.total, 0):
		return fault.Invalidf(fault.InvalidWeight, "the weights add up to more than a 64-bit float can hold")
	}
	return nil
}

func (t *weightTally) lostLinks(g *Graph, scale float64) error {
	var named []string
	for _, e := range t.named {
		named = append(named, fmt.Sprintf("%s (%v)", g.linkName(int(e.Source), int(e.Target)), e.Weight))
	}
	if t.lost > mostNamed {
		named = append(named, fmt.Sprintf("%d more", t.lost-mostNamed))
	}
	enough := math.Pow10(int(math.Ceil(math.Log10(0.5 / t.least))))
	return fault.Invalidf(fault.InvalidWeight,
		"a scale of %v would round %s to nothing: set `graph.weight_scale` to %v to keep every link, or use a continuous model (crem, dcrem, crwcm)",
		scale, strings.Join(named, " and "), enough).With(fault.Value, scale).With(fault.Limit, enough)
}

func scaled(weight, factor float64, use WeightUse) float64 {
	if use == IntegerWeights {
		return math.Round(weight * factor)
	}
	return weight * factor
}

func (a *Adjacency) scale(factor float64, use WeightUse) {
	for at, weight := range a.Weights {
		a.Weights[at] = scaled(weight, factor, use)
	}
}

// checkWeightsChosen fails if an analysis would give every edge the weight 1, though the input may have others.
func (in *Input) checkWeightsChosen(need Need) error {
	if need.Weights == IgnoreWeights || in.Weights != nil || len(in.WeightCandidates) == 0 {
		return nil
	}
	return fault.Invalidf(fault.InvalidWeight, "%s needs weights: set `graph.edges.weight` to one of %.60q, or to none for 1 on every edge",
		need.Model, in.WeightCandidates[:min(len(in.WeightCandidates), 16)])
}

func (n *Nodes) linkName(source, target int) string {
	return fmt.Sprintf("the edge from %.200q to %.200q", n.Label(source), n.Label(target))
}
