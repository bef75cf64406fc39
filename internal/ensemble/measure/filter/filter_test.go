package filter

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/sample"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/ensemble/measure/measuretest"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/graph/graphtest"
	"github.com/graphodds/graphodds/internal/parallel"
)

func TestCorrections(t *testing.T) {
	for _, c := range []struct {
		name       string
		correction Correction
		tests      int64
		p          []float64
		adjusted   []float64
		kept       int64
	}{
		{"FDR", FDR, 3, []float64{.01, .03, .9}, []float64{.03, .045, .9}, 2},
		{"a later pass saves an earlier miss", FDR, 3, []float64{.03, .02, .9}, []float64{.045, .045, .9}, 2},
		{"ties", FDR, 4, []float64{.03, .03, .03}, []float64{.04, .04, .04}, 3},
		{"absent pairs count", FDR, 30, []float64{.01, .03, .9}, []float64{.3, .45, 1}, 0},
		{"Bonferroni", Bonferroni, 3, []float64{.01, .03, .9}, []float64{.03, .09, 1}, 1},
		{"none", Uncorrected, 30, []float64{.01, .06, .9}, []float64{.01, .06, .9}, 1},
	} {
		var ties []tie
		for _, p := range c.p {
			ties = append(ties, tie{p: p, count: 1})
		}
		v := Settings{Correction: c.correction}.correct(ties, c.tests, 3, []float64{.05}, false)
		if v.Significant != c.kept || v.Choices[c.correction].Kept[0] != c.kept {
			t.Errorf("%s: kept %d, want %d", c.name, v.Significant, c.kept)
		}
		for i, p := range c.p {
			if l := v.annotate(Link{P: p}); !nearTail(l.Adjusted, c.adjusted[i], 1e-14) || l.Significant != (c.adjusted[i] <= .05) {
				t.Errorf("%s: got %+v, want the adjusted value %v", c.name, l, c.adjusted[i])
			}
		}
	}
}

func run(ctx context.Context, tb testing.TB, f Filter, err error) (links []Link, result Result) {
	tb.Helper()
	if err == nil {
		result, err = f.Run(ctx, nil, func(more []Link) error {
			links = append(links, more...)
			return nil
		})
	}
	if err != nil {
		tb.Fatal(err)
	}
	return links, result
}

func testWeights(t *testing.T, fit *canonical.Fit, g *graph.Graph, tail Tail, s Settings) ([]Link, Summary) {
	t.Helper()
	f, err := Backbone(t.Context(), fit, g, tail, s, nil)
	links, result := run(t.Context(), t, f, err)
	return links, result.Summary
}

func project(t *testing.T, fit *canonical.Fit, g *graph.Graph, second bool, s Settings, threads int) ([]Link, Summary) {
	t.Helper()
	f, err := Project(fit, g, second, s)
	links, result := run(parallel.WithThreads(t.Context(), threads), t, f, err)
	return links, result.Summary
}

func TestBackboneOfGeometricWeights(t *testing.T) {
	g := graphtest.Parse(t, "a b 20, b c 2, c d 1", canonical.UWCM.Need())
	fit := &canonical.Fit{Constraints: *canonical.UWCM.Observe(g), Parameters: [][]float64{slices.Repeat([]float64{-math.Ln2 / 2}, 4)}}
	all, summary := testWeights(t, fit, g, Upper, Settings{All: true})
	for _, l := range all {
		if !nearTail(l.P, math.Pow(0.5, l.Observed), 1e-13) || !nearTail(l.Expected, 1, 1e-13) {
			t.Errorf("got %+v, want P = 2^-weight and a mean of 1", l)
		}
	}
	if want := (Summary{Alpha: 0.05, Tests: 6, Candidates: 3, Significant: 1, Threshold: all[0].P}); summary != want || len(all) != 3 {
		t.Errorf("got %d links and %+v, want %+v", len(all), summary, want)
	}
	if kept, _ := testWeights(t, fit, g, Upper, Settings{}); !slices.Equal(kept, all[:1]) {
		t.Errorf("kept %+v", kept)
	}
}

// nullCheck adds up what tests find in graphs of the null itself. There every
// discovery is false, so the false discovery rate is the share of graphs with any.
type nullCheck struct {
	graphs, withDiscovery int
	tests, small          int64
}

const nullAlpha = 0.2

func (c *nullCheck) add(all []Link, summary Summary) {
	c.graphs, c.tests = c.graphs+1, c.tests+summary.Tests
	if summary.Significant > 0 {
		c.withDiscovery++
	}
	for _, l := range all {
		if l.P <= 0.05 {
			c.small++
		}
	}
}

