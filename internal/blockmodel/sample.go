package blockmodel

import (
	"context"
	"time"

	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Sample draws partitions of g from the posterior, until the rows of q are
// accurate enough or a budget ends. The diagnostics say which.
func Sample(ctx context.Context, g *graph.Graph, s Settings, q Query, report progress.Func) (*Posterior, error) {
	return sample(ctx, g, s, q, s.Model == DCSBM, report)
}

func sample(ctx context.Context, g *graph.Graph, s Settings, q Query, penalised bool, report progress.Func) (*Posterior, error) {
	if err := s.validateFor(g, q); err != nil {
		return nil, err
	}
	r := &run{Settings: s, query: q, report: report, worker: newWorker(g, s.Model), began: time.Now()}
	r.Posterior = newPosterior(r.worker.model(penalised), s.chains(int64(g.NodeCount)))
	for i := range r.tracks {
		if len(s.Start) > 0 {
			r.tracks[i].final = s.Start[i%len(s.Start)]
		}
	}
	schedule := r.adaptive
	if s.Sweeps > 0 {
		schedule = r.fixed
	} else if s.Schedule == Classic {
		schedule = r.classic
	}
	if err := schedule(ctx); err != nil {
		return nil, err
	}
	return r.Posterior, r.diagnose(ctx)
}

// run is a posterior being sampled.
type run struct {
	Settings
	*Posterior
	query  Query
	report progress.Func
	worker *worker
	began  time.Time
	// fraction is the progress last reported, which never falls.
	fraction float64
}

// advance takes every chain through one round like plan.
func (r *run) advance(ctx context.Context, plan roundTask) error {
	from := r.Final()
	return r.round(ctx, plan, from, func(i int, result roundResult) { r.tracks[i].extend(result, plan) })
}

// round runs plan from each of the given partitions.
func (r *run) round(ctx context.Context, plan roundTask, from []Partition, collect func(int, roundResult)) error {
	plan.Penalised, plan.Seed, plan.Round = r.model.Penalised, r.Seed, r.Diagnostics.Rounds
	tasks := make([]roundTask, len(from))
	for i := range tasks {
		tasks[i] = plan
		tasks[i].Chain, tasks[i].From = i, from[i]
		if plan.Ratio > 0 {
			tasks[i].Hot = r.tracks[i].hot
		}
	}
	r.Diagnostics.Rounds++
	return parallel.Map(ctx, r.Spreader, tasks, r.worker.run, func(i int, result roundResult) error {
		collect(i, result)
		return nil
	})
}

const fixedDraws = 32

// fixed runs Sweeps sweeps, and keeps up to fixedDraws from the last three quarters.
func (r *run) fixed(ctx context.Context) error {
	r.Diagnostics.Stop, r.Diagnostics.Sweeps = StopSchedule, r.Sweeps
	burnIn := r.Sweeps / 4
	return r.advance(ctx, roundTask{Until: r.Sweeps, KeepAfter: burnIn, Stride: (r.Sweeps-burnIn-1)/fixedDraws + 1})
}

// outOfBudget reports whether the caller's budgets rule out another round
// beside those reserved, if they take the given multiple of the time so far.
func (r *run) outOfBudget(reserved int, growth float64) bool {
	switch {
	case r.MaxRounds > 0 && r.Diagnostics.Rounds+reserved >= r.MaxRounds:
		r.Diagnostics.Stop = StopRounds
	case r.TimeBudget > 0 && time.Since(r.began).Seconds()*(1+growth) > r.TimeBudget.Seconds():
		r.Diagnostics.Stop = StopTime
	default:
		return false
	}
	return true
}

// budgetShare returns how much of the caller's budgets is used.
func (r *run) budgetShare() (share float64) {
	if r.MaxRounds > 0 {
		share = float64(r.Diagnostics.Rounds) / float64(r.MaxRounds)
	}
	if r.TimeBudget > 0 {
		share = max(share, time.Since(r.began).Seconds()/r.TimeBudget.Seconds())
	}
	return share
}
