package graph

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/radix"
)

// Each edge makes an entry in the row of its source and one in that of its target.
// Writing an entry straight to its row would miss the cache every time, so entries go
// first to a block of consecutive rows, and each block is then sorted on its own.
// The blocks are filled in a few rounds over the edges, which reuse one buffer.
const (
	// blockEntries is the size of a block that fits a core's cache twice.
	blockEntries = 1 << 14
	// blockRowBits keeps the offsets of a block as small, where most nodes have no edge.
	blockRowBits = 14
	// A buffer holds about a quarter of the entries, and at least leastBuffer.
	rounds, leastBuffer = 4, 1 << 18
	// chunkEdges is the fewest edges that are worth a thread.
	chunkEdges = 1 << 16
)

// entry is a key and, if weights are used, the bits of a weight. From its lowest bit
// up, the key has a bit for undirected graphs, the neighbour, the row within its
// block, and a bit for directed graphs. The graph's bit is set in the target's row.
type entry = radix.Entry

// blocks says where each entry goes.
type blocks struct {
	in *Input
	// shift turns a row into its block, and rowShift a key into its row.
	shift, rowShift uint
	directed        bool
	// starts[b]:starts[b+1] is the range of block b among all entries.
	starts []int
	// offsets[c][b] is where the entries that chunk c of the edges has for block b start within it.
	offsets [][]int
}

// countBlocks sizes the blocks, and counts in summary the edges that are dropped.
func countBlocks(ctx context.Context, in *Input, use WeightUse, directed bool, summary *Summary) (*blocks, error) {
	edges := len(in.Sources)
	b := &blocks{in: in, directed: directed, rowShift: uint(bits.Len(uint(in.NodeCount-1)) + 1)}
	b.shift = uint(min(bits.Len(uint(in.NodeCount/(2*edges/blockEntries+1))), blockRowBits))
	b.starts = make([]int, (in.NodeCount-1)>>b.shift+2)
	b.offsets = make([][]int, min(edges/chunkEdges+1, 2*parallel.Threads(ctx)))
	dropped := make([]Summary, len(b.offsets))
	if err := parallel.For(ctx, len(b.offsets), func(_, c int) (err error) {
		dropped[c], err = b.countChunk(c, use)
		return err
	}); err != nil {
		return nil, err
	}
	for _, d := range dropped {
		summary.ZeroWeights += d.ZeroWeights
		summary.SelfLoops += d.SelfLoops
		summary.NegativeWeights += d.NegativeWeights
	}
	for block := range b.count() {
		size := 0
		for _, offsets := range b.offsets {
			offsets[block], size = size, size+offsets[block]
		}
		b.starts[block+1] = b.starts[block] + size
	}
	return b, nil
}

func (b *blocks) count() int { return len(b.starts) - 1 }

func (b *blocks) entries() int { return b.starts[b.count()] }

// chunk returns a range of the edges. A block keeps their order, however they are split.
func (b *blocks) chunk(c int) (from, to int) {
	size := len(b.in.Sources)/len(b.offsets) + 1
	return min(c*size, len(b.in.Sources)), min((c+1)*size, len(b.in.Sources))
}

func (b *blocks) countChunk(c int, use WeightUse) (dropped Summary, err error) {
	in, counts, shift := b.in, make([]int, b.count(), b.count()+8), b.shift&31 // padded to its own cache line
	for e, to := b.chunk(c); e < to; e++ {
		source, target := in.Sources[e], in.Targets[e]
		switch weight := in.weight(e); {
		case weight == 0:
			dropped.ZeroWeights++
		case source == target:
			dropped.SelfLoops++
		case weight < 0 && use != IgnoreWeights:
			return dropped, fault.Invalidf(fault.InvalidWeight,
				"%s has the negative weight %v: only the binary models, which ignore weights, accept it", in.edgeName(e), weight)
		case weight < 0:
			dropped.NegativeWeights++
			fallthrough
		default:
			counts[source>>shift]++
			counts[target>>shift]++
		}
	}
	b.offsets[c] = counts
	return dropped, nil
}

// roundEnds splits the blocks into rounds, and returns the most entries in a round and in a block.
func (b *blocks) roundEnds() (ends []int, buffer, largest int) {
	first, enough := 0, max(b.entries()/rounds+1, leastBuffer)
	for block := range b.count() {
		largest = max(largest, b.starts[block+1]-b.starts[block])
		if size := b.starts[block+1] - b.starts[first]; size >= enough || block+1 == b.count() {
			ends, buffer, first = append(ends, block+1), max(buffer, size), block+1
		}
	}
	return ends, buffer, largest
}

// fill writes the entries of the blocks from first up to end to buffer.
func fill[E entry](ctx context.Context, b *blocks, first, end int, buffer []E) error {
	inTarget := uint64(1)
	if b.directed {
		inTarget <<= b.rowShift + b.shift
	}
	return parallel.For(ctx, len(b.offsets), func(_, c int) error {
		cursors := make([]int, end-first, end-first+8)
		for k := range cursors {
			cursors[k] = b.starts[first+k] - b.starts[first] + b.offsets[c][first+k]
		}
		for from, to := b.chunk(c); from < to; from += placeEdges {
			upTo := min(to, from+placeEdges)
			sources, targets, weights := b.in.Sources[from:upTo], b.in.Targets[from:upTo], b.in.Weights
			if weights != nil {
				weights = weights[from:upTo]
			}
			place(b, first, cursors, buffer, sources, targets, weights, 0)
			place(b, first, cursors, buffer, targets, sources, weights, inTarget)
		}
		return nil
	})
}

// placeEdges is how many edges [place] takes at once.
const placeEdges = 512

// place writes the entries whose rows are in the blocks that cursors covers, from first on.
func place[E entry](b *blocks, first int, cursors []int, buffer []E, rows, neighbors []uint32, weights []float64, mark uint64) {
	shift, rowShift := b.shift&31, b.rowShift&63
	firstRow := uint32(first) << shift
	picked, count := pick(rows, firstRow, uint64(len(cursors))<<shift)
	for _, e := range picked[:count] {
		row, neighbor, weight := rows[e], neighbors[e], 1.0
		if weights != nil {
			weight = weights[e]
		}
		if row != neighbor && weight != 0 {
			cursor := &cursors[(row-firstRow)>>shift]
			at := &buffer[*cursor]
			(*at)[len(*at)-1] = math.Float64bits(weight)
			(*at)[0] = uint64(row&(1<<shift-1))<<rowShift | uint64(neighbor)<<1 | mark
			*cursor++
		}
	}
}

// pick lists the positions of the rows within a range. Which they are is unpredictable, so it does not branch.
func pick(rows []uint32, first uint32, span uint64) (picked [placeEdges]uint16, count uint) {
	for e, row := range rows {
		picked[count%placeEdges] = uint16(e)
		count += uint((uint64(row-first) - span) >> 63)
	}
	return picked, count
}

// resize returns a slice of some length, in the memory of spare if that is enough.
func resize[T any](spare []T, size int) []T { return slices.Grow(spare[:0], size)[:size] }
