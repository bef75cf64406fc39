package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/sample"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/ensemble/measure"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/graph/graphtest"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/statistic"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func chainModels() []canonical.Model {
	return slices.DeleteFunc(canonical.Models(), func(m canonical.Model) bool { return Kept(m) == 0 })
}

func admitAll() error { return nil }

// start returns the null model of a graph. Runs of 0 sweeps are tuned.
func start(tb testing.TB, g *graph.Graph, model canonical.Model, sweeps int, seed uint64) *Null {
	tb.Helper()
	chains := must(NewChains(g, model, sweeps))
	if sweeps == 0 {
		if err := chains.Tune(tb.Context(), nil, admitAll); err != nil {
			tb.Fatal(err)
		}
	}
	var fit *canonical.Fit
	if NeedsFit(model) {
		fit = must(solve.Graph(tb.Context(), g, model, solve.Settings{}, nil))
	}
	return must(chains.Start(tb.Context(), fit, seed, nil))
}

func analyze(tb testing.TB, null *Null, samples int, kinds ...statistic.Kind) []measure.Row {
	tb.Helper()
	settings := must(measure.Settings{Choice: statistic.Choice{Kinds: kinds}, Samples: samples}.Resolve(null.Traits(), null.Kept(), ""))
	return slices.Collect(must(measure.Analyze(tb.Context(), null, null.observed, settings, nil, nil)).Rows())
}

// heavyTailed returns a graph with hubs, whose weights are geometric with about the given mean.
func heavyTailed(tb testing.TB, model canonical.Model, nodes int, meanDegree, meanWeight float64) *graph.Graph {
	tb.Helper()
	in := must(sample.Recipe{Model: model, Nodes: nodes, Family: sample.HeavyTailed, MeanDegree: meanDegree, Seed: 1}.Input(tb.Context()))
	rng := rand.New(rand.NewPCG(1, 2))
	for e := range in.Weights {
		in.Weights[e] = math.Ceil(meanWeight * rng.ExpFloat64())
	}
	return must(graph.Build(tb.Context(), in, model.Need()))
}

// maxMeanDegree is that of a [heavyTailed] graph in which every pair is linked.
func maxMeanDegree(model canonical.Model, nodes float64) float64 {
	switch spec := model.Spec(); {
	case spec.Bipartite:
		return nodes / 2
	case spec.Directed:
		return (nodes - 1) * 4 / 3
	}
	return nodes - 1
}

// draw returns a sample as a graph, and fails if it had a loop or a repeat.
func draw(tb testing.TB, null ensemble.Null, model canonical.Model, index uint64) *graph.Graph {
	tb.Helper()
	var edges ensemble.Edges
	if err := ensemble.Draw(tb.Context(), null, null.NewSampler(), index, &edges); err != nil {
		tb.Fatal(err)
	}
	in := graph.Input{Nodes: *null.Nodes(), Sources: edges.Sources, Targets: edges.Targets, Weights: edges.Weights, Declared: model.Need().Shape}
	g := must(graph.Build(tb.Context(), in, model.Need()))
	if g.EdgeCount() != edges.Len() {
		tb.Fatalf("%s: %d edges make %d links", model, edges.Len(), g.EdgeCount())
	}
	return g
}

// checkKept fails unless a sample has the constraints that the model keeps exactly.
func checkKept(t *testing.T, model canonical.Model, g, sample *graph.Graph) {
	t.Helper()
	want := model.Observe(g).Observed
	for k, column := range model.Observe(sample).Observed {
		if name := model.Spec().Constraints[k]; (!NeedsFit(model) || strings.HasPrefix(name, "degree")) && !slices.Equal(column, want[k]) {
			t.Errorf("%s on %d nodes and %d links: %s changed", model, g.NodeCount, g.EdgeCount(), name)
		}
	}
}

