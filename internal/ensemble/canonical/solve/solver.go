package solve

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/pairsum"
)

const (
	// minSlack is the lowest rate that a weight may have, above the floor in the kernels.
	minSlack = 1e-75
	// Newton's method has stalled after stallSteps steps that do not cut the error by a tenth,
	// or after roundingStallSteps such steps if rounding explains the error.
	stallSteps, roundingStallSteps = 200, 10
)

// goal says when a solver stops.
type goal struct {
	tolerance  float64
	iterations int
	deadline   time.Time // zero for none
	// mayBeInfeasible says that the constraints do not come from a graph.
	mayBeInfeasible bool
}

func (g *goal) outOfTime() bool { return !g.deadline.IsZero() && !time.Now().Before(g.deadline) }

// solver minimises one problem by line searches that stay inside the domain.
type solver struct {
	*problem
	goal
	sums   *pairsum.Sums
	gauges []gauge
	// method proposes steps. Newton's is nil.
	method *firstOrder
	// unbounded lets a rate be negative, as it may be on a negligible link. The kernel rejects any other.
	unbounded bool
	// observe, if not nil, hears the error at the start and after each step.
	observe func(err float64)

	// The current point. The gradient is per node: the mean minus the target.
	t, moments, gradient []float64
	err                  float64
	base, step, bent     []float64 // of the line search

	best      []float64
	bestError float64
	steps     int
	firstStep int // of the current run

	newton newtonSpace
	large  largeState
}

func newSolver(q *problem, g goal) *solver {
	s := &solver{problem: q, goal: g, sums: pairsum.New(q.Points, g.tolerance*1e-3), gauges: q.findGauges(), bestError: math.Inf(1)}
	vectors := canonical.Columns[float64](5, len(q.target))
	s.t, s.gradient, s.base, s.step, s.best = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
	s.moments = make([]float64, q.Len()*q.Law.Moments())
	return s
}

// evaluate finds the moments, gradient and error at t. Outside the domain the error is +Inf.
func (s *solver) evaluate(ctx context.Context) error {
	slack := s.sums.Slack(s.t)
	if !(slack >= minSlack) && !s.unbounded {
		s.err = math.Inf(1)
		return nil
	}
	s.sums.Load(s.t, slack)
	return s.sumAndMeasure(ctx)
}

// measure derives the gradient and the error from the moments.
func (s *solver) measure() {
	width := s.Law.Moments()
	s.eachPoint(func(i int) {
		for c := range s.free {
			at := i*s.free + c
			if s.gradient[at] = 0; s.scale[at] > 0 {
				s.gradient[at] = s.moments[i*width+c] - s.target[at]
			}
		}
	})
	if s.tied {
		mean := s.mean(s.gradient, 1)
		for at := range s.gradient {
			s.gradient[at] = mean
		}
	}
	s.err = s.relative(s.gradient)
}

// mean averages, over the nodes, the first of each point's width values.
func (q *problem) mean(values []float64, width int) float64 {
	sum, nodes := 0.0, 0.0
	for i, weight := range q.Weight {
		sum, nodes = sum+weight*values[i*width], nodes+weight
	}
	return sum / nodes
}

// run minimises from start, and ends at the best point that it reached.
func (s *solver) run(ctx context.Context, start []float64) (canonical.Stop, error) {
	s.Copy(s.t, start)
	s.Copy(s.best, start)
	s.bestError, s.firstStep = math.Inf(1), s.steps
	if err := s.evaluate(ctx); err != nil {
		return 0, err
	}
	stop, err := s.iterate(ctx)
	if err != nil || stop == canonical.Converged {
		return stop, err
	}
	if !slices.Equal(s.t, s.best) {
		copy(s.t, s.best)
		s.large.stale = true
		if err := s.evaluate(ctx); err != nil {
			return 0, err
		}
	}
	if err := s.confirm(ctx); err != nil || s.err > s.tolerance {
		return stop, err
	}
	return canonical.Converged, nil
}

func (s *solver) iterate(ctx context.Context) (canonical.Stop, error) {
	previous, mark, idle := 0.0, math.Inf(1), 0
	for {
		if s.closeEnough(previous) {
			if err := s.confirm(ctx); err != nil {
				return 0, err
			}
			if s.err <= s.tolerance {
				s.record()
				return canonical.Converged, nil
			}
		}
		s.record()
		if idle++; s.err < 0.9*mark {
			mark, idle = s.err, 0
		}
		if stop := s.exhausted(idle); stop != 0 {
			return stop, nil
		}
		if s.mayBeInfeasible && idle >= 2 {
			if err := s.detectInfeasible(ctx); err != nil {
				return 0, err
			}
		}
		previous = s.err
		moved, err := s.advance(ctx, idle)
		if err != nil {
			return 0, err
		}
		if !moved {
			return s.diagnose(), nil
		}
		s.steps++
	}
}

// closeEnough reports whether to stop. While exact Newton steps converge
// quadratically, one more is cheap and gives several digits beyond the tolerance.
func (s *solver) closeEnough(previous float64) bool {
	if s.large.approximate {
		return s.err <= s.tolerance/2
	}
	quadratic := s.method == nil && !s.large.twoLevel && s.err < previous/30
	return s.err <= s.aim() || s.err <= s.tolerance && !quadratic
}

// aim is the error beyond which no step is worth taking.
func (s *solver) aim() float64 { return s.tolerance / 1000 }

func (s *solver) record() {
	if s.err < s.bestError {
		s.bestError = s.err
		s.Copy(s.best, s.t)
	}
	if s.observe != nil {
		s.observe(s.err)
	}
}

// exhausted returns the reason to give up, or 0. idle counts the steps since the error last fell.
func (s *solver) exhausted(idle int) canonical.Stop {
	switch {
	case s.steps >= s.iterations:
		return canonical.IterationLimit
	case s.outOfTime():
		return canonical.TimeLimit
	case s.method != nil:
		return 0
	case idle >= roundingStallSteps && s.rounding() > s.bestError/2:
		return canonical.PrecisionLimit
	case idle >= stallSteps, idle >= stallSteps/5 && (s.large.approximate || s.rounding() > s.bestError/100):
		return s.diagnose()
	}
	return 0
}

// advance takes one step, and reports false if there is none that helps.
func (s *solver) advance(ctx context.Context, idle int) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	s.large.stale = s.err > staleError
	if !s.large.twoLevel && s.method == nil {
		if err := s.centre(ctx); err != nil {
			return false, err
		}
	}
	switch {
	case s.tied:
		step := -s.gradient[0] / max(2*s.mean(s.moments[1:], 2), math.Abs(s.gradient[0])/longestStep)
		for at := range s.step {
			s.step[at] = step
		}
	case s.method != nil:
		return s.method.advance(ctx, s)
	case s.large.twoLevel:
		return s.advanceTwoLevel(ctx, idle)
	default:
		if err := s.newtonStep(ctx, s.step, s.accuracyOfStep()); err != nil {
			return false, err
		}
	}
	return s.search(ctx, 1, newtonCurvature)
}
