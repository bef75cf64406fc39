package solve

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/pairsum"
)

const (
	// longestStep bounds the step that one node's own residual asks for: in a logarithm, or as a multiple of its slack.
	longestStep = 4
	// earlySteps is the number of steps for which rates are damped too.
	earlySteps = 6
	// manyIterations of conjugate gradients mark the Hessian as ill-conditioned.
	manyIterations = 20
)

// diagonal returns the place of entry (c, c) in the rows of a lower triangle.
func diagonal(c int) int { return c * (c + 3) / 2 }

// block is the covariance of one node's constraints, as the rows of its lower
// triangle, or its factors L D L', with 1 / D on the diagonal.
type block [pairsum.MaxFree * (pairsum.MaxFree + 1) / 2]float64

// factor replaces the first n rows of b by their factors. A direction with no
// variance, to within rounding, gets a small one.
func (b *block) factor(n int) {
	first := b.pivot(0, b[0])
	if n == 1 {
		return
	}
	b[1] *= b[0]
	second := b.pivot(2, b[2]-b[1]*b[1]*first)
	if n == 2 {
		return
	}
	b[3] *= b[0]
	b[4] = (b[4] - b[3]*first*b[1]) * b[2]
	b.pivot(5, b[5]-b[3]*b[3]*first-b[4]*b[4]*second)
}

// pivot replaces a diagonal entry by the inverse of its pivot, and returns the pivot.
func (b *block) pivot(at int, pivot float64) float64 {
	if least := 1e-13 * b[at]; pivot < least {
		pivot = least
	}
	if pivot > 0 {
		b[at] = 1 / pivot
	}
	return pivot
}

// solve overwrites x with the solution of the factored system. Entries that were held still come out 0.
func (b *block) solve(x []float64) {
	switch len(x) {
	case 1:
		x[0] *= b[0]
	case 2:
		x[1] = (x[1] - b[1]*x[0]) * b[2]
		x[0] = x[0]*b[0] - b[1]*x[1]
	default:
		x[1] -= b[1] * x[0]
		x[2] = (x[2] - b[3]*x[0] - b[4]*x[1]) * b[5]
		x[1] = x[1]*b[2] - b[4]*x[2]
		x[0] = x[0]*b[0] - b[1]*x[1] - b[3]*x[2]
	}
}

// early reports whether the damping applies to rates too. That helps at first,
// but would later keep a point from moving with its nearest partner.
func (s *solver) early() bool { return s.bounded() && s.steps-s.firstStep < earlySteps }

// prepareBlocks must precede blockOf. It keeps each parameter's slack in s.base.
func (s *solver) prepareBlocks() {
	if s.early() {
		s.sums.EachBoundary(s.t, func(e pairsum.Boundary) { s.base[e.At] = e.Slack })
	}
}

// blockOf returns point i's diagonal block of the Hessian, and the damping that was added to its diagonal.
//
// Far from the solution a node's variance can be much smaller than it will be
// there, and its step so long that it holds all the others back. The damping
// shortens that node's step alone, and is 0 once its mean is near its target.
func (s *solver) blockOf(i int) (b block, damping [pairsum.MaxFree]float64) {
	covariance := s.moments[i*s.Law.Moments()+s.free:]
	for c, kind := range s.Law.Kinds {
		at := i*s.free + c
		if s.scale[at] == 0 {
			continue
		}
		for k := range c + 1 {
			if s.scale[at-c+k] > 0 {
				b[diagonal(c)-c+k] = covariance[diagonal(c)-c+k]
			}
		}
		least := 0.0
		if kind != pairsum.Rate {
			least = math.Abs(s.gradient[at]) / longestStep
		}
		if room := longestStep * s.base[at]; kind != pairsum.Odds && s.early() && -s.gradient[at] > least*room {
			least = -s.gradient[at] / room
		}
		if variance := b[diagonal(c)]; variance < least {
			b[diagonal(c)], damping[c] = least, least-variance
		}
	}
	return b, damping
}

// newtonSpace is the memory of conjugate gradients.
type newtonSpace struct {
	blocks                                        []block
	damping, residual, scaled, direction, product []float64
	illConditioned                                bool // the last step took many iterations
}

// accuracyOfStep returns the relative residual at which a Newton step is as good as exact.
func (s *solver) accuracyOfStep() float64 { return max(min(0.03, s.err)*s.err, s.aim()/2) }

