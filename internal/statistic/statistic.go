// Package statistic turns a graph into numbers. It knows nothing of models or fits.
//
// A statistic is an implementation of [Statistic] and a row of the table in
// table.go, from which its name, help, cost and the graphs that it applies to
// derive. A [Meter] computes a list of statistics on one graph after another.
//
// Where a definition names no direction, a node's neighbours are the nodes
// linked with it either way, and its strength adds both ways.
package statistic

import (
	"context"
	"strings"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/statistic/motif"
)

// Statistic computes one or more values of a graph. One goroutine calls it on
// one graph after another, all on the same nodes, so it may keep memory between calls.
type Statistic interface {
	// Compute stores one value for each row, with NaN for those that g leaves
	// undefined. It fails only when ctx is done.
	Compute(ctx context.Context, g *Graph, values []float64) error
}

// function is a [Statistic] that keeps no memory and is too quick to need cancelling.
type function func(g *Graph, values []float64)

func (f function) Compute(_ context.Context, g *Graph, values []float64) error {
	f(g, values)
	return nil
}

// stateless returns the constructor of a [function].
func stateless(f function) func([]Row) Statistic { return func([]Row) Statistic { return f } }

// zero constructs a statistic whose zero value is ready to use.
func zero[T any, P interface {
	*T
	Statistic
}]([]Row) Statistic {
	return P(new(T))
}

// Spec is a row of the table of statistics. Callers must not modify it.
type Spec struct {
	// Name is as typed on the command line, and Help defines the statistic in a line.
	Name, Help string
	// Claim says what a high or low value means. "more than expected" or "less than expected" completes it,
	// and the name of a triad comes before it.
	Claim string
	// Needs says which graphs it applies to.
	Needs Needs
	// Rows names the values of a statistic that has several.
	Rows []string
	// PerNode says that there is a value for each node.
	PerNode bool
	// OnRequest leaves it out of the default set.
	OnRequest bool
	// OfAttribute says that it measures [Scope.Attribute].
	OfAttribute bool
	// Nonlinear says that the statistic is far from linear in the weights, so that their spread changes its mean.
	Nonlinear bool
	// FixedBy, unless 0, lists constraints that together determine every value.
	FixedBy Constraints

	// census is how much of [Graph.Census] it reads.
	census motif.Depth
	// layout, unless nil, gives the name and degree of rows that depend on the scope, or refuses the scope.
	layout func(*Scope) ([]Row, error)
	// cost, unless nil, bounds the rows past the first, and what one graph takes beyond a few passes over it.
	cost func(nodes, links int64) cost.Estimate
	// new is given the rows of layout.
	new func([]Row) Statistic
}

// Traits describe the graphs that are measured.
type Traits struct {
	Directed, Weighted, Bipartite bool
	// Complete says that samples link every pair, so that only their weights are worth comparing.
	Complete bool
}

// Needs is a set of conditions on [Traits].
type Needs int

// The conditions.
const (
	Directed Needs = 1 << iota
	Weighted
	Bipartite
	Unipartite
)

// String describes the graphs that meet the conditions, such as "directed, weighted".
func (n Needs) String() string {
	var words []string
	for bit, word := range []string{"directed", "weighted", "bipartite", "not bipartite"} {
		if n&(1<<bit) != 0 {
			words = append(words, word)
		}
	}
	if words == nil {
		return "any"
	}
	return strings.Join(words, ", ")
}

// Constraints is a set of quantities of single nodes that all the graphs of an ensemble share.
type Constraints int

// The constraints. In a directed graph each is kept separately for the links
// that leave a node and for those that arrive.
const (
	Degrees Constraints = 1 << iota
	// ReciprocatedDegrees count only the links whose opposite is present.
	ReciprocatedDegrees
	Strengths
	// ReciprocatedStrengths add up min(w_ij, w_ji).
	ReciprocatedStrengths
)

// Fixed reports whether the statistic is the same in all graphs that share the kept constraints.
func (k Kind) Fixed(t Traits, kept Constraints) bool {
	if !t.Directed && kept&Degrees != 0 {
		kept |= ReciprocatedDegrees // an undirected link is its own opposite
	}
	by := k.Spec().FixedBy
	return by != 0 && kept&by == by
}

// Applies reports whether the statistic is defined on graphs with these traits.
func (k Kind) Applies(t Traits) bool { return k.obstacle(t) == "" }

// Check refuses a statistic that does not apply to the graphs of the named model.
func (k Kind) Check(t Traits, model string) error {
	if !k.Valid() {
		return fault.Setting("statistics", int(k), "one of the documented values")
	}
	if obstacle := k.obstacle(t); obstacle != "" {
		return fault.Invalidf(fault.WrongStatistic, "%s does not apply to %s, because %s", k, model, obstacle)
	}
	return nil
}

// obstacle says why the statistic does not apply and what to use instead, or is empty.
func (k Kind) obstacle(t Traits) string {
	switch needs := k.Spec().Needs; {
	case needs&Unipartite != 0 && t.Bipartite:
		return "its graphs are bipartite: use v_motifs, butterflies or nestedness"
	case needs&Bipartite != 0 && !t.Bipartite:
		return "its graphs have no sides: use a bipartite model, such as bicm"
	case needs&Directed != 0 && !t.Directed && needs&Weighted != 0:
		return "its links have no direction: use a directed weighted model, such as decm or dcrem"
	case needs&Directed != 0 && !t.Directed:
		return "its links have no direction: use a directed model, such as dbcm"
	case needs&Weighted != 0 && !t.Weighted && t.Bipartite:
		return "its links have no weights: use a weighted model, such as biecm or bicrem"
	case needs&Weighted != 0 && !t.Weighted && t.Directed:
		return "its links have no weights: use a weighted model, such as decm or dcrem"
	case needs&Weighted != 0 && !t.Weighted:
		return "its links have no weights: use a weighted model, such as umcm or crem"
	}
	return ""
}
