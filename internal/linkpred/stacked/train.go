package stacked

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
	"github.com/graphodds/graphodds/internal/mcmc"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

const (
	minLearners, maxLearners = 2, 64
	// probeSize is how many links, and how many other pairs, stand in for a larger query.
	probeSize = 2048
)

func defaultLearners(nodes, edges int64) int {
	if nodes+edges > largeGraph {
		return minLearners
	}
	return 4
}

// learnerCounts returns how many learners to start with, and the most to have.
func learnerCounts(nodes, edges int64, s blockmodel.Settings) (first, most int) {
	usual := defaultLearners(nodes, edges)
	if s.TargetError == 0 {
		return cmp.Or(s.MaxRounds, usual), cmp.Or(s.MaxRounds, usual)
	}
	most = cmp.Or(s.MaxRounds, maxLearners)
	return min(usual, most), most
}

// Train implements [linkpred.Method]. It adds learners until the query's rows meet the target error, or a limit is reached.
func (Method) Train(ctx context.Context, data linkpred.Data, settings linkpred.Settings, q linkpred.Query, report progress.Func) (linkpred.Model, error) {
	g, s := data.Graph, settings.Sampling
	size := data.Size()
	scoring := time.Duration(linkpred.RankerCost(size, q, 0, pairSeconds(size)).Seconds * float64(time.Second) / float64(parallel.Threads(ctx)))
	least := scoring + wallTime(ctx, learnerSeconds(size, settings.WarmStart != nil), minLearners)
	if err := mcmc.Admit(s.TimeBudget, least, "train two learners on this graph and score its pairs"); err != nil {
		return nil, err
	}
	limit := mcmc.After(s.TimeBudget, minLearners)
	if s.TimeBudget > 0 {
		limit.Deadline = limit.Deadline.Add(-scoring)
	}
	t, err := newTrainer(ctx, data, settings.WarmStart)
	if err != nil {
		return nil, err
	}
	// A learner that hides a part of the data describes the rest anew.
	scratch := t.describer.ScratchBytes()
	if data.Tested != nil || data.Events != nil {
		scratch *= int64(1 + parallel.Threads(ctx))
	}
	if err := cost.Scratch(ctx, "features", scratch); err != nil {
		return nil, err
	}
	var learners []learner
	wanted, most := learnerCounts(int64(g.NodeCount), int64(g.EdgeCount()), s)
	for {
		more, err := t.trainMany(ctx, s, len(learners), wanted, limit, report)
		if err != nil {
			return nil, err
		}
		learners = append(learners, more...)
		m := newStack(g, data.Tested, t.keys, learners).on(t.describer, report)
		d := m.diagnostics
		d.TargetError = s.TargetError
		if d.Error, err = rmsError(ctx, &m.Ranker, q); err != nil {
			return nil, err
		}
		switch {
		case len(learners) < wanted:
			d.Stop = blockmodel.StopTime
		case s.TargetError == 0 && s.MaxRounds == 0:
			d.Stop = blockmodel.StopSchedule
		case s.TargetError > 0 && d.Error <= s.TargetError:
			d.Stop = blockmodel.StopTargetError
		case wanted == most:
			d.Stop = blockmodel.StopRounds
		default:
			ratio := d.Error / s.TargetError
			wanted, limit.Least = int(min(float64(most), math.Ceil(float64(wanted)*max(ratio*ratio, 1.5)))), 0
			continue
		}
		return m, nil
	}
}

// wallTime returns about how long so many learners take, each of which needs one thread.
func wallTime(ctx context.Context, seconds float64, learners int) time.Duration {
	return time.Duration(seconds * math.Ceil(float64(learners)/float64(parallel.Threads(ctx))) * float64(time.Second))
}

// trainMany trains the learners from one number up to another, or until the limit ends.
func (t *trainer) trainMany(ctx context.Context, s blockmodel.Settings, from, to int, limit mcmc.Limit, report progress.Func) ([]learner, error) {
	tasks := make([]learnerTask, to-from)
	for i := range tasks {
		tasks[i] = learnerTask{s.Seed, uint64(from + i)}
	}
	count := float64(len(tasks))
	report, stop := progress.Pace{
		Step:    float64(parallel.Threads(ctx)) / count,
		Seconds: wallTime(ctx, learnerSeconds(t.Size(), t.earlier != nil), len(tasks)).Seconds(),
	}.Interpolate(report)
	defer stop()
	// A learner that runs here reports its shares as it goes. One that runs elsewhere counts when it ends.
	var mu sync.Mutex
	shares, ended := 0.0, 0
	advance := func(share float64, results int) {
		mu.Lock()
		defer mu.Unlock()
		shares, ended = shares+share, max(ended, results)
		report.Report(progress.Event{Phase: "learn", Fraction: min(max(shares, float64(ended))/count, 1), Steps: ended})
	}
	advance(0, 0)
	learners, err := mcmc.Map(ctx, s.Spreader, limit, tasks, func(ctx context.Context, task learnerTask) (learner, error) {
		return t.train(ctx, task, func(share float64) { advance(share, 0) })
	}, func(results int) { advance(0, results) })
	for _, l := range learners {
		if l.Blocks == nil || !l.Blocks.valid(t.Graph.NodeCount) || !l.fits(t.describer.Columns()) {
			return nil, errors.New("a worker returned a learner of another graph")
		}
	}
	return learners, err
}

// rmsError returns the root mean square standard error of a query's rows, or of a sample of them.
func rmsError(ctx context.Context, r *linkpred.Ranker, q blockmodel.Query) (float64, error) {
	if q.Top > 0 {
		top, err := r.Top(ctx, linkpred.Selection{K: q.Top})
		return math.Sqrt(meanSquareError(slices.Concat(top.Missing, top.Spurious))), err
	}
	g, random := r.Network.Graph, rand.New(rand.NewPCG(0, 0))
	if len(q.Pairs) > 0 {
		rows, err := r.Score(ctx, pairs.Choose(q.Pairs, probeSize, random))
		return math.Sqrt(meanSquareError(rows)), err
	}
	links := pairs.Choose(pairs.Links(g), probeSize, random)
	rows, err := r.Score(ctx, slices.Concat(links, pairs.NonLinks(g, probeSize, random)))
	if err != nil {
		return 0, err
	}
	density := float64(g.EdgeCount()) / float64(g.PairCount())
	return math.Sqrt(density*meanSquareError(rows[:len(links)]) + (1-density)*meanSquareError(rows[len(links):])), nil
}

func meanSquareError(rows []linkpred.Row) (mean float64) {
	for _, row := range rows {
		mean += row.StdError * row.StdError / float64(len(rows))
	}
	return mean
}
