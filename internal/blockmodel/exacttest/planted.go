package exacttest

import (
	"math/rand/v2"
	"testing"

	"github.com/graphodds/graphodds/internal/graph"
)

// Planted describes a random graph in which node i belongs to group i mod Groups.
// The upper half of a bipartite graph's nodes is its second side.
type Planted struct {
	Shape                graph.Shape
	Nodes, Edges, Groups int
	// Inside is the share of edges that are drawn within a group; the rest join any two nodes.
	Inside float64
	Seed   uint64
}

// Pair draws the ends of one edge. They may be the same node.
func (p Planted) Pair(random *rand.Rand) (i, j int) {
	span, offset := p.Nodes, 0
	if p.Shape == graph.Bipartite {
		span, offset = p.Nodes/2, p.Nodes/2
	}
	i, j = random.IntN(span), offset+random.IntN(span)
	if random.Float64() < p.Inside {
		j += i%p.Groups - j%p.Groups
	}
	return i, j
}

// Build draws the graph. Groups must divide the nodes of each side.
func (p Planted) Build(tb testing.TB) *graph.Graph {
	tb.Helper()
	random := rand.New(rand.NewPCG(p.Seed, 0))
	in := graph.Input{Nodes: graph.Nodes{NodeCount: p.Nodes}, Declared: p.Shape}
	for i := 0; i < p.Nodes && p.Shape == graph.Bipartite; i++ {
		in.Second = append(in.Second, i >= p.Nodes/2)
	}
	for range p.Edges {
		i, j := p.Pair(random)
		in.Sources, in.Targets = append(in.Sources, uint32(i)), append(in.Targets, uint32(j))
	}
	g, err := graph.Build(tb.Context(), in, graph.Need{})
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

// Shapes lists the kinds of graph.
var Shapes = []graph.Shape{graph.Undirected, graph.Directed, graph.Bipartite}
