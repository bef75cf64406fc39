package rpc

import (
	"slices"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	"github.com/graphodds/graphodds/sdk/numbering"
)

var shapes = map[graphv1.Kind]graph.Shape{
	graphv1.Kind_KIND_UNSPECIFIED: graph.AnyShape,
	graphv1.Kind_KIND_UNDIRECTED:  graph.Undirected,
	graphv1.Kind_KIND_DIRECTED:    graph.Directed,
	graphv1.Kind_KIND_BIPARTITE:   graph.Bipartite,
}

var symmetrizeRules = map[graphv1.Symmetrize]graph.Symmetrize{
	graphv1.Symmetrize_SYMMETRIZE_UNSPECIFIED: graph.SymmetrizeAuto,
	graphv1.Symmetrize_SYMMETRIZE_SUM:         graph.SymmetrizeSum,
	graphv1.Symmetrize_SYMMETRIZE_MAX:         graph.SymmetrizeMax,
}

// Enum looks up the meaning of a request's enum field.
func Enum[Wire comparable, Meaning any](field string, value Wire, meanings map[Wire]Meaning) (Meaning, error) {
	meaning, known := meanings[value]
	if !known {
		return meaning, fault.Setting(field, value, "one of the documented values")
	}
	return meaning, nil
}

// GraphInput reads either form of a graph message. It allocates nothing for
// nodes that the message only counts, so a plan may call it; the plan's Run
// then calls [graph.Build].
func GraphInput(message *graphv1.Graph) (in graph.Input, err error) {
	if in.Declared, err = Enum("graph.kind", message.GetKind(), shapes); err != nil {
		return in, err
	}
	if in.Symmetrize, err = Enum("graph.symmetrize", message.GetSymmetrize(), symmetrizeRules); err != nil {
		return in, err
	}
	in.WeightScale, in.WeightCandidates = message.GetWeightScale(), message.GetWeightCandidates()
	in.PossibleSecond, in.RCA = nilIfEmpty(message.GetPossibleSecondSide()), message.GetRca()
	in.Labels, in.Second = nilIfEmpty(message.GetNodes()), nilIfEmpty(message.GetSecondSide())
	columns := message.GetColumns()
	in.Sources, in.Targets, in.Weights = columns.GetSources(), columns.GetTargets(), nilIfEmpty(columns.GetWeights())
	if len(message.GetEdges()) > 0 {
		if len(in.Sources)+len(in.Targets)+len(in.Weights) > 0 {
			return in, fault.Invalidf(fault.TwoGraphForms, "the graph has both `edges` and `columns`: give one of them")
		}
		if err := readLabelledEdges(&in, message.GetEdges()); err != nil {
			return in, err
		}
	}
	switch {
	case message.GetNodeCount() > 0:
		in.NodeCount = int(message.GetNodeCount())
	case in.Labels != nil:
		in.NodeCount = len(in.Labels)
	case in.Second != nil:
		in.NodeCount = len(in.Second)
	case len(in.Sources) > 0 && len(in.Targets) > 0:
		in.NodeCount = int(max(slices.Max(in.Sources), slices.Max(in.Targets))) + 1
	}
	features := message.GetNodeFeatures()
	in.Features = graph.Features{Nodes: features.GetNodes(), Features: features.GetFeatures(), Values: nilIfEmpty(features.GetValues())}
	in.Attributes, in.EdgeAttributes = attributeColumns(message.GetNodeAttributes()), attributeColumns(message.GetEdgeAttributes())
	return in, in.ValidateAttributes()
}

func attributeColumns(attributes []*graphv1.Attribute) (columns []graph.Column) {
	for _, a := range attributes {
		columns = append(columns, graph.Column{Name: a.GetName(), Texts: a.GetTexts(), Numbers: a.GetNumbers()})
	}
	return columns
}

func nilIfEmpty[T any](values []T) []T {
	if len(values) == 0 {
		return nil
	}
	return values
}

func readLabelledEdges(in *graph.Input, edges []*graphv1.Edge) error {
	columns := numbering.NewEdges(in.Labels, in.Second, len(edges))
	for e, edge := range edges {
		if edge.GetSource() == "" || edge.GetTarget() == "" {
			return fault.Invalidf(fault.InvalidLabel, "edges[%d] needs both a source and a target", e)
		}
		columns.Add(edge.GetSource(), edge.GetTarget(), edge.Weight)
	}
	in.Labels, in.Sources, in.Targets, in.Weights = columns.Labels(), columns.Sources, columns.Targets, columns.Weights
	return nil
}

// GraphCost returns the cost of building a graph, to which a plan adds its own.
func GraphCost(in *graph.Input) cost.Estimate {
	nodes, edges := int64(in.NodeCount), int64(len(in.Sources))
	memory := graph.BuildMemory(nodes, edges) + in.AttributeMemory()
	if in.Declared == graph.Bipartite && !in.Bipartite() {
		memory += 64*nodes + 4*edges // a label that is on both sides becomes two nodes
	}
	return cost.Estimate{Nodes: nodes, Edges: edges, Memory: memory, Seconds: 5e-8 * float64(nodes+edges)}
}

// ScanCost is [GraphCost] for a graph that is only scanned.
func ScanCost(in *graph.Input) cost.Estimate {
	e := GraphCost(in)
	if in.RCA == 0 {
		e.Memory += graph.ScanMemory(e.Nodes, e.Edges) - graph.BuildMemory(e.Nodes, e.Edges)
	}
	return e
}

// GraphKind returns the kind of a graph or a model.
func GraphKind(directed, bipartite bool) graphv1.Kind {
	switch {
	case bipartite:
		return graphv1.Kind_KIND_BIPARTITE
	case directed:
		return graphv1.Kind_KIND_DIRECTED
	default:
		return graphv1.Kind_KIND_UNDIRECTED
	}
}

// GraphSummary says how the edges given became g.
func GraphSummary(g *graph.Graph) *graphv1.GraphSummary { return OutlineSummary(g.Outline()) }

// OutlineSummary is [GraphSummary] for a graph that was only scanned.
func OutlineSummary(g *graph.Outline) *graphv1.GraphSummary {
	s := g.Summary
	return &graphv1.GraphSummary{
		Nodes:           uint32(g.NodeCount),
		Edges:           uint64(g.Links),
		Kind:            GraphKind(g.Directed, g.Bipartite()),
		Weighted:        s.Weighted,
		WeightsIgnored:  s.Weighted && !g.HasWeights,
		TotalWeight:     s.TotalWeight,
		SelfLoops:       uint64(s.SelfLoops),
		ZeroWeights:     uint64(s.ZeroWeights),
		NegativeWeights: uint64(s.NegativeWeights),
		BelowRca:        uint64(s.BelowRCA),
		Repeats:         uint64(s.Repeats),
		Reversed:        uint64(s.Reversed),
		ReversedAdded:   s.ReversedAdded,
		SplitLabels:     uint64(s.SplitLabels),
	}
}
