package rpc

import (
	"iter"

	"github.com/graphodds/graphodds/internal/graph"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// ChunkBytes is the size to aim a chunk at. With one more row of the longest
// labels, a response stays well under 1 MiB.
const ChunkBytes = 256 << 10

// RowSender gathers rows into chunks of about [ChunkBytes].
type RowSender[Row any] struct {
	// Send sends one chunk's rows, and may keep them.
	Send  func([]Row) error
	rows  []Row
	bytes int
}

// Add takes a row whose encoding has at most so many bytes.
func (s *RowSender[Row]) Add(row Row, bytes int) error {
	if s.rows, s.bytes = append(s.rows, row), s.bytes+bytes; s.bytes < ChunkBytes {
		return nil
	}
	return s.Flush()
}

// Flush sends the rows that are left, if there are any.
func (s *RowSender[Row]) Flush() error {
	rows := s.rows
	if s.rows, s.bytes = nil, 0; len(rows) == 0 {
		return nil
	}
	return s.Send(rows)
}

// SendRows sends n rows through a [RowSender], given a bound on the size of each.
func SendRows[Row any](n int, size func(i int) int, row func(i int) Row, send func([]Row) error) error {
	out := RowSender[Row]{Send: send}
	for i := range n {
		if err := out.Add(row(i), size(i)); err != nil {
			return err
		}
	}
	return out.Flush()
}

// Batches splits columns of n entries into ranges [from, to) of about
// [ChunkBytes], given an upper bound on each entry's encoded size.
func Batches(n int, rowBytes func(i int) int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; from < n; from = to {
			for size := 0; to < n && size < ChunkBytes; to++ {
				size += rowBytes(to)
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// NodeBatches lists nodes in pieces that each fit a chunk.
func NodeBatches(nodes *graph.Nodes) iter.Seq[*graphv1.NodeBatch] {
	return func(yield func(*graphv1.NodeBatch) bool) {
		for from, to := range Batches(nodes.NodeCount, func(i int) int { return len(nodes.Label(i)) + 5 }) {
			if !yield(NodeBatch(nodes, from, to)) {
				return
			}
		}
	}
}

// NodeBatch lists nodes [from, to).
func NodeBatch(nodes *graph.Nodes, from, to int) *graphv1.NodeBatch {
	batch := &graphv1.NodeBatch{}
	if nodes.Labels != nil {
		batch.Labels = nodes.Labels[from:to:to]
	} else {
		batch.Labels = make([]string, to-from)
		for i := range batch.Labels {
			batch.Labels[i] = nodes.Label(from + i)
		}
	}
	if nodes.Bipartite() {
		batch.SecondSide = nodes.Second[from:to:to]
	}
	return batch
}
