package predict

import (
	"runtime"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/graph"
)

// Estimate returns the cost of [Fit] and of answering its query. Of the
// query's pairs it reads only the number.
func Estimate(nodes, edges int64, s Settings, q blockmodel.Query) blockmodel.Cost {
	if s.Method == SBM || s.Method == DCSBM {
		return blockmodel.Estimate(nodes, edges, s.blockSettings(), q)
	}
	n, m := float64(max(nodes, 1)), float64(edges)
	threads := float64(runtime.GOMAXPROCS(0))
	scored, kept := n*n, 0.0
	if len(q.Pairs) > 0 {
		scored, kept = float64(len(q.Pairs)), float64(len(q.Pairs))
	} else if q.Top > 0 {
		scored, kept = min(n*n, 2*shortlistSize(n, m, q.Top)+m), 4*min(n*n, float64(q.Top))
	}
	batch := min(scored, maxBatch)
	memory := float64(graph.BuildMemory(nodes, edges)) + 64*n + 32*m + 96*kept
	memory += min(threads, scored/minBatch+1) * (48*n + batch*describedBytes)
	if q.Top > 0 {
		memory += 32 * scored
	}
	work := scored * (2e-7 + 2e-8*min(2*m/n, maxNeighbours))
	if s.Method == Stacked {
		_, most := learnerCounts(nodes, edges, s.Sampling)
		learners, one := float64(most), estimateLearner(nodes, edges)
		// A thinned draw keeps one of its two tables, and its groups squared stay under a quarter of the nodes plus links.
		draw := 256 + 2*n + 4*min(n*n, 1024+(n+m)/4, chain.MaxGroups*chain.MaxGroups)
		memory += min(threads, learners)*float64(one.Memory) + learners*2*foldCount*foldDraws*draw
		work += learners * (one.Work + 1e-7*scored)
	}
	return blockmodel.Cost{Memory: int64(memory), Work: work}
}

// describedBytes bounds what a thread holds for each pair of its batch: features, tallies, and rows and pairs that wait.
const describedBytes = 4*maxColumns + 256

// estimateLearner returns the cost of training one learner, apart from the draws that it keeps.
func estimateLearner(nodes, edges int64) blockmodel.Cost {
	settings := blockmodel.Settings{Chains: 1, Sweeps: (burnInFolds + foldCount) * foldSweeps(nodes, edges)}
	sampling := blockmodel.Estimate(nodes, edges, settings, blockmodel.Query{Pairs: make([]Pair, 1)})
	examples := (1+2*negativeRatio)*min(edges, maxPositives) + 2*minNegatives
	return blockmodel.Cost{
		Memory: sampling.Memory + graph.BuildMemory(nodes, edges) + 48*edges + examples*describedBytes,
		Work:   2*sampling.Work + 3e-6*float64(examples),
	}
}
