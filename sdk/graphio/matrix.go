package graphio

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// matrix is a table of numbers, of which only those other than zero are kept.
type matrix struct {
	*layout
	// cells has rows as sources and columns as targets.
	cells         edgeColumns
	rows, columns labelIndex
	height, width int
	blanks        int
}

func (l *layout) read(s *source, g *grid, o *Options, notes *notes) (*sdk.Graph, Format, error) {
	m := &matrix{layout: l, rows: labelIndex{cells: true}, columns: labelIndex{cells: true}}
	g.dropTitles(l.titles, notes)
	if err := m.readTop(g); err != nil {
		return nil, "", err
	}
	err := g.each(func(row *record) error {
		before := len(m.cells.Sources)
		if err := m.readRow(row, &g.numbers); err != nil {
			return err
		}
		return m.excuseZeros(s, row, m.width-(len(m.cells.Sources)-before))
	})
	if err := cmp.Or(err, g.numbers.check(), m.checkTotals()); err != nil {
		return nil, "", err
	}
	if m.blanks > 0 {
		notes.add("took %s as zero", count(m.blanks, "blank cell"))
	}
	return m.graph(o, notes)
}

// checkTotals refuses a last row or column that is named as the sum of the others, and is so.
func (m *matrix) checkTotals() error {
	check := func(what string, labels []string, positions []uint32) error {
		last := len(labels) - 1
		if last < 2 || !slices.Contains([]string{"total", "totals", "grandtotal", "sum", "all"}, fold(labels[last])) {
			return nil
		}
		var own, others float64
		for e, position := range positions {
			if int(position) == last {
				own += m.cells.Weights[e]
			} else {
				others += m.cells.Weights[e]
			}
		}
		if math.Abs(own-others) < 1e-3*own {
			return invalid(0, "the %s %s holds the sum of the others, so it is no node: remove the totals", what, quote(labels[last]))
		}
		return nil
	}
	return cmp.Or(check("row", m.rows.labels, m.cells.Sources), check("column", m.columns.labels, m.cells.Targets))
}

// readTop finds the width of the matrix, and reads its column labels if it has them.
func (m *matrix) readTop(g *grid) error {
	if !m.columnLabels {
		for _, row := range g.rows {
			m.width = max(m.width, len(row.fields))
		}
		if m.rowLabels {
			m.width--
		}
		return nil
	}
	top := g.rows[0]
	labels := top.fields
	if m.corner {
		labels = labels[1:]
	}
	for _, label := range labels {
		if err := addDistinct(&m.columns, label, "columns", top.line); err != nil {
			return err
		}
	}
	m.width = len(labels)
	g.drop(1)
	return nil
}

func addDistinct(index *labelIndex, label []byte, what string, line int) error {
	before := len(index.labels)
	_, err := index.node(label, line)
	if err == nil && len(index.labels) == before {
		return invalid(line, "two %s of the matrix have the label %s; if this is an edge list, use --input-format edges", what, quote(label))
	}
	return err
}

func (m *matrix) readRow(row *record, numbers *numberReader) error {
	fields, cells := row.fields, row.cells
	if m.rowLabels {
		if err := addDistinct(&m.rows, fields[0], "rows", row.line); err != nil {
			return err
		}
		fields, cells = fields[1:], cells-1
	}
	if len(fields) > m.width || cells < m.width {
		return invalid(row.line, "the row has %s, but the matrix has %s", count(len(fields), "value"), count(m.width, "column"))
	}
	m.blanks += m.width - len(fields)
	for column, field := range fields {
		if len(field) == 0 {
			m.blanks++
			continue
		}
		value, ok := numbers.read(field, row.line)
		if !ok {
			return invalid(row.line, "%s in column %d of the matrix is not a finite number", quote(field), column+1)
		}
		if value != 0 {
			if err := m.cells.add(uint32(m.height), uint32(column), row.line); err != nil {
				return err
			}
			m.cells.Weights = push(m.cells.Weights, value)
		}
	}
	m.height++
	return nil
}

// excuseZeros takes a row's zeros off the limit on expansion, since a sparse
// matrix rightly compresses more than any other file. The row is still a node.
func (m *matrix) excuseZeros(s *source, row *record, zeros int) error {
	if zeros > 0 {
		s.guard.expanded -= int64(row.bytes-len(row.fields[0])) * int64(zeros) / int64(m.width)
	}
	return s.checkImplied(row.line, int64(m.height), "rows")
}

