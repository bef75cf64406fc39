package stacked

import (
	"context"
	"math/rand/v2"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/features"
	"github.com/graphodds/graphodds/internal/linkpred/stacked/net"
)

// learnerTask names a learner's random stream.
type learnerTask struct{ Seed, Index uint64 }

// trainer holds what the learners of one model share.
type trainer struct {
	linkpred.Data
	describer *features.Describer
	// keys names each node for the folds, and stays with it from one warm start to the next.
	keys []int32
	// earlier holds the learners to start from, and index each node's index among theirs.
	earlier []learner
	index   []int32
}

func newTrainer(ctx context.Context, d linkpred.Data, warm *linkpred.WarmStart) (*trainer, error) {
	layout, err := features.NewLayout(ctx, d.Graph)
	if err != nil {
		return nil, err
	}
	t := &trainer{Data: d, keys: make([]int32, d.Graph.NodeCount)}
	for i := range t.keys {
		t.keys[i] = int32(i)
	}
	if d.Events != nil {
		t.Events = features.Chronological(d.Events)
	}
	if t.describer, err = features.New(ctx, t.Data, layout); err != nil {
		return nil, err
	}
	if warm != nil {
		err = t.resume(warm)
	}
	return t, err
}

// train fits one learner, and calls advance with each share of the work that it has done.
func (t *trainer) train(ctx context.Context, task learnerTask, advance func(share float64)) (l learner, err error) {
	random := rand.New(rand.NewPCG(task.Seed, task.Index))
	holdouts := [questionCount][]holdout{atRandom: {t.randomHoldout()}, untested: t.untestedHoldouts(random), later: t.laterHoldouts()}
	earlier := t.earlierLearner(task.Index, foldCount+len(holdouts[later]))
	if err := t.fitModels(ctx, &l, earlier, holdouts[later], random, advance); err != nil {
		return l, err
	}
	for q := range questionCount {
		examples, starts := net.Examples{Columns: t.describer.Columns() + modelColumns, Thinning: 1}, make([]net.Net, 1)
		if q == atRandom && t.Graph.EdgeCount() <= crossFitLinks {
			starts = make([]net.Net, foldCount)
		}
		if earlier != nil && len(earlier.Nets[q]) == len(starts) {
			starts, examples.Thinning = earlier.Nets[q], min(1+t.Graph.EdgeCount()/maxPositives, maxThinning)
		}
		for at, h := range holdouts[q] {
			if err := t.addExamples(ctx, &examples, &l, q, at, h, maxPositives/examples.Thinning/len(holdouts[q]), random); err != nil {
				return l, err
			}
		}
		if len(examples.Positive) == 0 && q != atRandom {
			continue // too little data for such a holdout
		}
		if l.Nets[q], err = net.Train(ctx, examples, starts, random); err != nil {
			return l, err
		}
	}
	advance(1 - startShare - foldsShare)
	return l, nil
}

// earlierLearner returns the learner that one with so many graphs can start from, if any.
func (t *trainer) earlierLearner(index uint64, graphs int) *learner {
	if index >= uint64(len(t.earlier)) {
		return nil
	}
	l, e := &t.earlier[index], newEffort(int64(t.Graph.NodeCount), int64(t.Graph.EdgeCount()))
	if l.Blocks.Models != len(e.models) || l.Blocks.graphs() != graphs || (l.Vectors != nil) != isDense(t.Graph) {
		return nil
	}
	return l
}

// startShare is about how much of a new learner's time goes to starting its
// chains, and foldsShare how much to its models after that.
const startShare, foldsShare = 0.45, 0.3

// fitModels takes one chain of each block model through the pasts, earliest
// first, and then through the folds. It fits vectors to each of those graphs.
func (t *trainer) fitModels(ctx context.Context, l, earlier *learner, pasts []holdout, random *rand.Rand, advance func(float64)) error {
	g, graphs := t.Graph, foldCount+len(pasts)
	e := newEffort(int64(g.NodeCount), int64(g.EdgeCount()))
	if isDense(g) {
		l.Vectors = make([]vectors, graphs)
	}
	l.Salt = random.Uint64()
	if earlier != nil {
		l.Salt, e = earlier.Salt, e.warm()
	}
	chains, draws := make([]movingChain, len(e.models)), make([]*blockmodel.Draw, graphs*len(e.models)*e.draws)
	for step := range graphs {
		k := (step + foldCount) % graphs
		var part *graph.Graph
		if k < foldCount {
			part = pairs.Subgraph(g, func(p linkpred.Pair) bool { return l.foldOf(t.keys, p, g.Directed) != k })
		} else {
			part = pasts[k-foldCount].seen().Graph
		}
		for m := range chains {
			c := &chains[m]
			if c.model, c.random = e.models[m], random; earlier != nil {
				c.Final = earlier.Blocks.partition(earlier.Blocks.last(k, m), t.index)
			}
			found, err := c.visit(ctx, part, e)
			if err != nil {
				return err
			}
			copy(draws[(k*len(chains)+m)*e.draws:], found)
		}
		if l.Vectors != nil {
			// Vectors would remember the links of another fold, so they start anew or from the same fold.
			start, epoch := vectors(nil), 0
			if earlier != nil {
				start, epoch = earlier.Vectors[k], vectorEpochs-1
			}
			l.Vectors[k] = newVectors(g.NodeCount, start, t.index, random)
			if err := l.Vectors[k].fit(ctx, part, epoch, random); err != nil {
				return err
			}
		}
		share := foldsShare / float64(graphs)
		if step == 0 {
			share += startShare
		}
		advance(share)
	}
	l.Blocks, l.Chain = newBlocks(g.NodeCount, len(chains), draws, graphs), chains[len(chains)-1].chainRecord
	return nil
}
