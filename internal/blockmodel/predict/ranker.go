package predict

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/pairs"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

const (
	// exhaustivePairs is the most non-links that Top scores one by one.
	exhaustivePairs = 1 << 20
	// Pairs are described in batches, which share the exploring of their nodes and bound each thread's memory.
	minBatch, maxBatch = 1 << 12, 1 << 16
)

// ranker makes a [Scorer] of a function that scores a batch of pairs.
type ranker struct {
	paths  *paths
	report progress.Func
	// score sets the Score and StdError of each pair's row, whatever else is in the batch.
	score func(ctx context.Context, batch []Pair, rows []Row) error
	// top is the latest answer of Top, which a fit finds in order to measure its error.
	top atomic.Pointer[ranking]
}

type ranking struct {
	k                 int
	missing, spurious []Row
}

func (r *ranker) predictor(q blockmodel.Query, diagnostics *blockmodel.Diagnostics) *Predictor {
	return &Predictor{Scorer: r, Diagnostics: diagnostics, TopIncomplete: q.Top > 0 && r.needsShortlist(q.Top)}
}

func (r *ranker) needsShortlist(k int) bool {
	return float64(pairs.NonLinkCount(r.paths.g)) > r.shortlistSize(k)
}

func (r *ranker) shortlistSize(k int) float64 {
	return shortlistSize(float64(r.paths.g.NodeCount), float64(r.paths.g.EdgeCount()), k)
}

// stream scores count pairs, and passes their rows to yield in order.
func (r *ranker) stream(ctx context.Context, source iter.Seq[Pair], count int64, yield func([]Row) error) error {
	size := int(min(max(count/8, minBatch), maxBatch))
	var wave [][]Pair
	var done int64
	flush := func() error {
		batches := wave
		wave = nil
		return parallel.Ordered(ctx, len(batches), func(ctx context.Context, b int) ([]Row, error) {
			return r.rows(ctx, batches[b])
		}, func(_ int, rows []Row) error {
			done += int64(len(rows))
			r.report.Report(progress.Event{Phase: "score", Fraction: float64(done) / float64(count)})
			return yield(rows)
		})
	}
	batch := make([]Pair, 0, min(int64(size), count))
	for pair := range source {
		if batch = append(batch, pair); len(batch) < size {
			continue
		}
		wave, batch = append(wave, batch), make([]Pair, 0, size)
		if len(wave) == 8*parallel.Threads(ctx) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if len(batch) > 0 {
		wave = append(wave, batch)
	}
	return flush()
}

// rows scores a batch, and may turn its pairs round.
func (r *ranker) rows(ctx context.Context, batch []Pair) ([]Row, error) {
	g, rows := r.paths.g, make([]Row, len(batch))
	for at, pair := range batch {
		rows[at] = Row{Pair: pair, Observed: pairs.Linked(g, pair)}
		batch[at] = pairs.Orient(g, pair.Source, pair.Target)
	}
	return rows, r.score(ctx, batch, rows)
}

// Score returns a row for each pair, in order. The pairs must be possible links.
func (r *ranker) Score(ctx context.Context, asked []Pair) ([]Row, error) {
	all := make([]Row, 0, len(asked))
	err := r.stream(ctx, slices.Values(asked), int64(len(asked)), func(rows []Row) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}

// All passes every pair to yield, a batch at a time, by source and then by target.
func (r *ranker) All(ctx context.Context, yield func([]Row) error) error {
	return r.stream(ctx, pairs.All(r.paths.g), r.paths.g.PairCount(), yield)
}

// Top returns the k unlinked pairs with the highest scores, highest first, and
// the k links with the lowest, lowest first. Ties go by source and then target.
func (r *ranker) Top(ctx context.Context, k int) (missing, spurious []Row, err error) {
	if k < 1 {
		return nil, nil, fault.Setting("top", k, "positive")
	}
	top := r.top.Load()
	if top == nil || top.k != k {
		if top, err = r.rank(ctx, k); err != nil {
			return nil, nil, err
		}
		r.top.Store(top)
	}
	return slices.Clone(top.missing), slices.Clone(top.spurious), nil
}

func (r *ranker) rank(ctx context.Context, k int) (*ranking, error) {
	g := r.paths.g
	source, count := pairs.All(g), g.PairCount()
	if r.needsShortlist(k) {
		r.report.Report(progress.Event{Phase: "shortlist"})
		shortlist, err := r.paths.shortlist(ctx, r.shortlistSize(k), k)
		if err != nil {
			return nil, err
		}
		shortlist = append(shortlist, pairs.Links(g)...)
		source, count = slices.Values(shortlist), int64(len(shortlist))
	}
	highest, lowest := leaders{k: k, sign: -1}, leaders{k: k, sign: 1}
	err := r.stream(ctx, source, count, func(rows []Row) error {
		for _, row := range rows {
			if row.Observed {
				lowest.offer(row)
			} else {
				highest.offer(row)
			}
		}
		return nil
	})
	return &ranking{k, highest.ranked(), lowest.ranked()}, err
}

// leaders keeps the k first rows in the order of sign * score, in amortised O(log k) for each offered.
type leaders struct {
	k, sign int
	rows    []Row
	// trimmed says that rows[k-1] is a row that any leader must beat.
	trimmed bool
}

func (l *leaders) compare(a, b Row) int {
	if order := cmp.Compare(a.Score, b.Score); order != 0 {
		return l.sign * order
	}
	return blockmodel.ComparePairs(a.Pair, b.Pair)
}

func (l *leaders) offer(row Row) {
	if l.trimmed && l.compare(row, l.rows[l.k-1]) > 0 {
		return
	}
	if l.rows = append(l.rows, row); len(l.rows)/2 >= l.k {
		l.rows, l.trimmed = l.ranked(), true
	}
}

func (l *leaders) ranked() []Row {
	slices.SortFunc(l.rows, l.compare)
	return l.rows[:min(l.k, len(l.rows))]
}
