package solve

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/ensemble/canonical/pairsum"
	"github.com/graphodds/graphodds/internal/fault"
)

// limits say, in pairs of points per sum, when a problem counts as large.
type limits struct {
	// Above twoLevel, steps come from a coarse problem.
	twoLevel float64
	// Above approximate, sums come from a skeleton, and above sampled the result is checked on a sample.
	approximate, sampled float64
	// Above affordable, exact sums are too slow to fall back on when the coarse problem or the skeleton fails.
	affordable float64
}

var defaultLimits = limits{twoLevel: 5e5, approximate: 1e7, sampled: 4e8, affordable: 2e10}

const (
	// staleError is the error above which a step moves the points too far to keep their cells and landmarks.
	staleError = 0.02
	// coarseError is about the error that a start from the coarse problem leaves.
	coarseError = 0.5
	// sampleSize is the number of random points whose exact sums check a skeleton.
	sampleSize = 256
	// roughAccuracy is enough for a skeleton that shows an error of at least roughError, and takes far fewer landmarks.
	roughAccuracy, roughError = 1e-5, 3e-4
)

// largeState is what a solver keeps for a large problem.
type largeState struct {
	limits
	twoLevel, approximate bool
	stale                 bool // the cells and the skeleton are due to be rebuilt
	cells                 *pairsum.Cells
	skeleton              *pairsum.Skeleton
	accuracy              float64 // of the skeleton near the solution
	checks                int
	// far says that the last error was above staleError, and rough that the skeleton has only roughAccuracy.
	far, rough bool
}

// scaleUp turns on the approximations that the problem's size calls for.
func (s *solver) scaleUp(l limits) {
	s.large = largeState{
		limits: l, stale: true, far: true, accuracy: max(s.tolerance*1e-3, 1e-13),
		twoLevel: s.Pairs() > l.twoLevel, approximate: s.Pairs() > l.approximate,
	}
	s.unbounded = !s.large.twoLevel && s.mayNeglectLinks()
}

// cellLimit is the most cells a side. More cells make each step slower, and the steps fewer.
func (s *solver) cellLimit() int {
	return int(min(max(4*math.Sqrt(float64(s.Len()/len(s.Sides()))), 200), 1500))
}

// scaleDown falls back on exact sums and exact Newton steps.
func (s *solver) scaleDown() error {
	if s.Pairs() > s.large.affordable {
		return fault.TooLargef(fault.TooManyClasses,
			"the constraints have %d distinct values that are too unlike each other for approximate sums, and too many for exact ones", s.Len())
	}
	s.large, s.unbounded = largeState{limits: s.large.limits}, s.mayNeglectLinks()
	return nil
}

// sumMoments fills s.moments for the loaded parameters.
func (s *solver) sumMoments(ctx context.Context) error {
	l := &s.large
	if !l.twoLevel {
		return s.sums.Moments(ctx, s.moments)
	}
	if l.stale {
		if err := s.recluster(ctx, s.t); err != nil {
			return err
		}
	}
	if !l.approximate {
		return s.sums.Moments(ctx, s.moments)
	}
	err := s.sumBySkeleton(ctx)
	if errors.Is(err, pairsum.ErrNotLowRank) {
		if err = s.scaleDown(); err == nil {
			err = s.sums.Moments(ctx, s.moments)
		}
	}
	return err
}

func (s *solver) recluster(ctx context.Context, t []float64) (err error) {
	l := &s.large
	l.stale, l.skeleton = false, nil
	if l.cells, err = s.sums.Cluster(ctx, t, s.cellLimit(), l.cells); err == nil && l.cells == nil {
		return s.scaleDown()
	}
	return err
}

func (s *solver) sumBySkeleton(ctx context.Context) (err error) {
	l := &s.large
	if l.skeleton == nil || l.rough && !l.far {
		accuracy := l.accuracy
		if l.rough = l.far && s.method == nil && accuracy < roughAccuracy; l.rough {
			accuracy = roughAccuracy
		}
		_, variant := math.Modf(float64(l.checks) * math.Phi)
		if l.skeleton, err = s.sums.Skeleton(ctx, l.cells, accuracy, variant); err != nil {
			return err
		}
	}
	return l.skeleton.Moments(ctx, s.moments)
}

