package blockmodel

import (
	"context"
	"math"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/progress"
)

const (
	// relativeTarget is the default target error, as a share of the rows' root mean square score.
	relativeTarget = 0.015
	// burnInShare is the share of each chain that is discarded, however long it gets.
	burnInShare = 0.15
	// roundGrowth is the length of a round relative to all before it.
	roundGrowth = 0.25
	// maxRoundSeconds limits one chain's work in a round, which a lost worker has to repeat.
	maxRoundSeconds = 30
	// drawMemory is the most bytes of draws to keep, unless that leaves a chain under minDraws.
	drawMemory = 256 << 20
	minDraws   = 8
)

// effort is the adaptive schedule's view of a graph's size. Its seconds are
// estimates from counts, never from a clock, so that runs reproduce.
type effort struct{ nodes, edges, chains float64 }

// firstSweeps is the length of the first round.
func (e effort) firstSweeps() int {
	return max(16, int(2e4/(e.nodes+e.edges)))
}

// minSweeps is how long chains run before the target error can stop them.
func (e effort) minSweeps() int {
	return max(100, int(3e4/e.nodes), int(min(500, 5e6/e.nodes)))
}

// budget returns the default processor seconds for all chains together.
func (e effort) budget(s *Settings) float64 {
	seconds := max(10, 1e-4*(e.nodes+e.edges)) * max(1, e.chains/8)
	if s.TargetError > 0 {
		return 10 * seconds
	}
	return seconds
}

// draws returns how many draws a chain keeps. The number grows more slowly
// than the sweeps, since neighbouring draws say much the same and scoring pays for each.
func (e effort) draws(sweeps int, groups float64) int {
	wanted := max(4*math.Sqrt(float64(sweeps)), 3e4/e.nodes)
	room := drawMemory / e.chains / float64(chain.DrawMemory(int64(e.nodes), int64(groups)))
	return int(max(2*minDraws, min(wanted, room)))
}

// adaptive runs ever longer rounds until the query's error meets its target or a budget ends.
func (r *run) adaptive(ctx context.Context) error {
	g, d := r.model.Graph, &r.Diagnostics
	e := effort{float64(g.NodeCount), float64(g.EdgeCount()), float64(len(r.tracks))}
	budget := math.Inf(1)
	if r.MaxRounds == 0 && r.TimeBudget == 0 {
		budget = e.budget(&r.Settings)
	}
	plan := roundTask{Stride: 1}
	length, nextTest, spent := e.firstSweeps(), e.minSweeps(), 0.0
	groups := typicalGroups(e.nodes, e.edges)
	r.report.Report(progress.Event{Phase: "sample"})
	for {
		plan.Done, plan.Until = plan.Until, plan.Until+length
		plan.KeepAfter = int(burnInShare * float64(plan.Until))
		for (plan.Until-plan.KeepAfter)/plan.Stride > e.draws(plan.Until, groups) {
			plan.Stride *= 2
		}
		if err := r.advance(ctx, plan); err != nil {
			return err
		}
		d.Sweeps, groups = plan.Until, r.meanFinalGroups()
		perSweep := chain.SweepSeconds(e.nodes, e.edges, groups)
		spent += perSweep * float64(length) * e.chains
		length = max(1, min(max(e.firstSweeps(), int(roundGrowth*float64(d.Sweeps))), int(maxRoundSeconds/perSweep)))
		growth := float64(length) / float64(d.Sweeps)

		last := r.outOfBudget(0, growth)
		if !last && spent*(1+growth) > budget {
			d.Stop, last = StopWork, true
		}
		if last || d.Sweeps >= nextTest {
			if err := r.measureError(ctx, last); err != nil {
				return err
			}
			if d.Error <= d.TargetError && d.Sweeps >= e.minSweeps() {
				d.Stop, last = StopTargetError, true
			}
			// The error falls as 1 / sqrt(sweeps) at best, so a test much before that is wasted.
			nextTest = int(float64(d.Sweeps) * min(3, 0.7*r.sweepsNeeded()))
		}
		if last {
			return nil
		}
		r.reportRound(spent / budget)
	}
}

// sweepsNeeded returns the multiple of the sweeps behind the last measured error that should meet the target.
func (r *run) sweepsNeeded() float64 {
	ratio := r.Diagnostics.Error / r.Diagnostics.TargetError
	return ratio * ratio
}

func (r *run) reportRound(workShare float64) {
	d := &r.Diagnostics
	event := progress.Event{Phase: "sample", Fraction: max(workShare, r.budgetShare()), Steps: d.Rounds}
	if d.Error > 0 {
		event.Figure, event.Value = "error", d.Error
		event.Fraction = max(event.Fraction, 1/r.sweepsNeeded())
	}
	r.fraction = min(1, max(r.fraction, event.Fraction))
	event.Fraction = r.fraction
	r.report.Report(event)
}

func (r *run) meanFinalGroups() (mean float64) {
	for _, t := range r.tracks {
		mean += float64(len(t.draws[len(t.draws)-1].Sizes)) / float64(len(r.tracks))
	}
	return mean
}

// typicalGroups is a generous guess at the number of groups, for use before any are known.
func typicalGroups(nodes, edges float64) float64 {
	return min(nodes, chain.MaxGroups, 8+math.Sqrt(nodes+edges)/2)
}
