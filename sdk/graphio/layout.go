package graphio

import "slices"

// layout says how a table holds a matrix.
type layout struct {
	// titles is the number of rows above the matrix.
	titles int
	// columnLabels and rowLabels are set if the first row, and the first column, hold labels.
	columnLabels, rowLabels bool
	// corner is set if the row of labels has a cell above the column of labels.
	corner bool
	// sparse is set if so many cells are zero that the table can hardly be an edge list.
	sparse bool
}

// settleLayout ends every message about a table that has two layouts.
const settleLayout = "say which with --input-format edges, matrix or biadjacency"

// matrixLayout returns nil if the grid is an edge list.
func (g *grid) matrixLayout(o *Options) (*layout, error) {
	declared := o.Format == Matrix || o.Format == Biadjacency
	if declared && o.picksColumns() {
		return nil, invalid(0, "--source, --target and --weight pick the columns of an edge list, not of a matrix")
	}
	if !declared && (o.Format == EdgeList || o.picksColumns() || g.declaresEdges(o)) {
		return nil, nil
	}
	l, body := g.guessLayout(o)
	if declared {
		return l, nil
	}
	first, rest := g.rows[l.titles], g.rows[l.titles+1:]
	values := 0
	for column := range body.numbers {
		if column == 0 && l.rowLabels {
			continue
		}
		if values++; body.words[column] > body.numbers[column] {
			return nil, nil
		}
	}
	switch {
	case values == 0:
		return nil, nil
	case l.rowLabels && l.columnLabels:
		return g.labelledLayout(l, first, rest, values)
	case l.rowLabels || values < 3:
		return nil, nil
	}
	return g.unlabelledLayout(l, o, values)
}

// declaresEdges reports whether a header or comment shows the grid to be an edge list.
func (g *grid) declaresEdges(o *Options) bool {
	if _, konect := declaredKind(g.comments); konect || g.commentedNames() != nil {
		return true
	}
	at := findHeader(g.rows, o)
	if at < 0 {
		return false
	}
	// The nodes of a matrix can have such names too.
	header := g.rows[at]
	return len(header.field(0)) > 0 || !labelsMatch(header.fields[1:], g.rows[at+1:])
}

// guessLayout says where the labels would be if the grid were a matrix, and describes the rows below the first.
func (g *grid) guessLayout(o *Options) (*layout, shape) {
	l := &layout{titles: g.countTitles()}
	if slices.ContainsFunc(g.rows[:l.titles], func(row *record) bool { return !slices.ContainsFunc(row.fields, isWord) }) {
		l.titles = 0
	}
	first, rest := g.rows[l.titles], g.rows[l.titles+1:]
	body := shapeOf(rest)
	blankCorner := len(first.field(0)) == 0
	noCorner := len(rest) > 0 && rest[0].cells == first.cells+1 && len(body.numbers) == len(first.fields)+1
	// pandas numbers the columns that have no names. A square table has no row to spare for that.
	numbered := len(first.fields) > 3 && countsFrom(0, first.fields) && (!g.whole || len(rest)+1 != len(first.fields))
	l.columnLabels = o.Header == WithHeader ||
		o.Header == DetectHeader && (blankCorner || noCorner || numbered || mostlyWords(first.fields[1:]) || body.numeric(0) && isWord(first.field(0)))
	l.rowLabels = len(body.words) > 0 && body.words[0] > body.numbers[0] ||
		l.columnLabels && (blankCorner || noCorner || isWord(first.field(0)) && !slices.ContainsFunc(first.fields[1:], isWord))
	l.corner = l.rowLabels && !noCorner
	zeros, cells := 0, 0
	for _, row := range rest {
		for i := 1; i < len(body.numbers); i++ {
			if value, ok := parsePlain(row.field(i)); ok && value == 0 || len(row.field(i)) == 0 {
				zeros++
			}
			cells++
		}
	}
	l.sparse = 4*zeros >= cells && zeros > 0
	return l, body
}

func mostlyWords(fields [][]byte) bool {
	words := 0
	for _, field := range fields {
		if isWord(field) {
			words++
		}
	}
	return 2*words > len(fields)
}

// labelsMatch reports whether the first field of each row is a different one of the labels.
func labelsMatch(labels [][]byte, rows []*record) bool {
	unused := map[string]bool{}
	for _, label := range labels {
		unused[string(label)] = true
	}
	for _, row := range rows {
		if !unused[string(row.field(0))] {
			return false
		}
		unused[string(row.field(0))] = false
	}
	return len(rows) > 0
}

// labelledLayout decides on a table with labels at the top and the left, and numbers elsewhere.
func (g *grid) labelledLayout(l *layout, first *record, rest []*record, values int) (*layout, error) {
	labels := first.fields
	if l.corner {
		labels = labels[1:]
	}
	rowLabels := firstColumn(rest)
	start, _ := parseWhole(rowLabels[0])
	serial := countsFrom(int(start), rowLabels)
	blankCorner := !l.corner || len(first.field(0)) == 0
	switch {
	case labelsMatch(labels, rest) && (len(rest) == len(labels) || !g.whole):
		return l, nil
	case blankCorner && (!serial || values > 3):
		return l, nil
	case blankCorner && values == 2 && len(rest) > 2 && !l.sparse:
		// Beside the row numbers, these are two columns without labels.
		return nil, nil
	case !blankCorner && (values < 3 || !distinct(rowLabels)):
		return nil, nil
	case !blankCorner && l.sparse:
		return l, nil
	}
	return nil, ambiguous(first.line, "this could be an edge list or a matrix with labels: %s", settleLayout)
}

// unlabelledLayout decides on a table whose rows hold three or more numbers and no label.
func (g *grid) unlabelledLayout(l *layout, o *Options, values int) (*layout, error) {
	rows := g.rows[l.titles:]
	line := rows[0].line
	if l.columnLabels {
		rows = rows[1:]
	}
	square, binary, hollow := g.whole && len(rows) == values, true, true
	for i, row := range rows {
		binary = binary && !slices.ContainsFunc(row.fields, func(field []byte) bool { return string(field) != "0" && string(field) != "1" })
		value, ok := parsePlain(row.field(i))
		hollow = hollow && ok && value == 0
	}
	switch {
	case values == 3 && !square && (!binary || len(rows) < 3):
		return nil, nil
	case values > 3 && square && (values > 5 || hollow || binary):
		return l, nil
	case values > 3 && (!g.whole && values >= len(rows) || o.Bipartite && l.sparse):
		return l, nil
	case l.columnLabels && !square && !l.sparse:
		return nil, nil
	case square:
		return nil, ambiguous(line, "a table of %d x %d numbers could be an edge list or a matrix: %s", values, values, settleLayout)
	}
	return nil, ambiguous(line, "a table with %d columns of numbers could be an edge list or a biadjacency matrix: "+
		"pick the weight of an edge list with --weight, or use --input-format biadjacency", values)
}
