package blockmodel

import (
	"context"
	"slices"
	"time"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/topk"
)

// Ranking is the answer to a top-K query. Ties go by source and then target.
type Ranking struct {
	// Missing has the unlinked pairs with the highest scores, highest first, and
	// Spurious the links with the lowest, lowest first.
	Missing, Spurious []Row
	// Unproven says that the search for missing links ran out of work or time, which
	// takes a large graph whose best pairs nearly tie. The scores are right, but
	// pairs that were not examined may beat them.
	Unproven bool

	k int
}

// Rank returns the k likeliest missing links and the k likeliest spurious ones.
func (p *Posterior) Rank(ctx context.Context, k int) (Ranking, error) {
	if k < 1 {
		return Ranking{}, fault.Setting("top", k, "positive")
	}
	if r := p.ranked; r.k == k {
		return Ranking{slices.Clone(r.Missing), slices.Clone(r.Spurious), r.Unproven, k}, nil
	}
	return p.rank(ctx, k, time.Time{})
}

func (p *Posterior) rank(ctx context.Context, k int, deadline time.Time) (Ranking, error) {
	spurious, err := p.topSpurious(ctx, k)
	if err != nil {
		return Ranking{}, err
	}
	g := p.model.Graph
	budget := searchBudget(int64(g.NodeCount), int64(g.EdgeCount()), int64(p.drawCount()))
	missing, proven, err := p.topMissing(ctx, k, budget, deadline)
	return Ranking{missing, spurious, !proven, k}, err
}

func (p *Posterior) topSpurious(ctx context.Context, k int) ([]Row, error) {
	links, worst := Links(p.model.Graph), topk.New(k, LowestFirst)
	size := batchSize(int64(len(links)))
	batches := slices.Collect(slices.Chunk(links, size))
	err := parallel.Ordered(ctx, len(batches), func(_ context.Context, i int) ([]Row, error) {
		rows := make([]Row, len(batches[i]))
		p.score(batches[i], rows)
		return topk.First(rows, k, LowestFirst), nil
	}, func(_ int, rows []Row) error {
		worst.Offer(rows...)
		return nil
	})
	return worst.Sorted(), err
}
