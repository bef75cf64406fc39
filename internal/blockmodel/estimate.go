package blockmodel

import (
	"math"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
)

// Cost is what a call may need, beside its graph.
type Cost struct {
	// Memory is in bytes.
	Memory int64
	// Work is in processor seconds, should the run last until its budget ends.
	Work float64
}

// Estimate returns the cost of [Sample] and of scoring its query. Of the
// query's pairs it reads only the number.
func Estimate(nodes, edges int64, s Settings, q Query) Cost {
	e := effort{float64(max(nodes, 2)), float64(edges), float64(s.chains(nodes))}
	groups := typicalGroups(e.nodes, e.edges)
	perSweep := chain.SweepSeconds(e.nodes, e.edges, groups) * e.chains
	work := e.budget(&s)
	switch {
	case s.Sweeps > 0:
		work = perSweep * float64(s.Sweeps)
	case s.TimeBudget > 0:
		work = s.TimeBudget.Seconds() * e.chains
	case s.MaxRounds > 0:
		growing := perSweep * float64(4*e.firstSweeps()) * math.Pow(1+roundGrowth, float64(s.MaxRounds))
		work = min(growing, maxRoundSeconds*e.chains*float64(s.MaxRounds))
	}
	draws := e.chains * float64(e.draws(int(min(work/perSweep, 1e12)), groups))
	rows := float64(len(q.Pairs))
	memory := 2 * draws * float64(chain.DrawMemory(nodes, int64(groups)))
	memory += 64*(rows+e.edges+e.nodes*e.chains) + 200*min(float64(q.Top), e.nodes*e.nodes)
	if rows == 0 && q.Top == 0 {
		rows = e.nodes * e.nodes / 2
	}
	return Cost{Memory: chain.ModelMemory(nodes, edges) + int64(memory), Work: work + 1e-9*rows*draws}
}
