package graph

import (
	"context"
	"math/bits"

	"github.com/graphodds/graphodds/internal/parallel"
)

// blockEntries is the size of a block whose entries and counters fit a core's cache.
const blockEntries = 1 << 15

// rowSorter is a stable counting sort of entries into rows. Writing each entry
// straight to its row would miss the cache every time, so entries go first to
// a block of consecutive rows, and each block is then sorted on its own.
//
// Call count for every entry, then allocate, then place for every entry, then finish.
type rowSorter struct {
	Adjacency
	// shift turns a row into its block.
	shift uint
	// cursors[b+1] is where block b's next entry goes, and so ends up as its end.
	cursors []int
	// rowInBlock holds the low bits of each placed entry's row.
	rowInBlock []uint16
}

// newRowSorter returns a sorter for about the given number of entries. It can sort several times.
func newRowSorter(nodes, entries int) *rowSorter {
	shift := uint(min(bits.Len(uint(nodes/(entries/blockEntries+1))), 16))
	return &rowSorter{shift: shift, cursors: make([]int, nodes>>shift+3)}
}

func (s *rowSorter) count(row uint32) { s.cursors[row>>(s.shift&31)+2]++ }

// allocate reuses the arrays of spare, which must be large enough, if it has any.
func (s *rowSorter) allocate(nodes int, weighted bool, spare Adjacency) {
	accumulate(s.cursors)
	size := s.cursors[len(s.cursors)-1]
	s.Adjacency = Adjacency{Offsets: resize(spare.Offsets, nodes+1), Neighbors: resize(spare.Neighbors, size)}
	if weighted {
		s.Weights = resize(spare.Weights, size)
	}
	s.rowInBlock = resize(s.rowInBlock, size)
}

func (s *rowSorter) place(row uint32, neighbor int32, weight float64) {
	cursor := &s.cursors[row>>(s.shift&31)+1]
	s.Neighbors[*cursor], s.rowInBlock[*cursor] = neighbor, uint16(row)
	if s.Weights != nil {
		s.Weights[*cursor] = weight
	}
	*cursor++
}

func (s *rowSorter) finish(ctx context.Context) (Adjacency, error) {
	blocks := len(s.cursors) - 2
	scratch := make([]Adjacency, min(blocks, parallel.Threads(ctx)))
	err := parallel.For(ctx, blocks, func(worker, block int) error {
		s.sortBlock(block, &scratch[worker])
		return nil
	})
	clear(s.cursors)
	return s.Adjacency, err
}

func (s *rowSorter) sortBlock(block int, scratch *Adjacency) {
	from, to := s.cursors[block], s.cursors[block+1]
	firstRow, mask := block<<s.shift, uint16(1<<s.shift-1)
	rows := s.rowInBlock[from:to]
	// ends[r] starts as row r's length, becomes its start, and advances to its end.
	ends := s.Offsets[firstRow+1 : min(firstRow+1<<s.shift+1, len(s.Offsets))]
	clear(ends)
	for _, row := range rows {
		ends[row&mask]++
	}
	start := from
	for r, length := range ends {
		ends[r], start = start, start+length
	}
	scratch.Neighbors = append(scratch.Neighbors[:0], s.Neighbors[from:to]...)
	if s.Weights != nil {
		scratch.Weights = append(scratch.Weights[:0], s.Weights[from:to]...)
	}
	for k, row := range rows {
		at := ends[row&mask]
		ends[row&mask]++
		s.Neighbors[at] = scratch.Neighbors[k]
		if s.Weights != nil {
			s.Weights[at] = scratch.Weights[k]
		}
	}
}

// transpose returns the transposed matrix, whose rows are sorted even if a's are not.
func (s *rowSorter) transpose(ctx context.Context, a, spare Adjacency) (Adjacency, error) {
	nodes := len(a.Offsets) - 1
	for _, j := range a.Neighbors {
		s.count(uint32(j))
	}
	s.allocate(nodes, a.Weights != nil, spare)
	for i := range nodes {
		for at := a.Offsets[i]; at < a.Offsets[i+1]; at++ {
			s.place(uint32(a.Neighbors[at]), int32(i), a.WeightAt(at))
		}
	}
	return s.finish(ctx)
}

func accumulate(counts []int) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}

func resize[T any](spare []T, size int) []T {
	if spare == nil {
		return make([]T, size)
	}
	return spare[:size]
}

// mergeRepeats adds up equal neighbours of each sorted row, and returns how many went.
func (a *Adjacency) mergeRepeats() int {
	kept, start := 0, 0
	for i := range len(a.Offsets) - 1 {
		end, previous := a.Offsets[i+1], int32(-1)
		for at := start; at < end; at++ {
			neighbor, weight := a.Neighbors[at], a.WeightAt(at)
			if neighbor == previous {
				kept--
				weight += a.WeightAt(kept)
			}
			a.Neighbors[kept], previous = neighbor, neighbor
			if a.Weights != nil {
				a.Weights[kept] = weight
			}
			kept++
		}
		start, a.Offsets[i+1] = end, kept
	}
	merged := len(a.Neighbors) - kept
	a.truncate(kept)
	return merged
}

func (a *Adjacency) truncate(size int) {
	a.Neighbors = a.Neighbors[:size]
	if a.Weights != nil {
		a.Weights = a.Weights[:size]
	}
}
