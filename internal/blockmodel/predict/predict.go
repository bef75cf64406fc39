// Package predict ranks the missing and spurious links of a graph, by a block
// model, by a stack of block models and local features, or by a baseline.
package predict

import (
	"context"
	"fmt"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Method is a way to score pairs.
type Method int

const (
	// SBM averages over block models.
	SBM Method = iota
	// DCSBM averages over degree-corrected block models.
	DCSBM
	// Stacked learns to combine both with local features.
	Stacked
	// ResourceAllocation adds 1 / degree over a pair's common neighbours (Zhou,
	// Lü and Zhang, 2009). A bipartite graph has none, so there it adds
	// 1 / (degree x degree) over the inner nodes of paths of three links.
	ResourceAllocation
)

type (
	// Pair is two nodes that could be linked.
	Pair = blockmodel.Pair
	// Row is the result for one pair.
	Row = blockmodel.Row
)

// Settings chooses a method and its effort.
type Settings struct {
	Method Method
	// Sampling's Model is ignored. For [Stacked] a round is one learner.
	Sampling blockmodel.Settings
}

// Scorer scores the pairs of one graph, as [blockmodel.Posterior] does.
type Scorer interface {
	Top(ctx context.Context, k int) (missing, spurious []Row, err error)
	All(ctx context.Context, yield func([]Row) error) error
	Score(ctx context.Context, pairs []Pair) ([]Row, error)
}

// Predictor is a method fitted to a graph.
type Predictor struct {
	Scorer
	// Diagnostics is nil for [ResourceAllocation].
	Diagnostics *blockmodel.Diagnostics
	// TopIncomplete says that the query's top missing links are the best of the
	// promising ones, because there are too many to score or rule out.
	TopIncomplete bool
}

// Validate checks the settings that do not depend on the graph.
func (s *Settings) Validate() error {
	sampling := &s.Sampling
	switch {
	case s.Method == SBM || s.Method == DCSBM:
	case sampling.Schedule != blockmodel.Adaptive:
		return fault.Setting("schedule", "classic", "left out unless the method is sbm or dcsbm")
	case sampling.Chains != 0:
		return fault.Setting("chains", sampling.Chains, "left out unless the method is sbm or dcsbm")
	case s.Method == Stacked && (sampling.MaxRounds == 1 || sampling.MaxRounds > maxLearners):
		return fault.Setting("max_rounds", sampling.MaxRounds, fmt.Sprintf("from 2 to %d for the stacked method", maxLearners))
	}
	return sampling.Validate()
}

func (s *Settings) blockSettings() blockmodel.Settings {
	settings := s.Sampling
	if settings.Model = blockmodel.SBM; s.Method == DCSBM {
		settings.Model = blockmodel.DCSBM
	}
	return settings
}

// Fit prepares a method to answer q on g.
func Fit(ctx context.Context, g *graph.Graph, s Settings, q blockmodel.Query, report progress.Func) (*Predictor, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if g.PairCount() == 0 {
		return nil, fault.Invalidf("TOO_FEW_NODES", "no link is possible: a graph needs at least 2 nodes, and a bipartite one a node on each side")
	}
	switch s.Method {
	case Stacked:
		return fitStack(ctx, g, s.Sampling, q, report)
	case ResourceAllocation:
		return fitBaseline(ctx, g, q, report)
	default:
		posterior, err := blockmodel.Sample(ctx, g, s.blockSettings(), q, report)
		if err != nil {
			return nil, err
		}
		return &Predictor{Scorer: posterior, Diagnostics: &posterior.Diagnostics, TopIncomplete: posterior.Diagnostics.TopUnproven}, nil
	}
}

// Task returns the far end of the Spreader in the settings of [Fit].
func Task(g *graph.Graph, s Settings) parallel.TaskFunc {
	if s.Method != Stacked {
		return blockmodel.Task(g, s.blockSettings())
	}
	return parallel.Remote(func(ctx context.Context, task learnerTask) (learner, error) {
		p, err := newPaths(ctx, g)
		if err != nil {
			return learner{}, err
		}
		return p.train(ctx, task, func() {})
	})
}
