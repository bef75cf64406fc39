package blockmodel

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/progress"
)

const (
	decayTrials = 10
	// minSpacing is the fewest attempts between samples. The decay fit sees too
	// little of a tiny graph to space its samples well.
	minSpacing = 200

	// A chain is in equilibrium once agreeingBlocks blocks in a row match the one before them.
	blockSteps     = 20
	agreeingBlocks = 5
	raceSteps      = (agreeingBlocks + 1) * blockSteps
	maxRaceRounds  = 8

	classicSamples = 10_000
	samplingRounds = 10
)

// classic measures how fast partitions decorrelate, races the chains to
// equilibrium, and samples from copies of the winner. Each phase takes at least one round.
func (r *run) classic(ctx context.Context) error {
	if err := r.clock.admit(r.work.classicSeconds(classicSamples/samplingRounds) + r.estimand.seconds(classicSamples/samplingRounds)); err != nil {
		return err
	}
	spacing, err := r.spacing(ctx)
	if err != nil {
		return err
	}
	plan := roundTask{Kind: metropolisRound, Spacing: spacing, Stride: 1}
	if err := r.race(ctx, &plan); err != nil {
		return err
	}
	d, nodes := &r.Diagnostics, r.graph.NodeCount
	plan.KeepAfter = plan.Until
	end := plan.Until + (classicSamples+len(r.tracks)-1)/len(r.tracks)
	length := (end - plan.Until + samplingRounds - 1) / samplingRounds
	for steps := 0; ; steps++ {
		r.event = progress.Event{Phase: "sample", Fraction: float64(steps) / samplingRounds, Steps: steps}
		r.report.Report(r.event)
		plan.Done, plan.Until = plan.Until, min(end, plan.Until+length)
		if err := r.advance(ctx, plan); errors.Is(err, errOutOfTime) {
			break
		} else if err != nil {
			return err
		}
		if d.Sweeps = plan.Until * spacing / nodes; plan.Until == end {
			d.Stop = StopSchedule
		}
		if r.noteSteps(&plan); d.Stop != 0 || r.outOfBudget(0, r.stepSeconds(&plan, length)) {
			break
		}
	}
	for _, t := range r.tracks {
		for i, step := range t.trace.Sweep {
			t.trace.Sweep[i] = step * spacing / nodes
		}
	}
	_, err = r.assess(ctx, true)
	return err
}

// attemptSeconds estimates the processor time of a Metropolis attempt.
func (w workModel) attemptSeconds(groups float64) float64 {
	return 1e-9 * (60 + 4*groups + 10*w.edges/w.nodes)
}

// classicSeconds estimates the processor time of the decay trials, the shortest race and so many samples.
func (w workModel) classicSeconds(samples float64) float64 {
	decay := decayTrials * w.nodes * w.nodes / 4 * w.attemptSeconds(w.nodes/8)
	return decay + (w.chains*raceSteps+samples)*max(minSpacing, w.nodes*w.nodes/20)*w.attemptSeconds(w.typicalGroups())
}

// stepSeconds estimates the processor time of so many steps of every chain.
func (r *run) stepSeconds(plan *roundTask, steps int) float64 {
	return r.work.chains * float64(steps) * float64(plan.Spacing) * r.work.attemptSeconds(r.work.typicalGroups())
}

func (r *run) noteSteps(plan *roundTask) { r.clock.noteProgress(r.stepSeconds(plan, plan.Until)) }

// metropolisSampler is a chain whose sweep is one step of the classic schedule.
type metropolisSampler struct {
	*chain.Chain
	attempts int
}

func (s *metropolisSampler) Sweep(ctx context.Context) error { return s.Metropolis(ctx, s.attempts) }

func (s *metropolisSampler) State() []Partition { return []Partition{s.Partition()} }

func singletons(nodes int) Partition {
	groups := make(Partition, nodes)
	for i := range groups {
		groups[i] = uint16(i)
	}
	return groups
}

// spacing returns the attempts between samples: the mean decay time of the
// trials, less those beyond two standard deviations.
func (r *run) spacing(ctx context.Context) (int, error) {
	r.report.Report(progress.Event{Phase: "decorrelate"})
	nodes := r.graph.NodeCount
	results, err := r.round(ctx, roundTask{Kind: decayRound}, slices.Repeat([][]Partition{{singletons(nodes)}}, decayTrials))
	if err != nil {
		return 0, err
	}
	var times []float64
	for _, result := range results {
		times = append(times, result.DecayTime)
	}
	mean, deviation := stat.MeanStdDev(times, nil)
	times = slices.DeleteFunc(times, func(time float64) bool { return math.Abs(time-mean) > 2*deviation+1e-9 })
	return max(minSpacing, nodes, int(stat.Mean(times, nil)*float64(nodes))), nil
}

