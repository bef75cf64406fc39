package graphio

import (
	"bytes"
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	"github.com/graphodds/graphodds/sdk/numbering"
)

// edgeList reads a table that has one edge in each row.
type edgeList struct {
	columns
	grid  *grid
	body  shape
	index labelIndex
	edges edgeColumns
	directions
	// header is nil if the first row is an edge.
	header *record
	// typeColumn is Gephi's column of directions, or -1.
	typeColumn int
	// firstLine is the line of the first edge.
	firstLine int
	// leastCells is the length that rows must have for their first two cells to be taken as an edge.
	leastCells int
	// zeros and ones count those of the doubtful column, for as long as it holds nothing else.
	zeros, ones int

	// ends and lines are those of the edges whose labels have yet to be looked up.
	ends  numbering.Batch
	lines []int
	// nodes is scratch for their numbers.
	nodes []uint32
	// writing waits for the blocks that are being written to the columns.
	writing sync.WaitGroup
	// share returns the share of the file that the edges so far came from, or 0 if that is unknown.
	share func() float64
}

// batchEdges is how many edges have their labels looked up together.
const batchEdges = 64

// readEdgeList reads the rows of g as edges, and sets ends to [File.Ends]. known holds labels that are sure to be nodes.
func readEdgeList(g *grid, o *Options, known []string, ends *[2]string, notes *notes) (*sdk.Graph, error) {
	h, err := g.takeHeader(o, notes)
	if err != nil {
		return nil, err
	}
	kind, konect := declaredKind(g.firstComment)
	list := &edgeList{grid: g, body: shapeOf(g.rows)}
	if konect && h.names == nil && list.body.width <= 4 {
		h.names, h.proven = []string{"source", "target", "weight", "time"}[:list.body.width], true
	}
	if list.columns, err = chooseColumns(h, list.body, o); err != nil {
		return nil, err
	}
	if len(g.rows) == 0 || g.rows[0] != h.row {
		*ends = [2]string{list.name(list.source), list.name(list.target)}
	}
	if len(g.rows) > 0 && g.rows[0] != h.row {
		list.header = h.row
	}
	if h.names == nil && o.Weight == "" && !o.picksColumns() {
		list.leastCells = list.width
	}
	list.kind, list.typeColumn = kind, list.findTypeColumn()
	for _, name := range list.carriedNames {
		list.edges.kept = append(list.edges.kept, &keptValues{name: name})
	}
	defer list.readInBlocks(cmp.Or(o.Threads, runtime.GOMAXPROCS(0)))()
	if err := g.each(list.readRow); err != nil {
		return nil, err
	}
	if err := list.lookUp(); err != nil {
		return nil, err
	}
	if err := h.verify(list, known); err != nil {
		return nil, err
	}
	list.describe(notes)
	if err := list.checkZeros(notes); err != nil {
		return nil, err
	}
	list.mirrorUndirected(&list.edges, o, notes)
	labels := list.edges.respellFloats(list.index.labels, notes)
	graph := &sdk.Graph{Nodes: labels, Columns: list.edges.message(), Kind: list.kind, WeightCandidates: list.candidates}
	graph.EdgeAttributes, err = list.edges.attributes(g.numbers)
	return graph, cmp.Or(g.numbers.check(), err, list.checkZeroOne(), list.checkSharedIDs(labels, o), list.edges.checkTotals(labels, labels, "source", "target"))
}

// checkZeroOne fails if a lone column holds only 0 and 1, since that may say which rows are links.
func (l *edgeList) checkZeroOne() error {
	if l.doubtful < 0 || l.zeros == 0 || l.ones == 0 && l.weight < 0 {
		return nil
	}
	return ambiguous(0, "the column %s holds only 0 and 1: use --weight %[1]s if a row with 0 is no link, or --weight none if every row is one",
		quote(l.name(l.doubtful)))
}

// checkZeros points out zeros in the lone column of numbers that was left out. If the rows
// list nearly every pair, as a matrix in long form does, only those zeros can say which are links.
func (l *edgeList) checkZeros(notes *notes) error {
	const manyZeros, manyNodes = 10, 5
	lone := slices.DeleteFunc(slices.Clone(l.candidates), isMeasureName)
	if len(lone) != 1 || l.doubtful >= 0 {
		return nil
	}
	rows, name, column := l.body.rows, quote(lone[0]), slices.Index(mapped(span(l.width), l.name), lone[0])
	if l.names == nil && (l.body.times(column) || l.body.ordersRows(column, l.source, l.target)) {
		return nil
	}
	zeros := countFunc(columnOf(rows, column), func(cell []byte) bool { return !isMissing(cell) && holds(cell, 0) })
	pairs := setOf(pairsOf(rows, l.source, l.target))
	sources, targets := len(setOf(columnOf(rows, l.source))), len(setOf(columnOf(rows, l.target)))
	if zeros >= manyZeros && min(sources, targets) >= manyNodes && 5*len(pairs) >= 4*sources*targets {
		return ambiguous(0, "the rows list nearly every pair, and many have 0 in the column %s: use --weight %[1]s if those are no links, or --weight none if every row is one", name)
	}
	if zeros > 0 {
		notes.add("every row is a link, even where %s is 0: --weight %[1]s leaves those out", name)
	}
	return nil
}

