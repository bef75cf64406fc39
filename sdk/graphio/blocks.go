package graphio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/graphodds/graphodds/sdk/numbering"
)

// blockBytes is the size of a block, whose text and labels fit a core's cache.
const blockBytes = 256 << 10

// mostAhead blocks keep the one goroutine that numbers them busy.
const mostAhead = 24

// block is some lines of an edge list. It is plain if each is an edge that needs no second look.
type block struct {
	// ends has the text, and the source and the target of each row.
	ends    numbering.Batch
	weights []float64
	plain   bool
	// nodes holds the numbers of the ends.
	nodes []uint32
	// err is the error that follows the text.
	err error
	// share is the share of the file that had been read at the end of the text.
	share  float64
	parsed chan struct{}
}

// blockReader stands between a long edge list and its splitter. It reads and parses blocks on
// other goroutines, adds the edges of plain ones itself, and gives the splitter the text of the rest.
// A block that starts within a row, such as a quoted one of several lines, is never taken as plain.
type blockReader struct {
	list     *edgeList
	splitter *splitter
	text     io.Reader
	// ahead is how many blocks are parsed while one is numbered.
	ahead int

	queue []*block
	// lastRead is closed when the text is free for the next block.
	lastRead chan struct{}
	// partial is the start of a line that the last block read did not end, and err what ended the text.
	// They belong to the block that is being read.
	partial []byte
	err     error
	// current is the block that the splitter is reading, if any, and rest what is left of its text.
	current *block
	rest    []byte
	// failure is the error that follows the last block taken, and share the share of the file that ends with it.
	failure error
	share   float64
}

// readInBlocks speeds up the rest of the list, unless every row needs more than its ends
// and weight read. The function that it returns waits until the text is no longer read.
func (l *edgeList) readInBlocks(threads int) (wait func()) {
	s, isText := l.grid.rest.(*splitter)
	if !isText || l.grid.whole || s.long != nil || l.grid.margin != 0 || l.typeColumn >= 0 || l.carried != nil {
		l.share = l.grid.share
		return func() {}
	}
	r := &blockReader{list: l, splitter: s, text: s.input, ahead: min(3*max(threads-1, 0), mostAhead), lastRead: make(chan struct{})}
	close(r.lastRead)
	s.input, l.share = r, func() float64 { return r.share }
	return func() { <-r.lastRead }
}

