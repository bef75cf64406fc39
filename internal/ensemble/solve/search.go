package solve

import (
	"context"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/ensemble/pairsum"
)

const (
	// newtonCurvature asks little of a line search, since a Newton step has its own length.
	newtonCurvature = 0.9
	// toEdge is the share of the way to the edge of the domain that one step may go.
	toEdge    = 0.9
	maxTrials = 40
)

// search moves along s.step, first trying the given length, until the slope of
// F has shrunk to the share curvature of what it was. It reports false if it cannot move.
//
// It never looks at F itself, whose changes drown in rounding long before the
// error reaches the tolerance. F is convex, so it has fallen wherever the slope is still negative.
func (s *solver) search(ctx context.Context, length, curvature float64) (bool, error) {
	initial, startError := s.dot(s.gradient, s.step), s.err
	if !(initial < 0) {
		return false, nil
	}
	copy(s.base, s.t)
	longest := length
	if s.method != nil {
		longest *= 1e6
	}
	longest, reach := s.longestStep(longest)
	length = min(length, longest)

	type trial struct{ length, slope float64 }
	short, long := trial{0, initial}, trial{math.Inf(1), math.Inf(1)}
	for range maxTrials {
		slope, err := s.try(ctx, length)
		switch {
		case err != nil:
			return false, err
		case slope <= 0 && (slope >= curvature*initial || length == longest),
			slope > 0 && slope <= -min(curvature, 0.5)*initial && (length*reach <= 2 || s.err < startError),
			s.err < min(startError/2, s.bestError) && startError < 1e-3: // the slope can be all rounding
			return !slices.Equal(s.t, s.base), nil
		case slope <= 0:
			short = trial{length, slope}
		default:
			long = trial{length, slope}
		}
		if math.IsInf(long.length, 1) {
			length = min(4*length, longest)
			continue
		}
		share := min(max(short.slope/(short.slope-long.slope), 0.3), 0.9)
		length = short.length + share*(long.length-short.length)
	}
	_, err := s.try(ctx, short.length)
	return !slices.Equal(s.t, s.base), err
}

// longestStep shortens a length so that it stays inside the domain and changes
// no logarithm wildly. It also returns the largest change per unit of length.
func (s *solver) longestStep(length float64) (longest, reach float64) {
	size := 0.0
	for c, kind := range s.Law.Kinds {
		for at := c; at < len(s.t) && kind != pairsum.Rate; at += s.free {
			if change := math.Abs(s.step[at]); change > 0 {
				reach, size = max(reach, change), max(size, math.Abs(s.t[at]))
			}
		}
	}
	longest = min(length, (10+size)/reach)
	if s.lenient || !slices.ContainsFunc(s.Law.Kinds, func(kind pairsum.Kind) bool { return kind != pairsum.Odds }) {
		return longest, reach
	}
	if edge := s.sums.Limit(s.base, s.step, longest/toEdge, s.t); edge < longest/toEdge {
		longest = toEdge * edge
	}
	return longest, reach
}

// try moves to base + length * step and returns the slope there, +Inf outside the domain.
func (s *solver) try(ctx context.Context, length float64) (float64, error) {
	for at, step := range s.step {
		s.t[at] = s.base[at] + length*step
	}
	if err := s.evaluate(ctx); err != nil || math.IsInf(s.err, 1) {
		return math.Inf(1), err
	}
	if slope := s.dot(s.gradient, s.step); !math.IsNaN(slope) {
		return slope, nil
	}
	return math.Inf(1), nil
}
