package report

import (
	"math"
	"strconv"
)

// table has text in its first Labels columns, and numbers in the rest.
type table struct {
	Columns []string
	Labels  int
	Rows    [][]string
	// Icons, unless nil, has a drawing or nil for the start of each row.
	Icons []*triadIcon

	limit, omitted int
	wide           bool
	// decimals fixes the digits after the point in some of the columns of numbers, so that they line up.
	decimals map[int]int
}

func newTable(limit, labels int, columns ...string) *table {
	return &table{Columns: columns, Labels: labels, limit: limit, wide: len(columns) > 5}
}

// add adds a row, if there is room.
func (t *table) add(labels []string, numbers ...float64) {
	if len(t.Rows) == t.limit {
		t.omitted++
		return
	}
	var row []string
	for _, label := range labels {
		row = append(row, shorten(label))
	}
	for i, value := range numbers {
		text := number(value)
		if decimals := t.decimals[i]; decimals > 0 && math.Abs(value) < 1000 && (value == 0 || math.Abs(value) >= 1e-4) {
			text = strconv.FormatFloat(value, 'f', decimals, 64)
		}
		row = append(row, text)
	}
	t.Rows = append(t.Rows, row)
}
