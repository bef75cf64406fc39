package stacked

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/features"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/net"
	"github.com/graphodds/graphodds/internal/progress"
)

// stack averages the log odds of learners that share no random numbers, so that their spread gives its error.
type stack struct {
	learners []learner
	keys     []int32
	tested   []bool
	// widening makes two standard errors a 95% interval, although few learners estimate them.
	widening    float64
	diagnostics *linkpred.Diagnostics
	// hubs indexes one draw of each of the first learners.
	hubs func() []*hubIndex
}

// model is a stack with the graph that it is asked about.
type model struct {
	*stack
	linkpred.Ranker
	describer *features.Describer
	// twins names, for a node whose links are mostly newer than the learners, the node whose groups and vectors it borrows.
	twins map[int32]int32
}

func newStack(g *graph.Graph, tested []bool, keys []int32, learners []learner) *stack {
	s := &stack{learners: learners, keys: keys, tested: tested}
	s.widening = distuv.StudentsT{Sigma: 1, Nu: float64(len(learners) - 1)}.Quantile(0.975) / 2
	s.hubs = sync.OnceValue(func() []*hubIndex { return indexHubs(g, learners) })
	first := learners[0].Chain
	s.diagnostics = &linkpred.Diagnostics{Rounds: len(learners), Sweeps: first.Sweeps, Best: first.Final}
	for _, l := range learners {
		s.diagnostics.Chains += l.Blocks.Models
		s.diagnostics.Draws += len(l.Blocks.Sizes)
		if len(l.Chain.Trace.Sweep) > 0 {
			s.diagnostics.Traces = append(s.diagnostics.Traces, l.Chain.Trace)
		}
	}
	return s
}

func (s *stack) on(describer *features.Describer, report progress.Func) *model {
	m := &model{stack: s, describer: describer}
	m.Network, m.Batch, m.Candidates, m.Report = describer.Network, m.score, m.candidates, report
	return m
}

func (m *model) Diagnostics() *linkpred.Diagnostics { return m.diagnostics }

func (m *model) Changed(ctx context.Context, added, removed []linkpred.Pair) (linkpred.Model, error) {
	changed := m.on(m.describer.Edit(added, removed), nil)
	changed.twins = map[int32]int32{}
	maps.Copy(changed.twins, m.twins)
	links := changed.Network.Any
	isNew := func(i int32) bool { return len(links.Row(i)) > 2*links.Base.Degree(int(i)) }
	var ends []int32
	for _, p := range added {
		ends = append(ends, p.Source, p.Target)
	}
	slices.Sort(ends)
	for _, i := range slices.Compact(ends) {
		if isNew(i) {
			changed.twins[i] = changed.describer.Twin(i, func(j int32) bool { return !isNew(j) })
		}
	}
	return changed, ctx.Err()
}

// twin returns the node by whose groups and vectors a node is judged.
func (m *model) twin(i int32) int32 {
	if twin, ok := m.twins[i]; ok {
		return twin
	}
	return i
}

func (m *model) score(ctx context.Context, rows []linkpred.Row) error {
	batch := make([]linkpred.Pair, len(rows))
	for at, row := range rows {
		batch[at] = row.Pair
	}
	b, err := m.describer.Describe(ctx, batch, 0)
	if err != nil {
		return err
	}
	count, hidden := float64(len(m.learners)), make([]net.Row, 2)
	for at := range rows {
		if at%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		p, mean, squares := b.Pairs[at], 0.0, 0.0
		// The blocks saw the links that there were at training, whatever was edited since.
		seen := rows[at].Observed
		if m.Network.Out.Edited(p.Source) {
			seen = pairs.Linked(m.Network.Graph, p)
		}
		for done := range m.learners { // Welford's update
			logit := float64(m.logit(&m.learners[done], b, at, rows[at].Observed, seen, hidden))
			change := logit - mean
			mean += change / float64(done+1)
			squares += change * (logit - mean)
		}
		score := net.Logistic(mean)
		rows[at].Score, rows[at].StdError = score, score*(1-score)*m.widening*math.Sqrt(squares/(count*(count-1)))
	}
	return nil
}

// logit returns one learner's log odds for a pair of a batch. It averages over
// the folds, unless the pair is a link that all but one of them have seen.
func (m *model) logit(l *learner, b *features.Batch, at int, linked, seen bool, hidden []net.Row) float32 {
	p, q := b.Pairs[at], atRandom
	switch {
	case !pairs.IsTested(m.tested, p) && l.Nets[untested] != nil:
		q = untested
	case !linked && l.Nets[later] != nil:
		q = later
	}
	own := l.foldOf(m.keys, p, m.Network.Graph.Directed)
	n := l.Nets[q][own%len(l.Nets[q])]
	hidden[0] = n.Start()
	if n.Add(&hidden[0], 0, b.Row(at)); q == untested {
		return n.Finish(hidden)
	}
	first, count := 0, foldCount
	if seen {
		first, count = own, 1
	} else if !linked && len(m.twins) > 0 { // a new link chose its ends' twins, so they must not judge it
		p = linkpred.Pair{Source: m.twin(p.Source), Target: m.twin(p.Target)}
	}
	var sum float32
	var columns [modelColumns]float32
	for fold := first; fold < first+count; fold++ {
		offset := l.describe(columns[:], fold, p, b.Degrees[at], m.Network.Graph.Directed)
		hidden[1] = hidden[0]
		n.Add(&hidden[1], b.Columns, columns[:])
		sum += offset + n.Finish(hidden[1:])
	}
	return sum / float32(count)
}

func (m *model) candidates(node int32, count int, admit func(int32) bool) []int32 {
	if g := m.Network.Graph; g.NodeCount+g.EdgeCount() > largeGraph {
		count -= count / 3 // scores are less noisy here, so fewer candidates find the best
	}
	targets := m.describer.Candidates(node, count, admit)
	for _, index := range m.hubs() {
		targets = index.appendBest(targets, m.twin(node), count, admit)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
