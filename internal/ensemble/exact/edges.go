package exact

import (
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
)

// appendEdges adds the chain's graph to edges, with real weights from fit unless that is nil.
func (c *chain) appendEdges(edges *ensemble.Edges, fit *canonical.Fit) {
	if c.support != nil {
		c.appendComplement(edges, fit)
		return
	}
	if c.weights != nil && c.spec.Reciprocal() {
		c.appendSums(edges)
		return
	}
	for _, l := range []layer{mutual, outgoing} {
		from := edges.Len()
		c.appendLayer(edges, l)
		if fit != nil {
			c.drawWeights(edges, fit, from, l == mutual)
		}
	}
}

// appendLayer adds the links of one layer, with their weights if those are integers.
func (c *chain) appendLayer(edges *ensemble.Edges, l layer) {
	slots := 0
	for _, r := range c.rows[l] {
		slots += int(r.len())
	}
	if !c.spec.Directed {
		slots /= 2
	}
	// Every slot is written, and kept only if it counts, which needs one place more and no branch.
	n := edges.Len()
	end := n + slots + 1
	sources, targets := slices.Grow(edges.Sources, slots+1)[:end], slices.Grow(edges.Targets, slots+1)[:end]
	var weights []float64
	if c.weights != nil {
		weights = slices.Grow(edges.Weights, slots+1)[:end]
	}
	for i, r := range c.rows[l] {
		if c.nodes.OnSecond(i) {
			continue
		}
		above := int32(i)
		if c.spec.Directed || c.spec.Bipartite {
			above = -1
		}
		for k, slot := range c.slots[r.start:r.end] {
			sources[n], targets[n] = uint32(i), uint32(slot.column)
			if weights != nil {
				weights[n] = float64(c.weights[int(r.start)+k])
			}
			n += int(indicator(slot.column > above))
		}
	}
	if edges.Sources, edges.Targets = sources[:n], targets[:n]; weights != nil {
		edges.Weights = weights[:n]
	}
}

// appendSums adds links whose weight is a mutual weight plus a surplus.
func (c *chain) appendSums(edges *ensemble.Edges) {
	c.layer, c.rivals = outgoing, nil
	add := func(i int, at int32, weight int64) {
		edges.Sources, edges.Targets = append(edges.Sources, uint32(i)), append(edges.Targets, uint32(c.slots[at].column))
		edges.Weights = append(edges.Weights, float64(weight))
	}
	for i, r := range c.rows[mutual] {
		c.setAnchor(int32(i))
		first, out := edges.Len(), c.anchor.row
		for at := out.start; at < out.end; at++ {
			add(i, at, c.weights[at])
		}
		for at := r.start; at < r.end; at++ {
			if j := c.slots[at].column; c.anchor.holds(j) == inLayer {
				edges.Weights[first+int(c.anchor.marks[j].slot-out.start)] += float64(c.weights[at])
			} else {
				add(i, at, c.weights[at])
			}
		}
	}
}

// drawWeights draws real weights from the fit, for the edges from an index on.
func (c *chain) drawWeights(edges *ensemble.Edges, fit *canonical.Fit, from int, reciprocated bool) {
	rng := rand.New(&c.random)
	for e := from; e < edges.Len(); e++ {
		dyad := fit.Dyad(int(edges.Sources[e]), int(edges.Targets[e]))
		edges.Weights = append(edges.Weights, dyad.DrawForward(rng, reciprocated))
	}
}