func TestSamplesKeepTheConstraints(t *testing.T) {
	for _, model := range chainModels() {
		for _, c := range []struct {
			nodes          int
			degree, weight float64
		}{{300, 4, 2}, {24, 11, 1e9}, {90, 0.85 * maxMeanDegree(model, 90), 1}, {160, 70, 1}, {60, 3, 500}} {
			g := heavyTailed(t, model, c.nodes, c.degree, c.weight)
			got := draw(t, start(t, g, model, 2, 1), model, 0)
			if checkKept(t, model, g, got); reflect.DeepEqual(got.Out, g.Out) {
				t.Errorf("%s, %v: nothing moved", model, c)
			}
		}
	}
}

// These graphs run from empty to complete, and have nodes that only send, only receive or do neither.
func TestOddSmallGraphsKeepTheConstraints(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, model := range slices.DeleteFunc(chainModels(), NeedsFit) {
		for range 150 {
			s := space{model: model, nodes: 2 + rng.IntN(8)}
			density, heaviest, silent, deaf := 1.2*rng.Float64(), 1<<rng.IntN(8), rng.Uint32()&rng.Uint32(), rng.Uint32()&rng.Uint32()
			var weights []byte
			for _, pair := range s.pairs() {
				linked := rng.Float64() < density && silent>>pair[0]&1 == 0 && deaf>>pair[1]&1 == 0
				weights = append(weights, byte(indicator(linked))*byte(1+rng.IntN(heaviest)))
			}
			g := s.build(t, string(weights))
			checkKept(t, model, g, draw(t, start(t, g, model, 5, 1), model, 0))
		}
	}
}

// Of the 70 graphs in which six nodes have two neighbours each, 10 are two triangles.
func TestASixCycleHasTwoSeventhsOfATriangle(t *testing.T) {
	g := graphtest.Parse(t, "a b, b c, c d, d e, e f, f a", canonical.UBCM.Need())
	rows := analyze(t, start(t, g, canonical.UBCM, 0, 1), 8000, statistic.Triangles, statistic.Wedges)
	if row := rows[0]; math.Abs(row.Expected-2.0/7) > 4*row.ExpectedError || row.Fixed {
		t.Errorf("got %+v", row)
	}
	if row := rows[1]; !row.Fixed || row.Expected != 6 || row.StdDev != 0 || row.P != 1 || row.AdjustedP != 1 {
		t.Errorf("got %+v", row)
	}
}

func TestRealWeightsKeepStrengthsOnAverage(t *testing.T) {
	for _, model := range slices.DeleteFunc(chainModels(), func(m canonical.Model) bool { return !NeedsFit(m) }) {
		for _, dense := range []bool{false, true} {
			g := heavyTailed(t, model, 100, 12, 50)
			if dense {
				g = heavyTailed(t, model, 30, 0.9*maxMeanDegree(model, 30), 50)
			}
			null := start(t, g, model, 0, 1)
			if row := analyze(t, null, 200, statistic.Weight)[0]; math.Abs(row.Expected/row.Observed-1) > 0.03 || row.StdDev == 0 || (null.support != nil) != dense {
				t.Errorf("%s, dense %v: got %+v", model, dense, row)
			}
		}
	}
}

func TestReweightingKeepsLinksAndStrengths(t *testing.T) {
	for _, model := range slices.DeleteFunc(chainModels(), func(m canonical.Model) bool { return !NeedsFit(m) }) {
		g := heavyTailed(t, model, 60, 12, 1e3)
		got := draw(t, must(start(t, g, model, 0, 1).GivenLinks(t.Context())), model, 0)
		if !slices.Equal(got.Out.Neighbors, g.Out.Neighbors) || slices.Equal(got.Out.Weights, g.Out.Weights) {
			t.Errorf("%s: the links moved, or the weights did not", model)
		}
		for k, column := range model.Observe(got).Observed {
			if !floats.EqualApprox(column, model.Observe(g).Observed[k], 1e-12) {
				t.Errorf("%s: %s changed", model, model.Spec().Constraints[k])
			}
		}
	}
}

