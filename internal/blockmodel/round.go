package blockmodel

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"sync"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
)

// roundKind says what a chain does in a round.
type roundKind int

const (
	sweepRound      roundKind = iota // the adaptive schedule's moves
	metropolisRound                  // the classic schedule's moves
	decayRound                       // one trial of its spacing
)

// roundTask is one round of one chain. Its result depends on nothing else but the graph.
type roundTask struct {
	Kind                 roundKind
	Corrected, Penalised bool
	Seed                 uint64
	Chain, Round         int
	// From is where the chain stands, or nil before its first round.
	From Partition
	// The chain takes the steps after Done, up to Until. It keeps a draw after
	// each step past KeepAfter whose number Stride divides.
	Done, Until, KeepAfter, Stride int
	// Spacing is the number of Metropolis attempts in a step of the classic schedule.
	Spacing int
}

type roundResult struct {
	Final Partition
	Draws []*Draw
	Trace Trace
	// DecayTime, in sweeps, is the only result of a decayRound.
	DecayTime float64
}

// worker runs rounds on one graph, and builds each model's tables once.
type worker struct {
	graph  *graph.Graph
	mu     sync.Mutex
	models map[[2]bool]*chain.Model
}

// Task returns the far end of [Settings.Spreader] for [Sample] and [Groups] on g.
// Each task carries the settings that it needs.
func Task(g *graph.Graph, _ Settings) parallel.TaskFunc {
	return parallel.Remote((&worker{graph: g}).run)
}

func (w *worker) model(corrected, penalised bool) *chain.Model {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := [2]bool{corrected, penalised}
	if w.models == nil {
		w.models = map[[2]bool]*chain.Model{}
	}
	if w.models[key] == nil {
		w.models[key] = chain.NewModel(w.graph, corrected, penalised)
	}
	return w.models[key]
}

// generator returns the random stream of one round of one chain.
func generator(seed uint64, chain, round int) *rand.Rand {
	var key [32]byte
	for i, part := range []uint64{seed, uint64(chain), uint64(round)} {
		binary.LittleEndian.PutUint64(key[8*i:], part)
	}
	hash := rand.NewChaCha8(key)
	return rand.New(rand.NewPCG(hash.Uint64(), hash.Uint64()))
}

func (w *worker) run(ctx context.Context, t roundTask) (result roundResult, err error) {
	model, random := w.model(t.Corrected, t.Penalised), generator(t.Seed, t.Chain, t.Round)
	if t.Kind == decayRound {
		result.DecayTime, err = decayTrial(ctx, model, t.From, random)
		return result, err
	}
	var c *chain.Chain
	if t.From != nil {
		c = chain.New(model, t.From, random)
	} else if c, err = chain.Start(ctx, model, random); err != nil {
		return result, err
	}
	err = t.sample(ctx, c, &result)
	result.Final = c.Partition()
	return result, err
}

func (t *roundTask) step(ctx context.Context, c *chain.Chain) error {
	if t.Kind == metropolisRound {
		return c.Metropolis(ctx, t.Spacing)
	}
	return c.Sweep(ctx)
}

func (t *roundTask) sample(ctx context.Context, c *chain.Chain, result *roundResult) error {
	for step := t.Done + 1; step <= t.Until; step++ {
		if err := t.step(ctx, c); err != nil {
			return err
		}
		if step%t.Stride != 0 {
			continue
		}
		if step <= t.KeepAfter {
			result.Trace.add(step, c.Energy(), c.Groups())
			continue
		}
		draw := c.Draw()
		result.Draws = append(result.Draws, draw)
		result.Trace.add(step, draw.Energy, c.Groups())
	}
	return nil
}
