package ensemblerpc

import (
	"github.com/graphodds/graphodds/internal/rpc"
)

// figureBytes bounds the encoded size of a statistic or a tested link, apart from its labels.
const figureBytes = 160

// rowSender gathers rows into chunks of about [rpc.ChunkBytes].
type rowSender[Row any] struct {
	send  func([]*Row) error
	rows  []*Row
	bytes int
}

// add takes a row whose encoding has at most so many bytes.
func (s *rowSender[Row]) add(row *Row, bytes int) error {
	if s.rows, s.bytes = append(s.rows, row), s.bytes+bytes; s.bytes < rpc.ChunkBytes {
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
