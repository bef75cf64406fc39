package solve

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/pairsum"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Graph fits a model to a graph built for model.Need(). A fit that misses its
// tolerance is an [UnsolvedError].
func Graph(ctx context.Context, g *graph.Graph, model canonical.Model, settings Settings, report progress.Func) (*canonical.Fit, error) {
	r := &run{table: newTable(model.Observe(g)), settings: settings, report: report, limits: defaultLimits, fromGraph: true}
	if NeedsLinks(model) {
		r.graph = g
	}
	return r.fit(ctx)
}

// NeedsLinks reports whether a model's likelihood depends on more of a graph than its constraints.
func NeedsLinks(model canonical.Model) bool {
	return model.Spec().Weights == canonical.Continuous && !model.Spec().Complete()
}

// Input is [Graph] for a graph that is not built, which it builds only if the likelihood needs that.
func Input(ctx context.Context, in graph.Input, model canonical.Model, settings Settings, report progress.Func) (*canonical.Fit, *graph.Outline, error) {
	if NeedsLinks(model) {
		g, err := graph.Build(ctx, in, model.Need())
		if err != nil {
			return nil, nil, err
		}
		fit, err := Graph(ctx, g, model, settings, report)
		return fit, g.Outline(), err
	}
	c, outline, err := model.ObserveInput(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	r := &run{table: newTable(c), settings: settings, report: report, limits: defaultLimits, fromGraph: true}
	fit, err := r.fit(ctx)
	return fit, outline, err
}

// Sequences fits a model to constraints alone, which may be fractional. It
// refuses those that break a known necessary condition, or that the solver
// proves impossible. Any others that no ensemble can meet end in an [UnsolvedError].
func Sequences(ctx context.Context, c *canonical.Constraints, settings Settings, report progress.Func) (*canonical.Fit, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	r := &run{table: newTable(c), settings: settings, report: report, limits: defaultLimits}
	return r.fit(ctx)
}

// run is one fit in progress.
type run struct {
	*table
	fromGraph bool
	// graph is kept only if the likelihood needs it, so that its memory can otherwise be freed.
	graph    *graph.Graph
	settings Settings
	report   progress.Func
	limits   limits

	goal    goal
	matches []int32 // each node's index in the warm start
}

func (r *run) fit(ctx context.Context) (*canonical.Fit, error) {
	r.threads = pairsum.Threads(parallel.Threads(ctx))
	if err := r.prepare(); err != nil {
		return nil, err
	}
	// Even when one part fails the rest are solved, so that the best point is a whole fit.
	for n := range r.Model.Spec().Parts {
		if err := r.solvePart(ctx, n); err != nil {
			return nil, err
		}
	}
	if columns := r.Model.Spec().Scales; columns != nil {
		if err := r.scaleWeights(ctx, columns); err != nil {
			return nil, err
		}
	}
	if r.graph != nil {
		if err := r.addWeightDensity(ctx); err != nil {
			return nil, err
		}
	}
	if r.History == nil {
		r.History = []float64{0}
	}
	return r.conclude()
}

func (r *run) prepare() (err error) {
	if err := cmp.Or(r.settings.validate(r.Model), r.checkRange()); err != nil {
		return err
	}
	r.goal = goal{tolerance: cmp.Or(r.settings.Tolerance, DefaultTolerance), iterations: r.settings.maxIterations(), mayBeInfeasible: !r.fromGraph}
	if r.settings.TimeBudget > 0 {
		r.goal.deadline = time.Now().Add(r.settings.TimeBudget)
	}
	if !r.fromGraph {
		err = r.checkFeasible(r.goal.tolerance)
	}
	if err == nil && r.settings.WarmStart != nil {
		r.matches, err = r.matchNodes(r.settings.WarmStart)
	}
	return err
}

func (r *run) solvePart(ctx context.Context, n int) error {
	p := &r.Model.Spec().Parts[n]
	q, at := r.pose(p)
	if q.Len() == 0 {
		r.store(p, at, nil)
		return ctx.Err()
	}
	if err := cost.Scratch(ctx, "solver", r.solverMemory(q)); err != nil {
		return err
	}
	s := r.solverFor(p, q)
	s.observe = r.observer(n, s.tolerance)
	stop, err := r.minimise(ctx, p, at, s)
	if err != nil {
		return err
	}
	if r.Stop == canonical.Converged && s.err > r.goal.tolerance {
		r.Stop = stop
	}
	r.Iterations += s.steps
	if s.large.approximate {
		r.Sampled, r.Error = true, max(r.Error, s.err)
	}
	r.store(p, at, s)
	return r.addLikelihood(ctx, p, at, s)
}

func (r *run) solverFor(p *canonical.Part, q *problem) *solver {
	g := r.goal
	g.mayBeInfeasible = g.mayBeInfeasible && !q.tied
	g.tolerance = max(g.tolerance-2*q.balance(q.target, q.movable, 1e-14), g.tolerance/2)
	if p.ReachNegligible && q.Pairs() <= r.limits.approximate && r.settings.Method == Newton {
		g.tolerance = min(g.tolerance, canonical.Negligible/10/float64(r.NodeCount))
	}
	s := newSolver(q, g)
	s.method = newFirstOrder(r.settings.Method, len(q.target))
	s.scaleUp(r.limits)
	return s
}

// observer keeps the history of the nth part, and reports progress as the share of the digits gained.
func (r *run) observer(n int, tolerance float64) func(float64) {
	done := 0.0
	return func(err float64) {
		r.History = append(r.History, min(err, math.MaxFloat64))
		if tolerance < 1 {
			done = max(done, min(math.Log(err)/math.Log(tolerance), 1))
		}
		r.report.Report(progress.Event{
			Phase: "solve", Fraction: (float64(n) + done) / float64(len(r.Model.Spec().Parts)),
			Figure: "error", Value: r.History[len(r.History)-1], Steps: len(r.History) - n - 1,
		})
	}
}

// minimise runs the solver from the start that the settings ask for, and again
// from its own estimate if that stalls or meets the precision limit.
func (r *run) minimise(ctx context.Context, p *canonical.Part, at *placement, s *solver) (canonical.Stop, error) {
	estimate := r.estimate(p, s.problem, at)
	if p.Tied {
		return s.run(ctx, estimate)
	}
	if start := r.chosenStart(p, at, s.problem); start != nil {
		s.repair(start, estimate)
		if stop, err := r.tryStart(ctx, s, start); err != nil || stop != canonical.Stalled && stop != canonical.PrecisionLimit {
			return stop, err
		}
		s.scaleUp(r.limits)
	}
	if nested := s.nestedStart(); nested != nil && s.method == nil {
		allowed := s.iterations
		s.iterations = min(allowed, s.steps+nestedSteps)
		stop, err := s.runFrom(ctx, nested)
		if s.iterations = allowed; err != nil || stop == canonical.Converged || stop == canonical.TimeLimit || s.steps >= allowed {
			return stop, err
		}
		s.scaleUp(r.limits)
		s.newton.illConditioned = false
	}
	return s.runFrom(ctx, estimate)
}

// runFrom minimises from an estimate, which for a large problem the coarse one improves first.
func (s *solver) runFrom(ctx context.Context, estimate []float64) (canonical.Stop, error) {
	if s.large.twoLevel && s.method == nil {
		if err := s.coarseStart(ctx, estimate); err != nil {
			return 0, err
		}
	}
	return s.run(ctx, estimate)
}

// tryStart runs from a chosen start. A large problem's warm start counts as
// stalled from the outset if it is worse than what the coarse problem gives.
func (r *run) tryStart(ctx context.Context, s *solver, start []float64) (canonical.Stop, error) {
	if r.matches != nil && s.large.twoLevel && s.method == nil {
		s.Copy(s.t, start)
		if err := s.evaluate(ctx); err != nil || s.err > coarseError {
			return canonical.Stalled, err
		}
	}
	return s.run(ctx, start)
}

// chosenStart returns nil if the settings leave the start to the solver.
func (r *run) chosenStart(p *canonical.Part, at *placement, q *problem) []float64 {
	switch {
	case r.matches != nil:
		return warmStart(p, at, r.settings.WarmStart, r.matches)
	case r.settings.Start != StartAuto:
		return q.ruledStart(r.settings.Start, rand.New(rand.NewPCG(r.settings.Seed, uint64(p.Sides[0][0]))))
	}
	return nil
}
