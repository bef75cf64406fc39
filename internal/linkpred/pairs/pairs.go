// Package pairs lists and samples the node pairs of a graph. Every pair is in
// the orientation of [graph.Edge].
package pairs

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/graph"
)

// Pair is two nodes that could be linked.
type Pair = blockmodel.Pair

// Key packs a pair into one number, which sorts as [blockmodel.ComparePairs] does.
func Key(p Pair) uint64 { return uint64(p.Source)<<32 | uint64(p.Target) }

// Orient returns the pair of i and j, the right way round for g.
func Orient(g *graph.Graph, i, j int32) Pair {
	if g.IsPair(int(i), int(j)) {
		return Pair{Source: i, Target: j}
	}
	return Pair{Source: j, Target: i}
}

// Linked reports whether g has the link p.
func Linked(g *graph.Graph, p Pair) bool { return g.Out.Weight(int(p.Source), int(p.Target)) != 0 }

// Links returns the links of g in order.
func Links(g *graph.Graph) []Pair { return blockmodel.Links(g) }

// All yields every pair of g in order.
func All(g *graph.Graph) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		sources, targets := Ends(g)
		for at, i := range sources {
			if !g.Directed && !g.Bipartite() {
				targets = sources[at:]
			}
			for _, j := range targets {
				if i != j && !yield(Pair{Source: i, Target: j}) {
					return
				}
			}
		}
	}
}

// Ends returns the nodes that can be a pair's source, and those that can be its target.
func Ends(g *graph.Graph) (sources, targets []int32) {
	for i := range int32(g.NodeCount) {
		if g.OnSecond(int(i)) {
			targets = append(targets, i)
		} else {
			sources = append(sources, i)
		}
	}
	if !g.Bipartite() {
		targets = sources
	}
	return sources, targets
}

// Marked lists the nodes that are marked, or returns nil if there are none.
func Marked(marks []bool) (nodes []int32) {
	for i, marked := range marks {
		if marked {
			nodes = append(nodes, int32(i))
		}
	}
	return nodes
}

// IsTested reports whether p has an end that is marked as tested. With nil marks every pair is tested.
func IsTested(tested []bool, p Pair) bool {
	return tested == nil || tested[p.Source] || tested[p.Target]
}

// NonLinkCount returns the number of pairs that are not linked.
func NonLinkCount(g *graph.Graph) int64 { return g.PairCount() - int64(g.EdgeCount()) }

// NonLinks returns a uniform sample of count distinct unlinked pairs, or all
// if there are fewer, in order. It takes O(nodes + edges + count log count).
func NonLinks(g *graph.Graph, count int, random *rand.Rand) []Pair {
	if g.PairCount() <= 4*int64(count+g.EdgeCount()) {
		all := slices.DeleteFunc(slices.Collect(All(g)), func(p Pair) bool { return Linked(g, p) })
		return Choose(all, count, random)
	}
	sources, targets := Ends(g)
	sample := make([]Pair, 0, count)
	taken := make(map[Pair]bool, count)
	for len(sample) < count {
		i, j := sources[random.IntN(len(sources))], targets[random.IntN(len(targets))]
		if p := Orient(g, i, j); i != j && !taken[p] && !Linked(g, p) {
			sample, taken[p] = append(sample, p), true
		}
	}
	slices.SortFunc(sample, blockmodel.ComparePairs)
	return sample
}

// Choose returns a uniform sample of count of the pairs, or all if there are fewer, in their order.
func Choose(from []Pair, count int, random *rand.Rand) []Pair {
	chosen := make([]Pair, 0, min(count, len(from)))
	for at, p := range from {
		if random.IntN(len(from)-at) < count-len(chosen) {
			chosen = append(chosen, p)
		}
	}
	return chosen
}

// Graph returns the graph with the nodes, sides and direction of like, and the given links. It has no labels.
func Graph(ctx context.Context, like *graph.Graph, links []Pair) (*graph.Graph, error) {
	in := graph.Input{
		Nodes:   graph.Nodes{NodeCount: like.NodeCount, Second: like.Second},
		Sources: make([]uint32, len(links)), Targets: make([]uint32, len(links)),
	}
	if like.Directed {
		in.Declared = graph.Directed
	}
	for e, link := range links {
		in.Sources[e], in.Targets[e] = uint32(link.Source), uint32(link.Target)
	}
	return graph.Build(ctx, in, graph.Need{})
}

// Subgraph returns g with only the links that keep accepts, in O(nodes + edges).
func Subgraph(g *graph.Graph, keep func(Pair) bool) *graph.Graph {
	filter := func(from *graph.Adjacency, pair func(i, j int32) Pair) graph.Adjacency {
		to := graph.Adjacency{Offsets: make([]int, g.NodeCount+1), Neighbors: make([]int32, 0, len(from.Neighbors))}
		if from.Weights != nil {
			to.Weights = make([]float64, 0, len(from.Weights))
		}
		for i := range g.NodeCount {
			for k, j := range from.Row(i) {
				if !keep(pair(int32(i), j)) {
					continue
				}
				if to.Neighbors = append(to.Neighbors, j); to.Weights != nil {
					to.Weights = append(to.Weights, from.Weights[from.Offsets[i]+k])
				}
			}
			to.Offsets[i+1] = len(to.Neighbors)
		}
		return to
	}
	sub := *g
	sub.Out = filter(&g.Out, func(i, j int32) Pair { return Orient(g, i, j) })
	if sub.In = sub.Out; g.Directed {
		sub.In = filter(&g.In, func(i, j int32) Pair { return Pair{Source: j, Target: i} })
	}
	return &sub
}
