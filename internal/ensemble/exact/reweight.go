package exact

import (
	"context"
	"math"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/statistic"
)

// reweightingSweeps is the default length of a run that moves only weight.
const reweightingSweeps = 16

// reweighting is the [ensemble.Null] of graphs with the observed links and strengths.
//
// Real weights drawn from a fit have the right means, but hold the noise of the strengths
// twice, which biases any figure that is not linear in them. Given the links, however, strengths are
// sufficient statistics, and exponential weights are uniform among those that have them. Trades that
// only redraw splits sample that law, on weights counted in very small units.
type reweighting struct {
	*Null
	unit float64
	// sets holds a chain for each set of links with strengths of its own.
	sets []*Null
}

// GivenLinks returns the null model that keeps the observed links and strengths, or nil if n already keeps strengths or has none.
func (n *Null) GivenLinks(ctx context.Context) (ensemble.Null, error) {
	if n.fit == nil {
		return nil, nil
	}
	g := n.observed
	_, exponent := math.Frexp(g.Summary.TotalWeight)
	r := &reweighting{Null: n, unit: math.Ldexp(2.0/maxWeight, exponent)}
	// The chain needs only the traits of a model, and its weights are whole numbers of units.
	spec := &canonical.Spec{Directed: n.spec.Directed, Bipartite: n.spec.Bipartite, Weights: canonical.Integer, Keeps: r.Kept() &^ statistic.ReciprocatedDegrees}
	sweeps := reweightingSweeps
	if n.fixedLength {
		sweeps = n.Sweeps
	}
	// In a reciprocal model set 0 holds the one-way links, and set 1 the reciprocated ones.
	for set := range 1 + indicator(n.spec.Reciprocal()) {
		in := graph.Input{Nodes: g.Nodes, Declared: n.model.Need().Shape, Weights: []float64{}}
		for e := range g.Edges() {
			if !n.spec.Reciprocal() || indicator(g.In.Weight(int(e.Source), int(e.Target)) > 0) == set {
				in.Sources, in.Targets = append(in.Sources, uint32(e.Source)), append(in.Targets, uint32(e.Target))
				in.Weights = append(in.Weights, r.units(e.Weight))
			}
		}
		if len(in.Sources) == 0 {
			continue
		}
		links, err := graph.Build(ctx, in, n.model.Need())
		if err != nil {
			return nil, err
		}
		chains := &Chains{schedule: newSchedule(links, spec), observed: links, Sweeps: sweeps}
		chains.fixedLinks = true
		null, err := chains.Start(ctx, nil, ensemble.Scramble(n.seed+uint64(set)), nil)
		if err != nil {
			return nil, err
		}
		r.sets = append(r.sets, null)
	}
	return r, nil
}

func (r *reweighting) units(weight float64) float64 { return max(math.Ceil(weight/r.unit), 1) }

func (r *reweighting) Kept() statistic.Constraints { return r.Null.Kept() | statistic.Strengths }

func (r *reweighting) Cost() cost.Estimate {
	return EstimateGivenLinks(int64(r.observed.NodeCount), int64(r.observed.EdgeCount()))
}

// EstimateGivenLinks is the cost of a sample of [Null.GivenLinks], with the memory of a sampler.
func EstimateGivenLinks(nodes, links int64) cost.Estimate {
	return Estimate(canonical.UMCM, nodes, links, reweightingSweeps)
}

func (r *reweighting) NewSampler() ensemble.Sampler {
	s := reweighter{reweighting: r}
	for _, set := range r.sets {
		s.samplers = append(s.samplers, set.NewSampler())
	}
	return s
}

type reweighter struct {
	*reweighting
	samplers []ensemble.Sampler
}

func (s reweighter) Append(ctx context.Context, edges *ensemble.Edges, sample uint64, _ int) error {
	from := edges.Len()
	for _, sampler := range s.samplers {
		if err := sampler.Append(ctx, edges, sample, 0); err != nil {
			return err
		}
	}
	// Only the change is in units, so a weight that did not move is exactly the observed one.
	for e := from; e < edges.Len(); e++ {
		observed := s.observed.Out.Weight(int(edges.Sources[e]), int(edges.Targets[e]))
		edges.Weights[e] = observed + (edges.Weights[e]-s.units(observed))*s.unit
	}
	return nil
}
