// Package sample draws graphs from a fitted ensemble, exactly and in time
// proportional to nodes plus edges, and makes random test graphs.
//
// The possible links are split into blocks whose probabilities are nearly
// equal. Within a block, candidates are found by geometric skips under the
// block's largest probability, and each is kept with the ratio of its own to
// that bound (Miller and Hagberg, 2011, doi:10.1007/978-3-642-21286-4_10).
// All that is known of a model is its [ensemble.Dyad].
package sample

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/graphodds/graphodds/internal/ensemble"
)

// partCandidates is the expected number of candidates in a part: a stretch of
// a sample that has its own generator, so that a huge sample streams in
// parallel and in constant memory.
const partCandidates = 1 << 15

// Edges are links in no particular order, without loops or repeats. An
// undirected link appears once, from the lower index or from the first side.
type Edges struct {
	Sources, Targets []uint32
	// Weights is nil in a binary model.
	Weights []float64
}

// Len returns the number of links.
func (e *Edges) Len() int { return len(e.Sources) }

// Slice returns links [from, to), sharing their memory.
func (e *Edges) Slice(from, to int) Edges {
	part := Edges{Sources: e.Sources[from:to:to], Targets: e.Targets[from:to:to]}
	if len(e.Weights) > 0 {
		part.Weights = e.Weights[from:to:to]
	}
	return part
}

// Sampler draws graphs from one ensemble. It is safe for concurrent use.
type Sampler struct {
	model              ensemble.Model
	weighted, directed bool
	// plain says that a link has neither a weight nor a state left to draw.
	plain bool
	// lowerFirst says that a link is written from its lower index.
	lowerFirst bool
	ends       ends
	blocks     []block
	// before[b] is the expected number of candidates in the blocks before b.
	before []float64
	parts  int
}

// A block is a rectangle of pairs, numbered row by row.
type block struct {
	// row and column are the first places in [ends] of its two sides.
	row, column int
	width, size int64
	// Every pair is linked with a probability between floor and bound.
	floor, bound float64
	// stride is -1 / log(1 - bound), which turns an exponential variable into a geometric skip.
	stride float64
}

// New prepares to sample a valid fit, in time about linear in its nodes.
func New(ctx context.Context, fit *ensemble.Fit) (*Sampler, error) {
	spec := fit.Model.Spec()
	s := &Sampler{
		model: fit.Model, weighted: spec.Weights != ensemble.Binary, directed: spec.Directed,
		plain:      spec.Weights == ensemble.Binary && !tiesDirections(spec),
		lowerFirst: !spec.Directed && !spec.Bipartite,
	}
	var err error
	if s.ends, s.blocks, err = partition(ctx, fit); err != nil {
		return nil, err
	}
	s.before = make([]float64, len(s.blocks)+1)
	for b, block := range s.blocks {
		s.before[b+1] = s.before[b] + float64(block.size)*block.bound
	}
	s.parts = 1 + int(s.candidates()/partCandidates)
	return s, nil
}

// Memory bounds the bytes of a [Sampler] and of one [Sampler.Draw] with so many edges.
func Memory(nodes, edges int64) int64 { return 1<<19 + 400*nodes + 48*edges }

func (s *Sampler) candidates() float64 { return s.before[len(s.blocks)] }

// MaxLinks bounds the expected number of links in a sample, and the work of drawing it.
func (s *Sampler) MaxLinks() float64 {
	if tiesDirections(s.model.Spec()) {
		return 2 * s.candidates()
	}
	return s.candidates()
}

// Draw overwrites edges with the sample that has this number among those of a
// seed. It reuses the arrays of edges.
func (s *Sampler) Draw(ctx context.Context, seed, index uint64, edges *Edges) error {
	*edges = edges.emptied()
	d := s.newDrawer(edges)
	for part := range s.parts {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.drawPart(seed, index, part)
	}
	return nil
}

func (e *Edges) emptied() Edges { return Edges{e.Sources[:0], e.Targets[:0], e.Weights[:0]} }

// locate returns the block, and the pair in it, where a part starts.
func (s *Sampler) locate(part int) (b int, pair int64) {
	switch part {
	case 0:
		return 0, 0
	case s.parts:
		return len(s.blocks), 0
	}
	at := s.candidates() * float64(part) / float64(s.parts)
	b = sort.SearchFloat64s(s.before, at) - 1
	return b, int64(min((at-s.before[b])/s.blocks[b].bound, float64(s.blocks[b].size)))
}

// drawer appends links to edges.
type drawer struct {
	*Sampler
	edges  *Edges
	source rand.PCG
	rng    *rand.Rand
}

func (s *Sampler) newDrawer(edges *Edges) *drawer {
	d := &drawer{Sampler: s, edges: edges}
	d.rng = rand.New(&d.source)
	return d
}

// reserve makes room for so many parts, so that appending seldom copies.
func (d *drawer) reserve(parts int) {
	room := int(d.MaxLinks() * float64(parts) / float64(d.parts))
	d.edges.Sources, d.edges.Targets = slices.Grow(d.edges.Sources, room), slices.Grow(d.edges.Targets, room)
	if d.weighted {
		d.edges.Weights = slices.Grow(d.edges.Weights, room)
	}
}

func (d *drawer) drawPart(seed, index uint64, part int) {
	key := scramble(scramble(seed) + index)
	d.source.Seed(key, scramble(key+uint64(part))^index)
	first, from := d.locate(part)
	last, to := d.locate(part + 1)
	for b := first; b < last; b, from = b+1, 0 {
		d.drawBlock(&d.blocks[b], from, d.blocks[b].size)
	}
	if from < to {
		d.drawBlock(&d.blocks[last], from, to)
	}
}

// scramble is one step of SplitMix64, a bijection that sends neighbouring seeds far apart.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// drawBlock draws pairs [from, to) of a block.
func (d *drawer) drawBlock(b *block, from, to int64) {
	for pair := from; ; pair++ {
		// The negated test also ends the block when a vanishing bound makes the skip NaN.
		skip := d.rng.ExpFloat64() * b.stride
		if !(skip < float64(to-pair)) {
			return
		}
		pair += int64(skip)
		row, column := b.row+int(pair/b.width), b.column+int(pair%b.width)
		source, target := d.ends.index[row], d.ends.index[column]
		if source == target || b.row == b.column && row > column {
			continue
		}
		u := float64(d.source.Uint64()>>11) * 0x1p-53 * b.bound
		if d.plain && u < b.floor {
			d.add(source, target, 1)
			continue
		}
		dyad := d.model.Dyad(&d.ends.nodes[row], &d.ends.nodes[column])
		if u >= dyad.Forward+dyad.Backward+dyad.Both {
			continue
		}
		out, back := dyad.DrawLinked(d.rng)
		if out > 0 {
			d.add(source, target, out)
		}
		if back > 0 && d.directed {
			d.add(target, source, back)
		}
	}
}

func (d *drawer) add(source, target uint32, weight float64) {
	if d.lowerFirst {
		source, target = min(source, target), max(source, target)
	}
	e := d.edges
	e.Sources, e.Targets = append(e.Sources, source), append(e.Targets, target)
	if d.weighted {
		e.Weights = append(e.Weights, weight)
	}
}

func newBlock(r *rectangle) block {
	return block{
		row: r.rows.from, column: r.columns.from,
		width: int64(r.columns.size()), size: int64(r.rows.size()) * int64(r.columns.size()),
		floor: r.floor, bound: r.bound, stride: -1 / math.Log1p(-r.bound),
	}
}
