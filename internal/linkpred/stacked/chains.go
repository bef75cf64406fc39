package stacked

import (
	"context"
	"math/rand/v2"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

// effort says how long the block models are sampled, and how much of them is kept.
type effort struct {
	// models lists the block models, the degree-corrected one last.
	models []blockmodel.Model
	// sweeps is how long a chain stays with each fold, and draws how many partitions it leaves there.
	sweeps, draws int
}

// largeGraph is the number of nodes and links from which partitions are so
// sharp that few learners, sweeps and draws give what many would.
const largeGraph = 200_000

func newEffort(nodes, edges int64) effort {
	size := nodes + edges + 1
	// A few sweeps make a chain forget a fold's links, and more are cheap only in a small graph.
	sweeps := int(min(max(2e5/size, 8), 48))
	e := effort{[]blockmodel.Model{blockmodel.SBM, blockmodel.DCSBM}, sweeps, max(4, sweeps/6)}
	if size > largeGraph {
		e = effort{e.models[1:], 4, 2}
	}
	return e
}

// warm returns the effort for chains that start from those of a similar graph.
func (e effort) warm() effort {
	e.sweeps = max(e.sweeps/4, 1)
	e.draws = min(e.draws, e.sweeps)
	return e
}

// chainRecord is what a report shows of a chain.
type chainRecord struct {
	Sweeps int
	Trace  blockmodel.Trace
	Final  blockmodel.Partition
}

// movingChain is a chain that moves from one graph to the next.
type movingChain struct {
	chainRecord
	model  blockmodel.Model
	random *rand.Rand
}

// burnIn is the length of a new chain's burn-in, in multiples of its sweeps for one graph.
const burnIn = 3

// visit returns evenly spaced draws for g, the last among them.
func (c *movingChain) visit(ctx context.Context, g *graph.Graph, e effort) ([]*blockmodel.Draw, error) {
	if c.Final == nil {
		if g.NodeCount+g.EdgeCount() > hugeGraph {
			start, err := findCommunities(ctx, g, c.random)
			if err != nil {
				return nil, err
			}
			c.Final = start
		}
		if _, err := c.run(ctx, g, burnIn*e.sweeps); err != nil {
			return nil, err
		}
	}
	draws, err := c.run(ctx, g, e.sweeps)
	if err != nil {
		return nil, err
	}
	kept := make([]*blockmodel.Draw, e.draws)
	for i := range kept {
		d := draws[((i+1)*len(draws)-1)/len(kept)]
		kept[i] = &blockmodel.Draw{Group: d.Group, Sizes: d.Sizes, Rates: d.Rates}
	}
	return kept, nil
}

func (c *movingChain) run(ctx context.Context, g *graph.Graph, sweeps int) ([]*blockmodel.Draw, error) {
	settings := blockmodel.Settings{Model: c.model, Seed: c.random.Uint64(), Chains: 1, Sweeps: sweeps}
	if c.Final != nil {
		settings.Start = []blockmodel.Partition{c.Final}
	}
	posterior, err := blockmodel.Sample(parallel.WithThreads(ctx, 1), g, settings, blockmodel.Query{}, nil)
	if err != nil {
		return nil, err
	}
	trace := posterior.Diagnostics.Traces[0]
	for _, sweep := range trace.Sweep {
		c.Trace.Sweep = append(c.Trace.Sweep, c.Sweeps+sweep)
	}
	c.Trace.Energy, c.Trace.Groups = append(c.Trace.Energy, trace.Energy...), append(c.Trace.Groups, trace.Groups...)
	c.Sweeps, c.Final = c.Sweeps+sweeps, posterior.Final()[0]
	return posterior.Draws(), nil
}
