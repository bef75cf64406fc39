package blockmodel

import (
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

// Posterior is a sample of partitions, which scores any pair of nodes. Its
// methods are safe for concurrent use.
type Posterior struct {
	*record
	kind  Model
	model *chain.Model
	// ranked is the search that sampling last made for its query.
	ranked Ranking
}

// Samples is a [Posterior] as plain data, without its graph and diagnostics.
type Samples struct {
	Model Model
	// Chains holds the same number of partitions for each chain.
	Chains [][]Partition
	// ErrorScale is the ratio of a score's standard error to its standard deviation
	// between chains, which depends on how well they mixed.
	ErrorScale float64
}

// Samples returns what [Restore] needs. It shares the partitions, which nothing may change.
func (p *Posterior) Samples() Samples {
	s := Samples{Model: p.kind, Chains: make([][]Partition, len(p.tracks)), ErrorScale: p.errorScale}
	for c, t := range p.tracks {
		for _, draw := range t.draws {
			s.Chains[c] = append(s.Chains[c], draw.Group)
		}
	}
	return s
}

// Restore returns a posterior that scores as the one that gave the samples, in O(draws x (edges + groups^2)).
// If g has other links than the graph that was sampled, the partitions stay and their blocks are counted anew.
func Restore(ctx context.Context, g *graph.Graph, s Samples) (*Posterior, error) {
	if err := s.validateFor(g); err != nil {
		return nil, err
	}
	if err := cost.Scratch(ctx, "block tables", s.memory(g)); err != nil {
		return nil, err
	}
	p := &Posterior{record: &record{tracks: make([]track, len(s.Chains))}, kind: s.Model, model: families[s.Model].bind(g).(flatTarget).Model}
	err := parallel.For(ctx, len(s.Chains), func(_, c int) error {
		t := &p.tracks[c]
		for _, partition := range s.Chains[c] {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			t.state, t.draws = []Partition{partition}, append(t.draws, chain.New(p.model, partition, nil).Draw())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.Diagnostics.Chains = len(s.Chains)
	p.diagnose()
	p.errorScale = s.ErrorScale
	return p, nil
}

// memory bounds the bytes that [Restore] and a later [Posterior.Rank] need.
func (s *Samples) memory(g *graph.Graph) int64 {
	nodes, edges, most := int64(g.NodeCount), int64(g.EdgeCount()), int64(0)
	total := chain.ModelMemory(nodes, edges) + 16*edges
	for _, partition := range slices.Concat(s.Chains...) {
		groups := int64(slices.Max(partition)) + 1
		if g.Bipartite() { // a label may be used on both sides
			groups = min(2*groups, chain.MaxGroups)
		}
		most = max(most, groups)
		total += chain.DrawMemory(nodes, groups) + 4*nodes
	}
	return total + int64(min(len(s.Chains), runtime.GOMAXPROCS(0)))*chain.Memory(nodes, most)
}

// Memory returns about the bytes that the posterior holds, beside its graph.
func (p *Posterior) Memory() int64 {
	nodes := int64(p.model.Graph.NodeCount)
	total := chain.ModelMemory(nodes, int64(p.model.Graph.EdgeCount()))
	for _, draw := range p.Draws() {
		total += chain.DrawMemory(nodes, int64(len(draw.Sizes)))
	}
	return total
}

func (s *Samples) validateFor(g *graph.Graph) error {
	if err := (&Settings{Model: s.Model}).validateFor(g, Query{}); err != nil {
		return err
	}
	if len(s.Chains) < 2 || len(s.Chains) > MaxChains || !(s.ErrorScale > 0) || math.IsInf(s.ErrorScale, 0) {
		return fault.Invalidf(fault.ColumnLengths, "saved partitions need from 2 to %d chains and a positive error scale", MaxChains)
	}
	for c, partitions := range s.Chains {
		if len(partitions) == 0 || len(partitions) != len(s.Chains[0]) {
			return fault.Invalidf(fault.ColumnLengths, "chain %d has %d partitions, and the first has %d", c, len(partitions), len(s.Chains[0]))
		}
		for _, partition := range partitions {
			if len(partition) != g.NodeCount {
				return fault.Invalidf(fault.ColumnLengths, "a partition has %d entries for %d nodes", len(partition), g.NodeCount)
			}
			if top := slices.Max(partition); top >= chain.MaxGroups {
				return fault.Invalidf(fault.IndexOutOfRange, "a partition has the group %d, but at most %d groups", top, chain.MaxGroups)
			}
		}
	}
	return nil
}
