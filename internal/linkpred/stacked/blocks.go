package stacked

import (
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/features"
)

// blocks holds draws from block models of several graphs on the same nodes.
type blocks struct {
	// Each graph has Draws draws from each of Models models, in that order.
	Models, Draws int
	// Groups holds the first node's group in every draw, then the second node's, and so on.
	Groups []uint16
	// Sizes holds the number of groups in each draw, and Rates its square table of [blockmodel.Draw.Rates].
	Sizes []int32
	Rates [][]float32
}

func newBlocks(nodes, models int, draws []*blockmodel.Draw, graphs int) *blocks {
	b := &blocks{Models: models, Draws: len(draws) / graphs / models, Groups: make([]uint16, nodes*len(draws))}
	for k, d := range draws {
		b.Sizes, b.Rates = append(b.Sizes, int32(len(d.Sizes))), append(b.Rates, d.Rates)
		for i, group := range d.Group {
			b.Groups[i*len(draws)+k] = group
		}
	}
	return b
}

func (b *blocks) groupsOf(node int32) []uint16 {
	return b.Groups[int(node)*len(b.Sizes):][:len(b.Sizes)]
}

func (b *blocks) graphs() int { return len(b.Sizes) / (b.Models * b.Draws) }

// valid reports whether every pair of so many nodes has a rate in every fold.
func (b *blocks) valid(nodes int) bool {
	if b.Models < 1 || b.Draws < 1 || b.graphs() < foldCount || len(b.Groups) != nodes*len(b.Sizes) || len(b.Rates) != len(b.Sizes) {
		return false
	}
	for k, rates := range b.Rates {
		size := int(b.Sizes[k])
		if size > chain.MaxGroups || len(rates) != size*size || slices.ContainsFunc(rates, func(x float32) bool { return !(x >= 0 && x < 1e6) }) {
			return false
		}
	}
	for groups := range slices.Chunk(b.Groups, len(b.Sizes)) {
		for k, group := range groups {
			if int32(group) >= b.Sizes[k] {
				return false
			}
		}
	}
	return true
}

// last returns the index of the last draw of a model for a graph.
func (b *blocks) last(graph, model int) int { return (graph*b.Models+model+1)*b.Draws - 1 }

// describe sets a pair's log odds under each model of one graph, and returns their mean.
// degrees is the product of the pair's degrees plus one.
func (b *blocks) describe(to []float32, graph int, p linkpred.Pair, degrees float32) float32 {
	sources, targets := b.groupsOf(p.Source), b.groupsOf(p.Target)
	mean := func(model int) (sum float32) {
		for k := (graph*b.Models + model) * b.Draws; k <= b.last(graph, model); k++ {
			sum += b.Rates[k][int(sources[k])*int(b.Sizes[k])+int(targets[k])]
		}
		return sum / float32(b.Draws)
	}
	to[1] = features.Log(mean(b.Models-1) * degrees)
	if to[0] = to[1]; b.Models > 1 {
		chance := mean(0)
		to[0] = features.Log(chance / max(1-chance, 1e-6))
	}
	return (to[0] + to[1]) / 2
}

// partition returns one draw for the nodes of a later graph, given their earlier indices.
// A new node joins the group of a node with a nearby index, until a sweep moves it.
func (b *blocks) partition(draw int, index []int32) blockmodel.Partition {
	groups, group := make(blockmodel.Partition, len(index)), uint16(0)
	for i, old := range index {
		if old >= 0 {
			group = b.groupsOf(old)[draw]
		}
		groups[i] = group
	}
	return groups
}
