package ensemblerpc

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/sample"
	"github.com/graphodds/graphodds/internal/ensemble/exact"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/statistic"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

// nullRequest is a request that samples graphs.
type nullRequest interface {
	ensembleRequest
	GetConstraints() ensemblev1.Constraints
	GetSweeps() uint32
	GetSeed() uint64
}

// keeping says how samples keep the constraints.
type keeping int

const (
	onAverage keeping = iota
	exactly
	// exactlyIfOwn waits for the graph, to see whether the fit has its constraints.
	exactlyIfOwn
)

// nullSource is the null model of a request, checked but not yet loaded.
type nullSource struct {
	*source
	keeping keeping
	sweeps  int
	seed    uint64
}

// null is a null model that is ready to be sampled.
type null struct {
	ensemble.Null
	*loaded
	model    canonical.Model
	sampling *ensemblev1.Sampling
}

func (n *null) summary() *ensemblev1.EnsembleSummary {
	if n.fit != nil {
		return n.loaded.summary()
	}
	return &ensemblev1.EnsembleSummary{Model: ensemblev1.Model(n.model), Nodes: uint32(n.graph.NodeCount), Graph: n.taken}
}

// workCost costs what a call does with the samples, given the constraints that they keep exactly,
// the cost of one of them, and the classes of their fit, which are 0 unless moments can be computed from it.
type workCost func(kept statistic.Constraints, draw cost.Estimate, classes int64) cost.Estimate

// planNull checks a request's null model. test says that the samples are to be compared with the observed graph.
func planNull(request nullRequest, test bool) (*nullSource, error) {
	keeping, err := rpc.Enum("constraints", request.GetConstraints(), map[ensemblev1.Constraints]keeping{
		ensemblev1.Constraints_CONSTRAINTS_UNSPECIFIED: exactlyIfOwn,
		ensemblev1.Constraints_CONSTRAINTS_EXACT:       exactly,
		ensemblev1.Constraints_CONSTRAINTS_AVERAGE:     onAverage,
	})
	if err != nil {
		return nil, err
	}
	src, err := planSource(request, graphUse(keeping == exactly || test && request.GetGraph() != nil))
	if err != nil {
		return nil, err
	}
	hasChain := exact.Kept(src.model) != 0
	switch {
	case keeping == exactly && !hasChain:
		return nil, fault.Invalidf(fault.WrongModel, "%s has no constraints that can be kept exactly: use `constraints` CONSTRAINTS_AVERAGE", src.model)
	case keeping != exactlyIfOwn:
	case !test || !hasChain || src.input == nil:
		keeping = onAverage
	case src.fit == nil:
		keeping = exactly
	}
	switch sweeps := request.GetSweeps(); {
	case sweeps > exact.MaxSweeps:
		return nil, fault.Setting("sweeps", sweeps, fmt.Sprintf("from 1 to %d", exact.MaxSweeps))
	case sweeps > 0 && keeping == onAverage:
		return nil, fault.Setting("sweeps", sweeps, "left out unless `constraints` is exact")
	case sweeps > 0:
		keeping = exactly
	}
	if keeping == exactly && src.fit == nil && !exact.NeedsFit(src.model) {
		src.cost = rpc.GraphCost(src.input) // nothing is solved
	}
	return &nullSource{source: src, keeping: keeping, sweeps: int(request.GetSweeps()), seed: request.GetSeed()}, nil
}

// estimate gives the memory of loading, a bound on the rows, and the time as if a sample were as large as
// the input. The size of a sample is known only after loading, which then refines the estimate.
func (s *nullSource) estimate(work workCost) cost.Estimate {
	costOf := func(links int64) cost.Estimate {
		if s.keeping == onAverage {
			return work(0, sample.Estimate(s.nodes(), links), s.classes())
		}
		return work(exact.Kept(s.model), exact.Estimate(s.model, s.nodes(), links, s.sweeps), 0)
	}
	links := capped(s.links())
	own := costOf(links)
	if s.fit == nil && links > s.cost.Edges {
		rows := own.Rows
		own = costOf(s.cost.Edges)
		own.Rows = rows
	}
	own.Memory = 0
	return s.total(own)
}

