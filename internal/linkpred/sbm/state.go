package sbm

import (
	"context"
	"runtime"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// stateVersion numbers the layout of a state: "shape" holds this version and
// the numbers of chains, draws in each and nodes, "groups" the partitions, chain
// after chain, and "mixing" the scale of the standard errors.
const stateVersion = 1

func (m *model) State() linkpred.State {
	s := m.Samples()
	shape := []int32{stateVersion, int32(len(s.Chains)), int32(len(s.Chains[0])), int32(len(s.Chains[0][0]))}
	return linkpred.State{
		"shape": {Ints: shape}, "groups": {Shorts: slices.Concat(slices.Concat(s.Chains...)...)}, "mixing": {Doubles: []float64{s.ErrorScale}},
	}
}

func (m method) samples(state linkpred.State) (s blockmodel.Samples, err error) {
	shape, groups, mixing := state["shape"].Ints, state["groups"].Shorts, state["mixing"].Doubles
	if len(shape) > 0 && shape[0] > stateVersion {
		return s, fault.Invalidf(fault.InvalidLinkModel, "the %s model is from a later release: upgrade graphodds", m.name)
	}
	if len(shape) != 4 || len(mixing) != 1 || slices.Min(shape) < 1 ||
		float64(shape[1])*float64(shape[2])*float64(shape[3]) != float64(len(groups)) || slices.Max(groups) >= chain.MaxGroups {
		return s, fault.Invalidf(fault.InvalidLinkModel, "the %s model's partitions are damaged", m.name)
	}
	if draws := int64(shape[1]) * int64(shape[2]); draws > maxDraws {
		return s, fault.Invalidf(fault.InvalidLinkModel, "the %s model has %d partitions, and the limit is %d", m.name, draws, maxDraws)
	}
	partitions := slices.Collect(slices.Chunk(blockmodel.Partition(groups), int(shape[3])))
	return blockmodel.Samples{Model: m.model, Chains: slices.Collect(slices.Chunk(partitions, int(shape[2]))), ErrorScale: mixing[0]}, nil
}

// maxDraws is far more partitions than sampling keeps. It bounds their list, which is made before its memory is asked for.
const maxDraws = 1 << 18

// Load implements [linkpred.Method].
func (m method) Load(ctx context.Context, d linkpred.Data, state linkpred.State) (linkpred.Model, error) {
	samples, err := m.samples(state)
	if err != nil {
		return nil, err
	}
	return restore(ctx, d.Graph, samples)
}

func restore(ctx context.Context, g *graph.Graph, samples blockmodel.Samples) (linkpred.Model, error) {
	posterior, err := blockmodel.Restore(ctx, g, samples)
	if err != nil {
		return nil, err
	}
	return newModel(ctx, g, posterior)
}

func (m *model) Memory() int64 {
	g := m.ranker.Network.Graph
	// An eighth more allows for the allocator's rounding.
	return m.Posterior.Memory()*9/8 + 8*int64(g.NodeCount+g.EdgeCount())
}

// Changed keeps the partitions, and counts their blocks and the degrees anew.
func (m *model) Changed(ctx context.Context, added, removed []linkpred.Pair) (linkpred.Model, error) {
	network := m.ranker.Network
	g, err := pairs.Graph(ctx, network.Graph, slices.Collect(network.Edit(added, removed).Links()))
	if err != nil {
		return nil, err
	}
	return restore(ctx, g, m.Samples())
}

// RebuildCost implements [linkpred.Rebuilder].
func (m *model) RebuildCost() cost.Estimate {
	g := m.ranker.Network.Graph
	nodes, edges := int64(g.NodeCount), int64(g.EdgeCount())
	return cost.Estimate{
		Memory:  2*m.Memory() + 2*graph.BuildMemory(nodes, edges),
		Seconds: 1e-8 * float64(len(m.Draws())+10) * float64(nodes+edges),
	}
}

// warmStart returns where each of the earlier model's chains ended, for g's nodes.
// A new node starts in the group of the node before it on its side.
func (m method) warmStart(ctx context.Context, g *graph.Graph, earlier *linkpred.WarmStart) (starts []blockmodel.Partition, err error) {
	samples, err := m.samples(earlier.State)
	if err != nil {
		return nil, err
	}
	if len(samples.Chains) > blockmodel.MaxChains || int(slices.Max(earlier.Index)) >= len(samples.Chains[0][0]) {
		return nil, fault.Invalidf(fault.InvalidLinkModel, "the partitions of `warm_start` are not those of its graph")
	}
	groups := int64(slices.Max(earlier.State["groups"].Shorts)) + 1
	nodes := int64(g.NodeCount)
	if err := cost.Scratch(ctx, "warm start", 2*nodes*int64(len(samples.Chains))+int64(runtime.GOMAXPROCS(0))*chain.Memory(nodes, groups)); err != nil {
		return nil, err
	}
	for _, draws := range samples.Chains {
		last, start, latest := draws[len(draws)-1], make(blockmodel.Partition, g.NodeCount), map[bool]uint16{}
		for i, old := range earlier.Index {
			if old >= 0 {
				latest[g.OnSecond(i)] = last[old]
			}
			start[i] = latest[g.OnSecond(i)]
		}
		starts = append(starts, start)
	}
	return starts, nil
}
