// Package blockmodel scores the links of a graph by averaging over stochastic
// block models (Guimerà and Sales-Pardo, 2009,
// https://doi.org/10.1073/pnas.0908366106). [Sample] runs the chains and
// returns a [Posterior], which scores any pair. Weights are ignored.
//
// Results depend on the graph, the settings and the query, but not on the
// number of threads or machines.
package blockmodel

import (
	"fmt"
	"math"
	"time"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

// Schedule says how chains are started, spaced and stopped.
type Schedule int

const (
	// Adaptive runs independent chains until they agree and meet a target error, or a budget ends.
	Adaptive Schedule = iota
	// Classic takes 10,000 spaced Metropolis samples from copies of one equilibrated chain.
	Classic
)

// Limits on a request.
const (
	MaxChains = 256
	// MaxClassicNodes limits [Classic], which starts with a group for every node.
	MaxClassicNodes = chain.MaxGroups
)

// Settings controls sampling. The zero value of a field means its default.
type Settings struct {
	Model    Model
	Schedule Schedule
	// Seed is used as given, 0 included.
	Seed uint64
	// Chains defaults to 8, or 4 for a large graph. One chain gives no
	// standard errors, and is allowed only with Sweeps.
	Chains int
	// TargetError is the root mean square standard error of the query's rows at
	// which sampling stops. It defaults to a small share of their scores.
	TargetError float64
	// MaxRounds and TimeBudget replace the default budget of work. TimeBudget also
	// covers the chains' start and the query's rows, and is refused if those alone would
	// overrun it. A run that the clock ended is reproduced by setting MaxRounds to its rounds.
	MaxRounds  int
	TimeBudget time.Duration
	// Sweeps, if positive, runs each chain for exactly that long, in one round and with no stopping test.
	Sweeps int
	// Start holds partitions for the chains to start from, in turn, such as
	// [Posterior.Final] of a similar graph on the same nodes.
	Start []Partition
	// Spreader, if set, runs the chains' rounds elsewhere, through [Task].
	Spreader parallel.Spreader
}

type (
	// Partition gives each node's group.
	Partition = chain.Partition
	// Draw is one sampled partition with its block tables.
	Draw = chain.Draw
)

// Query names the rows whose error decides when to stop: Pairs if there are
// any, else the Top missing and spurious links if Top is positive, else all pairs.
type Query struct {
	Top   int
	Pairs []Pair
}

// Validate checks the settings that do not depend on the graph.
func (s *Settings) Validate() error {
	switch {
	case s.Model != SBM && s.Model != DCSBM:
		return fault.Setting("method", int(s.Model), "sbm or dcsbm")
	case s.Schedule != Adaptive && s.Schedule != Classic:
		return fault.Setting("schedule", int(s.Schedule), "adaptive or classic")
	case s.Chains < 0 || s.Chains > MaxChains || s.Chains == 1 && s.Sweeps == 0:
		return fault.Setting("chains", s.Chains, fmt.Sprintf("from 2 to %d", MaxChains))
	case !(s.TargetError >= 0) || math.IsInf(s.TargetError, 0):
		return fault.Setting("target_error", s.TargetError, "a positive number")
	case s.TargetError > 0 && s.Schedule == Classic:
		return fault.Setting("target_error", s.TargetError, "left out with the classic schedule, which takes a fixed number of samples")
	case s.MaxRounds < 0:
		return fault.Setting("max_rounds", s.MaxRounds, "positive")
	case s.TimeBudget < 0:
		return fault.Setting("time_budget", s.TimeBudget, "positive")
	case s.Sweeps < 0:
		return fault.Setting("sweeps", s.Sweeps, "positive")
	}
	return nil
}

func (s *Settings) validateFor(g *graph.Graph, q Query) error {
	switch {
	case g.NodeCount < 2:
		return fault.Invalidf(fault.TooFewNodes, "a block model needs at least 2 nodes, but the graph has %d", g.NodeCount)
	case g.PairCount() == 0:
		return fault.Invalidf(fault.TooFewNodes, "one side of the bipartite graph has no nodes")
	case s.Schedule == Classic && g.NodeCount > MaxClassicNodes:
		return fault.TooLargef(fault.TooManyNodes,
			"the classic schedule takes at most %d nodes, but the graph has %d: use the adaptive schedule", MaxClassicNodes, g.NodeCount)
	case q.Top < 0:
		return fault.Setting("top", q.Top, "positive")
	}
	for _, start := range s.Start {
		if len(start) != g.NodeCount {
			return fault.Invalidf(fault.ColumnLengths, "a starting partition has %d entries for %d nodes", len(start), g.NodeCount)
		}
	}
	if err := s.Validate(); err != nil {
		return err
	}
	return validatePairs(g, q.Pairs)
}
