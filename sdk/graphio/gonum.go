package graphio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// Node is a node of a graph made by [ToGonum].
type Node struct {
	// Index is the node's position in the graph message.
	Index int64
	Label string
	// SecondSide is set on the second side of a bipartite graph.
	SecondSide bool
}

// ID returns Index.
func (n Node) ID() int64 { return n.Index }

// String returns Label.
func (n Node) String() string { return n.Label }

// ToGonum returns a [*simple.WeightedDirectedGraph] if g is declared directed,
// and otherwise a [*simple.WeightedUndirectedGraph]. Its nodes are of type [Node].
//
// Self-loops and zero weights are dropped, and repeats add their weights.
// Opposite edges of an undirected graph combine by g.Symmetrize; by default
// they add unless every edge has an equal opposite. Without weights, every edge has weight 1.
func ToGonum(g *sdk.Graph) (graph.Weighted, error) {
	g, err := indexed(g)
	if err != nil {
		return nil, err
	}
	var out interface {
		graph.Weighted
		graph.WeightedBuilder
	} = simple.NewWeightedUndirectedGraph(0, 0)
	if g.Kind == sdk.Directed {
		out = simple.NewWeightedDirectedGraph(0, 0)
	}
	for i, label := range g.Nodes {
		out.AddNode(Node{int64(i), label, g.SecondSide != nil && g.SecondSide[i]})
	}
	c := g.Columns
	weights := map[[2]uint32]float64{}
	for e, source := range c.Sources {
		switch ends := [2]uint32{source, c.Targets[e]}; {
		case ends[0] == ends[1]:
		case c.Weights == nil:
			weights[ends] = 1
		case c.Weights[e] != 0:
			weights[ends] += c.Weights[e]
		}
	}
	add := g.Symmetrize == graphv1.Symmetrize_SYMMETRIZE_SUM
	for ends, weight := range weights {
		add = add || g.Symmetrize == graphv1.Symmetrize_SYMMETRIZE_UNSPECIFIED && weights[[2]uint32{ends[1], ends[0]}] != weight
	}
	for ends, weight := range weights {
		if back, both := weights[[2]uint32{ends[1], ends[0]}]; both && g.Kind != sdk.Directed {
			if add && c.Weights != nil {
				weight += back
			} else {
				weight = max(weight, back)
			}
		}
		out.SetWeightedEdge(out.NewWeightedEdge(out.Node(int64(ends[0])), out.Node(int64(ends[1])), weight))
	}
	return out, nil
}

// FromGonum returns the message for a gonum graph, with nodes and edges in order
// of ID. It is directed if g is a [graph.Directed], and has weights if g is a
// [graph.Weighted]. A node's label is its String if it has that method, and otherwise its ID.
func FromGonum(g graph.Graph) *sdk.Graph {
	byID := func(a, b graph.Node) int { return cmp.Compare(a.ID(), b.ID()) }
	nodes := slices.SortedFunc(slices.Values(graph.NodesOf(g.Nodes())), byID)
	_, directed := g.(graph.Directed)
	weighted, _ := g.(graph.Weighted)
	out := &sdk.Graph{Kind: kindOf(directed), Nodes: make([]string, len(nodes)), Columns: &graphv1.EdgeColumns{}}
	second, c := make([]bool, len(nodes)), out.Columns
	for i, node := range nodes {
		out.Nodes[i] = strconv.FormatInt(node.ID(), 10)
		if named, ok := node.(fmt.Stringer); ok {
			out.Nodes[i] = named.String()
		}
		own, _ := node.(Node)
		second[i] = own.SecondSide
		for _, neighbor := range slices.SortedFunc(slices.Values(graph.NodesOf(g.From(node.ID()))), byID) {
			j, _ := slices.BinarySearchFunc(nodes, neighbor, byID)
			if j < i && !directed {
				continue
			}
			c.Sources, c.Targets = append(c.Sources, uint32(i)), append(c.Targets, uint32(j))
			if weighted != nil {
				c.Weights = append(c.Weights, weighted.WeightedEdge(node.ID(), neighbor.ID()).Weight())
			}
		}
	}
	if slices.Contains(second, true) {
		out.Kind, out.SecondSide = sdk.Bipartite, second
	}
	return out
}