// links bounds the links in one sample. It trusts nothing that a fit says of
// itself, and takes time about linear in the request.
func (s *nullSource) links() float64 {
	spec, edges := s.model.Spec(), float64(s.cost.Edges)
	switch {
	case s.fit != nil:
		return max(sample.MaxLinks(s.fit), edges)
	case spec.FixesLinkCount():
		return edges
	case spec.Complete():
		return s.pairs()
	}
	// Strengths alone are spread over as many links as they can pay for, but a weight pays for at most a row.
	scale, total := cmp.Or(s.input.WeightScale, 1), edges
	if s.input.Weights == nil {
		total *= max(math.Ceil(scale), 1)
	}
	for _, weight := range s.input.Weights {
		total += min(weight*scale, float64(s.nodes()))
	}
	if !(total > edges) {
		return edges // or building the graph will fail
	}
	return min(total, s.pairs())
}

// total adds the cost of loading to that of the steps after it.
func (s *nullSource) total(steps ...cost.Estimate) cost.Estimate {
	total := s.cost
	for _, step := range steps {
		total.Edges, total.Samples, total.Rows = max(total.Edges, step.Edges), total.Samples+step.Samples, total.Rows+step.Rows
		total = total.Plus(step)
	}
	return total
}

// load prepares the samples, and refines the request's cost before each step whose size was unknown.
func (s *nullSource) load(ctx context.Context, work workCost, report progress.Func) (*null, error) {
	load := s.source.load
	if s.fit == nil && s.keeping == exactly && !exact.NeedsFit(s.model) {
		load = s.build
	}
	e, err := load(ctx, report)
	switch {
	case err != nil:
		return nil, err
	case s.keeping == onAverage:
		return s.loadAverage(ctx, e, work)
	case s.fit == nil || sameConstraints(s.model.Observe(e.graph), &s.fit.Constraints):
		return s.loadExact(ctx, e, work, report)
	case s.keeping == exactly:
		return nil, fault.Invalidf(fault.ModelMismatch, "`fit` has other constraints than `graph`, so it can keep them only on average: "+
			"use `constraints` CONSTRAINTS_AVERAGE, or leave out `fit` to shuffle the graph")
	}
	return s.loadAverage(ctx, e, work)
}

// build loads the graph without fitting it.
func (s *nullSource) build(ctx context.Context, report progress.Func) (*loaded, error) {
	report.Report(progress.Event{Phase: "build"})
	g, err := graph.Build(ctx, *s.input, s.model.Need())
	if err != nil {
		return nil, err
	}
	return &loaded{graph: g, taken: rpc.GraphSummary(g)}, nil
}

// sameConstraints allows for sums of real weights that were added in another order.
func sameConstraints(a, b *canonical.Constraints) bool {
	slack := 0.0
	if a.Model.Spec().Weights == canonical.Continuous {
		slack = 1e-9
	}
	return slices.EqualFunc(a.Observed, b.Observed, func(a, b []float64) bool {
		return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= slack*x })
	})
}

func (s *nullSource) loadAverage(ctx context.Context, e *loaded, work workCost) (*null, error) {
	classes := int64(len(e.fit.Classes().First))
	setUp := cost.Estimate{Memory: sample.Memory(e.fit.Model, int64(e.fit.NodeCount), classes)}
	if err := cost.Refine(ctx, s.total(setUp)); err != nil {
		return nil, err
	}
	samples, err := sample.New(ctx, e.fit, s.seed)
	if err != nil {
		return nil, err
	}
	n := &null{samples, e, s.model, &ensemblev1.Sampling{Constraints: ensemblev1.Constraints_CONSTRAINTS_AVERAGE}}
	return n, cost.Refine(ctx, s.total(setUp, work(0, samples.Cost(), classes)))
}

func (s *nullSource) loadExact(ctx context.Context, e *loaded, work workCost, report progress.Func) (*null, error) {
	chains, err := exact.NewChains(e.graph, s.model, s.sweeps)
	if err != nil {
		return nil, err
	}
	if err := chains.Tune(ctx, report, func() error {
		return cost.Refine(ctx, s.total(chains.SetUpCost(parallel.Threads(ctx)), work(exact.Kept(s.model), chains.Cost(), 0)))
	}); err != nil {
		return nil, err
	}
	samples, err := chains.Start(ctx, e.fit, s.seed, report)
	return &null{samples, e, s.model, &ensemblev1.Sampling{
		Constraints: ensemblev1.Constraints_CONSTRAINTS_EXACT, Sweeps: uint32(chains.Sweeps),
		LinksMoved: chains.Mixing.LinksMoved, WeightMoved: chains.Mixing.WeightMoved,
		Drifting: chains.Mixing.Drifting, Frozen: chains.Mixing.Frozen(),
	}}, err
}
