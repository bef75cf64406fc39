package predict

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/pairs"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

var (
	foldCount  = 5
	foldDraws  = 8
	foldSweeps = 100
	allFolds   = false
)

// folding gives every pair, linked or not, to one fold, and scores it with
// block models that never saw that fold's links. A sampled partition bends
// towards each link it sees, and a learner trained on such scores would trust
// them far too much.
type folding struct {
	Salt  uint64
	Folds []fold
}

// fold holds draws for a graph without some of its links.
type fold struct {
	Plain, Corrected []*blockmodel.Draw
	Spectrum         spectrum
}

// foldOf mixes a pair's bits as SplitMix64 does.
func (f *folding) foldOf(p Pair) int {
	x := pairs.Key(p) + f.Salt
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return int(x >> 32 * uint64(len(f.Folds)) >> 32)
}

// sampleFolds also returns the diagnostics of each fold's degree-corrected chain.
func sampleFolds(ctx context.Context, g *graph.Graph, random *rand.Rand) (*folding, []blockmodel.Diagnostics, error) {
	f := &folding{Salt: random.Uint64(), Folds: make([]fold, foldCount)}
	var diagnostics []blockmodel.Diagnostics
	ctx = parallel.WithThreads(ctx, 1)
	for k := range f.Folds {
		rest, err := pairs.Graph(ctx, g, slices.DeleteFunc(pairs.Links(g), func(p Pair) bool { return f.foldOf(p) == k }))
		if err != nil {
			return nil, nil, err
		}
		sample := func(model blockmodel.Model) (*blockmodel.Posterior, error) {
			settings := blockmodel.Settings{Model: model, Seed: random.Uint64(), Chains: 1, Sweeps: foldSweeps}
			return blockmodel.Sample(ctx, rest, settings, blockmodel.Query{}, nil)
		}
		plain, err := sample(blockmodel.SBM)
		if err != nil {
			return nil, nil, err
		}
		corrected, err := sample(blockmodel.DCSBM)
		if err != nil {
			return nil, nil, err
		}
		f.Folds[k] = fold{thin(plain.Draws()), thin(corrected.Draws()), newSpectrum(rest, random)}
		diagnostics = append(diagnostics, corrected.Diagnostics)
	}
	return f, diagnostics, nil
}

// thin keeps what scoring needs of a few evenly spaced draws, the last among them.
func thin(draws []*blockmodel.Draw) []*blockmodel.Draw {
	kept := make([]*blockmodel.Draw, min(foldDraws, len(draws)))
	for i := range kept {
		d := draws[(i+1)*len(draws)/len(kept)-1]
		kept[i] = &blockmodel.Draw{Group: d.Group, Sizes: d.Sizes, Rates: d.Rates}
	}
	return kept
}

// describe fills in the block columns of a batch, and sets offsets to the mean
// log odds of the two models, from which a learner starts.
func (f *folding) describe(batch []Pair, to *features, offsets []float32) {
	members := make([][]int32, len(f.Folds))
	for at, pair := range batch {
		k := f.foldOf(pair)
		members[k] = append(members[k], int32(at))
	}
	plain, corrected := make([]float32, len(batch)), make([]float32, len(batch))
	for k, fold := range f.Folds {
		meanRates(fold.Plain, batch, members[k], plain)
		meanRates(fold.Corrected, batch, members[k], corrected)
		for _, at := range members[k] {
			fold.Spectrum.describe(batch[at], to.row(int(at))[2:blockColumns])
		}
	}
	for at := range batch {
		row := to.row(at)
		row[0] = roughLog(plain[at] / (1 - plain[at] + math.SmallestNonzeroFloat32))
		row[1] = roughLog(corrected[at] * to.degrees[at])
		offsets[at] = (row[0] + row[1]) / 2
	}
}

func meanRates(draws []*blockmodel.Draw, batch []Pair, members []int32, means []float32) {
	share := 1 / float32(len(draws))
	for _, d := range draws {
		group, rates, groups := d.Group, d.Rates, len(d.Sizes)
		for _, at := range members {
			pair := batch[at]
			means[at] += share * rates[int(group[pair.Source])*groups+int(group[pair.Target])]
		}
	}
}
