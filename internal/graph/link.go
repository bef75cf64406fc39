package graph

import (
	"context"
	"errors"
	"sync"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
)

// linker merges the edges of a valid input into the rows of a graph.
type linker struct {
	in *Input
	// graph has the nodes and the direction, and gets the summary.
	graph *Graph
	need  Need
	// scale is [Input.WeightScale], or 0 if the weights are to be scaled later.
	scale float64
	// begin is told the most entries that Out can have, and returns the function that takes the rows in order.
	// It is called again if the rows must be made again.
	begin func(entries int) func(*Rows)

	blocks *blocks
	merges
	// kept counts the entries of Out.
	kept    int
	weights weightTally
}

var errNotMirrored = errors.New("an edge has no equal opposite")

// link passes on every row, in O(nodes + edges).
func (l *linker) link(ctx context.Context) (err error) {
	summary := &l.graph.Summary
	if l.blocks, err = countBlocks(ctx, l.in, l.need.Weights, l.graph.Directed, summary); err != nil {
		return err
	}
	combines := l.need.Weights != IgnoreWeights && !l.graph.Directed
	guesses := combines && l.in.Symmetrize == SymmetrizeAuto
	// Rows are passed on before all edges are seen, so a list that may be mirrored is first taken to be.
	rule, onlyMirrored := l.in.Symmetrize, guesses && l.in.startsMirrored()
	if onlyMirrored {
		rule = SymmetrizeMax
	}
	if err = l.pass(ctx, rule, onlyMirrored); errors.Is(err, errNotMirrored) {
		rule = SymmetrizeSum
		err = l.pass(ctx, rule, false)
	}
	if err != nil {
		return err
	}
	if edges := (l.blocks.entries() - l.repeats) / 2; guesses && l.mirrored < edges && 2*l.mirrored > edges {
		return l.ambiguity(ctx, edges)
	}
	summary.Repeats, summary.Reversed = l.repeats/2, l.opposed/2
	summary.ReversedAdded = combines && rule != SymmetrizeMax && l.opposed > 0
	return nil
}

// startsMirrored reports whether the first edge has an equal opposite, and so whether all may have one.
func (in *Input) startsMirrored() bool {
	first := 0
	for first < len(in.Sources) && (in.Sources[first] == in.Targets[first] || in.weight(first) == 0) {
		first++
	}
	if first == len(in.Sources) {
		return false
	}
	a, b, forward, backward := in.Sources[first], in.Targets[first], 0.0, 0.0
	for e, source := range in.Sources {
		if source == a && in.Targets[e] == b {
			forward += in.weight(e)
		} else if source == b && in.Targets[e] == a {
			backward += in.weight(e)
		}
	}
	return forward == backward
}

// pass makes all rows under one rule. With onlyMirrored it stops at an edge that has no equal opposite.
func (l *linker) pass(ctx context.Context, rule Symmetrize, onlyMirrored bool) error {
	entries := l.blocks.entries()
	if l.graph.Directed || onlyMirrored {
		entries /= 2
	}
	l.merges, l.kept, l.weights = merges{}, 0, weightTally{}
	if l.need.Weights == IgnoreWeights {
		return mergeBlocks[[1]uint64](ctx, l, rule, onlyMirrored, l.begin(entries))
	}
	return mergeBlocks[[2]uint64](ctx, l, rule, onlyMirrored, l.begin(entries))
}

func mergeBlocks[E entry](ctx context.Context, l *linker, rule Symmetrize, onlyMirrored bool, visit func(*Rows)) error {
	b := l.blocks
	ends, size, largest := b.roundEnds()
	if err := l.askMemory(ctx, size, largest); err != nil {
		return err
	}
	buffer, first, mergers := make([]E, size), 0, freeList[merger[E]]{}
	for _, end := range ends {
		if err := fill(ctx, b, first, end, buffer); err != nil {
			return err
		}
		starts := b.starts[first:]
		if err := parallel.Ordered(ctx, end-first, func(_ context.Context, k int) (*merger[E], error) {
			m := mergers.get()
			m.merge(b, first+k, buffer[starts[k]-starts[0]:starts[k+1]-starts[0]], rule)
			if onlyMirrored && m.mirrored < len(m.rows.Out.Neighbors) {
				return nil, errNotMirrored
			}
			m.weights = l.graph.finishWeights(&m.rows, l.scale, l.need.Weights)
			return m, nil
		}, func(_ int, m *merger[E]) error {
			l.merges = merges{l.repeats + m.repeats, l.opposed + m.opposed, l.mirrored + m.mirrored}
			l.kept += len(m.rows.Out.Neighbors)
			l.weights.add(&m.weights)
			visit(&m.rows)
			mergers.put(m)
			return nil
		}); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// The bytes of a weighted entry in the buffer, and in a merger.
const entryBytes, mergerBytes = 16, 28

// askMemory asks for what [ScanMemory] leaves out: the cost of a few rows holding most of the entries.
func (l *linker) askMemory(ctx context.Context, buffer, largestBlock int) error {
	merging := min(2*parallel.Threads(ctx)*largestBlock, l.blocks.entries())
	if more := int64(entryBytes*buffer+mergerBytes*merging) - sortingMemory(int64(len(l.in.Sources))); more > 0 {
		return cost.Scratch(ctx, "rows", more)
	}
	return nil
}

// ambiguity refuses a graph in which most edges, but not all, have an equal opposite.
func (l *linker) ambiguity(ctx context.Context, edges int) error {
	var unmirrored string
	both := linker{in: l.in, graph: &Graph{Nodes: l.graph.Nodes, Directed: true}, need: Need{Weights: RealWeights}}
	both.begin = func(int) func(*Rows) {
		return func(rows *Rows) {
			for i := range rows.Len() {
				for d := range rows.Dyads(i) {
					if unmirrored == "" && d.Out > 0 && d.Out != d.In {
						unmirrored = l.graph.linkName(rows.First+i, int(d.Neighbor))
					}
				}
			}
		}
	}
	if err := both.link(ctx); err != nil {
		return err
	}
	return fault.Invalidf(fault.AmbiguousDirections,
		"%d of %d edges are given both ways with equal weights, but %s is not: "+
			"set `graph.symmetrize` to sum or max, to say how to combine the two directions", l.mirrored, edges, unmirrored)
}

// freeList lends values for reuse. Unlike a sync.Pool it never holds more than were in use at once.
type freeList[T any] struct {
	mu   sync.Mutex
	free []*T
}

func (f *freeList[T]) get() *T {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.free) == 0 {
		return new(T)
	}
	value := f.free[len(f.free)-1]
	f.free = f.free[:len(f.free)-1]
	return value
}

func (f *freeList[T]) put(value *T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.free = append(f.free, value)
}