func (c *nullCheck) verify(t *testing.T, continuous bool) {
	t.Helper()
	rate, small := float64(c.withDiscovery)/float64(c.graphs), float64(c.small)/float64(c.tests)
	t.Logf("false discovery rate %.3f at %v; share of p <= 0.05: %.4f", rate, nullAlpha, small)
	rateSlack, smallSlack := 4*math.Sqrt(nullAlpha*(1-nullAlpha)/float64(c.graphs)), 4*math.Sqrt(0.05/float64(c.tests))
	if rate > nullAlpha+rateSlack || small > 0.05+smallSlack || small == 0 {
		t.Error("the tests are not conservative, or find nothing")
	}
	if continuous && (rate < nullAlpha-rateSlack || small < 0.05-smallSlack) {
		t.Error("the p-values of continuous weights are not uniform")
	}
}

func TestBackboneKeepsItsFalseDiscoveryRate(t *testing.T) {
	for _, model := range canonical.Models() {
		if CheckBackbone(model) != nil {
			continue
		}
		t.Run(model.String(), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(uint64(model), 1))
			fit := measuretest.Fit(rng, model, 16, 16, -0.02)
			var upper, both nullCheck
			for range 500 {
				g := measuretest.Draw(t, rng, fit)
				upper.add(testWeights(t, fit, g, Upper, Settings{Alpha: nullAlpha, All: true}))
				both.add(testWeights(t, fit, g, Both, Settings{Alpha: nullAlpha, All: true}))
			}
			upper.verify(t, model.Spec().Weights == canonical.Continuous)
			both.verify(t, false)
		})
	}
}

func TestProjectionKeepsItsFalseDiscoveryRate(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 3))
	fit := measuretest.Fit(rng, canonical.BiCM, 60, 8, 0.5)
	var check nullCheck
	for range 300 {
		check.add(project(t, fit, measuretest.Draw(t, rng, fit), false, Settings{Alpha: nullAlpha, All: true}, 1))
	}
	check.verify(t, false)
}

// bruteProjection tests every pair on its own, and finds their ranks by counting.
func bruteProjection(fit *canonical.Fit, g *graph.Graph, second bool) (links []Link, tests float64) {
	for i := range g.NodeCount {
		for j := i + 1; j < g.NodeCount; j++ {
			if g.Second[i] != second || g.Second[j] != second {
				continue
			}
			l, events := Link{Source: int32(i), Target: int32(j)}, []trials(nil)
			for k := range g.NodeCount {
				if g.Second[k] != second {
					p := fit.Dyad(i, k).Linked() * fit.Dyad(j, k).Linked()
					events, l.Expected = append(events, trials{1, p}), l.Expected+p
					l.Observed += g.Out.Weight(i, k) * g.Out.Weight(j, k)
				}
			}
			if tests++; l.Observed > 0 {
				l.P = bigTails(events)[int(l.Observed)]
				links = append(links, l)
			}
		}
	}
	for _, other := range links {
		rank := 0.0
		for _, l := range links {
			if l.P <= other.P*(1+1e-12) {
				rank++
			}
		}
		for e := range links {
			if l := &links[e]; l.P <= other.P*(1+1e-12) && (l.Adjusted == 0 || other.P*tests/rank < l.Adjusted) {
				l.Adjusted = min(other.P*tests/rank, 1)
			}
		}
	}
	return links, tests
}

func TestProjectionMatchesPairByPairTests(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 5))
	fit := measuretest.Fit(rng, canonical.BiCM, 45, 10, 0)
	// The graph is denser than the ensemble, so that some pairs stand out.
	g := measuretest.Draw(t, rng, measuretest.Fit(rng, canonical.BiCM, 45, 10, 0.3))
	for _, second := range []bool{false, true} {
		want, tests := bruteProjection(fit, g, second)
		all, summary := project(t, fit, g, second, Settings{All: true}, 1)
		if !slices.EqualFunc(all, want, func(a, b Link) bool {
			return a.Source == b.Source && a.Target == b.Target && a.Observed == b.Observed && a.Significant == (b.Adjusted <= 0.05) &&
				nearTail(a.Expected, b.Expected, 1e-12) && nearTail(a.P, b.P, 1e-12) && nearTail(a.Adjusted, b.Adjusted, 1e-12)
		}) {
			t.Fatalf("got %+v\nwant %+v", all, want)
		}
		kept, keptSummary := project(t, fit, g, second, Settings{}, 3)
		significant := slices.DeleteFunc(all, func(l Link) bool { return !l.Significant })
		if !slices.Equal(kept, significant) || len(kept) == 0 || len(kept) == len(want) {
			t.Errorf("kept %d links, want %d of %d", len(kept), len(significant), len(want))
		}
		if summary != keptSummary || summary.Tests != int64(tests) ||
			summary.Candidates != int64(len(want)) || summary.Significant != int64(len(kept)) {
			t.Errorf("summaries %+v and %+v", summary, keptSummary)
		}
	}
}

func TestFiltersStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rng := rand.New(rand.NewPCG(6, 7))
	fit := measuretest.Fit(rng, canonical.BiCM, 20, 4, 0)
	projection, _ := Project(fit, measuretest.Draw(t, rng, fit), false, Settings{})
	fit = measuretest.Fit(rng, canonical.UWCM, 20, 4, -0.1)
	g := measuretest.Draw(t, rng, fit)
	weights, _ := Backbone(t.Context(), fit, g, Lower, Settings{}, nil)
	for _, f := range []Filter{projection, weights, Disparity(g, Upper, Settings{})} {
		if _, err := f.Run(ctx, nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%T: %v", f, err)
		}
	}
}

func heavyTailed(tb testing.TB, nodes int, degree float64) (*graph.Graph, *canonical.Fit) {
	tb.Helper()
	recipe := sample.Recipe{Model: canonical.BiCM, Nodes: nodes, Family: sample.HeavyTailed, MeanDegree: degree, Seed: 1}
	in, err := recipe.Input(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	g, err := graph.Build(tb.Context(), in, canonical.BiCM.Need())
	if err != nil {
		tb.Fatal(err)
	}
	fit, err := solve.Graph(tb.Context(), g, canonical.BiCM, solve.Settings{}, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return g, fit
}

func TestProjectionStaysWithinItsEstimate(t *testing.T) {
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	g, fit := heavyTailed(t, 1200, 30)
	f, err := Project(fit, g, false, Settings{All: true})
	if err != nil {
		t.Fatal(err)
	}
	estimate := f.Estimate()
	var peak, listed int64
	before := live()
	if _, err := f.Run(t.Context(), nil, func(links []Link) error {
		peak, listed = max(peak, live()-before), listed+int64(len(links))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if listed == 0 || listed > estimate.Rows || peak > estimate.Memory {
		t.Errorf("listed %d links in %d bytes, against the estimate %+v", listed, peak, estimate)
	}
}

func TestCountingByHubsChangesNothing(t *testing.T) {
	g, fit := heavyTailed(t, 300, 6)
	for _, s := range []Settings{{All: true}, {Correction: Uncorrected}, {Correction: Uncorrected, Alpha: 0.4}} {
		p, err := newProjection(fit, g, false, s)
		p.setHubs(nil)
		want, wantResult := run(t.Context(), t, p, err)
		others := slices.DeleteFunc(rand.New(rand.NewPCG(1, 2)).Perm(g.NodeCount), func(i int) bool { return !g.Second[i] })
		for _, count := range []int{1, 5, maxHubs} {
			p, err := newProjection(fit, g, false, s)
			var nodes []int32
			for _, node := range others[:count] {
				nodes = append(nodes, int32(node))
			}
			p.setHubs(nodes)
			if got, result := run(t.Context(), t, p, err); !slices.Equal(got, want) || result.Summary != wantResult.Summary || len(got) == 0 {
				t.Errorf("%d hubs: %d links and %+v, want %d and %+v", count, len(got), result.Summary, len(want), wantResult.Summary)
			}
		}
	}
}

func TestAStarIsProjectedInLinearWork(t *testing.T) {
	const leaves = 30_000
	in := graph.Input{Nodes: graph.Nodes{NodeCount: leaves + 1 + leaves/3}}
	for i := range uint32(leaves) {
		in.Sources, in.Targets = append(in.Sources, i, i), append(in.Targets, leaves, leaves+1+i/3)
	}
	g, err := graph.Build(t.Context(), in, canonical.BiCM.Need())
	if err != nil {
		t.Fatal(err)
	}
	fit, err := solve.Graph(t.Context(), g, canonical.BiCM, solve.Settings{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	p, err := newProjection(fit, g, false, Settings{Correction: Uncorrected})
	if rows := p.Estimate().Rows; rows != leaves*(leaves-1)/2 {
		t.Errorf("a full list is estimated at %d rows", rows)
	}
	// Every pair shares the hub, and each triple one more node.
	if links, result := run(t.Context(), t, p, err); p.work > 2*leaves || len(links) != leaves || result.Candidates != leaves*(leaves-1)/2 {
		t.Errorf("work %v gave %d links and %+v", p.work, len(links), result.Summary)
	}
}

func TestProjectionHoldsNoMorePValuesThanItHasRoomFor(t *testing.T) {
	g, fit := heavyTailed(t, 100, 10)
	p, err := newProjection(fit, g, false, Settings{All: true})
	if err != nil {
		t.Fatal(err)
	}
	p.room = 10
	_, err = p.test(t.Context(), nil)
	if refusal, ok := errors.AsType[*fault.Error](err); !ok || refusal.Reason != "TOO_MANY_P_VALUES" {
		t.Errorf("got %v", err)
	}
}
