// Package table writes rows as aligned text, CSV, TSV, JSON or GraphML.
package table

import (
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/graphodds/graphodds/sdk"
	"github.com/graphodds/graphodds/sdk/graphio"
)

// Format is a way to write a table.
type Format string

// The formats. GraphML needs a table of edges.
const (
	Text    Format = "table"
	CSV     Format = "csv"
	TSV     Format = "tsv"
	JSON    Format = "json"
	GraphML Format = "graphml"
)

// cell is one value of a row. Its kind is empty if it is blank.
type cell struct {
	kind graphio.AttributeType
	text string
	real float64
	// whole is the value of an integer, and 1 or 0 for a boolean.
	whole int64
}

// appendValue appends a value that is no text, with enough digits to read back exactly.
func (c *cell) appendValue(data []byte) []byte {
	switch c.kind {
	case graphio.Double:
		return graphio.AppendNumber(data, c.real)
	case graphio.Long:
		return strconv.AppendInt(data, c.whole, 10)
	case graphio.Boolean:
		return strconv.AppendBool(data, c.whole != 0)
	default:
		return data
	}
}

// nonFinite reports whether the cell is NaN, +Inf or -Inf.
func (c *cell) nonFinite() bool {
	return c.kind == graphio.Double && (math.IsNaN(c.real) || math.IsInf(c.real, 0))
}

// An encoder writes one format.
type encoder interface {
	row(cells []cell) error
	close(summary json.RawMessage) error
}

// Writer writes a table cell by cell. Its first error is kept and returned by
// [Writer.EndRow] and [Writer.Close].
type Writer struct {
	encoder encoder
	cells   []cell
	filled  int
	err     error
}

// New starts a table. If its rows are edges, nodes is their graph's nodes and its
// columns include source and target; otherwise nodes is nil.
func New(out io.Writer, format Format, threads int, nodes *sdk.Graph, columns ...string) *Writer {
	w := &Writer{cells: make([]cell, len(columns))}
	switch format {
	case Text:
		w.encoder = newAligned(out, columns)
	case TSV:
		w.encoder = newDelimited(out, '\t', columns, threads)
	case JSON:
		w.encoder = newObjects(out, columns, threads)
	case GraphML:
		w.encoder, w.err = newEdges(out, nodes, columns)
	default:
		w.encoder = newDelimited(out, ',', columns, threads)
	}
	return w
}

func (w *Writer) next(kind graphio.AttributeType) *cell {
	c := &w.cells[w.filled]
	w.filled++
	c.kind = kind
	return c
}

// Text adds a cell of text.
func (w *Writer) Text(text string) *Writer {
	w.next(graphio.String).text = text
	return w
}

// Float adds a number.
func (w *Writer) Float(value float64) *Writer {
	w.next(graphio.Double).real = value
	return w
}

// Int adds a whole number.
func (w *Writer) Int(value int64) *Writer {
	w.next(graphio.Long).whole = value
	return w
}

// Bool adds true or false.
func (w *Writer) Bool(value bool) *Writer {
	c := w.next(graphio.Boolean)
	if c.whole = 0; value {
		c.whole = 1
	}
	return w
}

// Blank adds a cell that has no value.
func (w *Writer) Blank() *Writer {
	w.next("")
	return w
}

// EndRow writes the cells added since the last row. Any that are missing are blank.
func (w *Writer) EndRow() error {
	for w.filled < len(w.cells) {
		w.Blank()
	}
	if w.filled = 0; w.err == nil {
		w.err = w.encoder.row(w.cells)
	}
	return w.err
}

// Close ends the table. Only JSON has a place for the summary.
func (w *Writer) Close(summary json.RawMessage) error {
	if w.err == nil {
		w.err = w.encoder.close(summary)
	}
	return w.err
}

// buffer gathers whole rows.
type buffer struct {
	out  io.Writer
	data []byte
}

// flush writes the rows if they have at least so many bytes.
func (b *buffer) flush(least int) error {
	if len(b.data) < least {
		return nil
	}
	_, err := b.out.Write(b.data)
	b.data = b.data[:0]
	return err
}