// Under crwcm the two weights of a mutual pair are independent. Weights drawn from the fit would make that look like reciprocity.
func TestWeightedReciprocityIsFoundOnlyWhereItIs(t *testing.T) {
	for _, planted := range []bool{false, true} {
		in, rng := graph.Input{Nodes: graph.Nodes{NodeCount: 300}, Declared: graph.Directed}, rand.New(rand.NewPCG(1, 2))
		for e := range heavyTailed(t, canonical.UBCM, 300, 4, 1).Edges() {
			out, back := rng.ExpFloat64(), rng.ExpFloat64()
			if planted {
				back = out
			}
			in.Sources, in.Targets = append(in.Sources, uint32(e.Source), uint32(e.Target)), append(in.Targets, uint32(e.Target), uint32(e.Source))
			in.Weights = append(in.Weights, out, back)
		}
		g := must(graph.Build(t.Context(), in, canonical.CRWCM.Need()))
		if row := analyze(t, start(t, g, canonical.CRWCM, 0, 1), 39, statistic.WeightedReciprocity)[0]; (row.Z > 3) != planted || row.StdDev == 0 {
			t.Errorf("planted %v: got %+v", planted, row)
		}
	}
}

// clustered is a ring in which each node links to the next three, or in a bipartite model to three of the other side.
func clustered(tb testing.TB, model canonical.Model, nodes int) *graph.Graph {
	tb.Helper()
	in, rng := graph.Input{Nodes: graph.Nodes{NodeCount: nodes}, Declared: model.Need().Shape}, rand.New(rand.NewPCG(1, 2))
	for i := range nodes {
		for k := range 3 {
			in.Sources, in.Targets = append(in.Sources, uint32(i)), append(in.Targets, uint32((i+k+1)%nodes))
			in.Weights = append(in.Weights, math.Ceil(3*rng.ExpFloat64()))
		}
	}
	return must(graph.Build(tb.Context(), in, model.Need()))
}

// A chain that never moved would be calibrated too. These must find a ring's
// short cycles, and forget it as well as runs ten times as long.
func TestChainsForgetAClusteredGraph(t *testing.T) {
	for _, model := range chainModels() {
		kind, samples := statistic.Triangles, 60
		if model.Spec().Bipartite {
			kind = statistic.Butterflies
		}
		g := clustered(t, model, 40)
		if model.Spec().Keeps == statistic.Strengths || model == canonical.RWCM { // which spread weight over more links
			g = clustered(t, model, 200)
			samples = 24
		}
		null := start(t, g, model, 0, 1)
		got := analyze(t, null, samples, kind)[0]
		if got.Z < 2 && got.Z > -2 || null.Mixing.LinksMoved < 0.7 || null.Mixing.Drifting {
			t.Errorf("%s: z is %.1f, and %+v", model, got.Z, null.Mixing)
		}
		if testing.Short() {
			continue
		}
		long := analyze(t, start(t, g, model, 10*null.Sweeps, 2), samples/4, kind)[0]
		if math.Abs(got.Expected-long.Expected) > 4*math.Hypot(got.ExpectedError, long.ExpectedError) {
			t.Errorf("%s: expected %v, but %v ± %v after long runs", model, got.Expected, long.Expected, long.ExpectedError)
		}
	}
}

func TestGraphsThatCannotMoveAreFrozen(t *testing.T) {
	for _, c := range []struct {
		model  canonical.Model
		edges  string
		frozen bool
	}{
		{canonical.UBCM, "a b, a c, a d", true},
		{canonical.UWCM, "a b 3, b c 1, c a 7", true},
		{canonical.UMCM, "a b 3, c d 4", true},
		{canonical.DBCM, "a a, b", true},
		{canonical.DBCM, "a b, b c, c a", false},
		{canonical.UMCM, "a b 3, b c 2, c d 3, d a 2, a c 2, b d 2", false},
	} {
		null := start(t, graphtest.Parse(t, c.edges, c.model.Need()), c.model, 0, 1)
		if draw(t, null, c.model, 0); null.Mixing.Frozen() != c.frozen || null.Mixing.Drifting {
			t.Errorf("%s on %s: %+v", c.model, c.edges, null.Mixing)
		}
	}
}

