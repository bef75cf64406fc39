package canonical

import (
	"github.com/graphodds/graphodds/internal/ensemble/canonical/pairsum"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/statistic"
)

// Spec is all that is particular to a model. Fitting, sampling, costs, the
// graphs and statistics that it applies to, and its constant and help in the
// SDK derive from it. Callers must not modify it.
type Spec struct {
	// Name is as typed on the command line, and Aliases are the literature's other names.
	Name    string
	Aliases []string
	// Symbol names the model's constant in the SDK, and Help says what it keeps of each node.
	Symbol, Help string

	Directed, Bipartite bool
	Weights             Weights
	// Keeps lists the constraints of each node.
	Keeps statistic.Constraints
	// LinkTotal says that the number of links, [Constraints.Links], is a constraint of its own.
	LinkTotal bool

	// Constraints names the columns of [Constraints.Observed] and [Fit.Expected].
	Constraints []string
	// Opposites pairs those of a directed model that count the same links, out and in, and so have equal totals.
	Opposites [][2]int
	// Parameters describes the columns of [Fit.Parameters]. Those that decide the links
	// come first. Unless the model is reciprocal, directed columns alternate out and in.
	Parameters []Parameter
	// Tiers names the columns of [Fit.Tiers]. A link whose ends' tiers sum
	// above zero is certain and below zero impossible; a -Inf parameter wins
	// over any tier.
	Tiers []string
	// Parts lists the problems that find the parameters, in the order in which they are solved.
	Parts []Part
	// Scales, unless nil, holds the columns of the [LogScale] parameters of a source and a target, which are found last.
	Scales []int

	// dyad is the law of the pair (a, b).
	dyad func(a, b *Node) Dyad
	// observe writes the constraints of some rows into their part of columns of zeros.
	observe func(rows *graph.Rows, columns [][]float64)
	// decays lists the sums of parameters that must give a positive rate.
	decays []decay
	// earlier, unless nil, is the model as fits saved by an earlier release have it.
	earlier *Spec
}

// Traits describes the model's graphs.
func (s *Spec) Traits() statistic.Traits {
	return statistic.Traits{Directed: s.Directed, Weighted: s.Weights != Binary, Bipartite: s.Bipartite, Complete: s.Complete()}
}

// Reciprocal reports whether the links i to j and j to i depend on each other.
func (s *Spec) Reciprocal() bool {
	return s.Keeps&(statistic.ReciprocatedDegrees|statistic.ReciprocatedStrengths) != 0
}

// FixesLinkCount reports whether a sample has, on average, as many links as the graph.
func (s *Spec) FixesLinkCount() bool { return s.Keeps&statistic.Degrees != 0 || s.LinkTotal }

// Complete reports whether every pair of nodes that have strength is linked.
func (s *Spec) Complete() bool { return s.Weights == Continuous && !s.FixesLinkCount() }

// ParameterNames names the columns of [Fit.Parameters].
func (s *Spec) ParameterNames() (names []string) {
	for _, p := range s.Parameters {
		names = append(names, p.Name)
	}
	return names
}

// HiddenNames names the columns of [Fit.Hidden]: one for each parameter that decides the links.
func (s *Spec) HiddenNames() (names []string) {
	for _, p := range s.Parameters {
		if p.DecidesLinks() {
			names = append(names, p.Hidden)
		}
	}
	return names
}

// Weights is the kind of number that a model puts on a link.
type Weights int

// The kinds of weight. Likelihoods of different kinds cannot be compared.
const (
	Binary     Weights = iota + 1 // a link is present or absent
	Integer                       // weights are 1, 2, 3, ...
	Continuous                    // weights are positive reals
)

// String returns "binary", "integer" or "continuous".
func (w Weights) String() string {
	return [...]string{"unknown", "binary", "integer", "continuous"}[w]
}

// MaxColumns is the most parameters, or constraints, that a node has in any model.
const MaxColumns = 7

// Parameter describes a column of [Fit.Parameters].
type Parameter struct {
	Name string
	Kind ParameterKind
	// Constraint is the column of the constraint that it answers to. Where
	// several answer to one, the mean of the last is the fit's expected value.
	Constraint int
	// Hidden names the variable behind a logarithm.
	Hidden string
	// Factor is, for a [LogProduct], the column of log y.
	Factor int
}

// DecidesLinks reports whether the probability of a link grows with the parameter. The others only weigh links.
func (p Parameter) DecidesLinks() bool { return p.Kind == LogVariable || p.Kind == LogProduct }

// ParameterKind says what a parameter is.
type ParameterKind int

// The kinds of parameter. Where its constraint is zero a logarithm is -Inf, and a rate +Inf.
const (
	LogVariable ParameterKind = iota // log x, for a hidden variable x
	LogProduct                       // log(x y), which stays finite as y goes to 0
	Rate                             // a node's term in the rate of an exponential weight
	LogScale                         // the logarithm of a node's factor in a pair's expected weight
)

func logVariable(hidden string, constraint int) Parameter {
	return Parameter{Name: "log_" + hidden, Kind: LogVariable, Constraint: constraint, Hidden: hidden}
}

func beta(name string, constraint int) Parameter {
	return Parameter{Name: name, Kind: Rate, Constraint: constraint}
}

// Part is a convex problem that fits some of a model's parameters.
type Part struct {
	Law *pairsum.Law
	// Sides lists the columns of the law's free parameters, and then of its
	// given ones: once, or for the sources and then for the targets of links.
	// The first side of a bipartite graph holds the sources.
	Sides [][]int
	// Degrees holds, for each side of a part that weighs given links, the
	// column of the parameter whose mean counts those links.
	Degrees []int
	// Tied moves all parameters together, to meet only the number of links.
	Tied bool
	// ReachNegligible solves on until the links that the constraints forbid, which
	// no tier rules out, are less likely than [Negligible].
	ReachNegligible bool
}
