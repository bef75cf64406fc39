package sdk

import (
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	"github.com/graphodds/graphodds/sdk/numbering"
)

// Graph is a network. Build one with [NewGraph], fill in its columns directly,
// or read one from a file with package graphio.
type Graph = graphv1.Graph

// GraphSummary says how the edges given became the graph that was analysed.
type GraphSummary = graphv1.GraphSummary

// The kinds that a [Graph] can declare.
const (
	Undirected = graphv1.Kind_KIND_UNDIRECTED
	Directed   = graphv1.Kind_KIND_DIRECTED
	Bipartite  = graphv1.Kind_KIND_BIPARTITE
)

// Link is an edge between two labelled nodes.
type Link struct {
	Source, Target string
}

// WeightedLink is a link with a weight. A weight of 0 is no link.
type WeightedLink struct {
	Source, Target string
	Weight         float64
}

// NewGraph returns the graph of unweighted links. To add an isolated node,
// append its label to Nodes.
func NewGraph(links []Link) *Graph {
	columns := numbering.NewEdges(nil, nil, len(links))
	for _, link := range links {
		columns.Add(link.Source, link.Target, nil)
	}
	return graphOf(columns)
}

// NewWeightedGraph is [NewGraph] for links with weights.
func NewWeightedGraph(links []WeightedLink) *Graph {
	columns := numbering.NewEdges(nil, nil, len(links))
	for _, link := range links {
		columns.Add(link.Source, link.Target, &link.Weight)
	}
	return graphOf(columns)
}

func graphOf(c *numbering.Edges) *Graph {
	return &Graph{Nodes: c.Labels(), Columns: &graphv1.EdgeColumns{Sources: c.Sources, Targets: c.Targets, Weights: c.Weights}}
}

func nodePairs(links []Link) []*graphv1.NodePair {
	pairs := make([]*graphv1.NodePair, len(links))
	for i, link := range links {
		pairs[i] = &graphv1.NodePair{Source: link.Source, Target: link.Target}
	}
	return pairs
}
