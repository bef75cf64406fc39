package pairsum

import (
	"context"
	"math"
)

// Points are the classes of nodes that a sum runs over. Vectors of parameters,
// steps and sums list the values of point 0, then those of point 1, and so on.
type Points struct {
	Law *Law
	// Weight is the number of nodes in each point.
	Weight []float64
	// Split is 0 if every point meets every point. Otherwise the points before
	// it meet those from it on, as the sources of links meet their targets.
	Split int
	// Partner is, when there are two sides, the point on the other side that
	// stands for the same nodes, or -1. No node pairs with itself.
	Partner []int32
	// Tier is nil if no link is forced. Tiers that sum above zero make a link
	// certain, and below zero impossible.
	Tier []int32
	// Given holds Law.Given fixed parameters for each point.
	Given   []float64
	Threads Threads
}

// Len returns the number of points.
func (p *Points) Len() int { return len(p.Weight) }

// All returns the span of all points.
func (p *Points) All() Span { return Span{0, p.Len()} }

// Pairs returns the number of kernel evaluations in one exact sum.
func (p *Points) Pairs() (pairs float64) {
	for _, s := range p.Sides() {
		pairs += float64(s.Rows.Len()) * float64(s.Sources.Len())
	}
	return pairs
}

// PartnerOf returns the point whose nodes include those of point i, among the points that i meets, or -1.
func (p *Points) PartnerOf(i int) int {
	if p.Split == 0 {
		return i
	}
	return int(p.Partner[i])
}

// Span is the points from Start up to End.
type Span struct{ Start, End int }

// Len returns the number of points.
func (s Span) Len() int { return s.End - s.Start }

// of returns the span's part of a vector with width values per point.
func (s Span) of(vector []float64, width int) []float64 { return vector[s.Start*width : s.End*width] }

// Side is a span of points and the span that they meet.
type Side struct{ Rows, Sources Span }

// Sides returns the one or two sides.
func (p *Points) Sides() []Side {
	if p.Split == 0 {
		return []Side{{Span{0, p.Len()}, Span{0, p.Len()}}}
	}
	first, second := Span{0, p.Split}, Span{p.Split, p.Len()}
	return []Side{{first, second}, {second, first}}
}

// Sums evaluates a law exactly, in time quadratic in the number of points. It is not safe for concurrent use.
type Sums struct {
	Points
	Domain
	sides    []Side
	kernels  kernelSet
	accuracy float64
	topGiven float64 // the largest given parameter

	t       []float64 // the loaded parameters
	records []float64
	wide    bool
	scratch []*workspace // one for each thread
}

// New prepares sums whose relative rounding error stays below about accuracy.
func New(points Points, accuracy float64) *Sums {
	s := &Sums{Points: points, sides: points.Sides(), kernels: points.Law.kernels(), accuracy: accuracy}
	s.Domain = newDomain(&s.Points)
	s.topGiven = math.Inf(-1)
	for c := range s.Law.Given {
		s.topGiven = max(s.topGiven, s.largest(s.Given, s.Law.Given, c))
	}
	s.records = make([]float64, points.Len()*points.Law.stride)
	s.Threads.Each(s.All(), func(span Span) {
		for i := span.Start; i < span.End; i++ {
			record := s.record(i)
			record[weightField], record[idField] = s.Weight[i], float64(i)
			if i >= s.Split {
				record[idField] = float64(s.PartnerOf(i))
			}
			if s.Tier != nil {
				record[tierField] = float64(s.Tier[i])
			}
		}
	})
	return s
}

func (s *Sums) record(i int) []float64 { return Span{i, i + 1}.of(s.records, s.Law.stride) }

// Load sets the free parameters, which must not change until the next Load.
// slack is the distance to the boundary of the domain, from [Domain.Slack].
func (s *Sums) Load(t []float64, slack float64) {
	s.t = t
	s.fill(s.needsWide(slack))
}

// needsWide reports whether the plain kernels would overflow, or lose accuracy
// in 1 - y y' = (1 - y') + y' (1 - y), whose terms cancel if some y is above 1.
func (s *Sums) needsWide(slack float64) bool {
	const maxLog = 100
	if s.Tier != nil {
		return true
	}
	for c, kind := range s.Law.Kinds {
		top := s.largest(s.t, len(s.Law.Kinds), c)
		if kind == Odds && top > maxLog || kind == Ratio && (top > 10 || 0x1p-52*math.Expm1(top) > s.accuracy*min(slack, 1)) {
			return true
		}
	}
	return s.topGiven > maxLog
}

// largest returns the greatest value in column c of a vector with width values per point.
func (p *Points) largest(vector []float64, width, c int) float64 {
	return Reduce(p.Threads, p.All(), func(span Span) float64 {
		top := math.Inf(-1)
		for i := span.Start; i < span.End; i++ {
			top = greater(vector[i*width+c], top)
		}
		return top
	}, greater)
}