func (m *matrix) graph(o *Options, notes *notes) (*sdk.Graph, Format, error) {
	if o.Weight == None || !slices.ContainsFunc(m.cells.Weights, func(weight float64) bool { return weight != 1 }) {
		m.cells.Weights = nil
	}
	if o.Format != Biadjacency && !o.Bipartite && m.columnsRespellRows() {
		notes.add("took the column labels as other spellings of the row labels")
		m.columnLabels = false
	}
	shared := 0
	for _, label := range m.rows.labels {
		if m.columns.has(label) {
			shared++
		}
	}
	labelled := m.rowLabels && m.columnLabels
	switch square := m.height == m.width; {
	case o.Format == Biadjacency || o.Format == "" && (o.Bipartite && o.Side == "" || labelled && shared == 0):
		return m.biadjacency(), Biadjacency, nil
	case square && (!labelled || shared == m.height) || labelled && o.Format == Matrix:
		g, err := m.adjacency()
		return g, Matrix, err
	case labelled:
		return nil, "", ambiguous(0, "%d of the %d row labels are among the %d column labels, so they could be one set of nodes or two: "+
			"say which with --input-format matrix or biadjacency", shared, m.height, m.width)
	}
	return nil, "", ambiguous(0, "the matrix has %s and %s: if they are the two sides of a bipartite graph, use --input-format biadjacency",
		count(m.height, "row"), count(m.width, "column"))
}

// columnsRespellRows reports whether each column has its row's label, but in
// another case, or as R rewrites it: "1 a" becomes "X1.a".
func (m *matrix) columnsRespellRows() bool {
	letters := func(label string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, label)
	}
	rows, columns := m.rows.labels, m.columns.labels
	return slices.ContainsFunc(rows, func(label string) bool { return !m.columns.has(label) }) &&
		slices.EqualFunc(rows, columns, func(row, column string) bool {
			return letters(row) != "" && (letters(row) == letters(column) || letters(row) == letters(strings.TrimPrefix(column, "X")))
		})
}

func (m *matrix) biadjacency() *sdk.Graph {
	rows, columns := m.rows.labels, m.columns.labels
	if !m.rowLabels {
		rows = numbered("r", m.height)
	}
	if !m.columnLabels {
		columns = numbered("c", m.width)
	}
	for e := range m.cells.Targets {
		m.cells.Targets[e] += uint32(m.height)
	}
	return &sdk.Graph{Nodes: slices.Concat(rows, columns), Columns: m.cells.message(), Kind: sdk.Bipartite, SecondSide: twoSides(m.height, m.width)}
}

func (m *matrix) adjacency() (*sdk.Graph, error) {
	labels := m.rows.labels
	switch {
	case m.rowLabels && m.columnLabels:
		nodes := make([]uint32, m.width)
		m.rows.cells = false
		for column, label := range m.columns.labels {
			var err error
			if nodes[column], err = m.rows.node([]byte(label), 0); err != nil {
				return nil, err
			}
		}
		for e, column := range m.cells.Targets {
			m.cells.Targets[e] = nodes[column]
		}
		labels = m.rows.labels
	case m.columnLabels:
		labels = m.columns.labels
	case !m.rowLabels:
		labels = numbered("", m.height)
	}
	return &sdk.Graph{Nodes: labels, Columns: m.cells.message(), Kind: matrixKind(&m.cells, m.cells.Weights)}, nil
}

// numbered returns labels that count from 0.
func numbered(prefix string, count int) []string {
	labels := make([]string, count)
	for i := range labels {
		labels[i] = prefix + strconv.Itoa(i)
	}
	return labels
}

func twoSides(first, second int) []bool {
	return append(make([]bool, first), slices.Repeat([]bool{true}, second)...)
}

// matrixKind calls a square matrix directed unless it is symmetric or
// triangular, which are the two ways to store an undirected graph.
func matrixKind(cells *edgeColumns, weights []float64) graphv1.Kind {
	type cell struct {
		low, high uint32
		weight    float64
	}
	// The hashes of the two triangles cancel if they are equal, and otherwise once in 2^64.
	var balance uint64
	var above, below bool
	seed := maphash.MakeSeed()
	for e, row := range cells.Sources {
		c := cell{low: min(row, cells.Targets[e]), high: max(row, cells.Targets[e])}
		if weights != nil {
			c.weight = weights[e]
		}
		switch {
		case row < c.high:
			above, balance = true, balance+maphash.Comparable(seed, c)
		case row > c.low:
			below, balance = true, balance-maphash.Comparable(seed, c)
		}
	}
	if above && below && balance != 0 {
		return sdk.Directed
	}
	return graphv1.Kind_KIND_UNSPECIFIED
}
