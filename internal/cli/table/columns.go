package table

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	commandv1 "github.com/graphodds/graphodds/sdk/gen/command/v1"
	"github.com/graphodds/graphodds/sdk/graphio"
	"github.com/graphodds/graphodds/sdk/numbering"
)

const (
	// valueBytes is the size of each of a column's values.
	valueBytes = 8
	batchRows  = 1 << 16
	// flushBytes is how much text [WriteRows] gathers before a write.
	flushBytes = 256 << 10
)

var columnTypes = map[graphio.AttributeType]commandv1.Type{
	graphio.Boolean: commandv1.Type_TYPE_BOOLEAN, graphio.Long: commandv1.Type_TYPE_INTEGER,
	graphio.Double: commandv1.Type_TYPE_REAL, graphio.String: commandv1.Type_TYPE_TEXT,
}

// NewColumns starts a table that is sent as events, in batches of typed columns. send must not keep an event.
func NewColumns(send func(*commandv1.Event) error, columns ...string) *Writer {
	b := &batches{send: send}
	for _, name := range columns {
		b.columns = append(b.columns, batchColumn{Column: &commandv1.Column{Name: name}})
	}
	return &Writer{encoder: b, cells: make([]cell, len(columns))}
}

type batches struct {
	send    func(*commandv1.Event) error
	columns []batchColumn
	rows    int
}

type batchColumn struct {
	*commandv1.Column
	kind graphio.AttributeType
	// codes numbers the texts, and sent counts those of earlier batches.
	codes numbering.Index
	sent  int
}

func (b *batches) row(cells []cell) error {
	full := b.rows == batchRows
	for i := range cells {
		// A column has one type within a batch.
		full = full || cells[i].kind != b.columns[i].kind && cells[i].kind != "" && b.columns[i].kind != ""
	}
	if full {
		if err := b.flush(); err != nil {
			return err
		}
	}
	for i := range cells {
		b.columns[i].add(&cells[i])
	}
	b.rows++
	return nil
}

func (c *batchColumn) add(value *cell) {
	bits, blank := uint64(value.whole), byte(0)
	switch value.kind {
	case "":
		bits, blank = 0, 1
	case graphio.Double:
		bits = math.Float64bits(value.real)
	case graphio.String:
		bits = uint64(c.codes.Number(value.text))
	}
	if blank == 0 {
		c.kind = value.kind
	}
	c.Values, c.Blank = binary.LittleEndian.AppendUint64(c.Values, bits), append(c.Blank, blank)
}

func (b *batches) flush() error {
	batch := &commandv1.Table{}
	for i := range b.columns {
		c := &b.columns[i]
		if c.Type = columnTypes[c.kind]; !slices.Contains(c.Blank, 1) {
			c.Blank = nil
		}
		c.Texts, c.sent = c.codes.Labels()[c.sent:], len(c.codes.Labels())
		batch.Columns = append(batch.Columns, c.Column)
		c.Column, c.kind = &commandv1.Column{Name: c.Name, Values: c.Values[:0]}, ""
	}
	b.rows = 0
	return b.send(&commandv1.Event{Event: &commandv1.Event_Rows{Rows: batch}})
}

func (b *batches) close(summary json.RawMessage) error {
	if err := b.flush(); err != nil {
		return err
	}
	return b.send(&commandv1.Event{Event: &commandv1.Event_Summary{Summary: summary}})
}

var errColumns = errors.New("the columns of a table do not match each other or their texts")

// Rows returns the number of rows of t.
func Rows(t *commandv1.Table) int {
	if len(t.GetColumns()) == 0 {
		return 0
	}
	return rowsOf(t.Columns[0])
}

func rowsOf(c *commandv1.Column) int {
	if c.GetType() == commandv1.Type_TYPE_JOINED {
		return bytes.Count(c.GetValues(), []byte{0})
	}
	return len(c.GetValues()) / valueBytes
}

// Reals returns the names of the columns of t, and its rows. Every column must be of doubles.
func Reals(t *commandv1.Table) (names []string, rows [][]float64, err error) {
	rows = make([][]float64, Rows(t))
	for _, c := range t.GetColumns() {
		if names = append(names, c.GetName()); c.GetType() != commandv1.Type_TYPE_REAL || len(c.GetValues()) != len(rows)*valueBytes {
			return nil, nil, errColumns
		}
		for i := range rows {
			rows[i] = append(rows[i], math.Float64frombits(binary.LittleEndian.Uint64(c.Values[i*valueBytes:])))
		}
	}
	return names, rows, nil
}

// WriteRows writes head, and then the rows of t as tab-separated text.
func WriteRows(w io.Writer, head string, t *commandv1.Table) error {
	rows, columns := Rows(t), make([]columnText, len(t.GetColumns()))
	for i, c := range t.GetColumns() {
		if rowsOf(c) != rows || len(c.GetBlank()) != 0 && len(c.GetBlank()) != rows {
			return errColumns
		}
		if columns[i].Column = c; c.GetType() == commandv1.Type_TYPE_JOINED {
			columns[i].rest = string(c.GetValues())
		}
	}
	b := buffer{w, []byte(head)}
	for row := range rows {
		data := b.data
		for i := range columns {
			if data = columns[i].appendCell(data, row); data == nil {
				return errColumns
			}
			data = append(data, '\t')
		}
		data[len(data)-1], b.data = '\n', data
		if err := b.flush(flushBytes); err != nil {
			return err
		}
	}
	return b.flush(1)
}

// columnText writes the cells of a column in turn.
type columnText struct {
	*commandv1.Column
	// rest is the part of joined texts that is still to be written.
	rest string
}

// appendCell returns nil if the cell is a text that the column lacks.
func (c *columnText) appendCell(data []byte, row int) []byte {
	if c.Type == commandv1.Type_TYPE_JOINED {
		end := strings.IndexByte(c.rest, 0)
		data, c.rest = graphio.AppendCell(data, c.rest[:end]), c.rest[end+1:]
		return data
	}
	switch bits := binary.LittleEndian.Uint64(c.Values[row*valueBytes:]); {
	case len(c.Blank) > 0 && c.Blank[row] != 0:
		return data
	case c.Type == commandv1.Type_TYPE_REAL:
		return graphio.AppendNumber(data, math.Float64frombits(bits))
	case c.Type == commandv1.Type_TYPE_BOOLEAN:
		return strconv.AppendBool(data, bits != 0)
	case c.Type != commandv1.Type_TYPE_TEXT:
		return strconv.AppendInt(data, int64(bits), 10)
	case bits < uint64(len(c.Texts)):
		return graphio.AppendCell(data, c.Texts[bits])
	default:
		return nil
	}
}
