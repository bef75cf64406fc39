package chain

import (
	"context"
	"math"
)

const (
	hotRungs = 3
	// warmUp is the sweeps that a new rung takes to settle at its temperature.
	warmUp = 50
	// A ladder's steps in ln(coldness) are rungSpacing standard deviations of H
	// wide, up to widestStep. Rungs then trade places about one time in three.
	rungSpacing = 1.4
	widestStep  = 0.3
	// narrowestStep is the least step at which the top rung is hot enough to repay its work.
	narrowestStep = 0.06
)

// Ladder is parallel tempering: a chain, with hotter ones above it that cross
// between modes more easily and hand their partitions down.
type Ladder struct {
	rungs  []*Chain // coldest first
	ratio  float64
	sweeps int
}

// LadderRatio returns the ratio of coldness between rungs, given the standard
// deviation of H, or 0 if a ladder would not pay. Only collapsed updates can be tempered.
func (m *Model) LadderRatio(spread float64) float64 {
	step := min(widestStep, rungSpacing/spread)
	if m.Graph.NodeCount > smallGraph || step < narrowestStep {
		return 0
	}
	return math.Exp(-step)
}

// NewLadder puts a rung above cold at each of the hot partitions, which may be none.
func NewLadder(cold *Chain, hot []Partition, ratio float64) *Ladder {
	l := &Ladder{rungs: []*Chain{cold}, ratio: ratio}
	for _, start := range hot {
		l.add(start)
	}
	return l
}

func (l *Ladder) top() *Chain { return l.rungs[len(l.rungs)-1] }

func (l *Ladder) add(start Partition) {
	c := New(l.top().Model, start, l.top().random)
	c.coldness = l.top().coldness * l.ratio
	l.rungs = append(l.rungs, c)
}

// Raise builds the hot rungs, each from the one below.
func (l *Ladder) Raise(ctx context.Context) error {
	for range hotRungs {
		l.add(l.top().Partition())
		for range warmUp {
			if err := l.top().Sweep(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// Cold returns the chain that samples the posterior, until the next sweep.
func (l *Ladder) Cold() *Chain { return l.rungs[0] }

// Hot returns where the other rungs stand.
func (l *Ladder) Hot() (hot []Partition) {
	for _, c := range l.rungs[1:] {
		hot = append(hot, c.Partition())
	}
	return hot
}

// Sweep sweeps every rung and offers neighbours a trade. Even and odd pairs take
// turns, so that a partition keeps travelling in one direction.
func (l *Ladder) Sweep(ctx context.Context) error {
	for _, c := range l.rungs {
		if err := c.Sweep(ctx); err != nil {
			return err
		}
	}
	for k := l.sweeps % 2; k+1 < len(l.rungs); k += 2 {
		low, high := l.rungs[k], l.rungs[k+1]
		if (low.coldness-high.coldness)*(high.Energy()-low.Energy()) < low.random.ExpFloat64() {
			low.coldness, high.coldness = high.coldness, low.coldness
			l.rungs[k], l.rungs[k+1] = high, low
		}
	}
	l.sweeps++
	return nil
}
