package graph

import (
	"cmp"
	"context"
	"math"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
)

// Input is an edge list as it was given. [Build] reads it and never changes it.
type Input struct {
	Nodes
	Sources, Targets []uint32
	// Weights is nil when every edge has weight 1.
	Weights []float64
	// Declared is what the input says of itself. [Bipartite] without
	// Nodes.Second makes the sources one side and the targets the other.
	Declared Shape
	// Symmetrize combines opposite edges in an undirected graph.
	Symmetrize Symmetrize
	// WeightScale, unless 0, multiplies the weights; [IntegerWeights] then rounds them.
	WeightScale float64
	// RCA, unless 0, is the least revealed comparative advantage of a link that is kept.
	RCA float64
	// WeightCandidates names numbers that were left out of an input without weights, and may be them.
	WeightCandidates []string
	// PossibleSecond stands in for Nodes.Second if an analysis needs sides.
	PossibleSecond []bool
	// Attributes and Features describe the nodes, and EdgeAttributes the edges, which a [Graph] does not keep.
	Attributes, EdgeAttributes []Column
	Features                   Features
}

// Shape says which pairs of nodes can be linked, and whether order matters.
type Shape int

// The shapes of a graph.
const (
	AnyShape Shape = iota
	Undirected
	Directed
	Bipartite
)

// Symmetrize says what the weights of a to b and b to a make in an undirected graph.
type Symmetrize int

const (
	// SymmetrizeAuto counts them once if every edge has an equal opposite,
	// refuses if most do, and otherwise adds them.
	SymmetrizeAuto Symmetrize = iota
	// SymmetrizeSum adds them.
	SymmetrizeSum
	// SymmetrizeMax keeps the larger.
	SymmetrizeMax
)

// WeightUse says what an analysis needs of the weights.
type WeightUse int

const (
	// IgnoreWeights keeps only whether an edge is there.
	IgnoreWeights WeightUse = iota
	// IntegerWeights needs positive whole numbers.
	IntegerWeights
	// RealWeights needs positive numbers.
	RealWeights
)

// Need is what an analysis requires of its graph.
type Need struct {
	// Shape is AnyShape to follow the input, which is undirected unless it says otherwise.
	Shape   Shape
	Weights WeightUse
	// Model names the analysis in errors. UndirectedModel is the one to suggest when a directed
	// model is given an undirected graph, and BipartiteModel when it is given a bipartite one.
	Model, UndirectedModel, BipartiteModel string
}

// Build validates in and merges its edges in O(nodes + edges).
func Build(ctx context.Context, in Input, need Need) (*Graph, error) {
	l, err := newLinker(ctx, &in, need)
	if err != nil {
		return nil, err
	}
	g := l.graph
	l.begin = func(entries int) func(*Rows) {
		if g.Out = emptyRows(g.NodeCount, entries, l.need.Weights); g.Directed {
			g.In = emptyRows(g.NodeCount, entries, l.need.Weights)
		}
		return func(rows *Rows) {
			if g.Out.appendRows(&rows.Out); g.Directed {
				g.In.appendRows(&rows.In)
			}
		}
	}
	if err := l.link(ctx); err != nil {
		return nil, err
	}
	if !g.Directed {
		g.In = g.Out
	}
	if l.need.Weights = need.Weights; in.RCA != 0 {
		if err := g.keepAdvantaged(in.RCA, need.Weights); err != nil {
			return nil, err
		}
		l.weights = g.finishWeights(g.Rows(), in.WeightScale, need.Weights)
	}
	if err := l.weights.conclude(g, in.WeightScale, l.need); err != nil {
		return nil, err
	}
	return g, nil
}

// Scan is [Build] for a caller that reads each node's links once, and takes a quarter of
// the memory. begin returns the function that gets all rows in order, and may not keep them.
// It is called again if the rows must be made again.
func Scan(ctx context.Context, in Input, need Need, begin func(Nodes) func(*Rows)) (*Outline, error) {
	if in.RCA != 0 { // which links stay depends on all of them
		g, err := Build(ctx, in, need)
		if err != nil {
			return nil, err
		}
		begin(g.Nodes)(g.Rows())
		return g.Outline(), nil
	}
	l, err := newLinker(ctx, &in, need)
	if err != nil {
		return nil, err
	}
	l.begin = func(int) func(*Rows) { return begin(l.graph.Nodes) }
	if err := l.link(ctx); err != nil {
		return nil, err
	}
	if err := l.weights.conclude(l.graph, in.WeightScale, need); err != nil {
		return nil, err
	}
	outline := l.graph.Outline()
	if outline.Links, outline.HasWeights = l.kept, need.Weights != IgnoreWeights; !outline.Directed {
		outline.Links /= 2
	}
	return outline, nil
}