func TestDriftLengthensTheRunsUnlessTheirLengthIsGiven(t *testing.T) {
	g := clustered(t, canonical.UBCM, 2000)
	for _, given := range []bool{true, false} {
		chains := must(NewChains(g, canonical.UBCM, 1))
		chains.fixedLength = given
		if err := chains.Tune(t.Context(), nil, admitAll); err != nil || chains.Mixing.Drifting != given || (chains.Sweeps == 1) != given {
			t.Errorf("given %v: %d sweeps, %+v, %v", given, chains.Sweeps, chains.Mixing, err)
		}
	}
}

func TestSamplesDependOnlyOnTheSeed(t *testing.T) {
	for _, model := range []canonical.Model{canonical.UBCM, canonical.RWCM, canonical.CRWCM} {
		g := heavyTailed(t, model, 50, 6, 4)
		stream := func(seed uint64, threads int, remote bool) (pieces []ensemble.Piece) {
			null, spread := start(t, g, model, 0, seed), parallel.Spreader(nil)
			if remote {
				task := ensemble.Task(start(t, g, model, 0, seed))
				spread = func(ctx context.Context, tasks [][]byte, collect func(int, []byte) error) error {
					return parallel.Ordered(ctx, len(tasks), func(ctx context.Context, i int) ([]byte, error) { return task(ctx, tasks[i]) }, collect)
				}
			}
			if err := ensemble.Stream(parallel.WithThreads(t.Context(), threads), null, 40, spread, nil, func(p ensemble.Piece) error {
				pieces = append(pieces, p)
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			return pieces
		}
		want := stream(1, 1, false)
		if !reflect.DeepEqual(stream(1, 4, false), want) || !reflect.DeepEqual(stream(1, 2, true), want) || reflect.DeepEqual(stream(2, 1, false), want) {
			t.Errorf("%s: the samples depend on who drew them, or not on the seed", model)
		}
	}
}

func TestMarksSurviveTheOverflowOfTheirStamp(t *testing.T) {
	null := start(t, heavyTailed(t, canonical.RBCM, 50, 6, 1), canonical.RBCM, 2, 1)
	var edges [2]ensemble.Edges
	s := null.NewSampler().(sampler)
	for k := range edges {
		if err := ensemble.Draw(t.Context(), null, s, 0, &edges[k]); err != nil {
			t.Fatal(err)
		}
		s.chain.anchor.stamp, s.chain.partner.stamp = math.MaxUint32-103, math.MaxUint32-203
	}
	if !reflect.DeepEqual(edges[0], edges[1]) {
		t.Error("the sample changed")
	}
}

func TestWeightsBeyondExactSumsAreRefused(t *testing.T) {
	_, err := NewChains(graphtest.Parse(t, "a b 1e16, b c 1", canonical.UWCM.Need()), canonical.UWCM, 0)
	if err == nil || !strings.Contains(err.Error(), "graph.weight_scale") {
		t.Errorf("got %v", err)
	}
}

func TestRunsStopWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	chains := must(NewChains(clustered(t, canonical.UMCM, 10000), canonical.UMCM, MaxSweeps))
	if _, err := chains.Start(ctx, nil, 1, func(progress.Event) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkShuffle draws samples of heavy-tailed graphs of mean degree 20.
func BenchmarkShuffle(b *testing.B) {
	for _, model := range slices.DeleteFunc(chainModels(), NeedsFit) {
		for _, nodes := range []int{1000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", model, nodes), func(b *testing.B) {
				// Tuning the length of a run would take minutes for the large weighted graphs.
				const sweeps = 2
				null := start(b, heavyTailed(b, model, nodes, 20, 2), model, sweeps, 1)
				var edges ensemble.Edges
				s := null.NewSampler()
				for index := uint64(0); b.Loop(); index++ {
					if err := ensemble.Draw(b.Context(), null, s, index, &edges); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*edges.Len()*sweeps), "ns/edge/sweep")
			})
		}
	}
}
