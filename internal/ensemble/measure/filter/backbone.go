package filter

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/radix"
)

// batch is the number of links that are worked on, or passed on, at a time.
const batch = 4096

// Tail says which weights are surprising.
type Tail int

const (
	// Upper finds heavy links.
	Upper Tail = iota
	// Lower finds light links, and missing ones.
	Lower
	// Both finds either, at twice the smaller p-value.
	Both
)

// test gives l its p-value from the probabilities of at least and of at most its weight.
func (t Tail) test(l *Link, atLeast, atMost float64) {
	l.P, l.Lighter = atLeast, t == Lower || t == Both && atMost < atLeast
	if l.Lighter {
		l.P = atMost
	}
	if t == Both {
		l.P = min(2*l.P, 1)
	}
}

// CheckBackbone refuses a model that has no weights to test.
func CheckBackbone(model canonical.Model) error {
	if spec := model.Spec(); spec.Weights == canonical.Binary {
		return fault.Invalidf(fault.WrongModel,
			"a backbone tests weights, and %s has none: use umcm or decm for whole weights, crem or dcrem for real ones, "+
				"or biecm or bicrem for a bipartite graph", spec.Name)
	}
	return nil
}

// backbone tests weights against a fit, or without one by the disparity filter.
type backbone struct {
	Settings
	tail Tail
	fit  *canonical.Fit
	g    *graph.Graph
	// gaps is nil unless pairs without a link are candidates, and gapCount counts those.
	gaps     *likelyPairs
	gapCount int64
}

// Backbone tests each link's weight against its law in the ensemble. Every possible
// pair counts as a test. In the lower tail, a pair without a link is a candidate too if
// the ensemble more often links it than not. The graph must have the fit's nodes, in order.
func Backbone(ctx context.Context, fit *canonical.Fit, g *graph.Graph, tail Tail, s Settings, report progress.Func) (Filter, error) {
	b := &backbone{Settings: s, tail: tail, fit: fit, g: g}
	// A model that links every pair says nothing of which are missing.
	if tail == Upper || fit.Model.Spec().Complete() {
		return b, nil
	}
	b.gaps = newLikelyPairs(fit, g)
	return b, b.gaps.missing(ctx, "count", report, func(gaps []Link) { b.gapCount += int64(len(gaps)) })
}

func (b *backbone) Estimate() cost.Estimate {
	rows := int64(b.g.EdgeCount()) + b.gapCount
	return cost.Estimate{Rows: rows, Memory: 100*rows + 200*int64(b.g.NodeCount), Seconds: 1e-6 * float64(rows)}
}

func (b *backbone) Run(ctx context.Context, report progress.Func, emit func([]Link) error) (Result, error) {
	links := make([]Link, 0, int64(b.g.EdgeCount())+b.gapCount)
	for e := range b.g.Edges() {
		links = append(links, Link{Source: e.Source, Target: e.Target, Observed: e.Weight})
	}
	v, err := b.testAll(ctx, &links, report)
	if err != nil {
		return Result{}, err
	}
	keep := func(_ context.Context, part int) (kept []Link, _ error) {
		for _, l := range batchOf(links, part) {
			if b.All || v.passes(l.P) {
				kept = append(kept, v.annotate(l))
			}
		}
		return kept, nil
	}
	return v.Result, parallel.Ordered(ctx, batches(links), keep, func(_ int, kept []Link) error { return emit(kept) })
}

// testAll tests the links, to which it adds any gaps. The disparity filter costs
// little, so a model's result also says what that would keep.
func (b *backbone) testAll(ctx context.Context, links *[]Link, report progress.Func) (*adjustment, error) {
	alphas, ends := b.alphas(1), 2*int64(len(*links))
	most := slices.Max(alphas)
	if b.All && b.fit == nil {
		most = 1
	}
	ties, err := testEach(ctx, *links, "disparity", report, most, newDisparity(b.g, b.tail).test)
	if b.fit == nil || err != nil {
		return b.correct(ties, ends, int64(len(*links)), alphas, true), err
	}
	byDisparity := choices(ties, ends, alphas, true)
	if b.gaps != nil {
		if err := b.gaps.missing(ctx, "missing", report, func(gaps []Link) { *links = append(*links, gaps...) }); err != nil {
			return nil, err
		}
		slices.SortFunc(*links, func(a, b Link) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target)) })
	}
	if b.All {
		most = 1
	}
	ties, err = testEach(ctx, *links, "test", report, most, b.testWeight)
	v := b.correct(ties, b.g.PairCount(), int64(len(*links)), alphas, false)
	v.Choices = append(v.Choices, byDisparity...)
	return v, err
}

func (b *backbone) testWeight(l *Link) {
	d := b.fit.Dyad(int(l.Source), int(l.Target))
	atLeast := d.Tail(l.Observed)
	// heavier is P(W > Observed), and absent is P(W = 0) to its full precision.
	heavier, absent := atLeast, d.None+d.Backward
	switch {
	case l.Observed == 0:
		heavier = d.Probability()
	case b.tail != Upper && b.fit.Model.Spec().Weights == canonical.Integer:
		heavier = d.Tail(math.Floor(l.Observed) + 1)
	}
	l.Expected = d.Mean()
	b.tail.test(l, atLeast, min(absent+max(d.Probability()-heavier, 0), 1))
}

func batches(links []Link) int { return (len(links) + batch - 1) / batch }

func batchOf(links []Link, part int) []Link {
	return links[part*batch : min((part+1)*batch, len(links))]
}

// testEach tests every link, and returns the p-values up to most, in order.
func testEach(ctx context.Context, links []Link, phase string, report progress.Func, most float64, test func(*Link)) ([]tie, error) {
	if err := parallel.For(ctx, batches(links), func(_, part int) error {
		report.Report(progress.Event{Phase: phase, Fraction: float64(part) / float64(batches(links))})
		for e := range batchOf(links, part) {
			test(&links[part*batch+e])
		}
		return nil
	}); err != nil {
		return nil, err
	}
	// The bits of numbers that are not negative are in the order of the numbers.
	listed := make([][1]uint64, 0, len(links))
	for _, l := range links {
		if l.P <= most {
			listed = append(listed, [1]uint64{math.Float64bits(l.P)})
		}
	}
	ties := make([]tie, 0, len(listed))
	for _, bits := range new(radix.Sorter[[1]uint64]).Sort(listed, 0, 63) {
		ties = append(ties, tie{p: math.Float64frombits(bits[0]), count: 1})
	}
	return ties, nil
}
