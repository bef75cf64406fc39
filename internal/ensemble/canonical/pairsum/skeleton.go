package pairsum

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/graphodds/graphodds/internal/parallel"
)

// ErrNotLowRank means that no skeleton of a useful size reaches the accuracy asked for.
var ErrNotLowRank = errors.New("pairsum: the pair law has no small skeleton")

// Skeleton approximates the sums in time points x rank.
//
// Away from the hubs the matrix of a law has low numerical rank, so a few
// landmark sources can stand for all. They get the weights that reproduce the
// exact sums of as many landmark rows, and every other row is then summed over
// the landmarks alone. Hubs stay exact, both as rows and as sources. The method
// sees a law only through its kernel, so it serves every model.
//
// The landmarks stay good while the parameters move little.
type Skeleton struct {
	sums     *Sums
	cells    *Cells
	accuracy float64
	variant  float64
	sides    []landmarks
}

// landmarks are the pivots of a cross approximation. The nth is output
// outputs[n] of point rows[n], multiplied by scales[n], against sources[n].
type landmarks struct {
	rows, sources []int32
	outputs       []int
	scales        []float64
}

// Skeleton chooses landmarks for the loaded parameters, aiming at a relative
// accuracy in the means. Each variant, from 0 up to 1, draws other candidates from the cells.
func (s *Sums) Skeleton(ctx context.Context, cells *Cells, accuracy, variant float64) (*Skeleton, error) {
	k := &Skeleton{sums: s, cells: cells, accuracy: accuracy, variant: variant, sides: make([]landmarks, len(s.sides))}
	each := parallel.WithThreads(ctx, max(1, parallel.Threads(ctx)/len(s.sides)))
	return k, parallel.For(ctx, len(s.sides), func(_, n int) (err error) {
		k.sides[n], err = k.choose(each, s.means(), s.sides[n])
		return err
	})
}

// Moments approximates [Sums.Moments]. The covariances are less accurate than the means.
func (k *Skeleton) Moments(ctx context.Context, out []float64) error {
	for n, side := range k.sums.sides {
		if err := k.sum(ctx, k.sums.moments(), k.sums.means(), side, k.sides[n], out); err != nil {
			return err
		}
	}
	return nil
}

// LogPartition approximates [Sums.LogPartition].
func (k *Skeleton) LogPartition(ctx context.Context) (float64, error) {
	return k.sums.logPartition(ctx, func(ctx context.Context, q quantity, side Side, out []float64) error {
		marks, err := k.choose(ctx, q, side)
		if err != nil {
			return err
		}
		return k.sum(ctx, q, q, side, marks, out)
	})
}

// sum approximates q. matched is its accurate part, which the landmarks reproduce.
func (k *Skeleton) sum(ctx context.Context, q, matched quantity, side Side, marks landmarks, out []float64) error {
	s := k.sums
	hubs := within(k.cells.apart, side.Sources)
	proxies, err := k.weigh(ctx, matched, side, marks, hubs)
	if err != nil {
		return err
	}
	if err := s.sweep(ctx, sweep{
		quantity: q, out: side.Rows.of(out, q.width),
		rows: side.Rows.of(s.records, s.Law.stride), sources: append(proxies, s.gather(hubs)...),
	}); err != nil {
		return err
	}
	exact := append(Reduce(s.Threads, side.Rows, func(rows Span) []int32 { return s.removeOwnNodes(q, rows, out) }, join), k.cells.apart...)
	slices.Sort(exact)
	return s.exactRows(ctx, q, side, slices.Compact(exact), out)
}

func join[T any](a, b []T) []T { return append(a, b...) }

// Ids that match no point's and not each other, so that no node is left out of a sum.
const anonymousRow, anonymousSource = -2, -3

// anonymous gathers records under one id, with weight 1.
func (s *Sums) anonymous(points []int32, id float64) []float64 {
	records := s.gather(points)
	for at := 0; at < len(records); at += s.Law.stride {
		records[at+weightField], records[at+idField] = 1, id
	}
	return records
}

// weigh returns the landmark sources with the weights that stand for all sources but the hubs.
func (k *Skeleton) weigh(ctx context.Context, q quantity, side Side, marks landmarks, hubs []int32) ([]float64, error) {
	s, rank := k.sums, len(marks.rows)
	if rank == 0 {
		return nil, nil
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(marks.rows)))
	rows, sums := s.anonymous(distinct, anonymousRow), make([]float64, len(distinct)*q.width)
	for _, hub := range hubs {
		s.record(int(hub))[weightField] = 0
	}
	err := s.sweep(ctx, sweep{quantity: q, rows: rows, sources: side.Sources.of(s.records, s.Law.stride), out: sums})
	for _, hub := range hubs {
		s.record(int(hub))[weightField] = s.Weight[hub]
	}
	if err != nil {
		return nil, err
	}

	places, weights := make([]int, rank), make([]float64, rank)
	for n, i := range marks.rows {
		row, _ := slices.BinarySearch(distinct, i)
		places[n] = row*q.width + marks.outputs[n]
		weights[n] = sums[places[n]] * marks.scales[n]
	}
	proxies, matrix := s.anonymous(marks.sources, anonymousSource), newEntries(q, rows, s.Law.stride)
	system := blas64.General{Rows: rank, Cols: rank, Stride: rank, Data: make([]float64, rank*rank)}
	for m := range rank {
		matrix.column(Span{m, m + 1}.of(proxies, s.Law.stride), q.width, sums)
		for n, place := range places {
			system.Data[n*rank+m] = sums[place] * marks.scales[n]
		}
	}
	// The system is ill-conditioned by design. That spoils the weights, but not the sums made with them.
	pivots := make([]int, rank)
	if !lapack64.Getrf(system, pivots) {
		return nil, ErrNotLowRank
	}
	lapack64.Getrs(blas.NoTrans, system, blas64.General{Rows: rank, Cols: 1, Stride: 1, Data: weights}, pivots)
	for m, weight := range weights {
		if math.IsNaN(weight) || math.IsInf(weight, 0) {
			return nil, ErrNotLowRank
		}
		proxies[m*s.Law.stride+weightField] = weight
	}
	return proxies, nil
}

// removeOwnNodes takes each row's pair with its own node, which the landmarks
// include, out of its sums. It returns the rows in which that cancels most of a sum.
func (s *Sums) removeOwnNodes(q quantity, rows Span, out []float64) (spoilt []int32) {
	stride := s.Law.stride
	in, own, partners := new(tile), new(tile), make([]float64, 0, lanes*stride)
	for n := 0; n*lanes < rows.Len(); n++ {
		span := tileSpan(rows, n)
		partners = partners[:0]
		for i := span.Start; i < span.End; i++ {
			if j := s.PartnerOf(i); j >= 0 {
				partners = append(partners, s.record(j)...)
				partners[len(partners)-stride+weightField] = 0 // so it counts -1 in its own row, and 0 in the others
			}
		}
		if len(partners) == 0 {
			continue
		}
		in.load(0, span.of(s.records, stride), stride)
		q.kernel(in, own, partners, nil)
		sums := span.of(out, q.width)
		own.addTo(sums, q.width)
		for lane := range span.Len() {
			for o := range q.accurate {
				if math.Abs(own[o][lane]) > 10*math.Abs(sums[lane*q.width+o])+negligibleSum {
					spoilt = append(spoilt, int32(span.Start+lane))
				}
			}
		}
	}
	return spoilt
}
