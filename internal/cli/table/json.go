package table

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/graphodds/graphodds/sdk/graphio"
)

// objects writes {"rows": [one object a line], "summary": ...}. JSON has no
// NaN or infinity, so those are the strings "NaN", "+Inf" and "-Inf".
type objects struct {
	*lines
	// keys holds what precedes each value.
	keys [][]byte
}

func newObjects(out io.Writer, columns []string, threads int) *objects {
	o := &objects{}
	o.lines = newLines(out, []byte(`{"rows":[`), len(columns), threads, o.appendRow)
	before := "\n{"
	for _, name := range columns {
		o.keys = append(o.keys, append(appendString([]byte(before), name), ':'))
		before = ","
	}
	return o
}

func appendString(data []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' {
			quoted, _ := json.Marshal(text) // every string has an encoding
			return append(data, quoted...)
		}
	}
	return append(append(append(data, '"'), text...), '"')
}

func (o *objects) appendRow(data []byte, cells []cell, first bool) []byte {
	if !first {
		data = append(data, ',')
	}
	for i := range cells {
		data = append(data, o.keys[i]...)
		switch c := &cells[i]; {
		case c.kind == "":
			data = append(data, "null"...)
		case c.kind == graphio.String:
			data = appendString(data, c.text)
		case c.nonFinite():
			data = appendString(data, string(c.appendValue(nil)))
		default:
			data = c.appendValue(data)
		}
	}
	return append(data, '}')
}

func (o *objects) close(summary json.RawMessage) error {
	if len(summary) == 0 {
		summary = json.RawMessage("{}")
	}
	// protojson varies its spacing from build to build.
	end := bytes.NewBufferString("\n],\"summary\":")
	if err := json.Compact(end, summary); err != nil {
		return err
	}
	end.WriteString("}\n")
	return o.finish(end.Bytes())
}