// checkSharedIDs fails if columns such as userId and movieId have a number in common, and nothing says what that means.
// Where the names say less, the sign of two numberings is a row with one number twice, as when user 1 rates movie 1.
func (l *edgeList) checkSharedIDs(labels []string, o *Options) error {
	from, to := l.name(l.source), l.name(l.target)
	picked, ratings := o.Source != "" && o.Target != "", l.names == nil && l.width > 3 && l.source == 0
	if o.Directed || o.Undirected || o.Bipartite || l.kind != 0 || !l.body.numeric(l.source) || !l.body.numeric(l.target) || sameKind(from, to) && !ratings {
		return nil
	}
	shared, found := l.edges.sharedNode(len(labels))
	if ratings || picked && !strings.HasSuffix(fold(from), "id") && !strings.HasSuffix(fold(to), "id") {
		shared, found = l.edges.loopedNode()
	}
	if !found {
		return nil
	}
	return ambiguous(0, "%s is in both the columns %s and %s: use --bipartite if they number different things, "+
		"or --directed or --undirected if they number the same nodes", quote(labels[shared]), quote(from), quote(to))
}

// likelyCause says why a table may have more columns than its writer meant, or why its first two were not taken.
func (c *columns) likelyCause(body shape) string {
	switch words := countFunc(span(c.width), body.textual); {
	case c.width <= 2:
		return ""
	case c.names == nil && words > 2 && words >= c.width-1:
		return " (a label with spaces needs quotes)"
	case body.textual(c.width) || c.width-words > 2 && (words == 1 && body.textual(c.width-1) || words == 2 && body.textual(0)):
		return " (a matrix may have text only in its first row and column)"
	case body.numeric(0) || body.times(0):
		return " (the first may be a time or a counter)"
	}
	return ""
}

// findTypeColumn returns the column in which Gephi calls each edge Directed or Undirected, or -1.
func (l *edgeList) findTypeColumn() int {
	column := findName(l.names, "type")
	if !slices.Contains(l.unused(), column) || len(l.grid.rows) == 0 {
		return -1
	}
	for _, row := range l.grid.rows {
		if _, ok := parseDirection(row.field(column)); !ok {
			return -1
		}
	}
	return column
}

func parseDirection(text []byte) (directed, ok bool) {
	directed = bytes.EqualFold(text, []byte("directed"))
	return directed, directed || bytes.EqualFold(text, []byte("undirected"))
}

// declaredKind reads the opening comment of a KONECT or SNAP file.
func declaredKind(first *record) (kind graphv1.Kind, konect bool) {
	if first == nil {
		return kind, false
	}
	words := strings.Fields(strings.ToLower(strings.TrimLeft(string(first.comment), "#%")))
	switch {
	case len(words) == 0:
	case first.comment[0] == '%' && len(words) <= 2:
		kind, konect = map[string]graphv1.Kind{"sym": sdk.Undirected, "asym": sdk.Directed, "bip": sdk.Bipartite}[words[0]]
	case len(words) > 1 && strings.HasPrefix(words[1], "graph"):
		kind = map[string]graphv1.Kind{"undirected": sdk.Undirected, "directed": sdk.Directed}[words[0]]
	}
	return kind, konect
}

func (l *edgeList) readRow(row *record) error {
	if l.firstLine == 0 {
		l.firstLine = row.line
	}
	from, to := row.field(l.source), row.field(l.target)
	if isErrorValue(from) || isErrorValue(to) {
		return invalid(row.line, "%s", cmp.Or(cellFault(from), cellFault(to)))
	}
	if len(from) == 0 || len(to) == 0 || len(row.fields) > l.width {
		return l.misfit(row)
	}
	if l.doubtful >= 0 && !isMissing(row.field(l.doubtful)) {
		l.countFlag(new(numberReader).read(row.field(l.doubtful), row.line))
	}
	if string(from) == "NA" && l.meansMissing(row, l.source) || string(to) == "NA" && l.meansMissing(row, l.target) {
		return l.advise(row, "NA stands for a missing node: remove the row, or put quotes around a label")
	}
	if l.typeColumn >= 0 {
		directed, ok := parseDirection(row.field(l.typeColumn))
		if !ok {
			return invalid(row.line, "the type %s is neither Directed nor Undirected, as those above it are", quote(row.field(l.typeColumn)))
		}
		l.direct(directed)
	}
	if l.weight >= 0 {
		weight, ok := l.grid.numbers.read(row.field(l.weight), row.line)
		if !ok {
			return l.advise(row, badWeight(row.field(l.weight)))
		}
		l.edges.Weights = push(l.edges.Weights, weight)
	}
	if row.cells < l.leastCells {
		return l.advise(row, "the row "+quoteAll(row.fields)+" is shorter than most: "+raggedAdvice+"; or pick the nodes with --source and --target")
	}
	for i, column := range l.carried {
		l.edges.kept[i].set(len(l.edges.Sources)+len(l.lines), row.field(column), row.line)
	}
	if from[0] == '\'' || to[0] == '\'' {
		from, to = []byte(unguard(string(from))), []byte(unguard(string(to)))
	}
	start := len(l.ends.Text)
	l.ends.Text = append(append(l.ends.Text, from...), to...)
	l.ends.Add(start, start+len(from))
	l.ends.Add(start+len(from), len(l.ends.Text))
	if l.lines = append(l.lines, row.line); len(l.lines) < batchEdges && len(l.ends.Text) < maxLabelBytes {
		return nil
	}
	return l.lookUp()
}