// newtonStep solves Hessian x step = -gradient by conjugate gradients,
// preconditioned with the diagonal blocks, until the relative residual is at most accuracy.
//
// It also stops when the residual is within the tolerance and no longer falls.
// What remains then lies along a nearly flat direction, as between the two ends
// of one dominant link, and reducing it would only use up the parameters' precision.
func (s *solver) newtonStep(ctx context.Context, step []float64, accuracy float64) error {
	w := s.prepareNewton()
	if err := s.guessStep(ctx, step); err != nil {
		return err
	}
	size, last := s.precondition(), math.Inf(1)
	exhausted, diverged := 1e-26*size, 1e20*size // beyond these the residual is rounding, or has no solution
	copy(w.direction, w.scaled)
	for iteration := range min(20+4*len(step), 2000) {
		w.illConditioned = iteration > manyIterations
		if err := s.multiply(ctx, w.direction); err != nil {
			return err
		}
		length := size / s.dot(w.direction, w.product)
		if !(length > 0 && length < 1e30) {
			if iteration == 0 {
				floats.Add(step, w.direction)
			}
			break
		}
		floats.AddScaled(w.residual, -length, w.product)
		left := s.relative(w.residual)
		if last <= s.tolerance/2 && left > last {
			break
		}
		floats.AddScaled(step, length, w.direction)
		if last = left; left <= accuracy || s.outOfTime() {
			break
		}
		previous := size
		if size = s.precondition(); size < exhausted || size > diverged {
			break
		}
		floats.AddScaledTo(w.direction, w.scaled, size/previous, w.direction)
	}
	if last > s.err && s.err < nearError { // the iteration diverged, which a residual near rounding can cause
		floats.ScaleTo(w.residual, -1, s.gradient)
		s.precondition()
		floats.ScaleTo(step, 0.5, w.scaled)
	}
	s.removeDrift(step)
	return nil
}

// guessStep starts step and its residual. Where the minimum lies at infinity the
// steps are hard to find but much alike, so after a hard one it starts from the best multiple of that.
func (s *solver) guessStep(ctx context.Context, step []float64) error {
	w, share := &s.newton, 0.0
	floats.ScaleTo(w.residual, -1, s.gradient)
	s.balance(w.residual, s.variance, 0) // rounding along a gauge has no solution, and would make the iteration diverge
	if w.illConditioned {
		if err := s.multiply(ctx, step); err != nil {
			return err
		}
		share = s.dot(w.residual, step) / s.dot(step, w.product)
	}
	if share > 0.1 && share < 10 {
		floats.Scale(share, step)
		floats.AddScaled(w.residual, -share, w.product)
	} else {
		clear(step)
	}
	return nil
}

// multiply writes the damped Hessian times a vector to s.newton.product.
func (s *solver) multiply(ctx context.Context, vector []float64) error {
	w := &s.newton
	err := s.sums.Product(ctx, vector, w.product)
	for at, damping := range w.damping {
		if w.product[at] += damping * vector[at]; s.scale[at] == 0 {
			w.product[at] = 0
		}
	}
	return cmp.Or(err, ctx.Err())
}

// removeDrift takes out of a step any move along a gauge, which would change no
// pair and only cost precision. The points of highest variance move least.
func (s *solver) removeDrift(step []float64) {
	for _, g := range s.gauges {
		s.recentre(g, step, s.variance)
	}
}

func (s *solver) prepareNewton() *newtonSpace {
	w := &s.newton
	if w.blocks == nil {
		vectors := canonical.Columns[float64](5, len(s.t))
		w.blocks = make([]block, s.Len())
		w.damping, w.residual, w.scaled, w.direction, w.product = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
	}
	s.prepareBlocks()
	for i := range w.blocks {
		b, damping := s.blockOf(i)
		b.factor(s.free)
		w.blocks[i] = b
		copy(w.damping[i*s.free:], damping[:s.free])
	}
	return w
}

// precondition solves each block for the residual, and returns the residual's squared size in that measure.
func (s *solver) precondition() float64 {
	w := &s.newton
	copy(w.scaled, w.residual)
	for i := range w.blocks {
		w.blocks[i].solve(w.scaled[i*s.free : (i+1)*s.free])
	}
	return s.dot(w.residual, w.scaled)
}
