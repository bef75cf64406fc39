package graphio

import (
	"strings"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// edgeList reads a table that has one edge in each row.
type edgeList struct {
	columns
	grid  *grid
	body  shape
	index labelIndex
	edges edgeColumns
	// firstLine is the line of the first edge.
	firstLine int

	// The edges whose labels have yet to be looked up: two ends and one line
	// for each. The ends are slices of text.
	ends  [][]byte
	lines []int
	text  []byte
}

// batchEdges is how many edges have their labels looked up together.
const batchEdges = 64

// readEdgeList reads the rows of g as edges. known holds labels that are sure to be nodes.
func readEdgeList(g *grid, o *Options, known []string, notes *notes) (*sdk.Graph, error) {
	h, err := g.takeHeader(o, notes)
	if err != nil {
		return nil, err
	}
	kind, konect := declaredKind(g.comments)
	list := &edgeList{grid: g, body: shapeOf(g.rows), index: labelIndex{cells: true}}
	if konect && h.names == nil && list.body.width <= 4 {
		h.names, h.proven = []string{"source", "target", "weight", "time"}[:list.body.width], true
	}
	if list.columns, err = chooseColumns(h, list.body, o); err != nil {
		return nil, err
	}
	if err := list.readRows(); err != nil {
		return nil, err
	}
	if err := h.verify(list, known); err != nil {
		return nil, err
	}
	list.describe(notes)
	return &sdk.Graph{Nodes: list.index.labels, Columns: list.edges.message(), Kind: kind}, g.numbers.check()
}

// declaredKind reads the opening comment of a KONECT or SNAP file.
func declaredKind(comments []string) (kind graphv1.Kind, konect bool) {
	if len(comments) == 0 {
		return kind, false
	}
	words := strings.Fields(strings.ToLower(strings.TrimLeft(comments[0], "#%")))
	switch {
	case len(words) == 0:
	case comments[0][0] == '%' && len(words) <= 2:
		kind, konect = map[string]graphv1.Kind{"sym": sdk.Undirected, "asym": sdk.Directed, "bip": sdk.Bipartite}[words[0]]
	case len(words) > 1 && strings.HasPrefix(words[1], "graph"):
		kind = map[string]graphv1.Kind{"undirected": sdk.Undirected, "directed": sdk.Directed}[words[0]]
	}
	return kind, konect
}

func (l *edgeList) readRows() error {
	for {
		row, err := l.grid.next()
		switch {
		case err != nil:
		case row == nil:
			return l.lookUp()
		case row.marked:
			err = l.body.checkMarked(row)
		default:
			err = l.readRow(row)
		}
		if err != nil {
			return err
		}
	}
}

func (l *edgeList) readRow(row *record) error {
	if l.firstLine == 0 {
		l.firstLine = row.line
	}
	from, to := row.field(l.source), row.field(l.target)
	if len(from) == 0 || len(to) == 0 || len(row.fields) > l.width {
		return l.misfit(row)
	}
	if l.weight >= 0 {
		weight, ok := l.grid.numbers.read(row.field(l.weight), row.line)
		if !ok {
			return l.advise(row, badWeight(row.field(l.weight)))
		}
		l.edges.Weights = push(l.edges.Weights, weight)
	}
	start := len(l.text)
	l.text = append(append(l.text, from...), to...)
	l.ends = append(l.ends, l.text[start:start+len(from)], l.text[start+len(from):])
	if l.lines = append(l.lines, row.line); len(l.lines) < batchEdges && len(l.text) < MaxLabelBytes {
		return nil
	}
	return l.lookUp()
}

// lookUp adds the waiting edges.
func (l *edgeList) lookUp() error {
	if len(l.lines) > 0 {
		l.index.warm(l.ends)
	}
	for i, line := range l.lines {
		source, err := l.index.node(l.ends[2*i], line)
		if err != nil {
			return err
		}
		target, err := l.index.node(l.ends[2*i+1], line)
		if err != nil {
			return err
		}
		if err := l.edges.add(source, target, line); err != nil {
			return err
		}
	}
	l.ends, l.lines, l.text = l.ends[:0], l.lines[:0], l.text[:0]
	return nil
}

func badWeight(text []byte) string {
	if len(text) == 0 {
		return "the weight is missing: give one, or ignore all weights with --weight none"
	}
	return "the weight " + quote(text) + " is not a finite number: correct it, or ignore all weights with --weight none"
}

func (l *edgeList) misfit(row *record) error {
	if len(row.fields) > l.width {
		return l.advise(row, "there are more fields than the "+count(l.width, "column")+" of the table in "+quoteAll(row.fields)+
			": give every column a name, and put quotes around a value that holds the delimiter")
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
	if _, _, known := knownEnds(l.names); l.names != nil && !known {
		notes.add("edges run from column %s to column %s", quote(l.name(l.source)), quote(l.name(l.target)))
	}
	if l.weight >= 0 && l.names != nil && weightRank(l.name(l.weight)) < certainWeight {
		notes.add("weights are from column %s", quote(l.name(l.weight)))
	}
	if unused := l.unused(); len(unused) > 0 {
		notes.add("columns not used: %s", quoteAll(l.nameAll(unused)))
	}
}

// edgeColumns collects edges. Its user appends the weights.
type edgeColumns struct {
	Sources, Targets []uint32
	Weights          []float64
}

func (c *edgeColumns) add(source, target uint32, line int) error {
	if len(c.Sources) == MaxEdges {
		return tooLarge(line, "there are more than %d edges", MaxEdges)
	}
	c.Sources, c.Targets = push(c.Sources, source), push(c.Targets, target)
	return nil
}

// push is append with doubling, which copies a long column a third as much and leaves its spare room untouched.
func push[T any](column []T, value T) []T {
	if len(column) == cap(column) {
		column = append(make([]T, 0, max(64, 2*len(column))), column...)
	}
	return append(column, value)
}

func (c *edgeColumns) message() *graphv1.EdgeColumns {
	return &graphv1.EdgeColumns{Sources: c.Sources, Targets: c.Targets, Weights: c.Weights}
}
