package predict

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/budget"
	"github.com/graphodds/graphodds/internal/blockmodel/predict/net"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
)

const maxLearners = 64

// stack averages the log odds of independent learners.
type stack struct {
	paths    *paths
	learners []learner
}

func fitStack(ctx context.Context, g *graph.Graph, s blockmodel.Settings, q blockmodel.Query, report progress.Func) (*Predictor, error) {
	p, err := newPaths(ctx, g)
	if err != nil {
		return nil, err
	}
	st := &stack{paths: p}
	tasks := make([]learnerTask, 6)
	for i := range tasks {
		tasks[i] = learnerTask{s.Seed, uint64(i)}
	}
	st.learners, err = budget.Map(ctx, s.Spreader, budget.After(s.TimeBudget, 2), tasks, p.train, func(int) {})
	if err != nil {
		return nil, err
	}
	r := &ranker{paths: p, report: report, score: st.score}
	return r.predictor(q, &st.learners[0].Chains[0]), nil
}

func (s *stack) score(ctx context.Context, batch []Pair, rows []Row) error {
	described, err := s.paths.describe(ctx, batch)
	if err != nil {
		return err
	}
	offsets := make([]float32, len(batch))
	for done, l := range s.learners {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.Folding.describe(batch, described, offsets)
		for at := range rows { // Welford's update, with the squares in StdError
			if mask != nil {
				mask(described.row(at))
			}
			row, logit := &rows[at], float64(offsets[at]+l.Net.Logit(described.row(at)))
			change := logit - row.Score
			row.Score += change / float64(done+1)
			row.StdError += change * (logit - row.Score)
		}
	}
	count := float64(len(s.learners))
	widening := distuv.StudentsT{Sigma: 1, Nu: count - 1}.Quantile(0.975) / 2
	for at := range rows {
		row := &rows[at]
		row.Score = net.Logistic(row.Score)
		row.StdError = row.Score * (1 - row.Score) * widening * math.Sqrt(row.StdError/(count*(count-1)))
	}
	return nil
}

func estimateStack(nodes, edges int64, s blockmodel.Settings, q blockmodel.Query) blockmodel.Cost {
	return estimateRanking(nodes, edges, q)
}
