package graphio

import (
	"fmt"
	"slices"
)

// otherReading names a likely reason why a table could not be read, to end the message with. It may be empty.
func otherReading(rows []*record, delimiter byte, o *Options) string {
	if len(rows) < 2 {
		return ""
	}
	header, rest := rows[0], rows[1:]
	body := shapeOf(rest)
	var text []int
	for column := range body.words {
		if body.words[column] > body.numbers[column] {
			text = append(text, column)
		}
	}
	widthIsNot := func(cells int) func(*record) bool { return func(row *record) bool { return row.cells != cells } }
	named, ragged := findHeader(rows, o) >= 0, slices.ContainsFunc(rest, widthIsNot(header.cells))
	switch {
	case named && !slices.ContainsFunc(rest, widthIsNot(header.cells+1)):
		return "; if the first column holds R's row names, write the table with row.names = FALSE"
	case named:
		return ""
	case ragged && len(body.words) > 1 && len(header.fields[0]) > 0 && distinct(firstColumn(rows)):
		return "; the rows differ in length, so if each is a node and its neighbours, use --input-format adjlist"
	case len(text) > 2 && delimiter == ' ':
		return "; if the labels have spaces, put them in quotes or separate the columns with commas"
	case len(text) > 0 && len(text) < len(body.words)-2 && slices.Max(text) > 0 && (len(text) == 1 || text[0] == 0):
		return fmt.Sprintf("; if this is a matrix, column %d holds text, which only the first may: move it there or remove it", slices.Max(text)+1)
	}
	return ""
}
