// Package exact draws graphs that meet a model's constraints exactly.
//
// The constraints are sufficient statistics: given them, a graph of any binary or
// integer model is uniform over the graphs that have them, whatever the parameters.
// A reversible Markov chain samples that law. It runs from the observed graph to a
// hub, and each sample is an equally long run from the hub. The observed graph and
// the samples are then exchangeable, so a p-value is valid even if the chain is slow
// or cannot reach every graph (Besag and Clifford, 1989, Biometrika 76, 633).
//
// A model of real weights takes its links from the chain, and their weights from its fit.
package exact

import (
	"context"
	"math"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/statistic"
)

// Kept returns the constraints that the chain of a model keeps, or 0 if the model has no chain.
func Kept(model canonical.Model) statistic.Constraints {
	spec := model.Spec()
	if NeedsFit(model) {
		return spec.Keeps & (statistic.Degrees | statistic.ReciprocatedDegrees)
	}
	return spec.Keeps
}

// NeedsFit reports whether the samples of a model take their weights from a fit.
func NeedsFit(model canonical.Model) bool { return model.Spec().Weights == canonical.Continuous }

const (
	// maxWeight keeps every sum of weights exact in a float64.
	maxWeight = 1 << 52
	// maxLinks keeps the number of a slot within 32 bits, with room for rows to grow.
	maxLinks = 1 << 27
)

// MaxSweeps bounds a length of run that is asked for.
const MaxSweeps = 1_000_000

// Chains holds what all the chains of one graph and model share.
type Chains struct {
	*schedule
	observed *graph.Graph
	model    canonical.Model
	// Sweeps is the length of a run.
	Sweeps      int
	fixedLength bool
	// Mixing is set by [Chains.Tune].
	Mixing Mixing
}

// NewChains plans the chains of a model that has them, for a graph built for
// model.Need(). sweeps is the length of a run, or 0 to have it chosen.
func NewChains(g *graph.Graph, model canonical.Model, sweeps int) (*Chains, error) {
	if weight := g.Summary.TotalWeight; model.Spec().Weights == canonical.Integer && weight >= maxWeight {
		return nil, fault.Invalidf(fault.ConstraintOutOfRange, "the weights add up to %.3g, but can be kept exactly only below %.3g: "+
			"scale them down with `graph.weight_scale`, or use `constraints` CONSTRAINTS_AVERAGE", weight, float64(maxWeight)).
			With(fault.Value, weight).With(fault.Limit, maxWeight)
	}
	c := &Chains{schedule: newSchedule(g, model.Spec()), observed: g, model: model, Sweeps: sweeps, fixedLength: sweeps > 0}
	if links := c.sampleLinks(); links > maxLinks {
		return nil, fault.TooLargef(fault.EdgeLimit, "a sample would have about %d links, and a chain holds at most %d", links, maxLinks).
			With(fault.Value, links).With(fault.Limit, maxLinks)
	}
	if sweeps == 0 {
		c.Sweeps = defaultSweeps(c.spec, c.links)
	}
	return c, nil
}

// sampleLinks is about the most links that a sample or a chain holds.
func (c *Chains) sampleLinks() int64 { return max(c.links, int64(c.observed.EdgeCount())) }

// startRun returns a chain at the observed graph.
func (c *Chains) startRun(rng random) *chain {
	run := newChain(c.schedule, &c.observed.Nodes)
	run.random, run.network = rng, newNetwork(c.observed, c.schedule)
	if run.weights == nil {
		run.shuffleRows(&run.random) // see trade.exchangeSome
	}
	return run
}

// Null is the [ensemble.Null] of graphs with the observed graph's constraints.
type Null struct {
	*Chains
	// fit is nil unless the weights are real.
	fit  *canonical.Fit
	seed uint64
	// hub is the graph from which every sample's run starts.
	hub *network
}

// hubStream is the random stream of the run to the hub. Sample i has the stream i.
const hubStream = math.MaxUint64

// Start runs a chain from the observed graph to the hub of a seed. fit is the
// graph's own if [NeedsFit], and is otherwise not used.
func (c *Chains) Start(ctx context.Context, fit *canonical.Fit, seed uint64, report progress.Func) (*Null, error) {
	if c.spec.Weights != canonical.Continuous {
		fit = nil
	}
	run := c.startRun(newRandom(seed, hubStream))
	err := run.run(ctx, c.Sweeps, func(done float64) { report.Report(progress.Event{Phase: "shuffle", Fraction: done}) })
	if err != nil {
		return nil, err
	}
	return &Null{Chains: c, fit: fit, seed: seed, hub: run.network}, nil
}

// Nodes implements [ensemble.Null].
func (n *Null) Nodes() *graph.Nodes { return &n.observed.Nodes }

// Traits implements [ensemble.Null].
func (n *Null) Traits() statistic.Traits { return n.spec.Traits() }

// Kept implements [ensemble.Null].
func (n *Null) Kept() statistic.Constraints { return Kept(n.model) }

// Parts implements [ensemble.Null]. A chain holds its whole graph.
func (n *Null) Parts() int { return 1 }

// NewSampler implements [ensemble.Null].
func (n *Null) NewSampler() ensemble.Sampler { return sampler{n, newChain(n.schedule, n.Nodes())} }

type sampler struct {
	null  *Null
	chain *chain
}

func (s sampler) Append(ctx context.Context, edges *ensemble.Edges, sample uint64, _ int) error {
	s.chain.copyFrom(s.null.hub)
	s.chain.random = newRandom(s.null.seed, sample)
	if err := s.chain.run(ctx, s.null.Sweeps, nil); err != nil {
		return err
	}
	s.chain.appendEdges(edges, s.null.fit)
	return nil
}
