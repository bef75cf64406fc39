package blockmodel

import (
	"context"
	"errors"
	"time"

	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/mcmc"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Sample draws partitions of g from the posterior, until the chains agree and the
// rows of q are accurate enough, or a budget ends. The diagnostics say which.
func Sample(ctx context.Context, g *graph.Graph, s Settings, q Query, report progress.Func) (*Posterior, error) {
	if err := s.validateFor(g, q); err != nil {
		return nil, err
	}
	r := newRun(ctx, g, s, report)
	p := &Posterior{record: r.record, kind: s.Model, model: r.target.(flatTarget).Model}
	r.estimand = &scoreEstimand{Posterior: p, query: q, seed: s.Seed, deadline: r.clock.deadline}
	return p, r.sample(ctx)
}

// estimand is the list of numbers that a run is for, whose error decides when it stops.
type estimand interface {
	// measure returns the root mean square of their standard errors, and of their values.
	// Unless exact is set it may take a short cut, which the result does not depend on.
	measure(ctx context.Context, exact bool) (rmsError, rmsValue float64, err error)
	// seconds estimates the processor time from the last round to the result.
	seconds(draws int) float64
}

// run is a posterior being sampled.
type run struct {
	Settings
	*record
	graph    *graph.Graph
	target   target
	estimand estimand
	work     workModel
	clock    clock
	report   progress.Func
	// event is the progress at the end of the last step. See [run.step].
	event progress.Event
	// spent is the estimated processor time of the rounds so far.
	spent float64
}

func newRun(ctx context.Context, g *graph.Graph, s Settings, report progress.Func) *run {
	r := &run{Settings: s, graph: g, report: report, work: newWorkModel(int64(g.NodeCount), int64(g.EdgeCount()), &s)}
	chains := int(r.work.chains)
	threads := min(chains, parallel.Threads(ctx))
	if s.Spreader != nil {
		threads = chains
	}
	r.clock = newClock(s.TimeBudget, threads)
	r.record, r.target = &record{tracks: make([]track, chains)}, families[s.Model].bind(g)
	r.Diagnostics.Chains = chains
	for i := range r.tracks {
		if len(s.Start) > 0 {
			r.tracks[i].state = []Partition{s.Start[i%len(s.Start)]}
		}
	}
	return r
}

func (r *run) sample(ctx context.Context) error {
	switch {
	case r.Sweeps > 0:
		return r.fixed(ctx)
	case r.Schedule == Classic:
		return r.classic(ctx)
	default:
		return r.adaptive(ctx)
	}
}

const fixedDraws = 32

// fixed runs Sweeps sweeps, and keeps up to fixedDraws from the last three quarters.
func (r *run) fixed(ctx context.Context) error {
	r.Diagnostics.Stop, r.Diagnostics.Sweeps = StopSchedule, r.Sweeps
	burnIn := r.Sweeps / 4
	if err := r.advance(ctx, roundTask{Until: r.Sweeps, KeepAfter: burnIn, Stride: (r.Sweeps-burnIn-1)/fixedDraws + 1}); err != nil {
		return err
	}
	r.diagnose()
	return nil
}

// advance takes every chain through one round like plan.
func (r *run) advance(ctx context.Context, plan roundTask) error {
	results, err := r.round(ctx, plan, r.states())
	for i, result := range results {
		r.tracks[i].extend(result, plan)
	}
	return err
}

// errOutOfTime says that the time budget ended a round, and that the earlier rounds stand.
var errOutOfTime = errors.New("out of time")

// round runs plan from each of the states. It returns a result for each remaining chain, or none.
func (r *run) round(ctx context.Context, plan roundTask, states [][]Partition) ([]roundResult, error) {
	plan.Seed, plan.Round = r.Seed, r.Diagnostics.Rounds
	tasks := make([]roundTask, len(states))
	for i := range tasks {
		tasks[i] = plan
		tasks[i].Chain, tasks[i].State = i, states[i]
	}
	limit := mcmc.Limit{Deadline: r.samplingDeadline()}
	if r.drawCount() == 0 && r.TimeBudget > 0 {
		limit.Deadline = limit.Deadline.Add(mcmc.Grace)
	}
	results, err := mcmc.Map(ctx, r.Spreader, limit, tasks,
		func(ctx context.Context, t roundTask) (roundResult, error) { return t.run(ctx, r.target) }, func(int) {})
	switch {
	case err != nil:
		return nil, err
	case len(results) == len(tasks):
		r.Diagnostics.Rounds++
		return results, nil
	case r.drawCount() > 0:
		r.Diagnostics.Stop = StopTime
		return nil, errOutOfTime
	case plan.Kind == sweepRound && len(results) >= 2:
		// The machine is slower than was estimated, and the chains that have finished are all there will be.
		d := &r.Diagnostics
		r.tracks, d.Chains, d.Rounds, d.Stop = r.tracks[:len(results)], len(results), 1, StopTime
		return results, nil
	default:
		return nil, r.clock.expired()
	}
}

// samplingDeadline returns when rounds must end to leave time for the result, or the zero time.
func (r *run) samplingDeadline() time.Time {
	return r.clock.lastAssessment(r.estimand.seconds(max(r.drawCount(), r.work.firstDraws())))
}

// outOfBudget reports whether the caller's budgets rule out another round
// beside those reserved, if they take so much processor time.
func (r *run) outOfBudget(reserved int, seconds float64) bool {
	switch {
	case r.MaxRounds > 0 && r.Diagnostics.Rounds+reserved >= r.MaxRounds:
		r.Diagnostics.Stop = StopRounds
	case r.TimeBudget > 0 && time.Now().Add(r.clock.duration(seconds)).After(r.samplingDeadline()):
		r.Diagnostics.Stop = StopTime
	default:
		return false
	}
	return true
}

// step does work of about so much processor time, which is that share of the work that is left.
// Chains may run elsewhere and say nothing until their round ends, so progress goes by the clock.
func (r *run) step(seconds, share float64, work func() error) error {
	step := (1 - r.event.Fraction) * min(share, 0.9)
	report, stop := progress.Pace{Step: step, Seconds: r.clock.duration(seconds).Seconds() / step}.Interpolate(r.report)
	defer stop()
	report.Report(r.event)
	r.event.Fraction += step
	return work()
}

// assessShare is the part of the remaining progress that an assessment is given.
const assessShare = 0.03

// assess updates the diagnostics and the estimand's error. It also returns the default target for that error.
func (r *run) assess(ctx context.Context, exact bool) (defaultTarget float64, err error) {
	d, began := &r.Diagnostics, time.Now()
	r.diagnose()
	var rmsValue float64
	err = r.step(r.estimand.seconds(r.drawCount()), assessShare, func() (err error) {
		d.Error, rmsValue, err = r.estimand.measure(ctx, exact)
		return err
	})
	r.clock.noteAssessment(time.Since(began))
	defaultTarget = r.work.goals().relativeTarget * rmsValue
	if d.TargetError = r.TargetError; d.TargetError == 0 && r.Schedule == Adaptive {
		d.TargetError = defaultTarget
	}
	return defaultTarget, err
}
