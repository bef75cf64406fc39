package ensemblerpc

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// ensembleRequest is a request that names an ensemble: by a fit, or by a graph and a model.
type ensembleRequest interface {
	GetGraph() *graphv1.Graph
	GetModel() ensemblev1.Model
	GetFit() *ensemblev1.FittedModel
	GetSolver() *ensemblev1.SolverSettings
}

// graphUse says whether a call needs the observed graph as well as the ensemble.
type graphUse bool

const (
	withGraph    graphUse = true
	withoutGraph graphUse = false
)

// source is a request's ensemble, checked and costed but not yet loaded.
type source struct {
	model canonical.Model
	// cost is that of loading. Its Nodes and Edges give the size of the input.
	cost cost.Estimate

	use      graphUse
	input    *graph.Input   // nil if the graph is not needed
	fit      *canonical.Fit // nil until fitted
	settings solve.Settings
}

// loaded is an ensemble that is ready for use.
type loaded struct {
	fit *canonical.Fit
	// graph has the fit's nodes, in their order. It is nil in a call planned withoutGraph.
	graph *graph.Graph
	// taken says how the request's graph was built, if it was.
	taken *graphv1.GraphSummary
}

func planSource(request ensembleRequest, use graphUse) (*source, error) {
	if request.GetFit() == nil {
		return planFitting(request.GetGraph(), request.GetModel(), request.GetSolver(), use)
	}
	fit, err := readFit("fit", request.GetFit())
	if err != nil {
		return nil, err
	}
	if model := canonical.Model(request.GetModel()); model != 0 && model != fit.Model.Current() {
		return nil, fault.Invalidf(fault.ModelMismatch, "`model` is %s, but the fit is of %s: give one of them", model, fit.Model)
	}
	if proto.Size(request.GetSolver()) > 0 {
		return nil, fault.Setting("solver", "given", "left out beside `fit`, which is already solved")
	}
	s := &source{model: fit.Model, fit: fit, use: use}
	if use == withGraph {
		if request.GetGraph() == nil {
			return nil, fault.Invalidf(fault.MissingGraph,
				"the fit has no observed graph to compare with it: give `graph` as well as `fit`")
		}
		if err := s.readGraph(request.GetGraph()); err != nil {
			return nil, err
		}
		s.cost.Memory += graph.BuildMemory(int64(fit.NodeCount), s.cost.Edges) // to renumber it
	}
	s.cost.Nodes = max(s.cost.Nodes, int64(fit.NodeCount))
	s.cost.Memory += 64 * int64(fit.NodeCount)
	return s, nil
}

// planFitting returns the source that fits a model to a graph.
func planFitting(message *graphv1.Graph, model ensemblev1.Model, solver *ensemblev1.SolverSettings, use graphUse) (*source, error) {
	s := &source{use: use}
	var modelErr, solverErr error
	s.model, modelErr = readModel("model", model)
	s.settings, solverErr = readSolver(solver)
	if err := cmp.Or(modelErr, solverErr, s.readGraph(message)); err != nil {
		return nil, err
	}
	if use == withoutGraph && !solve.NeedsLinks(s.model) {
		s.cost = rpc.ScanCost(s.input)
	}
	s.cost = addSolve(s.cost, s.model, s.classes(), s.settings)
	return s, nil
}

func (s *source) readGraph(message *graphv1.Graph) error {
	in, err := rpc.GraphInput(message)
	s.input, s.cost = &in, rpc.GraphCost(&in)
	return err
}

// load builds the graph, and fits it unless the request brought a fit.
func (s *source) load(ctx context.Context, report progress.Func) (e *loaded, err error) {
	e = &loaded{fit: s.fit}
	if s.input == nil {
		return e, nil
	}
	if s.use == withoutGraph {
		return s.fitInput(ctx, *s.input, report)
	}
	report.Report(progress.Event{Phase: "build"})
	g, err := graph.Build(ctx, *s.input, s.model.Need())
	if err != nil {
		return nil, err
	}
	e.taken = rpc.GraphSummary(g)
	if s.fit != nil {
		e.graph, err = renumber(ctx, g, s.fit)
		e.taken.Nodes = uint32(s.fit.NodeCount)
		return e, err
	}
	e.graph = g
	e.fit, err = solve.Graph(ctx, g, s.model, s.settings, report)
	return e, err
}

// fitInput fits a graph that is not needed afterwards.
func (s *source) fitInput(ctx context.Context, in graph.Input, report progress.Func) (*loaded, error) {
	report.Report(progress.Event{Phase: "build"})
	fit, outline, err := solve.Input(ctx, in, s.model, s.settings, report)
	if err != nil {
		return nil, err
	}
	return &loaded{fit: fit, taken: rpc.OutlineSummary(outline)}, nil
}

// renumber returns g on the nodes of a fit, matched by label. Those that g lacks are isolated.
func renumber(ctx context.Context, g *graph.Graph, fit *canonical.Fit) (*graph.Graph, error) {
	if g.NodeCount == fit.NodeCount && slices.Equal(g.Labels, fit.Labels) && slices.Equal(g.Second, fit.Second) {
		return g, nil
	}
	finder, err := fit.Finder()
	if err != nil {
		return nil, err
	}
	index := make([]uint32, g.NodeCount)
	for i := range index {
		at, err := finder.Find(g.Label(i), g.OnSecond(i))
		if err != nil {
			return nil, fault.Invalidf(fault.UnknownNode, "the graph has the node %.200q, which the fit lacks", g.Label(i)).With(fault.Node, g.Label(i))
		}
		index[i] = uint32(at)
	}
	links := g.EdgeCount()
	in := graph.Input{Nodes: fit.Nodes, Sources: make([]uint32, 0, links), Targets: make([]uint32, 0, links), Weights: make([]float64, 0, links)}
	for e := range g.Edges() {
		in.Sources, in.Targets = append(in.Sources, index[e.Source]), append(in.Targets, index[e.Target])
		in.Weights = append(in.Weights, e.Weight)
	}
	renumbered, err := graph.Build(ctx, in, fit.Model.Need())
	if err != nil {
		return nil, err
	}
	renumbered.Summary = g.Summary
	for _, a := range g.Attributes {
		renumbered.Attributes = append(renumbered.Attributes, a.Renumber(index, fit.NodeCount))
	}
	return renumbered, nil
}

func (e *loaded) summary() *ensemblev1.EnsembleSummary {
	return &ensemblev1.EnsembleSummary{
		Model: ensemblev1.Model(e.fit.Model.Current()), Nodes: uint32(e.fit.NodeCount), Graph: e.taken, Quality: fitQuality(e.fit),
	}
}
