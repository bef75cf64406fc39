package blockmodel

import (
	"context"
	"math"
	"slices"
)

// probeSize is how many links, and how many other pairs, stand in for a larger query.
const probeSize = 2048

// measureError sets the error of the query's rows, and its target. Searching
// for top rows is costly, so before the last round it first tries those that it found last time.
func (r *run) measureError(ctx context.Context, last bool) error {
	if d := &r.Diagnostics; r.ranked != nil && !last {
		var pairs []Pair
		for _, row := range slices.Concat(r.ranked.missing, r.ranked.spurious) {
			pairs = append(pairs, row.Pair)
		}
		rows, err := r.Score(ctx, evenSample(pairs, probeSize))
		if r.setError([]stratum{{rows, 1}}); err != nil || d.Error > d.TargetError {
			return err
		}
	}
	strata, err := r.probe(ctx)
	r.setError(strata)
	return err
}

func (r *run) setError(strata []stratum) {
	var count, errors, scores float64
	for _, s := range strata {
		count += s.count
		for _, row := range s.rows {
			weight := s.count / float64(len(s.rows))
			errors += weight * row.StdError * row.StdError
			scores += weight * row.Score * row.Score
		}
	}
	d := &r.Diagnostics
	d.Error, d.TargetError = math.Sqrt(errors/count), r.TargetError
	if d.TargetError == 0 && r.Schedule == Adaptive {
		d.TargetError = relativeTarget * math.Sqrt(scores/count)
	}
}

// stratum is a sample of rows that stands for count of them.
type stratum struct {
	rows  []Row
	count float64
}

// probe scores the query, or a sample of it. Links and other pairs are sampled
// apart, because the few links carry much of the error.
func (r *run) probe(ctx context.Context) ([]stratum, error) {
	if pairs := r.query.Pairs; len(pairs) > 0 {
		rows, err := r.Score(ctx, evenSample(pairs, probeSize))
		return []stratum{{rows, float64(len(pairs))}}, err
	}
	if r.query.Top > 0 {
		ranked, err := r.rank(ctx, r.query.Top)
		if err != nil {
			return nil, err
		}
		r.ranked, r.Diagnostics.TopUnproven = ranked, ranked.unproven
		rows := slices.Concat(ranked.missing, ranked.spurious)
		return []stratum{{rows, float64(len(rows))}}, nil
	}
	g := r.model.Graph
	links, others := evenSample(r.links(), probeSize), r.randomNonLinks()
	rows, err := r.Score(ctx, slices.Concat(links, others))
	if err != nil {
		return nil, err
	}
	edges := float64(g.EdgeCount())
	return []stratum{{rows[:len(links)], edges}, {rows[len(links):], float64(g.PairCount()) - edges}}, nil
}

// evenSample returns at most limit evenly spaced items.
func evenSample[T any](items []T, limit int) []T {
	sample := make([]T, min(len(items), limit))
	for i := range sample {
		sample[i] = items[i*len(items)/len(sample)]
	}
	return sample
}

// randomNonLinks returns the same sample of unlinked pairs at every call.
func (r *run) randomNonLinks() []Pair {
	g, random := r.model.Graph, generator(r.Seed, -1, 0)
	var sides [2][]int32
	for i := range int32(g.NodeCount) {
		if !g.OnSecond(int(i)) {
			sides[0] = append(sides[0], i)
		}
		if g.OnSecond(int(i)) || !g.Bipartite() {
			sides[1] = append(sides[1], i)
		}
	}
	var pairs []Pair
	for range min(probeSize, 4*g.PairCount()) {
		pair := Pair{sides[0][random.IntN(len(sides[0]))], sides[1][random.IntN(len(sides[1]))]}
		if pair.Source != pair.Target && !r.linked(pair) {
			pairs = append(pairs, pair)
		}
	}
	slices.SortFunc(pairs, ComparePairs)
	return slices.Compact(pairs)
}
