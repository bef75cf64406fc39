// Package table writes rows as aligned text, CSV or JSON.
package table

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Format is a way to write a table.
type Format string

// The formats.
const (
	Text Format = "table"
	CSV  Format = "csv"
	JSON Format = "json"
)

// Writer writes a table cell by cell. Its first error is kept and returned by
// [Writer.EndRow] and [Writer.Close].
type Writer struct {
	format  Format
	out     *bufio.Writer
	aligner *tabwriter.Writer
	columns []string
	row     []byte
	cells   int
	rows    int
}

// New starts a table.
func New(out io.Writer, format Format, columns ...string) *Writer {
	w := &Writer{format: format, columns: columns}
	if format == Text {
		w.aligner = tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		out = w.aligner
	}
	w.out = bufio.NewWriterSize(out, 64<<10)
	if format == JSON {
		_, _ = w.out.WriteString(`{"rows":[`)
		return w
	}
	for _, column := range columns {
		w.Text(column)
	}
	_ = w.EndRow()
	return w
}

func (w *Writer) startCell() {
	switch {
	case w.format == JSON && w.cells == 0:
		if w.rows > 0 {
			w.row = append(w.row, ',')
		}
		w.row = append(w.row, "\n{"...)
	case w.cells == 0:
	case w.format == Text:
		w.row = append(w.row, '\t')
	default:
		w.row = append(w.row, ',')
	}
	if w.format == JSON {
		w.row = append(strconv.AppendQuote(w.row, w.columns[w.cells]), ':')
	}
	w.cells++
}

// Text adds a cell of text.
func (w *Writer) Text(text string) *Writer {
	w.startCell()
	switch {
	case w.format == JSON:
		quoted, _ := json.Marshal(text)
		w.row = append(w.row, quoted...)
	case w.format == CSV && strings.ContainsAny(text, ",\"\r\n"):
		w.row = append(w.row, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
	default:
		w.row = append(w.row, text...)
	}
	return w
}

// Float adds a number with enough digits to read back exactly.
func (w *Writer) Float(value float64) *Writer {
	if w.format == JSON && (math.IsNaN(value) || math.IsInf(value, 0)) {
		return w.Text(strconv.FormatFloat(value, 'g', -1, 64))
	}
	if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
		return w.Int(int64(value))
	}
	w.startCell()
	w.row = strconv.AppendFloat(w.row, value, 'g', -1, 64)
	return w
}

// Int adds a whole number.
func (w *Writer) Int(value int64) *Writer {
	w.startCell()
	w.row = strconv.AppendInt(w.row, value, 10)
	return w
}

// Bool adds true or false.
func (w *Writer) Bool(value bool) *Writer {
	w.startCell()
	w.row = strconv.AppendBool(w.row, value)
	return w
}

// Blank adds a cell that has no value.
func (w *Writer) Blank() *Writer {
	w.startCell()
	if w.format == JSON {
		w.row = append(w.row, "null"...)
	}
	return w
}

// EndRow writes the cells added since the last row.
func (w *Writer) EndRow() error {
	end := byte('\n')
	if w.format == JSON {
		end = '}'
	}
	w.row = append(w.row, end)
	_, err := w.out.Write(w.row)
	w.row, w.cells = w.row[:0], 0
	w.rows++
	return err
}

// Close ends the table. Only JSON has a place for the summary.
func (w *Writer) Close(summary json.RawMessage) error {
	if w.format == JSON {
		_, _ = w.out.WriteString("\n],\"summary\":" + string(summary) + "}\n")
	}
	if err := w.out.Flush(); err != nil || w.aligner == nil {
		return err
	}
	return w.aligner.Flush()
}