// sumAndMeasure finds the moments, gradient and error for the loaded parameters.
// It sums again if a rough skeleton shows an error that may be its own.
func (s *solver) sumAndMeasure(ctx context.Context) error {
	for l := &s.large; ; {
		if err := s.sumMoments(ctx); err != nil {
			return err
		}
		s.measure()
		if l.far = s.err > staleError; !l.approximate || !l.rough || s.err >= roughError {
			return nil
		}
	}
}

// coarseStart improves a start by solving the problem in which nodes with nearly equal starts are merged.
func (s *solver) coarseStart(ctx context.Context, start []float64) error {
	cells, err := s.sums.Cluster(ctx, start, s.cellLimit(), nil)
	if err != nil || cells == nil {
		return err
	}
	coarse := newSolver(s.coarsen(cells), goal{tolerance: 1e-2, iterations: 300, deadline: s.deadline, mayBeInfeasible: s.mayBeInfeasible})
	mean := cells.Mean(start, s.free)
	if _, err := coarse.run(ctx, mean); err != nil || coarse.err > coarseError {
		return err
	}
	s.refine(cells, coarse, start, mean)
	if s.sums.Slack(s.t) >= minSlack {
		s.Copy(start, s.t)
		s.large.cells, s.large.stale = cells, false
	}
	return nil
}

// refine sets each point to its cell's solution, plus its start's offset from the cell's mean start.
// A bounded parameter keeps the relative offset of its slack, and rises by less than half of that
// slack, so that any two points stay inside the domain.
func (s *solver) refine(cells *pairsum.Cells, coarse *solver, start, mean []float64) {
	slope, most := slices.Repeat([]float64{1}, len(mean)), slices.Repeat([]float64{math.Inf(1)}, len(mean))
	coarse.sums.EachBoundary(coarse.t, func(e pairsum.Boundary) {
		if slope[e.At], most[e.At] = -e.Slack/mean[e.At], 0.4*e.Slack; !(mean[e.At] < 0 && e.Slack > 0) || math.IsInf(slope[e.At], 0) {
			slope[e.At], most[e.At] = 0, 0
		}
	})
	s.eachPoint(func(i int) {
		for c := range s.free {
			at, within := i*s.free+c, int(cells.Of[i])*s.free+c
			if s.t[at] = coarse.t[within]; s.scale[at] > 0 {
				s.t[at] += min(slope[within]*(start[at]-mean[within]), most[within])
			}
		}
	})
}

// advanceTwoLevel takes a step that needs no Hessian product over all points.
// Each cell moves as Newton's method on the coarse problem says, and within its
// cell each point moves as its own diagonal block says.
func (s *solver) advanceTwoLevel(ctx context.Context, idle int) (bool, error) {
	cells := s.large.cells
	coarse := newSolver(s.coarsen(cells), s.goal)
	coarse.steps = s.steps - s.firstStep
	copy(coarse.t, cells.Mean(s.t, s.free))
	if err := coarse.evaluate(ctx); err != nil {
		return false, err
	}
	inside := !math.IsInf(coarse.err, 1)
	gradient := cells.Mean(s.gradient, s.free)
	copy(coarse.gradient, gradient)
	coarse.balance(coarse.gradient, coarse.movable, 0)
	if inside {
		if err := coarse.newtonStep(ctx, coarse.step, max(0.01*coarse.relative(gradient), s.tolerance/20)); err != nil {
			return false, err
		}
	}

	s.prepareBlocks()
	width := diagonal(s.free-1) + 1
	blocks := cells.Average(width, func(i int, values []float64) {
		b, _ := s.blockOf(i)
		copy(values, b[:])
		b.factor(s.free)
		step := s.step[i*s.free : (i+1)*s.free]
		copy(step, s.gradient[i*s.free:])
		b.solve(step)
	})
	for cell := range coarse.Len() { // the coarse step replaces what the blocks do to the cell as a whole
		var b block
		copy(b[:width], blocks[cell*width:])
		b.factor(s.free)
		b.solve(gradient[cell*s.free : (cell+1)*s.free])
	}
	s.eachPoint(func(i int) {
		for c := range s.free {
			at, within := i*s.free+c, int(cells.Of[i])*s.free+c
			if s.step[at] = -s.step[at]; inside && s.scale[at] > 0 {
				s.step[at] += gradient[within] + coarse.step[within]
			}
		}
	})

	moved, err := s.search(ctx, 1, newtonCurvature)
	if err != nil || moved && idle < 15 && s.steps-s.firstStep < 100 || s.Pairs() > s.large.affordable {
		return moved, err
	}
	if err := s.scaleDown(); err != nil {
		return false, err
	}
	return true, s.evaluate(ctx)
}