// decayTrial returns the sweeps over which a chain forgets its start.
func decayTrial(ctx context.Context, model *chain.Model, start Partition, random *rand.Rand) (float64, error) {
	c, nodes := chain.New(model, start, random), len(start)
	sweeps := [2]int{max(1, nodes/20), max(5, nodes/4)}
	var similarity [2]float64
	done := 0
	for i, until := range sweeps {
		if err := c.Metropolis(ctx, (until-done)*nodes); err != nil {
			return 0, err
		}
		done, similarity[i] = until, similarityToSingletons(c.Draw().Sizes, nodes)
	}
	return decayTime(float64(sweeps[0]), float64(sweeps[1]), similarity[0], similarity[1]), nil
}

// similarityToSingletons returns the normalised mutual information of a
// partition with the one that has a group for each node.
func similarityToSingletons(sizes []int32, nodes int) float64 {
	shares := make([]float64, len(sizes))
	for i, size := range sizes {
		shares[i] = float64(size) / float64(nodes)
	}
	entropy := stat.Entropy(shares)
	return 2 * entropy / (entropy + math.Log(float64(nodes)))
}

// decayTime solves y = a + (1-a) exp(-x/b) at two points for b. The ratio
// (1-y1)/(1-y2) falls with b, from 1 to x1/x2. Noise often puts it outside that
// range, where no b fits, so bisection keeps b between 0 and x2.
func decayTime(x1, x2, y1, y2 float64) float64 {
	low, high := 0.0, x2
	for range 40 {
		if b := (low + high) / 2; (1-y1)*math.Expm1(-x2/b) >= (1-y2)*math.Expm1(-x1/b) {
			low = b
		} else {
			high = b
		}
	}
	return high
}

// race runs the chains until one is in equilibrium, and makes the others copies
// of it. The winner is the first by step count. If none wins, it is the lowest in energy.
func (r *run) race(ctx context.Context, plan *roundTask) error {
	energies := make([][]float64, len(r.tracks))
	for i := range r.tracks {
		if r.tracks[i].state == nil {
			r.tracks[i].state = []Partition{singletons(r.graph.NodeCount)}
		}
	}
	plan.KeepAfter = math.MaxInt
	winner := 0
	for round := range maxRaceRounds {
		r.report.Report(progress.Event{Phase: "burn-in", Fraction: float64(round) / maxRaceRounds, Steps: round})
		plan.Done, plan.Until = plan.Until, plan.Until+raceSteps
		results, err := r.round(ctx, *plan, r.states())
		if err != nil {
			return err
		}
		for i, result := range results {
			energies[i] = append(energies[i], result.Trace.Energy...)
			r.tracks[i].extend(result, *plan)
		}
		r.noteSteps(plan)
		var won bool
		if winner, won = leader(energies); won || r.outOfBudget(1, r.stepSeconds(plan, raceSteps+classicSamples/samplingRounds/len(r.tracks))) {
			break
		}
	}
	for i := range r.tracks {
		r.tracks[i].state = r.tracks[winner].state
	}
	return nil
}

func leader(energies [][]float64) (chain int, inEquilibrium bool) {
	var steps, latest []float64
	for _, energy := range energies {
		steps = append(steps, stepsToEquilibrium(energy))
		latest = append(latest, stat.Mean(energy[len(energy)-blockSteps:], nil))
	}
	if fewest := slices.Min(steps); !math.IsInf(fewest, 1) {
		return slices.Index(steps, fewest), true
	}
	return slices.Index(latest, slices.Min(latest)), false
}

// stepsToEquilibrium finds the first run of blocks whose mean energies are
// within a pooled standard error of the block before the run. It returns +Inf if there is none.
func stepsToEquilibrium(energy []float64) float64 {
	reference, referenceVariance := stat.MeanVariance(energy[:blockSteps], nil)
	agreeing := 0
	for end := 2 * blockSteps; end <= len(energy); end += blockSteps {
		mean, variance := stat.MeanVariance(energy[end-blockSteps:end], nil)
		if math.Abs(mean-reference) > math.Sqrt((variance+referenceVariance)/blockSteps)+1e-9 {
			reference, referenceVariance, agreeing = mean, variance, 0
		} else if agreeing++; agreeing == agreeingBlocks {
			return float64(end)
		}
	}
	return math.Inf(1)
}