// countFlag counts a value of the doubtful column, or ends the doubt if it is not 0 or 1.
func (l *edgeList) countFlag(value float64, isNumber bool) {
	switch {
	case isNumber && value == 0:
		l.zeros++
	case isNumber && value == 1:
		l.ones++
	default:
		l.doubtful = -1
	}
}

// meansMissing tells R's NA from a label such as Namibia's: under a quoted
// name, it is bare in a column of numbers or of quoted words.
func (l *edgeList) meansMissing(row *record, column int) bool {
	if row.isQuoted(column) {
		return false
	}
	amongNumbers := l.body.numeric(column)
	quotesWords := func(other *record) bool { return other.isQuoted(column) && isPlainCell(string(other.field(column))) }
	return l.header != nil && quotesWords(l.header) && (amongNumbers || slices.ContainsFunc(l.grid.rows, quotesWords))
}

// lookUp adds the waiting edges.
func (l *edgeList) lookUp() error {
	l.nodes = slices.Grow(l.nodes[:0], l.ends.Len())[:l.ends.Len()]
	write, err := l.addEdges(&l.ends, l.nodes, func(row int) int { return l.lines[row] })
	if err == nil {
		write()
	}
	l.ends.Reset()
	l.ends.Text, l.lines = l.ends.Text[:0], l.lines[:0]
	return err
}

// addEdges adds an edge for each two labels, and returns the function that writes their
// columns. Until that has run, the columns may neither be read nor moved.
func (l *edgeList) addEdges(ends *numbering.Batch, nodes []uint32, lineOf func(row int) int) (write func(), err error) {
	if err := l.index.numbers.NumberAll(ends, nodes, func(i int) (uint32, error) { return l.index.node(ends.Label(i), lineOf(i/2)) }); err != nil {
		return nil, err
	}
	c, before, rows := &l.edges, len(l.edges.Sources), len(nodes)/2
	if before+rows > maxEdges {
		return nil, tooManyEdges(lineOf(maxEdges - before))
	}
	l.reserve(rows)
	c.Sources, c.Targets = c.Sources[:before+rows], c.Targets[:before+rows]
	sources, targets := c.Sources[before:], c.Targets[before:]
	return func() {
		for row := range sources {
			sources[row], targets[row] = nodes[2*row], nodes[2*row+1]
		}
	}, nil
}

const raggedAdvice = "if each row is a node and its neighbours, use --input-format adjlist"

func (l *edgeList) misfit(row *record) error {
	if len(row.fields) > l.width {
		return l.advise(row, tooManyFields(row, l.width)+": name every column (from R, write with row.names = FALSE), "+
			"and put quotes around a value that holds the delimiter; "+raggedAdvice)
	}
	missing := "target"
	if len(row.field(l.source)) == 0 {
		missing = "source"
	}
	return l.advise(row, "the row "+quoteAll(row.fields)+" has no "+missing+": remove it, or list a node without edges with --nodes")
}

// advise adds to a fault in the first row that it may be no edge at all.
func (l *edgeList) advise(row *record, fault string) error {
	if row.line == l.firstLine && l.names == nil {
		fault += "; for a header use --header yes, and for a title --skip"
	}
	return invalid(row.line, "%s", fault)
}

func (l *edgeList) describe(notes *notes) {
	source, target, known := knownEnds(l.names)
	if !known {
		source, target = 0, 1
	}
	if l.source != source || l.target != target || l.names != nil && !known {
		notes.add("edges run from column %s to column %s", quote(l.name(l.source)), quote(l.name(l.target)))
	}
	if l.weight >= 0 && l.names != nil && weightRank(l.name(l.weight)) < certainWeight {
		notes.add("weights are from column %s", quote(l.name(l.weight)))
	}
	notes.noteCandidates(l.candidates)
	if unused := slices.DeleteFunc(l.unused(), l.isUnderstood); len(unused) > 0 {
		notes.add("columns not used: %s", quoteAll(mapped(unused, l.name)))
	}
}

// isUnderstood reports whether a column gave the directions, or only numbers the rows, or has its own note.
func (l *edgeList) isUnderstood(column int) bool {
	return column == l.typeColumn || column == 0 && l.names != nil && l.names[0] == "" || slices.Contains(l.candidates, l.name(column))
}