func (r *blockReader) Read(p []byte) (int, error) {
	defer r.list.writing.Wait()
	for len(r.rest) == 0 {
		if r.failure != nil {
			return 0, r.failure
		}
		if r.current != nil {
			r.start(r.current, nil)
		}
		for len(r.queue) <= r.ahead {
			r.start(&block{}, nil)
		}
		b := r.queue[0]
		<-b.parsed
		r.queue, r.current, r.failure, r.share = r.queue[1:], nil, b.err, b.share
		if !b.plain || !r.splitter.betweenRows {
			r.current, r.rest = b, b.ends.Text
		} else if write, err := r.list.addBlock(b, r.splitter.line); err != nil {
			r.failure = err
		} else {
			r.splitter.line += b.ends.Len() / 2
			r.start(b, write)
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// start reads and parses the next block into b. First it calls write, unless that is nil, to save what b
// holds: new memory is slow to touch, and the goroutine that numbers the labels has no time for it.
func (r *blockReader) start(b *block, write func()) {
	turn, read, rows := r.lastRead, make(chan struct{}), r.plainRows()
	r.queue, r.lastRead, b.parsed = append(r.queue, b), read, make(chan struct{})
	if write != nil {
		r.list.writing.Add(1)
	}
	work := func() {
		if write != nil {
			write()
			r.list.writing.Done()
		}
		<-turn
		r.readBlock(b)
		close(read)
		b.plain = rows.parse(b)
		close(b.parsed)
	}
	if r.ahead == 0 {
		work()
	} else {
		go work()
	}
}

// readBlock reads up to the last line end within blockBytes.
func (r *blockReader) readBlock(b *block) {
	if b.ends.Text, b.err = b.ends.Text[:0], r.err; r.err != nil {
		return
	}
	text := slices.Grow(b.ends.Text, blockBytes+wordBytes)[:blockBytes]
	size := copy(text, r.partial)
	for size < len(text) && r.err == nil {
		var n int
		n, r.err = r.text.Read(text[size:])
		size += n
	}
	end := size
	if last := bytes.LastIndexByte(text[:size], '\n'); last >= 0 && r.err == nil {
		end = last + 1
	}
	b.ends.Text, b.err, b.share = text[:end], r.err, r.list.grid.share()
	r.partial = append(r.partial[:0], text[end:size]...)
}

// plainRows says what a plain row looks like. It is a copy, which the list does not change.
type plainRows struct {
	source, target, weight, width int
	delimiter                     byte
	stops                         *[256]bool
	// special marks the bytes with which a plain field cannot start, unless it is quoted.
	special [256]bool
	numbers numberReader
	// possible is unset while a column other than the weight may hold only 0 and 1.
	possible bool
}

func (r *blockReader) plainRows() plainRows {
	l, s := r.list, r.splitter
	rows := plainRows{
		source: l.source, target: l.target, weight: l.weight, width: l.width, delimiter: s.delimiter, stops: &s.stops,
		numbers: l.grid.numbers, possible: l.doubtful < 0 || l.doubtful == l.weight,
	}
	for _, c := range []byte(s.markers + "\"# \t") {
		rows.special[c] = true
	}
	return rows
}

// parse reads a block as [splitter.splitFields] and [edgeList.readRow] would, and reports whether it is plain.
func (p *plainRows) parse(b *block) bool {
	text, settled := b.ends.Text, p.numbers
	b.ends.Reset()
	b.weights = b.weights[:0]
	if !p.possible || !bytes.HasSuffix(text, []byte{'\n'}) {
		return false
	}
	for at := 0; at < len(text); {
		var sourceStart, sourceEnd, targetStart, targetEnd int
		for column := range p.width {
			start, end, ending := at, p.skip(text, at), p.delimiter
			if column == p.width-1 {
				ending = '\n'
			}
			if at = end + 1; text[end] != ending || start == end || p.special[text[start]] {
				if start, end, at = p.field(text, start); at < 0 || (text[at-1] == '\n') != (ending == '\n') {
					return false
				}
			}
			switch column {
			case p.source:
				sourceStart, sourceEnd = start, end
			case p.target:
				targetStart, targetEnd = start, end
			case p.weight:
				weight, ok := p.numbers.read(text[start:end], 1)
				if b.weights = append(b.weights, weight); !ok {
					return false
				}
			}
		}
		if !b.ends.Add(sourceStart, sourceEnd) && !isPlainLabel(text[sourceStart:sourceEnd]) ||
			!b.ends.Add(targetStart, targetEnd) && !isPlainLabel(text[targetStart:targetEnd]) {
			return false
		}
	}
	// A number that bears on the decimal mark must be read with its line.
	return p.numbers == settled
}

// field finds the field that starts at a byte, and where the next one starts, which is -1 unless it is plain.
func (p *plainRows) field(text []byte, at int) (start, end, next int) {
	start, end = at, at
	if text[at] == '"' {
		start++
		end = start + max(bytes.IndexAny(text[start:], "\"\r\n"), 0)
		if at = end + 1; text[end] != '"' {
			return 0, 0, -1
		}
	} else {
		for end = p.skip(text, end); !p.stops[text[end]]; {
			end = p.skip(text, end+1)
		}
		if at = end; p.special[text[start]] && start < end || start == end && p.delimiter == ' ' {
			return 0, 0, -1
		}
	}
	if text[at] == '\r' && text[at+1] == '\n' {
		at++
	}
	if text[at] == '\r' || !p.stops[text[at]] {
		return 0, 0, -1
	}
	return start, end, at + 1
}

// wordBytes is how many bytes [plainRows.skip] looks at together. A block has that many to spare.
const wordBytes = 8

// skip returns the position of the next delimiter, tab, line end or other byte below 14.
func (p *plainRows) skip(text []byte, at int) int {
	const ones = 0x0101010101010101
	for ; ; at += wordBytes {
		word := binary.LittleEndian.Uint64(text[at : at+wordBytes])
		other := word ^ uint64(p.delimiter)*ones
		// Subtracting n sets the top bit of the first byte that is below n.
		if found := ((word-14*ones)&^word | (other-ones)&^other) & (0x80 * ones); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
}

// isPlainLabel reports whether a cell is its label, but for accents, and cannot be a fault.
func isPlainLabel(cell []byte) bool {
	return len(cell) > 0 && len(trim(cell)) == len(cell) && cell[0] != '#' && cell[0] != '\'' && string(cell) != "NA"
}

// addBlock is [edgeList.addEdges] for a plain block, whose first row is on the given line.
func (l *edgeList) addBlock(b *block, line int) (write func(), err error) {
	if err := l.lookUp(); err != nil {
		return nil, err
	}
	for i := 0; i < len(b.weights) && l.doubtful >= 0; i++ {
		l.countFlag(b.weights[i], true)
	}
	b.nodes = slices.Grow(b.nodes[:0], b.ends.Len())[:b.ends.Len()]
	writeEnds, err := l.addEdges(&b.ends, b.nodes, func(row int) int { return line + row })
	if err != nil {
		return nil, err
	}
	before := len(l.edges.Weights)
	l.edges.Weights = l.edges.Weights[:before+len(b.weights)] // which has as much room as the ends
	weights := l.edges.Weights[before:]
	return func() {
		writeEnds()
		copy(weights, b.weights)
	}, nil
}

// reserve makes room for more edges: for the whole list, if the file's size tells how long that is.
func (l *edgeList) reserve(edges int) {
	c := &l.edges
	need := len(c.Sources) + edges
	if need <= cap(c.Sources) {
		return
	}
	l.writing.Wait()
	room := 2 * need
	if read := l.share(); read > 0 && need > blockBytes {
		// An estimate from a small part is approached in steps, the last of which copies little.
		factor := max(1.05/read, 1.2)
		for factor > 32 {
			factor /= 16
		}
		room = int(factor * float64(need))
	}
	c.Sources, c.Targets = append(make([]uint32, 0, room), c.Sources...), append(make([]uint32, 0, room), c.Targets...)
	if l.weight >= 0 {
		c.Weights = append(make([]float64, 0, room), c.Weights...)
	}
}
