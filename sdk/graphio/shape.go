package graphio

import (
	"strconv"
)

// shape describes the columns of some rows.
type shape struct {
	// width is the most common number of fields.
	width int
	// numbers and words count the cells of each column that hold one.
	numbers, words []int
	// serial is set if the first column numbers three or more rows, from 0 or 1.
	serial bool
}

func shapeOf(rows []*record) shape {
	first := firstColumn(rows)
	s := shape{serial: len(rows) > 2 && (countsFrom(0, first) || countsFrom(1, first))}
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

// countsFrom reports whether the cells are start, start+1 and so on.
func countsFrom(start int, cells [][]byte) bool {
	for i, cell := range cells {
		if string(cell) != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func firstColumn(rows []*record) [][]byte {
	cells := make([][]byte, len(rows))
	for i, row := range rows {
		cells[i] = row.field(0)
	}
	return cells
}

func distinct(cells [][]byte) bool {
	seen := map[string]bool{}
	for _, cell := range cells {
		seen[string(cell)] = true
	}
	return len(seen) == len(cells)
}
