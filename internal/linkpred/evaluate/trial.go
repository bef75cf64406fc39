package evaluate

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/evidence"
	"github.com/graphodds/graphodds/internal/linkpred/methods"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// trial damages a graph once, unless there is a test set, and runs every method on the result.
type trial struct {
	Kind      Kind
	Fraction  float64
	Repeat    int
	Methods   []string
	K, HitsAt int
	Seed      uint64
}

// outcome holds a trial's figures for each method.
type outcome struct {
	Changed, K int
	Figures    []figures
}

// figures measures one ranking. The last three are NaN without a test set, and Expected also without error probabilities.
type figures struct {
	AUC, Precision                   float64
	AveragePrecision, Hits, Expected float64
}

func rankingSettings(seed uint64) linkpred.Settings {
	return linkpred.Settings{Sampling: blockmodel.Settings{Seed: seed}, RankingOnly: true}
}

// generator does not depend on which other trials and methods the experiment has.
func (t *trial) generator() *rand.Rand {
	var key []byte
	for _, part := range [4]uint64{t.Seed, uint64(t.Kind), math.Float64bits(t.Fraction), uint64(t.Repeat)} {
		key = binary.LittleEndian.AppendUint64(key, part)
	}
	return rand.New(rand.NewChaCha8([32]byte(key)))
}

func (t *trial) run(ctx context.Context, e *evidence.Evidence, test *TestSet) (outcome, error) {
	random := t.generator()
	var measure func(context.Context, *trained) (figures, error)
	var changed int
	if test != nil {
		changed = len(test.Links)
		others := test.NonLinks
		if len(others) == 0 {
			others = pairs.NonLinks(e.Graph, testSample, random)
		}
		measure = func(ctx context.Context, m *trained) (figures, error) { return test.measure(ctx, m, others, t.HitsAt) }
	} else {
		d, err := t.damage(e, random)
		if err == nil {
			e, err = e.With(ctx, d.records, d.tested, d.events)
		}
		if err != nil {
			return outcome{}, err
		}
		changed = len(d.changed)
		measure = func(ctx context.Context, m *trained) (figures, error) { return d.measure(ctx, m, t.Kind) }
	}
	o := outcome{Changed: changed, K: min(changed, cmp.Or(t.K, math.MaxInt))}
	seed := random.Uint64()
	for _, name := range t.Methods {
		m, err := train(ctx, methods.Named(name), e, seed, o.K)
		if err != nil {
			return o, err
		}
		f, err := measure(ctx, m)
		if err != nil {
			return o, err
		}
		o.Figures = append(o.Figures, f)
	}
	return o, nil
}

// trained is a model that ranks the first k pairs as Links would.
type trained struct {
	linkpred.Model
	errors    *evidence.Errors
	selection linkpred.Selection
}

func train(ctx context.Context, method linkpred.Method, e *evidence.Evidence, seed uint64, k int) (*trained, error) {
	query := linkpred.Query{Top: k}
	if e.Reorders() {
		query = linkpred.Query{}
	}
	model, err := linkpred.Train(ctx, method, e.Data, rankingSettings(seed), query, nil)
	if err != nil {
		return nil, err
	}
	errors, err := evidence.Calibrate(ctx, e, model, seed)
	if err != nil {
		return nil, err
	}
	return &trained{model, errors, errors.Select(linkpred.Selection{K: k})}, nil
}

// linkValue orders rows by how likely they are to be true links, among links or among non-links.
func (m *trained) linkValue(row linkpred.Row) float64 {
	switch s := &m.selection; {
	case s.Skips(row.Pair):
		return math.Inf(-1)
	case s.Priority == nil:
		return row.Score
	case row.Observed:
		return -s.Priority(row)
	default:
		return s.Priority(row)
	}
}

// rank values rows, of which the first are the true links.
func (m *trained) rank(rows []linkpred.Row, links int) []ranked {
	items := make([]ranked, len(rows))
	for at, row := range rows {
		items[at].value = m.linkValue(row)
		if at < links {
			items[at].links = 1
		} else {
			items[at].nonLinks = 1
		}
	}
	return items
}

func (d *damage) measure(ctx context.Context, m *trained, kind Kind) (figures, error) {
	rows, err := m.Score(ctx, slices.Concat(d.high, d.low))
	if err != nil {
		return figures{}, err
	}
	all, nan := groupTies(m.rank(rows, len(d.high))), math.NaN()
	if d.complete {
		return figures{auc(all), precisionAt(all, m.selection.K), nan, nan, nan}, nil
	}
	selection := m.selection
	if selection.Kind = linkpred.Missing; kind == Spurious {
		selection.Kind = linkpred.Spurious
	}
	if d.judged != nil {
		selection.Skip = func(p pairs.Pair) bool { return !d.judged(p) }
	}
	ranking, err := m.Top(ctx, selection)
	top := slices.Concat(ranking.Missing, ranking.Spurious)
	hits := slices.DeleteFunc(top, func(row linkpred.Row) bool { return !d.isChanged(row.Pair) })
	return figures{auc(all), float64(len(hits)) / float64(selection.K), nan, nan, nan}, err
}
