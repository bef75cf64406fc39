package blockmodel

import (
	"cmp"
	"context"
	"slices"

	"github.com/graphodds/graphodds/internal/fault"
)

// ranking is the answer to a top-K query.
type ranking struct {
	k                 int
	missing, spurious []Row
	unproven          bool
}

// Top returns the k unlinked pairs with the highest scores, highest first, and
// the k links with the lowest, lowest first. Ties go by source and then target.
func (p *Posterior) Top(ctx context.Context, k int) (missing, spurious []Row, err error) {
	if k < 1 {
		return nil, nil, fault.Setting("top", k, "positive")
	}
	ranked := p.ranked
	if ranked == nil || ranked.k != k {
		if ranked, err = p.rank(ctx, k); err != nil {
			return nil, nil, err
		}
	}
	return slices.Clone(ranked.missing), slices.Clone(ranked.spurious), nil
}

func (p *Posterior) rank(ctx context.Context, k int) (*ranking, error) {
	links, err := p.Score(ctx, p.links())
	if err != nil {
		return nil, err
	}
	slices.SortFunc(links, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Score, b.Score), comparePairs(a.Pair, b.Pair)) })
	r := &ranking{k: k, spurious: slices.Clone(links[:min(k, len(links))])}
	err = p.All(ctx, func(rows []Row) error {
		r.missing = append(r.missing, slices.DeleteFunc(rows, func(row Row) bool { return row.Observed })...)
		slices.SortFunc(r.missing, highestFirst)
		r.missing = r.missing[:min(k, len(r.missing))]
		return nil
	})
	return r, err
}

func highestFirst(a, b Row) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), comparePairs(a.Pair, b.Pair))
}
