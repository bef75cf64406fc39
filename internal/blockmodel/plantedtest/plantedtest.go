// Package plantedtest draws graphs with known groups, for tests.
package plantedtest

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphodds/graphodds/internal/blockmodel/pairs"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

// Shapes names the kinds of graph.
var Shapes = map[string]graph.Shape{"undirected": graph.Undirected, "directed": graph.Directed, "bipartite": graph.Bipartite}

// Model links a pair with one probability inside a group and another outside.
// Node i is in group i % Groups, and a bipartite graph's second side is its upper half.
type Model struct {
	Shape           graph.Shape
	Nodes, Groups   int
	Inside, Outside float64
}

// Chance returns the probability of a link.
func (m Model) Chance(p pairs.Pair) float64 {
	if int(p.Source)%m.Groups == int(p.Target)%m.Groups {
		return m.Inside
	}
	return m.Outside
}

// Draw returns a graph, in O(nodes squared).
func (m Model) Draw(tb testing.TB, seed uint64) *graph.Graph {
	tb.Helper()
	like := &graph.Graph{Nodes: graph.Nodes{NodeCount: m.Nodes}, Directed: m.Shape == graph.Directed}
	if m.Shape == graph.Bipartite {
		like.Second = append(make([]bool, m.Nodes/2), slices.Repeat([]bool{true}, m.Nodes-m.Nodes/2)...)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	var links []pairs.Pair
	for p := range pairs.All(like) {
		if random.Float64() < m.Chance(p) {
			links = append(links, p)
		}
	}
	return Relink(tb, like, links)
}

// Relink is [pairs.Graph] for tests.
func Relink(tb testing.TB, like *graph.Graph, links []pairs.Pair) *graph.Graph {
	tb.Helper()
	g, err := pairs.Graph(tb.Context(), like, links)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// Spreader runs tasks one by one through far, as another machine would.
func Spreader(far parallel.TaskFunc) parallel.Spreader {
	return func(ctx context.Context, tasks [][]byte, collect func(int, []byte) error) error {
		return parallel.Ordered(parallel.WithThreads(ctx, 1), len(tasks),
			func(ctx context.Context, i int) ([]byte, error) { return far(ctx, tasks[i]) }, collect)
	}
}
