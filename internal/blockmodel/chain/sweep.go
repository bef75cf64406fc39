package chain

import (
	"context"
	"math"
	"math/rand/v2"
)

const checkEvery = 1024

var Scan, Hubs, Regroups, Dense = 1.0, 0.0, 0.02, 0.0
var Cells, StartSweeps, StartRegroups = 4.0, 20.0, 1.0

// Start returns a chain at a random partition.
func Start(ctx context.Context, m *Model, random *rand.Rand) (*Chain, error) {
	n := m.Graph.NodeCount
	c := New(m, cells(m, min(n, 400, int(Cells*math.Sqrt(float64(n)))), random), random)
	for range int(StartSweeps) {
		if err := c.Sweep(ctx); err != nil {
			return nil, err
		}
		for range int(StartRegroups * float64(c.Groups())) {
			c.mergeOrSplit()
		}
	}
	return c, nil
}

// cells gives each node the label of the nearest of so many random seeds.
// Nodes that no seed reaches share a label.
func cells(m *Model, seeds int, random *rand.Rand) Partition {
	labels := make(Partition, m.Graph.NodeCount)
	queue := random.Perm(len(labels))[:seeds]
	for k, seed := range queue {
		labels[seed] = uint16(k + 1)
	}
	for at := 0; at < len(queue); at++ {
		for _, adjacency := range m.ways {
			for _, j := range adjacency.Row(queue[at]) {
				if labels[j] == 0 {
					labels[j], queue = labels[queue[at]], append(queue, int(j))
				}
			}
		}
	}
	return labels
}

// Sweep updates every node.
func (c *Chain) Sweep(ctx context.Context) error {
	n := float64(len(c.slot))
	for range int(Dense) {
		c.sweepGivenDensities(ctx)
	}
	if Scan == 1 {
		for i := range c.slot {
			c.gibbs(i)
		}
	} else {
		for range int(Scan * n) {
			c.gibbs(c.random.IntN(len(c.slot)))
		}
	}
	ends := c.Graph.Out.Neighbors
	for range int(Hubs * n) {
		c.gibbs(int(ends[c.random.IntN(len(ends))]))
	}
	for range int(Regroups*n + c.random.Float64()) {
		c.mergeOrSplit()
	}
	return ctx.Err()
}

// SweepSeconds estimates the processor time of a sweep.
func SweepSeconds(nodes, edges, groups float64) float64 {
	return 1e-9 * (nodes*(80+5*groups) + edges*groups)
}
