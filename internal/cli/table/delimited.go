package table

import (
	"encoding/json"
	"io"

	"github.com/graphodds/graphodds/sdk/graphio"
)

// delimited writes CSV or TSV.
type delimited struct{ *lines }

func newDelimited(out io.Writer, delimiter byte, columns []string, threads int) delimited {
	encode := func(data []byte, row []cell, _ bool) []byte { return appendDelimited(data, row, delimiter) }
	return delimited{newLines(out, encode(nil, header(columns), true), len(columns), threads, encode)}
}

func header(columns []string) []cell {
	cells := make([]cell, len(columns))
	for i, name := range columns {
		cells[i] = cell{kind: graphio.String, text: name}
	}
	return cells
}

func appendDelimited(data []byte, cells []cell, delimiter byte) []byte {
	for i := range cells {
		if c := &cells[i]; c.kind == graphio.String {
			data = graphio.AppendCell(data, c.text)
		} else {
			data = c.appendValue(data)
		}
		data = append(data, delimiter)
	}
	data[len(data)-1] = '\n'
	return data
}

func (d delimited) close(json.RawMessage) error { return d.finish(nil) }
