package graph_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

// manyRounds has enough edges for several rounds and chunks, with hubs, loops, repeats, opposites and zeros.
func manyRounds() graph.Input {
	const nodes, edges = 3000, 300_000
	rng := rand.New(rand.NewPCG(3, 4))
	in := graph.Input{Nodes: graph.Nodes{NodeCount: nodes + 5}}
	for range edges {
		in.Sources, in.Targets = append(in.Sources, rng.Uint32N(1+rng.Uint32N(nodes))), append(in.Targets, rng.Uint32N(nodes))
		in.Weights = append(in.Weights, float64(rng.IntN(20))/10)
	}
	return in
}

// mirrored adds the opposite of each edge.
func mirrored(in graph.Input) graph.Input {
	in.Sources, in.Targets, in.Weights = slices.Concat(in.Sources, in.Targets), slices.Concat(in.Targets, in.Sources), slices.Repeat(in.Weights, 2)
	return in
}

// denseMatrix adds up the edges, combines the two directions, and counts the entries that are not 0.
func denseMatrix(in graph.Input, combine func(forward, backward float64) float64) (dense []float64, entries int) {
	n := in.NodeCount
	sums, dense := make([]float64, n*n), make([]float64, n*n)
	for e, source := range in.Sources {
		if source != in.Targets[e] {
			sums[int(source)*n+int(in.Targets[e])] += in.Weights[e]
		}
	}
	for at := range dense {
		if dense[at] = combine(sums[at], sums[at%n*n+at/n]); dense[at] > 0 {
			entries++
		}
	}
	return dense, entries
}

func TestScanAndBuildMatchADenseMatrix(t *testing.T) {
	plain, startsMirrored := manyRounds(), manyRounds()
	startsMirrored.Sources[0], startsMirrored.Targets[0], startsMirrored.Weights[0] = 3001, 3002, 1
	startsMirrored.Sources[1], startsMirrored.Targets[1], startsMirrored.Weights[1] = 3002, 3001, 1
	whole := manyRounds()
	for e := range whole.Weights {
		whole.Weights[e] = math.Round(10 * whole.Weights[e])
	}
	sum := func(a, b float64) float64 { return a + b }
	for name, c := range map[string]struct {
		in      graph.Input
		shape   graph.Shape
		combine func(forward, backward float64) float64
	}{
		"directed":        {plain, graph.Directed, func(a, _ float64) float64 { return a }},
		"added":           {plain, graph.Undirected, sum},
		"starts mirrored": {startsMirrored, graph.Undirected, sum},
		"mirrored":        {mirrored(whole), graph.Undirected, func(a, _ float64) float64 { return a }},
	} {
		n, need := c.in.NodeCount, graph.Need{Shape: c.shape, Weights: graph.RealWeights}
		dense, want := denseMatrix(c.in, c.combine)
		var rows, entries int
		check := func(part *graph.Rows) {
			for row := range part.Len() {
				for d := range part.Dyads(row) {
					i, j := rows, int(d.Neighbor)
					if part.First+row != i || d.Out != dense[i*n+j] || d.In != dense[j*n+i] {
						t.Fatalf("%s: row %d, taken as %d, has %+v", name, part.First+row, i, d)
					}
				}
				rows, entries = rows+1, entries+part.Out.Degree(row)
			}
		}
		outline, err := graph.Scan(t.Context(), c.in, need, func(graph.Nodes) func(*graph.Rows) { rows, entries = 0, 0; return check })
		if err != nil || rows != n || entries != want {
			t.Fatalf("%s: %v, with %d rows and %d of %d entries", name, err, rows, entries, want)
		}
		for _, threads := range []int{1, 5} {
			g, err := graph.Build(parallel.WithThreads(t.Context(), threads), c.in, need)
			if err != nil || !reflect.DeepEqual(g.Outline(), outline) {
				t.Fatalf("%s on %d threads: %v, or an outline other than %+v", name, threads, err, outline.Summary)
			}
			rows = 0
			check(g.Rows())
		}
	}
}

func TestFaultsNameTheFirstLinkOfAnyBlock(t *testing.T) {
	late := func(in graph.Input, weight float64) graph.Input {
		in.Sources, in.Targets = slices.Concat(in.Sources, []uint32{3004, 3002}), slices.Concat(in.Targets, []uint32{3003, 3001})
		in.Weights = slices.Concat(in.Weights, []float64{weight, weight})
		return in
	}
	whole := manyRounds()
	whole.Weights = slices.Repeat([]float64{100}, len(whole.Weights))
	scaled := late(whole, 1)
	scaled.WeightScale = 0.1
	for want, in := range map[string]graph.Input{
		`from "3001" to "3002" has the weight 0.5`:                                late(whole, 0.5),
		`from "3004" to "3003" has the negative weight`:                           late(whole, -1),
		`round the edge from "3001" to "3002" (1) and the edge from "3003" to "3`: scaled,
		`but the edge from "3002" to "3001" is not`:                               late(mirrored(whole), 1),
	} {
		if _, err := graph.Build(t.Context(), in, weighted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAHubAsksForItsMemory(t *testing.T) {
	const edges = 400_000
	star, spread := randomInput(edges, edges), randomInput(edges, edges)
	clear(star.Sources)
	asked := func(in graph.Input) (bytes int64) {
		ctx := cost.WithRefiner(parallel.WithThreads(t.Context(), 2), func(_ context.Context, e cost.Estimate) error { bytes = e.Memory; return nil })
		if _, err := graph.Build(cost.Track(ctx, cost.Estimate{}), in, weighted); err != nil {
			t.Fatal(err)
		}
		return bytes
	}
	if hub, even := asked(star), asked(spread); hub < 28*edges || even != 0 {
		t.Errorf("a star asked for %d more bytes, and an even graph for %d", hub, even)
	}
}

// So many edges make each row a block, and then a lone node's keys have no bit to sort by.
func TestALoneNodeWithManyLoops(t *testing.T) {
	const edges = 10_000
	in := graph.Input{Nodes: graph.Nodes{NodeCount: 1}, Sources: make([]uint32, edges), Targets: make([]uint32, edges)}
	for _, need := range []graph.Need{{}, weighted, {Shape: graph.Directed}} {
		if g, err := graph.Build(t.Context(), in, need); err != nil || g.EdgeCount() != 0 || g.Summary.SelfLoops != edges {
			t.Errorf("%+v: got %+v and %v", need, g, err)
		}
	}
}