// confirm replaces an error that came from approximate sums by one that can be trusted.
func (s *solver) confirm(ctx context.Context) error {
	l := &s.large
	if l.far = false; l.rough {
		if err := s.evaluate(ctx); err != nil {
			return err
		}
	}
	if !l.approximate {
		return nil
	}
	if s.Pairs() <= l.sampled {
		l.approximate, s.bestError = false, math.Inf(1)
		return s.evaluate(ctx)
	}
	// A second skeleton, drawn from other points, shows where either is wrong.
	first := s.step // which is free between steps
	s.Copy(first, s.gradient)
	if l.checks++; l.checks > 1 {
		l.accuracy = max(l.accuracy/10, 1e-13)
	}
	l.stale, l.far = true, false
	if err := s.evaluate(ctx); err != nil || !l.approximate {
		return err
	}
	points, width := s.suspects(first), s.Law.Moments()
	approximate := make([]float64, 0, len(points)*s.free)
	for _, i := range points {
		approximate = append(approximate, s.moments[int(i)*width:][:s.free]...)
	}
	if err := s.sums.MomentsOf(ctx, points, s.moments); err != nil {
		return err
	}
	doubt := 0.0
	for n, mean := range approximate {
		if i, c := int(points[n/s.free]), n%s.free; s.scale[i*s.free+c] > 0 {
			exact := s.moments[i*width+c]
			doubt = max(doubt, math.Abs(mean-exact)*min(s.scale[i*s.free+c], 1/exact))
		}
	}
	s.measure()
	s.err += doubt
	return nil
}

// suspects lists the points to check exactly: those with extreme parameters,
// with the largest errors, and on which two skeletons differ most, and a random sample.
func (s *solver) suspects(otherGradient []float64) (points []int32) {
	for _, side := range s.Sides() {
		for c := range s.free {
			pick := func(count int, score func(at int) float64) {
				points = append(points, s.Threads.Largest(side.Rows, count, func(i int) float64 {
					if at := i*s.free + c; s.scale[at] > 0 {
						return score(at)
					}
					return math.Inf(-1)
				})...)
			}
			pick(4, func(at int) float64 { return s.t[at] })
			pick(4, func(at int) float64 { return -s.t[at] })
			pick(8, func(at int) float64 { return math.Abs(s.gradient[at]) * s.scale[at] })
			pick(16, func(at int) float64 { return math.Abs(s.gradient[at]-otherGradient[at]) * s.scale[at] })
		}
	}
	rng := rand.New(rand.NewPCG(uint64(s.Len()), uint64(s.large.checks)))
	for range sampleSize {
		points = append(points, rng.Int32N(int32(s.Len())))
	}
	slices.Sort(points)
	return slices.Compact(points)
}

// logPartition returns the sum of log Z over all pairs at the current point.
func (s *solver) logPartition(ctx context.Context) (float64, error) {
	if s.large.skeleton != nil {
		total, err := s.large.skeleton.LogPartition(ctx)
		if !errors.Is(err, pairsum.ErrNotLowRank) {
			return total, err
		}
		if err := s.scaleDown(); err != nil {
			return 0, err
		}
	}
	return s.sums.LogPartition(ctx)
}
