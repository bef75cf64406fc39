package exact

import (
	"math"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
)

// defaultSweeps returns the length of a run before [Chains.Tune]. A sweep leaves about
// an eighth of a sparse binary graph's links in place, and weights move more slowly.
// Small graphs have few ways from one arrangement to another, and are cheap, so they get more.
func defaultSweeps(spec *canonical.Spec, links int64) int {
	sweeps := 4.0
	switch {
	case spec.Weights == canonical.Integer:
		sweeps = 12
	case spec.Directed || spec.Bipartite:
		sweeps = 6
	}
	return int(math.Ceil(sweeps * max(1, math.Cbrt(1000/float64(max(links, 1))))))
}

// Estimate is a rough [Chains.Cost], from the size of a graph alone. sweeps is 0 for the default.
func Estimate(model canonical.Model, nodes, links int64, sweeps int) cost.Estimate {
	if sweeps == 0 {
		sweeps = defaultSweeps(model.Spec(), links)
	}
	return estimate(model.Spec(), nodes, links, 4*float64(links)*float64(sweeps))
}

// Cost gives the size and the time of one sample, and the memory of a sampler.
func (c *Chains) Cost() cost.Estimate {
	return estimate(c.spec, int64(c.observed.NodeCount), c.sampleLinks(), c.work*float64(c.Sweeps))
}

// SetUpCost gives the time of [Chains.Tune] if it does not lengthen the runs and of
// [Chains.Start], and the memory that they hold on so many threads.
func (c *Chains) SetUpCost(threads int) cost.Estimate {
	const bytesPerNode, bytesPerEdge = 8 * (featureCount + 1), 32
	one := c.Cost()
	one.Seconds *= float64(2*c.trials() + 1)
	one.Memory = 64*one.Nodes + int64(min(threads, c.trials()))*(one.Memory+bytesPerNode*one.Nodes+bytesPerEdge*one.Edges)
	return one
}

func estimate(spec *canonical.Spec, nodes, links int64, work float64) cost.Estimate {
	bytesPerLink, secondsPerSlot, secondsPerLink := int64(16), 6e-9, 5e-9
	switch {
	case spec.Weights == canonical.Continuous:
		secondsPerLink = 8e-8
	case spec.Weights == canonical.Integer && spec.FixesLinkCount():
		bytesPerLink, secondsPerSlot = 32, 1.2e-8
	case spec.Weights == canonical.Integer: // rows have room to grow
		bytesPerLink, secondsPerSlot = 96, 2e-8
	}
	return cost.Estimate{
		Nodes: nodes, Edges: links, Memory: 1<<12 + 64*nodes + bytesPerLink*links,
		Seconds: 1e-6 + secondsPerSlot*work + secondsPerLink*float64(links+nodes),
	}
}
