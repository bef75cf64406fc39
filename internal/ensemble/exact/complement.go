package exact

import (
	"math/rand/v2"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/graph"
)

// support is the pairs that can be linked, given which nodes have links at all. The degrees of a graph,
// one-way and mutual alike, determine those of its complement within the support. So a binary graph
// that has most of these links is shuffled by moving the fewer that it lacks.
type support struct{ sources, targets []int32 }

// denseSupport returns the support of g if its complement is the quicker to shuffle, and otherwise nil.
func denseSupport(g *graph.Graph, spec *canonical.Spec) *support {
	s, loops := new(support), 0
	for i := range g.NodeCount {
		sends, receives := g.Out.Degree(i) > 0, g.In.Degree(i) > 0
		if spec.Reciprocal() { // whose complement turns one-way links around
			sends, receives = sends || receives, sends || receives
		} else if spec.Bipartite {
			sends, receives = sends && !g.Second[i], receives && g.Second[i]
		}
		if sends {
			s.sources = append(s.sources, int32(i))
		}
		if receives {
			s.targets = append(s.targets, int32(i))
		}
		loops += int(indicator(sends && receives))
	}
	pairs := int64(len(s.sources))*int64(len(s.targets)) - int64(loops)
	if !spec.Directed && !spec.Bipartite {
		pairs /= 2
	}
	if spec.Weights == canonical.Integer || 2*int64(g.EdgeCount()) <= pairs {
		return nil
	}
	return s
}

// targetsOf returns the targets of the kth source, listing an undirected pair once. They may include the source.
func (s *support) targetsOf(k int, spec *canonical.Spec) []int32 {
	if spec.Directed || spec.Bipartite {
		return s.targets
	}
	return s.targets[k:]
}

// eachComplementLink is [eachLink] for the complement of g.
func (s *support) eachComplementLink(g *graph.Graph, spec *canonical.Spec, visit func(l layer, i, j int32, weight int64)) {
	for k, i := range s.sources {
		for _, j := range s.targetsOf(k, spec) {
			switch {
			case i == j || g.Out.Weight(int(i), int(j)) > 0:
			case !spec.Directed:
				visit(mutual, i, j, 1)
			case !spec.Reciprocal() || g.In.Weight(int(i), int(j)) > 0:
				visit(outgoing, i, j, 1)
			case i < j:
				visit(mutual, i, j, 1)
			}
		}
	}
}

// appendComplement adds the links that the chain's graph lacks, with real weights from fit unless that is nil.
func (c *chain) appendComplement(edges *ensemble.Edges, fit *canonical.Fit) {
	if c.layer = mutual; c.spec.Directed {
		c.layer = outgoing
	}
	c.rivals = c.rivalsOf[c.layer]
	rng := rand.New(&c.random)
	for k, i := range c.support.sources {
		c.setAnchor(i)
		for _, j := range c.support.targetsOf(k, c.spec) {
			// A pair that is unlinked here is mutual there, and one that is linked one way is linked the other.
			h := c.anchor.holds(j)
			if h != nothing && (h == itself || c.layerOf(h) != incoming) {
				continue
			}
			edges.Sources, edges.Targets = append(edges.Sources, uint32(i)), append(edges.Targets, uint32(j))
			if fit != nil {
				edges.Weights = append(edges.Weights, fit.Dyad(int(i), int(j)).DrawForward(rng, h == nothing))
			}
		}
	}
}
