package stacked

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/features"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/vec"
)

// Cost implements [linkpred.Method]. What depends on the graph's density is
// asked for during training, through [cost.Scratch].
func (Method) Cost(size linkpred.Size, s linkpred.Settings, q linkpred.Query) cost.Estimate {
	nodes, edges := size.Nodes, size.Edges
	_, most := learnerCounts(nodes, edges, s.Sampling)
	learners, threads, e := int64(most), int64(cmp.Or(s.Threads, runtime.GOMAXPROCS(0))), newEffort(nodes, edges)
	graphs, questions := counts(size)
	describer, pairBytes := features.Memory(size), features.PairBytes(size)
	groups := int64(chain.StartGroups(int(nodes)))
	// A draw's groups squared stay under a quarter of the nodes plus links, and splits seldom double those of the start.
	draw := 2*nodes + min(4*nodes*nodes, 4096+nodes+edges, 16*groups*groups)
	kept := graphs * int64(len(e.models)*e.draws) * draw
	if 2*edges >= denseDegree*nodes {
		kept += graphs * nodes * nodeRows * 4 * vec.Width
	}
	sampling := chain.ModelMemory(nodes, edges) + chain.Memory(nodes, groups) + 8*(nodes+edges) + 32*draw + kept
	learner := max(sampling, 16*edges+examples(size)*pairBytes)
	if questions > 1 {
		learner += describer + 64*edges
	}
	total := linkpred.RankerCost(size, q, float64(pairBytes), pairSeconds(size))
	total.Memory = describer + learners*kept + max(total.Memory, min(threads, learners)*learner)
	total.Seconds += float64(learners) * learnerSeconds(size, s.WarmStart != nil)
	return total
}

// counts returns the most graphs that a learner has models of, and the most questions that it has nets for.
func counts(size linkpred.Size) (graphs, questions int64) {
	graphs, questions = foldCount, 1
	if size.Inputs.Has(linkpred.Times) {
		graphs, questions = graphs+periods, questions+1
	}
	if size.Inputs.Has(linkpred.Tested) {
		questions++
	}
	return graphs, questions
}

// examples bounds the examples of one question.
func examples(size linkpred.Size) int64 {
	positives := min(size.Edges, maxPositives)
	return positives + max(negativeRatio*positives, minNegatives)*(negativeRatio+proposalRatio)/negativeRatio
}

// pairSeconds returns a typical time to score a pair.
func pairSeconds(size linkpred.Size) float64 {
	return 2e-6 + 5e-8*min(2*float64(size.Edges)/float64(max(size.Nodes, 1)), 200)
}

// learnerSeconds returns a typical time to train a learner.
func learnerSeconds(size linkpred.Size, warm bool) float64 {
	// A start takes about as long as startSweeps sweeps, and a net netSeconds for each example.
	const startSweeps, sweepSeconds, netSeconds, vectorSeconds = 70, 5e-8, 3e-6, 2e-7
	graphs, questions := counts(size)
	e := newEffort(size.Nodes, size.Edges)
	sweeps := (burnIn + graphs) * int64(e.sweeps)
	if size.Nodes+size.Edges <= hugeGraph {
		sweeps += startSweeps
	}
	seconds := float64(len(e.models)) * float64(sweeps) * sweepSeconds * float64(4*size.Nodes+size.Edges)
	seconds += float64(questions*examples(size)) * (pairSeconds(size) + netSeconds)
	if 2*size.Edges >= denseDegree*size.Nodes {
		seconds += vectorSeconds * float64(vectorEpochs*graphs*size.Edges)
	}
	if warm {
		return seconds / 6
	}
	return seconds
}

func (m *model) Memory() int64 {
	bytes := m.describer.Memory() + int64(4*(1+indexedLearners)*len(m.keys))
	for _, l := range m.learners {
		bytes += int64(2 * (len(l.Blocks.Groups) + len(l.Chain.Final)))
		for _, rates := range l.Blocks.Rates {
			bytes += int64(4 * len(rates))
		}
		for _, v := range l.Vectors {
			bytes += int64(4 * vec.Width * len(v))
		}
		for _, n := range slices.Concat(l.Nets[:]...) {
			bytes += int64(4 * vec.Width * len(n.Rows))
		}
	}
	return bytes
}
