package nested

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
)

// fewGroups is the most groups at which the flat model also proposes a start.
const fewGroups = 24

// Start returns a chain at a hierarchy with a low H. It merges the nodes
// agglomeratively (Peixoto, 2014, https://doi.org/10.1103/PhysRevE.89.012804),
// and keeps the stage whose H is lowest once it has levels of its own.
func Start(ctx context.Context, m *Model, random *rand.Rand) (*Chain, error) {
	c := New(m, nil, random)
	stages, best, err := c.agglomerate(ctx, 0)
	if err != nil {
		return nil, err
	}
	var hierarchy []Partition
	lowest, groups := math.Inf(1), 0
	try := func(label func(node int32) int32) error {
		c.levels = nil
		c.push(label)
		err := c.buildLevels(ctx)
		if energy := c.Energy(); err == nil && energy < lowest {
			hierarchy, lowest, groups = c.State(), energy, c.Groups()
		}
		return err
	}
	// Levels make groups cheaper, so the best stage is this one, one
	// that is a little finer, or an earlier local minimum.
	for k, tried := best, 0; k >= 0; k-- {
		stage := stages[k]
		// A little finer is up to twice the groups of the best so far, in steps of at least a fifth.
		finer := stage.groups <= 2*groups && 5*stage.groups >= 6*tried
		if k == best || stage.energy < stages[k+1].energy || finer {
			if err := try(stage.label); err != nil {
				return nil, err
			}
			tried = stage.groups
		}
	}
	// Greedy moves can miss a few large groups that are not communities. The flat model's Gibbs
	// sampler finds them, given more links than a forest has.
	if groups <= fewGroups && m.Graph.EdgeCount() > m.Graph.NodeCount {
		flat, err := chain.Start(ctx, m.flat(), random)
		if err != nil {
			return nil, err
		}
		partition := flat.Partition()
		if err := try(func(node int32) int32 { return int32(partition[node]) }); err != nil {
			return nil, err
		}
	}
	c = New(m, hierarchy, random)
	return c, c.descend(ctx, 0)
}

// Levels returns the hierarchy with the lowest H that it finds above a partition
// of the nodes. Each level gives the group of every node, and is coarser than the one before.
// The last has one group on each side, and there is none if the partition itself has.
func Levels(ctx context.Context, m *Model, groups Partition, random *rand.Rand) ([]Partition, error) {
	const tries, sweeps = 2, 50
	c := New(m, []Partition{groups}, random)
	var hierarchy []Partition
	lowest := math.Inf(1)
	for range tries {
		if err := c.buildLevels(ctx); err != nil {
			return nil, err
		}
		for range sweeps {
			if err := c.sweepFrom(ctx, 1); err != nil {
				return nil, err
			}
		}
		if err := c.descend(ctx, 1); err != nil {
			return nil, err
		}
		if energy := c.Energy(); energy < lowest {
			hierarchy, lowest = c.State(), energy
		}
	}
	var levels []Partition
	ofNode := hierarchy[0]
	for _, partition := range hierarchy[1:] {
		below := ofNode
		ofNode = make(Partition, len(below))
		for node, group := range below {
			ofNode[node] = partition[group]
		}
		if int(slices.Max(partition))+1 < len(partition) {
			levels = append(levels, ofNode)
		}
	}
	return levels, nil
}

// buildLevels replaces the levels above the nodes' groups, each by its best stage.
func (c *Chain) buildLevels(ctx context.Context) error {
	c.levels = c.levels[:1]
	for l := 1; l < depth-1 && !c.levels[l-1].isRoot(); l++ {
		stages, best, err := c.agglomerate(ctx, l)
		if err != nil {
			return err
		}
		c.levels = c.levels[:l]
		c.push(stages[best].label)
	}
	for len(c.levels) < depth {
		c.pushRoot()
	}
	return nil
}
