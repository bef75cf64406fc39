package blockmodel

import (
	"context"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/parallel"
)

// batchSize returns how many of n pairs to score together: enough to pay for
// bringing each draw into the cache, yet few enough to occupy several threads.
func batchSize(n int64) int { return int(min(max(n/16, 256), 8192)) }

// Score returns a row for each pair, in order, in O(pairs x draws).
func (p *Posterior) Score(ctx context.Context, pairs []Pair) ([]Row, error) {
	if err := validatePairs(p.model.Graph, pairs); err != nil {
		return nil, err
	}
	rows, size := make([]Row, len(pairs)), batchSize(int64(len(pairs)))
	return rows, parallel.For(ctx, (len(pairs)+size-1)/size, func(_, batch int) error {
		from, to := batch*size, min(len(pairs), (batch+1)*size)
		p.score(pairs[from:to], rows[from:to])
		return nil
	})
}

// All passes every pair to yield, a batch at a time, by source and then by
// target. It holds a few batches in memory.
func (p *Posterior) All(ctx context.Context, yield func([]Row) error) error {
	g := p.model.Graph
	size := batchSize(g.PairCount())
	// Batches cut the square of ordered node pairs, of which up to half are pairs.
	n := int64(g.NodeCount)
	span := int64(float64(size) * float64(n) * float64(n) / float64(g.PairCount()))
	return parallel.Ordered(ctx, int((n*n+span-1)/span), func(_ context.Context, batch int) ([]Row, error) {
		pairs := p.pairsBetween(int64(batch)*span, min(n*n, int64(batch+1)*span))
		rows := make([]Row, len(pairs))
		p.score(pairs, rows)
		return rows, nil
	}, func(_ int, rows []Row) error {
		if len(rows) == 0 {
			return nil
		}
		return yield(rows)
	})
}

// pairsBetween lists the pairs whose source*nodes + target is in [from, to).
func (p *Posterior) pairsBetween(from, to int64) (pairs []Pair) {
	g := p.model.Graph
	n := int64(g.NodeCount)
	for i := from / n; i*n < to; i++ {
		if g.OnSecond(int(i)) {
			continue
		}
		for j := max(0, from-i*n); j < min(n, to-i*n); j++ {
			if g.IsPair(int(i), int(j)) {
				pairs = append(pairs, Pair{int32(i), int32(j)})
			}
		}
	}
	return pairs
}

// score fills rows. A pair's result does not depend on the rest of its batch.
func (p *Posterior) score(pairs []Pair, rows []Row) {
	sums, scored, g := make([]float64, len(pairs)), make([]chain.ScoredPair, len(pairs)), p.model.Graph
	for i, pair := range pairs {
		rows[i] = Row{Pair: pair, Observed: p.linked(pair)}
		propensity := p.model.Propensity(g.Out.Degree(int(pair.Source))) * p.model.Propensity(g.In.Degree(int(pair.Target)))
		scored[i] = chain.ScoredPair{Source: pair.Source, Target: pair.Target, Propensity: propensity}
	}
	for c, t := range p.tracks {
		clear(sums)
		for _, draw := range t.draws {
			p.model.AddScores(sums, draw, scored)
		}
		for i, sum := range sums { // Welford's update, with the squares in StdError
			row, mean := &rows[i], sum/float64(len(t.draws))
			change := mean - row.Score
			row.Score += change / float64(c+1)
			row.StdError += change * (mean - row.Score)
		}
	}
	chains, unseen := float64(len(p.tracks)), p.unseenWeight()
	for i := range rows {
		row := &rows[i]
		between, rare := p.errorScale*p.errorScale*row.StdError/(chains-1), unseen*row.Score*(1-row.Score)
		row.StdError = math.Sqrt(between + rare*rare)
	}
}

// unseenWeight is the likely weight of modes that every chain has missed, which
// the spread between chains cannot show: half the inverse of the effective
// sample size of the number of groups, the slowest quantity, and at most 1%.
func (p *Posterior) unseenWeight() float64 {
	effective := p.Diagnostics.Groups.ESS
	if math.IsNaN(effective) {
		effective = float64(p.drawCount())
	}
	return min(0.01, 0.5/effective)
}

func (p *Posterior) linked(pair Pair) bool {
	_, found := slices.BinarySearch(p.model.Graph.Out.Row(int(pair.Source)), pair.Target)
	return found
}
