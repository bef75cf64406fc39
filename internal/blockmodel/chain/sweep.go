package chain

import (
	"context"
	"math"
	"math/rand/v2"
)

// Start returns a chain at a random partition.
func Start(_ context.Context, m *Model, random *rand.Rand) (*Chain, error) {
	labels := make(Partition, m.Graph.NodeCount)
	for i := range labels {
		labels[i] = uint16(random.IntN(min(300, int(2*math.Sqrt(float64(len(labels)))))))
	}
	return New(m, labels, random), nil
}

// Sweep updates every node.
func (c *Chain) Sweep(ctx context.Context) error {
	for i := range c.slot {
		c.gibbs(i)
	}
	return ctx.Err()
}

// SweepSeconds estimates the processor time of a sweep.
func SweepSeconds(nodes, edges, groups float64) float64 {
	return 1e-9 * (nodes*(80+5*groups) + edges*groups)
}
