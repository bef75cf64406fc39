package exact

import (
	"context"
	"math"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Mixing says how far the chains move, as found by a few trial runs.
type Mixing struct {
	// LinksMoved is the share of the observed links that a sample lacks.
	// WeightMoved is that of the observed weight, and 0 unless weights are integers.
	LinksMoved, WeightMoved float64
	// Drifting says that a run's second half still changed the graph in one direction.
	Drifting bool
}

// Frozen reports whether no trial run found another graph.
func (m Mixing) Frozen() bool { return m.LinksMoved == 0 && m.WeightMoved == 0 }

// maxDoublings bounds how far [Chains.Tune] lengthens the runs.
const maxDoublings = 3

// Tune sets c.Mixing. Unless the length of a run was given, it doubles that
// while the trial runs drift. A graph that is typical of its constraints has nowhere to drift, so this
// lengthens runs for a graph that is far from the null or for a slow chain, and does not favour any p-value.
// The trial runs have streams of their own, the same for every seed.
// admit is called before each length is tried, and its error ends the tuning.
func (c *Chains) Tune(ctx context.Context, report progress.Func, admit func() error) (err error) {
	for doublings := 0; ; doublings++ {
		if err := admit(); err != nil {
			return err
		}
		c.Mixing, err = c.tryRuns(ctx, report)
		if err != nil || !c.Mixing.Drifting || c.fixedLength || doublings == maxDoublings {
			return err
		}
		c.Sweeps *= 2
	}
}

// The features that trial runs follow. Each adds up a number for every link.
const (
	linksKept   = iota // 1 for a link of the observed graph
	weightsKept        // 1 if it also has its observed weight
	linkCount
	assortativity // the product of its ends' logarithms of size
	logWeights
	featureCount
)

const (
	// driftDeviations is the change in a feature, in standard errors, that counts as drift.
	driftDeviations = 4.5
	// keptSlack is the share of the links that may yet be on their way out after one
	// run. A sample is two runs from the observed graph, so about its square is left.
	keptSlack = 0.02
)

// trial is the outcome of one trial run, or the sum of several.
type trial struct {
	// change is that of each feature in the second half of the run. squares adds up
	// the squares of each node's part in it, which estimates its variance if there is no drift.
	change, squares       [featureCount]float64
	linksKept, weightKept float64
}

// trials returns the number of trial runs: more where few links make each of them noisy.
func (c *Chains) trials() int { return int(min(max(1<<18/(c.sampleLinks()+1), 1), 16)) }

func (c *Chains) tryRuns(ctx context.Context, report progress.Func) (Mixing, error) {
	var sum trial
	trials := c.trials()
	report.Report(progress.Event{Phase: "shuffle"})
	err := parallel.Ordered(ctx, trials, func(ctx context.Context, k int) (trial, error) {
		if trials > 1 {
			return c.tryRun(ctx, k, nil)
		}
		return c.tryRun(ctx, k, report)
	}, func(k int, t trial) error {
		for f := range featureCount {
			sum.change[f], sum.squares[f] = sum.change[f]+t.change[f], sum.squares[f]+t.squares[f]
		}
		sum.linksKept, sum.weightKept = sum.linksKept+t.linksKept, sum.weightKept+t.weightKept
		report.Report(progress.Event{Phase: "shuffle", Fraction: float64(k+1) / float64(trials)})
		return nil
	})
	var m Mixing
	links := float64(trials * c.observed.EdgeCount())
	if err != nil || links == 0 {
		return m, err
	}
	if m.LinksMoved = 1 - sum.linksKept/links; c.spec.Weights == canonical.Integer {
		m.WeightMoved = 1 - sum.weightKept/float64(trials)
	}
	for f, change := range sum.change {
		negligible := (f == linksKept || f == weightsKept) && -change < keptSlack*links
		m.Drifting = m.Drifting || !negligible && math.Abs(change) > driftDeviations*math.Sqrt(sum.squares[f])
	}
	return m, nil
}

// tryRun makes two runs in a row from the observed graph, as far as a sample is from it.
func (c *Chains) tryRun(ctx context.Context, k int, report progress.Func) (t trial, err error) {
	run := c.startRun(newRandom(0, hubStream-1-uint64(k)))
	// Each link counts at its smaller end, so that no hub's part outweighs all the others.
	byNode, size := make([][featureCount]float64, c.observed.NodeCount), make([]float64, c.observed.NodeCount)
	for i := range size {
		for _, l := range c.used {
			size[i] += float64(c.sizes[l][i])
		}
		size[i] = math.Log1p(size[i])
	}
	var edges ensemble.Edges
	for half, sign := range []float64{-1, 1} {
		if err := run.run(ctx, c.Sweeps, func(done float64) {
			report.Report(progress.Event{Phase: "shuffle", Fraction: (float64(half) + done) / 2})
		}); err != nil {
			return t, err
		}
		edges.Reset()
		run.appendEdges(&edges, nil)
		t.linksKept, t.weightKept = 0, 0
		for e, i := range edges.Sources {
			j := edges.Targets[e]
			observed, weight := c.observed.Out.Weight(int(i), int(j)), 1.0
			if size[j] < size[i] {
				i, j = j, i
			}
			sums, kept := &byNode[i], float64(indicator(observed > 0))
			if run.weights != nil {
				weight = edges.Weights[e]
				sums[weightsKept] += sign * float64(indicator(weight == observed))
				sums[logWeights] += sign * math.Log(weight)
			}
			sums[linksKept] += sign * kept
			sums[linkCount] += sign
			sums[assortativity] += sign * size[i] * size[j]
			t.linksKept, t.weightKept = t.linksKept+kept, t.weightKept+min(weight, observed)
		}
	}
	t.weightKept /= c.observed.Summary.TotalWeight
	for _, sums := range byNode {
		for f, change := range sums {
			if math.Abs(change) > 1e-6 { // more than rounding
				t.change[f], t.squares[f] = t.change[f]+change, t.squares[f]+change*change
			}
		}
	}
	return t, nil
}
