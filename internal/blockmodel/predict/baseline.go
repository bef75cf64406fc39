package predict

import (
	"context"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
)

func fitBaseline(ctx context.Context, g *graph.Graph, q blockmodel.Query, report progress.Func) (*Predictor, error) {
	p, err := newPaths(ctx, g)
	if err != nil {
		return nil, err
	}
	r := &ranker{paths: p, report: report, score: p.allocate}
	return r.predictor(q, nil), nil
}

// allocate scores a batch by [ResourceAllocation], whatever the direction of the links.
func (p *paths) allocate(ctx context.Context, batch []Pair, rows []Row) error {
	return p.each(ctx, p.plain, batch, false, func(at int, t *tally) {
		if rows[at].Score = float64(t.allocation); p.g.Bipartite() {
			rows[at].Score = float64(t.flow)
		}
	})
}
