package ensemblerpc

import (
	"github.com/graphodds/graphodds/internal/rpc"
)

// rowSender gathers rows into chunks of about [rpc.ChunkBytes].
type rowSender[Row any] struct {
	send  func([]*Row) error
	rows  []*Row
	bytes int
}

// add takes a row whose encoding is its labels and at most rowBytes more.
func (s *rowSender[Row]) add(row *Row, labelBytes int) error {
	const rowBytes = 160
	if s.rows, s.bytes = append(s.rows, row), s.bytes+labelBytes+rowBytes; s.bytes < rpc.ChunkBytes {
		return nil
	}
	return s.flush()
}

func (s *rowSender[Row]) flush() error {
	rows := s.rows
	if s.rows, s.bytes = nil, 0; len(rows) == 0 {
		return nil
	}
	return s.send(rows)
}