func (s *Sums) fill(wide bool) {
	s.wide = wide
	s.Threads.Each(s.All(), func(span Span) {
		free, given := len(s.Law.Kinds), s.Law.Given
		for i := span.Start; i < span.End; i++ {
			fields := s.record(i)[headerFields:]
			for c, kind := range s.Law.Kinds {
				fields = encode(fields, s.t[i*free+c], kind, wide)
			}
			for _, value := range s.Given[i*given : (i+1)*given] {
				fields = encode(fields, value, Odds, wide)
			}
		}
	})
}

// encode writes one parameter into a record, and returns the fields that follow.
func encode(fields []float64, t float64, kind Kind, wide bool) []float64 {
	switch {
	case wide || kind == Rate:
		fields[0] = t
	case kind == Odds:
		fields[0] = math.Exp(t)
	case t < -math.Ln2:
		fields[0] = math.Exp(t)
		fields[1] = 1 - fields[0]
	default:
		fields[1] = -math.Expm1(t)
		fields[0] = 1 - fields[1]
	}
	if kind == Ratio {
		return fields[2:]
	}
	return fields[1:]
}

// quantity is something to sum: a kernel, its number of outputs, and how many of them must be accurate.
type quantity struct {
	kernel          kernel
	width, accurate int
}

func (s *Sums) moments() quantity {
	if s.wide {
		return quantity{s.kernels.momentsWide, s.Law.Moments(), len(s.Law.Kinds)}
	}
	return quantity{s.kernels.moments, s.Law.Moments(), len(s.Law.Kinds)}
}

// means is the accurate part of [Sums.moments], in a quicker kernel where there is one.
func (s *Sums) means() quantity {
	q := quantity{s.kernels.means, len(s.Law.Kinds), len(s.Law.Kinds)}
	if s.wide {
		q.kernel = s.kernels.momentsWide
	}
	return q
}

// Moments writes, for one node of each point, the [Law.Moments] summed over all other nodes.
func (s *Sums) Moments(ctx context.Context, out []float64) error {
	for _, side := range s.sides {
		if err := s.exact(ctx, s.moments(), side, out); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sums) exact(ctx context.Context, q quantity, side Side, out []float64) error {
	return s.sweep(ctx, sweep{
		quantity: q, out: side.Rows.of(out, q.width),
		rows: side.Rows.of(s.records, s.Law.stride), sources: side.Sources.of(s.records, s.Law.stride),
	})
}

// MomentsOf is [Sums.Moments] for the listed points alone. It leaves the rest of out as it is.
func (s *Sums) MomentsOf(ctx context.Context, points []int32, out []float64) error {
	for _, side := range s.sides {
		if err := s.exactRows(ctx, s.moments(), side, points, out); err != nil {
			return err
		}
	}
	return nil
}

// exactRows overwrites the sums of those of the points that are rows of the side.
func (s *Sums) exactRows(ctx context.Context, q quantity, side Side, points []int32, out []float64) error {
	points = within(points, side.Rows)
	sums := make([]float64, len(points)*q.width)
	err := s.sweep(ctx, sweep{quantity: q, rows: s.gather(points), sources: side.Sources.of(s.records, s.Law.stride), out: sums})
	for n, i := range points {
		copy(out[int(i)*q.width:], sums[n*q.width:(n+1)*q.width])
	}
	return err
}

func within(points []int32, span Span) (kept []int32) {
	for _, i := range points {
		if span.Start <= int(i) && int(i) < span.End {
			kept = append(kept, i)
		}
	}
	return kept
}

// gather copies the records of some points.
func (s *Sums) gather(points []int32) []float64 {
	records := make([]float64, 0, len(points)*s.Law.stride)
	for _, i := range points {
		records = append(records, s.record(int(i))...)
	}
	return records
}

// Product writes the change in each point's means per unit of step: a row of the Hessian times step.
func (s *Sums) Product(ctx context.Context, step, out []float64) error {
	free := len(s.Law.Kinds)
	q := quantity{kernel: s.kernels.product, width: free}
	if s.wide {
		q.kernel = s.kernels.productWide
	}
	for _, side := range s.sides {
		if err := s.sweep(ctx, sweep{
			quantity: q, out: side.Rows.of(out, free),
			rows: side.Rows.of(s.records, s.Law.stride), rowSteps: side.Rows.of(step, free),
			sources: side.Sources.of(s.records, s.Law.stride), steps: side.Sources.of(step, free),
		}); err != nil {
			return err
		}
	}
	return nil
}

// LogPartition returns the log-partition function summed over all pairs of nodes.
func (s *Sums) LogPartition(ctx context.Context) (float64, error) {
	return s.logPartition(ctx, s.exact)
}

func (s *Sums) logPartition(ctx context.Context, sum func(context.Context, quantity, Side, []float64) error) (float64, error) {
	q := quantity{s.kernels.partition, 1, 1}
	if s.wide {
		q.kernel = s.kernels.partitionWide
	}
	rows := make([]float64, s.sides[0].Rows.End)
	if err := sum(ctx, q, s.sides[0], rows); err != nil {
		return 0, err
	}
	total := 0.0
	for i, row := range rows {
		total += s.Weight[i] * row
	}
	if s.Split == 0 {
		total /= 2 // each pair was met from both ends
	}
	return total, nil
}
