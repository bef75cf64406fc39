// Package graph turns a list of edges into a validated, immutable adjacency
// structure. It is the one place that decides what repeats, loops, mirrored
// edges and sides mean.
package graph

import (
	"iter"
	"slices"
)

// Graph is a simple graph: no loops, no repeats, and only positive weights.
// Nothing may change it, so it is safe for concurrent use.
type Graph struct {
	Nodes
	// Directed says whether Out and In differ. A bipartite graph is undirected.
	Directed bool
	// Out lists the links that leave each node, and In those that arrive. An
	// undirected graph lists each link at both ends, and its In is its Out.
	Out, In Adjacency
	// Attributes holds those of the nodes.
	Attributes []Attribute
	// Features, unless nil, has a row for each node, with its features from 0 to
	// FeatureCount-1 as Neighbors and their values, which may be negative, as Weights.
	Features     *Adjacency
	FeatureCount int
	// Summary counts what was merged or dropped.
	Summary Summary
}

// Summary says how the edges given became the graph.
type Summary struct {
	// Weighted says that the input had weights, whether or not they were used.
	Weighted bool
	// TotalWeight adds the weights of the links kept, or counts them if weights are ignored.
	TotalWeight float64
	// Fractional says that some weight that is kept is not a whole number.
	Fractional bool
	// SelfLoops and ZeroWeights count the edges dropped.
	SelfLoops, ZeroWeights int
	// NegativeWeights counts the edges taken as links, weights being ignored, though theirs is negative.
	NegativeWeights int
	// BelowRCA counts the links dropped for their revealed comparative advantage.
	BelowRCA int
	// Repeats counts the edges merged into an earlier one with the same source and target.
	Repeats int
	// Reversed counts the edges of an undirected graph merged with their opposite.
	Reversed int
	// ReversedAdded says that opposite edges added their weights instead of counting once.
	ReversedAdded bool
	// SplitLabels counts the labels of a bipartite edge list that name a node on each side.
	SplitLabels int
}

// Outline is what is known of a graph apart from its rows.
type Outline struct {
	Nodes
	Directed bool
	Links    int
	// HasWeights says that the links have weights, which are not ignored.
	HasWeights bool
	Summary    Summary
}

// Outline returns the outline of g.
func (g *Graph) Outline() *Outline {
	return &Outline{Nodes: g.Nodes, Directed: g.Directed, Links: g.EdgeCount(), HasWeights: g.Out.Weights != nil, Summary: g.Summary}
}

// Rows holds the links of some consecutive nodes of a [Graph]: row i is that of node First+i.
type Rows struct {
	First    int
	Directed bool
	Out, In  Adjacency
}

// Rows returns the rows of all nodes.
func (g *Graph) Rows() *Rows { return &Rows{Directed: g.Directed, Out: g.Out, In: g.In} }

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Out.Offsets) - 1 }

// EdgeCount returns the number of links.
func (g *Graph) EdgeCount() int {
	if g.Directed {
		return len(g.Out.Neighbors)
	}
	return len(g.Out.Neighbors) / 2
}

// Edge is a link. In an undirected graph Source is the end with the lower
// index, and in a bipartite graph the end on the first side.
type Edge struct {
	Source, Target int32
	Weight         float64
}

// Edges yields every link once, by source and then by target.
func (g *Graph) Edges() iter.Seq[Edge] { return g.edgesOf(g.Rows()) }

func (g *Graph) edgesOf(rows *Rows) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for row := range rows.Len() {
			for at := rows.Out.Offsets[row]; at < rows.Out.Offsets[row+1]; at++ {
				i, j := rows.First+row, rows.Out.Neighbors[at]
				if g.IsPair(i, int(j)) && !yield(Edge{int32(i), j, rows.Out.WeightAt(at)}) {
					return
				}
			}
		}
	}
}

// IsPair reports whether (i, j) is a possible link in the orientation of [Edge].
func (g *Graph) IsPair(i, j int) bool {
	if g.Bipartite() {
		return !g.Second[i] && g.Second[j]
	}
	return i < j || g.Directed && i != j
}

// PairCount returns the number of possible links.
func (g *Graph) PairCount() int64 {
	n := int64(g.NodeCount)
	switch {
	case g.Bipartite():
		second := int64(g.SecondCount())
		return (n - second) * second
	case g.Directed:
		return n * (n - 1)
	default:
		return n * (n - 1) / 2
	}
}

// Adjacency is a sparse matrix in compressed rows, each sorted by neighbour.
type Adjacency struct {
	// Offsets[i]:Offsets[i+1] is row i's range in Neighbors and Weights.
	Offsets   []int
	Neighbors []int32
	// Weights is nil when the graph was built with [IgnoreWeights].
	Weights []float64
}

// Row returns the neighbours of node i.
func (a *Adjacency) Row(i int) []int32 { return a.Neighbors[a.Offsets[i]:a.Offsets[i+1]] }

// Degree returns the number of neighbours of node i.
func (a *Adjacency) Degree(i int) int { return a.Offsets[i+1] - a.Offsets[i] }

// WeightAt returns the weight at a position of Neighbors: 1 if weights are ignored.
func (a *Adjacency) WeightAt(at int) float64 {
	if a.Weights == nil {
		return 1
	}
	return a.Weights[at]
}

// Weight returns entry (i, j), or 0 if there is no link, in O(log degree).
func (a *Adjacency) Weight(i, j int) float64 {
	k, found := slices.BinarySearch(a.Row(i), int32(j))
	if !found {
		return 0
	}
	return a.WeightAt(a.Offsets[i] + k)
}

// Dyad holds the weights to and from one neighbour; 0 means no link that way.
type Dyad struct {
	Neighbor int32
	Out, In  float64
}

// Dyads yields the nodes linked with i in either direction, in order.
func (g *Graph) Dyads(i int) iter.Seq[Dyad] { return dyads(&g.Out, &g.In, i) }

// Dyads is [Graph.Dyads] for row i.
func (r *Rows) Dyads(i int) iter.Seq[Dyad] { return dyads(&r.Out, &r.In, i) }

func dyads(leaving, arriving *Adjacency, i int) iter.Seq[Dyad] {
	return func(yield func(Dyad) bool) {
		out, outEnd := leaving.Offsets[i], leaving.Offsets[i+1]
		in, inEnd := arriving.Offsets[i], arriving.Offsets[i+1]
		for out < outEnd || in < inEnd {
			leaves := out < outEnd && (in == inEnd || leaving.Neighbors[out] <= arriving.Neighbors[in])
			arrives := in < inEnd && (out == outEnd || arriving.Neighbors[in] <= leaving.Neighbors[out])
			var d Dyad
			if leaves {
				d.Neighbor, d.Out = leaving.Neighbors[out], leaving.WeightAt(out)
				out++
			}
			if arrives {
				d.Neighbor, d.In = arriving.Neighbors[in], arriving.WeightAt(in)
				in++
			}
			if !yield(d) {
				return
			}
		}
	}
}
