package canonical

import "math"

// Fit is a fitted ensemble: a plain value that can be stored and sent. Its
// columns are named by Model.Spec(), and hold one entry per node.
type Fit struct {
	Constraints
	// Parameters and Tiers define the ensemble.
	Parameters [][]float64
	Tiers      [][]int32
	// Expected holds the ensemble's means of Observed, and ExpectedLinks that of Links.
	Expected      [][]float64
	ExpectedLinks float64
	// LogLikelihood is the log-probability of the graph, or its log-density if
	// weights are continuous. Constraints alone do not fix a continuous model's
	// density, so a fit without a graph holds its mean over the ensemble.
	LogLikelihood float64
	// Error is the largest |observed - expected| / observed.
	Error float64
	// Sampled says that Expected comes from approximate sums, and that Error was
	// checked against exact ones on the extreme nodes and a sample of the rest.
	Sampled bool
	// Iterations counts the solver's steps, and History holds the error at the
	// start and after each. A model fitted in parts lists one part after another.
	Iterations int
	History    []float64
	Stop       Stop
}

// Stop says why a solver stopped.
type Stop int

// The reasons to stop. All but Converged come with an error.
const (
	Converged      Stop = iota + 1 // the error is within the tolerance
	IterationLimit                 // the iterations ran out
	TimeLimit                      // the time budget ran out
	PrecisionLimit                 // 64-bit floats cannot hold a better answer
	Stalled                        // no step improves the fit
)

// String returns the reason in a few words.
func (s Stop) String() string {
	names := [...]string{"unknown", "converged", "iteration limit", "time limit", "precision limit", "stalled"}
	if s < 0 || int(s) >= len(names) {
		s = 0
	}
	return names[s]
}

// Node holds all that the law of a pair needs to know of one end. It is comparable.
type Node struct {
	Parameters [MaxColumns]float64
	Tiers      [2]int32
}

// Node gathers the parameters of node i.
func (f *Fit) Node(i int) Node {
	var n Node
	for c, column := range f.Parameters {
		n.Parameters[c] = column[i]
	}
	for c, column := range f.Tiers {
		n.Tiers[c] = column[i]
	}
	return n
}

// Raise lifts each parameter and tier of n to at least that of other. The
// probability of a link grows with all of them, so if a and b were raised over
// two groups, Model.Dyad(a, b).Linked() bounds Linked() for every pair between
// the groups. Nothing else of that dyad has a meaning.
func (n *Node) Raise(other *Node) {
	for c := range n.Parameters {
		n.Parameters[c] = max(n.Parameters[c], other.Parameters[c])
	}
	n.Tiers = [2]int32{max(n.Tiers[0], other.Tiers[0]), max(n.Tiers[1], other.Tiers[1])}
}

// Dyad is the law of the pair of distinct nodes (a, b), which in a bipartite
// model must be on different sides.
func (m Model) Dyad(a, b *Node) Dyad { return m.Spec().dyad(a, b) }

// Dyad is the law of the pair (i, j), with i != j. Two nodes on one side of a
// bipartite graph are never linked.
func (f *Fit) Dyad(i, j int) Dyad {
	if f.Bipartite() && f.Second[i] == f.Second[j] {
		return undirected(noLink)
	}
	a, b := f.Node(i), f.Node(j)
	return f.Model.Dyad(&a, &b)
}

// Hidden returns the plain hidden variables of nodes [from, to), in the columns of [Spec.HiddenNames].
// They are for reading: unlike the parameters, they can overflow or round to 1.
// In a mixed model x is +Inf for a node whose weights are all 1, since y is 0.
func (f *Fit) Hidden(from, to int) [][]float64 {
	spec := f.Model.Spec()
	hidden := Columns[float64](len(spec.HiddenNames()), to-from)
	for c, column := range hidden {
		p := spec.Parameters[c]
		for i, log := range f.Parameters[c][from:to] {
			if p.Kind == LogProduct && !math.IsInf(log, -1) {
				log -= f.Parameters[p.Factor][from+i]
			}
			column[i] = math.Exp(log)
		}
	}
	return hidden
}

// Classes groups the nodes that the ensemble cannot tell apart: those with the
// same parameters, tiers and side.
func (f *Fit) Classes() Classes {
	keys := append([][]float64(nil), f.Parameters...)
	marks := Columns[float64](len(f.Tiers)+1, f.NodeCount)
	for i := range f.NodeCount {
		for c, tiers := range f.Tiers {
			marks[c][i] = float64(tiers[i])
		}
		if f.OnSecond(i) {
			marks[len(f.Tiers)][i] = 1
		}
	}
	return Group(append(keys, marks...))
}