// newLinker validates in, and settles the graph's nodes and shape.
func newLinker(ctx context.Context, in *Input, need Need) (*linker, error) {
	need, err := in.needForRCA(need)
	if need.Shape == Bipartite && !in.Bipartite() {
		in.Second = in.PossibleSecond
	}
	if err := cmp.Or(err, in.validateEdges(ctx), in.ValidateAttributes(), in.checkWeightsChosen(need)); err != nil {
		return nil, err
	}
	shape, err := in.shapeFor(need)
	if err != nil {
		return nil, err
	}
	g := &Graph{Directed: shape == Directed, Summary: Summary{Weighted: in.Weights != nil}}
	var split []uint32
	if shape == Bipartite {
		if split, err = in.assignSides(need); err != nil {
			return nil, err
		}
	} else {
		in.Second = nil
	}
	g.Nodes, g.Summary.SplitLabels = in.Nodes, len(split)
	g.describeNodes(in, split)
	l := &linker{in: in, graph: g, need: need}
	if in.RCA == 0 {
		l.scale = in.WeightScale
	}
	return l, nil
}

// emptyRows returns a matrix with no rows yet, but room for them.
func emptyRows(nodes, entries int, use WeightUse) Adjacency {
	a := Adjacency{Offsets: make([]int, 1, nodes+1), Neighbors: make([]int32, 0, entries)}
	if use != IgnoreWeights {
		a.Weights = make([]float64, 0, entries)
	}
	return a
}

// sortingMemory is what sorting the entries of some edges may take without asking for more.
func sortingMemory(edges int64) int64 {
	return min(2*(entryBytes+mergerBytes)*edges, 8<<20+12*edges)
}

// ScanMemory bounds the bytes that [Scan] allocates, unless it must split labels between two
// sides, or asks for more. With [Input.RCA] the bound is [BuildMemory].
func ScanMemory(nodes, edges int64) int64 { return 16*nodes + sortingMemory(edges) }

// BuildMemory is [ScanMemory] for [Build], which keeps a weighted entry at each end of each edge.
func BuildMemory(nodes, edges int64) int64 { return ScanMemory(nodes, edges) + 16*nodes + 24*edges }

// ValidateEdges checks the nodes, edges and weights, as [Build] does.
func (in *Input) ValidateEdges() error { return in.validateEdges(context.Background()) }

func (in *Input) validateEdges(ctx context.Context) error {
	edges := len(in.Sources)
	switch {
	case len(in.Targets) != edges:
		return fault.Invalidf(fault.ColumnLengths, "there are %d sources but %d targets", edges, len(in.Targets))
	case in.Weights != nil && len(in.Weights) != edges:
		return fault.Invalidf(fault.ColumnLengths, "there are %d weights for %d edges", len(in.Weights), edges)
	case in.NodeCount == 0 && edges == 0:
		return fault.Invalidf(fault.EmptyGraph, "the graph is empty: it has no nodes and no edges")
	case !(in.WeightScale >= 0) || math.IsInf(in.WeightScale, 0):
		return fault.Setting("graph.weight_scale", in.WeightScale, "a positive number")
	}
	if edges < chunkEdges {
		ctx = parallel.WithThreads(ctx, 1)
	}
	checks := [...]func() error{in.Validate, in.checkEnds}
	if err := parallel.For(ctx, len(checks), func(_, n int) error { return checks[n]() }); err != nil {
		return err
	}
	for e, weight := range in.Weights {
		if !(math.Abs(weight) <= math.MaxFloat64) {
			return fault.Invalidf(fault.InvalidWeight, "%s has the weight %v, which is not a finite number", in.edgeName(e), weight)
		}
	}
	return nil
}

func (in *Input) checkEnds() error {
	for e, source := range in.Sources {
		if end := max(source, in.Targets[e]); int64(end) >= int64(in.NodeCount) {
			return fault.Invalidf(fault.IndexOutOfRange, "edge %d has the node index %d, but there are %d nodes", e, end, in.NodeCount).
				With(fault.Value, end).With(fault.Limit, in.NodeCount-1)
		}
	}
	return nil
}

func (in *Input) shapeFor(need Need) (Shape, error) {
	declared := in.Declared
	if in.Bipartite() {
		declared = Bipartite
	}
	switch {
	case need.Shape == AnyShape && declared == AnyShape:
		return Undirected, nil
	case need.Shape == AnyShape:
		return declared, nil
	case declared == Bipartite && need.Shape != Bipartite:
		return 0, fault.Invalidf(fault.WrongGraphKind,
			"the graph is bipartite, and %s would also link nodes of one side: use %s", need.Model, cmp.Or(need.BipartiteModel, "bicm"))
	case declared == Undirected && need.Shape == Directed:
		return 0, fault.Invalidf(fault.WrongGraphKind,
			"the graph is undirected, and %s is a model of directed graphs: use %s", need.Model, need.UndirectedModel)
	}
	return need.Shape, nil
}

func (in *Input) weight(e int) float64 {
	if in.Weights == nil {
		return 1
	}
	return in.Weights[e]
}

func (in *Input) edgeName(e int) string {
	return in.linkName(int(in.Sources[e]), int(in.Targets[e]))
}
