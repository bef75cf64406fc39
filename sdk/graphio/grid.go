package graphio

import (
	"bytes"
	"slices"
	"strings"
)

// The sample ends after this many rows or bytes.
const (
	sampleRows  = 200
	sampleBytes = 1 << 20
)

// grid is a table whose first rows have been read ahead, to work out its layout.
type grid struct {
	// rows is the sample, without comments or marked rows.
	rows []*record
	// whole is set if the table ends within the sample.
	whole bool
	// comments are the comment lines above the first row.
	comments []string
	numbers  numberReader

	// pending holds the sampled rows that next has yet to return, marked ones included.
	pending []*record
	rest    rowReader
	// margin is the number of blank columns to the left of the table.
	margin int
}

func openGrid(s *source, o *Options, notes *notes) (*grid, error) {
	g := &grid{numbers: numberReader{mark: o.Decimal}}
	var err error
	if s.workbook != nil {
		g.rest, err = openSheet(s, o, notes)
	} else {
		var delimiter byte
		g.rest, delimiter, err = splitText(s, o)
		g.numbers.semicolons = delimiter == ';'
	}
	if err != nil {
		return nil, err
	}
	if err := g.sample(); err != nil {
		return nil, err
	}
	if len(g.rows) == 0 {
		for _, row := range g.pending {
			if len(row.fields) > 1 {
				return nil, markedRowError(row)
			}
		}
		return nil, invalid(0, "the file is empty but for comments and blank lines")
	}
	g.dropMargin()
	return g, nil
}

func (g *grid) sample() error {
	for size := 0; len(g.rows) < sampleRows && (size < sampleBytes || len(g.rows) < 2 && size < MaxLineBytes); {
		row, err := g.rest.next()
		if g.whole = row == nil; g.whole || err != nil {
			return err
		}
		if row.comment != nil {
			if len(g.rows) == 0 && len(g.comments) < sampleRows {
				g.comments = append(g.comments, string(row.comment[:min(len(row.comment), 1<<10)]))
			}
			continue
		}
		row = row.clone()
		if row.marked && len(g.rows) == 0 && findHeader([]*record{row}, &Options{}) == 0 {
			row.marked, row.fields[0] = false, row.fields[0][1:]
		}
		if g.pending = append(g.pending, row); !row.marked {
			g.rows = append(g.rows, row)
		}
		for _, field := range row.fields {
			size += len(field) + 8
		}
	}
	return nil
}

func (g *grid) dropMargin() {
	g.margin = MaxColumns
	for _, row := range g.rows {
		g.margin = min(g.margin, slices.IndexFunc(row.fields, func(field []byte) bool { return len(field) > 0 }))
	}
	if g.margin = max(g.margin, 0); len(g.rows) == 1 {
		g.margin = 0
	}
	for _, row := range g.rows {
		row.fields, row.cells = row.fields[g.margin:], row.cells-g.margin
	}
}

// next returns the next row that is not a comment.
func (g *grid) next() (*record, error) {
	if len(g.pending) > 0 {
		row := g.pending[0]
		g.pending = g.pending[1:]
		return row, nil
	}
	for {
		row, err := g.rest.next()
		switch {
		case row == nil || err != nil:
			return nil, err
		case row.comment != nil:
			continue
		case g.margin == 0 || row.marked:
			return row, nil
		case len(row.fields) <= g.margin || len(bytes.Join(row.fields[:g.margin], nil)) > 0:
			return nil, invalid(row.line, "there is a value to the left of the table")
		}
		row.fields, row.cells = row.fields[g.margin:], row.cells-g.margin
		return row, nil
	}
}

// drop passes over the first count rows of the sample.
func (g *grid) drop(count int) {
	if count > 0 {
		g.pending = g.pending[slices.Index(g.pending, g.rows[count-1])+1:]
		g.rows = g.rows[count:]
	}
}

// dropTitles passes over the rows above a header.
func (g *grid) dropTitles(count int, notes *notes) {
	if count > 0 {
		notes.add("passed over the title above line %d: %s", g.rows[count].line, quote(bytes.Join(g.rows[0].fields, []byte(" "))))
		g.drop(count)
	}
}

// countTitles counts the rows at the top that hold a single value.
func (g *grid) countTitles() int {
	return max(0, slices.IndexFunc(g.rows, func(row *record) bool { return len(row.fields) > 1 && filled(row) > 1 }))
}

func filled(row *record) (count int) {
	for _, field := range row.fields {
		if len(field) > 0 {
			count++
		}
	}
	return count
}

// shape describes the columns of some rows.
type shape struct {
	// width is the most common number of fields.
	width int
	// numbers and words count the cells of each column that hold one.
	numbers, words []int
}

func shapeOf(rows []*record) shape {
	var s shape
	widths := map[int]int{}
	for _, row := range rows {
		width := len(row.fields)
		if widths[width]++; widths[width] > widths[s.width] {
			s.width = width
		}
		if more := width - len(s.numbers); more > 0 {
			s.numbers, s.words = append(s.numbers, make([]int, more)...), append(s.words, make([]int, more)...)
		}
		for i, field := range row.fields {
			if isNumber(field) {
				s.numbers[i]++
			} else if len(field) > 0 {
				s.words[i]++
			}
		}
	}
	return s
}

// numeric reports whether a column is meant for numbers, though some cells may be faulty.
func (s shape) numeric(column int) bool {
	return column < len(s.numbers) && s.numbers[column] > 0 && s.numbers[column] >= s.words[column]
}

// onlyNumbers reports whether a column has numbers and no words.
func (s shape) onlyNumbers(column int) bool { return s.numeric(column) && s.words[column] == 0 }

// fits reports whether row could be one of the rows described.
func (s shape) fits(row *record) bool {
	for i, field := range row.fields {
		if s.onlyNumbers(i) && !isNumber(field) {
			return false
		}
	}
	return len(row.fields) == s.width
}

// checkMarked fails if a row that starts like a comment could also be data.
func (s shape) checkMarked(row *record) error {
	if s.fits(row) || s.width == 0 && len(row.fields) > 1 {
		return markedRowError(row)
	}
	return nil
}

func markedRowError(row *record) error {
	return ambiguous(row.line, "%s could start a comment or be a label: use --comment '%c' for a comment, or --comment none for a label",
		quote(row.fields[0]), row.fields[0][0])
}

// fold reduces a name to its letters and digits in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\u00a0_-.:#%", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// findName returns the position of name, preferring the exact spelling, or -1.
func findName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := fold(cellLabel(name))
	return slices.IndexFunc(names, func(other string) bool { return fold(other) == folded })
}

// names returns the fields as column names.
func (r *record) names() []string {
	names := make([]string, len(r.fields))
	for i, field := range r.fields {
		names[i] = cellLabel(string(trim(field)))
	}
	return names
}
