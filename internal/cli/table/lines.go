package table

import "io"

// batchCells is how many cells are encoded together. Until a table has that
// many, or is closed, it writes nothing: not even its header.
const batchCells = 1 << 13

// mostAhead batches keep up with the one goroutine that gathers them.
const mostAhead = 16

// lines writes a format in which each row is encoded on its own. Encoding
// numbers is most of the work of a long result, so it runs on other goroutines.
type lines struct {
	out io.Writer
	// encode appends a row. It is called from several goroutines.
	encode func(data []byte, row []cell, first bool) []byte
	width  int
	// ahead is how many batches may be encoded while the next is gathered.
	ahead int

	current *lineBatch
	queue   []*lineBatch
	started bool
}

type lineBatch struct {
	cells []cell
	data  []byte
	// encoded is closed once data holds the cells.
	encoded chan struct{}
}

func newLines(out io.Writer, head []byte, width, threads int, encode func([]byte, []cell, bool) []byte) *lines {
	return &lines{out: out, encode: encode, width: width, ahead: min(2*max(threads-1, 0), mostAhead), current: &lineBatch{data: head}}
}

func (l *lines) row(cells []cell) error {
	if l.current.cells = append(l.current.cells, cells...); len(l.current.cells) < batchCells {
		return nil
	}
	l.submit(l.ahead > 0)
	if len(l.queue) <= l.ahead {
		l.current = &lineBatch{cells: make([]cell, 0, cap(l.current.cells))}
		return nil
	}
	return l.writeOldest()
}

// submit encodes the current batch.
func (l *lines) submit(elsewhere bool) {
	b, first := l.current, !l.started
	l.queue, l.started, b.encoded = append(l.queue, b), true, make(chan struct{})
	work := func() {
		for at := 0; at < len(b.cells); at += l.width {
			b.data = l.encode(b.data, b.cells[at:at+l.width], first && at == 0)
		}
		close(b.encoded)
	}
	if elsewhere {
		go work()
	} else {
		work()
	}
}

// writeOldest writes a batch, whose memory becomes that of the current one.
func (l *lines) writeOldest() error {
	b := l.queue[0]
	<-b.encoded
	_, err := l.out.Write(b.data)
	l.queue, l.current, b.cells, b.data = l.queue[1:], b, b.cells[:0], b.data[:0]
	return err
}

// finish writes the remaining rows, and then tail.
func (l *lines) finish(tail []byte) (err error) {
	l.submit(false)
	l.current.data = append(l.current.data, tail...)
	for len(l.queue) > 0 && err == nil {
		err = l.writeOldest()
	}
	return err
}
