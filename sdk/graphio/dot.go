package graphio

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

// dotGraph reads the syntax tree of a Graphviz file. The tree has no line numbers.
type dotGraph struct {
	*network
	source *source
	// values counts the edges and attribute values, which sets and defaults multiply.
	values int64
	// strict finds an edge by its ends, in a graph where a repeat is the same edge.
	strict map[[2]uint32]int
}

// dotDefaults are the attributes that "node [...]" and "edge [...]" have set.
type dotDefaults struct{ node, edge []*ast.Attr }

var dotSyntaxError = lazyPattern(`(?s)^(\d+):\d+: error: (.*)`)

func parseDOT(s *source, n *network) error {
	s.guard.factor = maxDOTExpansion
	data, err := readWhole(s.text, maxDOTBytes, "a DOT file")
	if err != nil {
		return err
	}
	if bytes.IndexByte(data, '\n') < 0 {
		data = bytes.ReplaceAll(data, []byte{'\r'}, []byte{'\n'})
	}
	// The parser recurses once for each nested subgraph or chained edge, and only this bounds its stack.
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("--"))+bytes.Count(data, []byte("->")) > maxDOTSteps {
		return tooLarge(0, "a DOT file may have at most %d subgraphs and edge operators: save the graph as an edge list", maxDOTSteps)
	}
	file, err := dot.ParseBytes(data)
	if err != nil {
		line, message := 0, err.Error()
		if match := dotSyntaxError().FindStringSubmatch(message); match != nil {
			line, _ = strconv.Atoi(match[1])
			message = match[2]
		}
		return invalid(line, "the DOT is not well formed: %.200q", message)
	}
	if len(file.Graphs) != 1 {
		return invalid(0, "there are %d graphs: put each in a file of its own", len(file.Graphs))
	}
	d := &dotGraph{network: n, source: s}
	if file.Graphs[0].Strict {
		d.strict = map[[2]uint32]int{}
	}
	n.kind = kindOf(file.Graphs[0].Directed)
	n.locate = func(attribute, value string) int {
		pattern, err := regexp.Compile(regexp.QuoteMeta(attribute) + `"?\s*=\s*"?` + regexp.QuoteMeta(value[:min(len(value), 100)]) + `["\s,;\]]`)
		if err != nil || !pattern.Match(data) {
			return 0
		}
		return lineOf(data, pattern.FindIndex(data)[0])
	}
	_, err = d.statements(file.Graphs[0].Stmts, dotDefaults{}, 0)
	return err
}

// statements reads a graph or subgraph, and returns the nodes that it mentions.
func (d *dotGraph) statements(statements []ast.Stmt, defaults dotDefaults, depth int) (nodes []uint32, err error) {
	if depth >= maxDepth {
		return nil, tooLarge(0, "subgraphs are nested more than %d deep", maxDepth)
	}
	for _, statement := range statements {
		var more []uint32
		switch s := statement.(type) {
		case *ast.AttrStmt:
			err = d.setDefaults(&defaults, s)
		case *ast.NodeStmt:
			if more, err = d.vertex(s.Node, defaults, depth); err == nil {
				err = d.describeNode(more[0], s.Attrs)
			}
		case *ast.Subgraph:
			more, err = d.vertex(s, defaults, depth)
		case *ast.EdgeStmt:
			more, err = d.chain(s, defaults, depth)
		}
		if err != nil {
			return nil, err
		}
		if depth > 0 {
			nodes = append(nodes, more...)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes), nil
}

func (d *dotGraph) setDefaults(defaults *dotDefaults, s *ast.AttrStmt) error {
	list := &defaults.edge
	switch s.Kind {
	case ast.GraphKind:
		return nil
	case ast.NodeKind:
		list = &defaults.node
	}
	if len(*list)+len(s.Attrs) > maxAttributes {
		return tooLarge(0, "there are more than %d default attributes", maxAttributes)
	}
	kept := slices.DeleteFunc(slices.Clone(*list), func(old *ast.Attr) bool {
		return slices.ContainsFunc(s.Attrs, func(a *ast.Attr) bool { return a.Key == old.Key })
	})
	*list = slices.Concat(kept, s.Attrs)
	return d.spend(len(*list))
}

func (d *dotGraph) vertex(v ast.Vertex, defaults dotDefaults, depth int) ([]uint32, error) {
	if subgraph, ok := v.(*ast.Subgraph); ok {
		return d.statements(subgraph.Stmts, defaults, depth+1)
	}
	before := len(d.ids.labels)
	node, err := d.ids.node([]byte(dotText(v.(*ast.Node).ID)), 0)
	if err == nil && len(d.ids.labels) > before {
		err = d.describeNode(node, defaults.node)
	}
	return []uint32{node}, err
}

func (d *dotGraph) describeNode(node uint32, attributes []*ast.Attr) error {
	for _, a := range attributes {
		// \N stands for the node's id.
		if value := dotText(a.Val); value != `\N` {
			if err := d.setNode(node, dotText(a.Key), []byte(value), 0); err != nil {
				return err
			}
		}
	}
	return d.spendOn(attributes)
}

// chain reads a statement such as a -> {b c} -> d.
func (d *dotGraph) chain(s *ast.EdgeStmt, defaults dotDefaults, depth int) ([]uint32, error) {
	sources, err := d.vertex(s.From, defaults, depth)
	if err != nil {
		return nil, err
	}
	nodes, attributes := slices.Clone(sources), slices.Concat(defaults.edge, s.Attrs)
	for step := s.To; step != nil; step = step.To {
		targets, err := d.vertex(step.Vertex, defaults, depth)
		if err != nil {
			return nil, err
		}
		if err := d.spend(len(sources) * len(targets)); err != nil {
			return nil, err
		}
		for _, source := range sources {
			for _, target := range targets {
				if err := d.link(source, target, attributes); err != nil {
					return nil, err
				}
			}
		}
		sources, nodes = targets, append(nodes, targets...)
	}
	return nodes, nil
}

func (d *dotGraph) link(source, target uint32, attributes []*ast.Attr) error {
	ends := [2]uint32{source, target}
	if d.kind != kindOf(true) {
		slices.Sort(ends[:])
	}
	edge, repeat := d.strict[ends]
	if !repeat {
		if edge = len(d.edges.Sources); d.strict != nil {
			d.strict[ends] = edge
		}
		if err := d.edges.add(source, target, 0); err != nil {
			return err
		}
	}
	for _, a := range attributes {
		// Graphviz's own numeric attributes say how to draw the edge.
		if key := dotText(a.Key); key == d.options.Weight || !slices.Contains(dotDrawing, key) {
			if err := d.setEdge(edge, key, []byte(dotText(a.Val)), 0); err != nil {
				return err
			}
		}
	}
	return d.spendOn(attributes)
}

var dotDrawing = []string{"arrowsize", "color", "fontsize", "labelangle", "labeldistance", "labelfontsize", "len", "minlen", "penwidth"}

// spendOn counts attributes against the limit, a long one as several.
func (d *dotGraph) spendOn(attributes []*ast.Attr) error {
	values := 0
	for _, a := range attributes {
		values += 1 + (len(a.Key)+len(a.Val))/64
	}
	return d.spend(values)
}

func (d *dotGraph) spend(values int) error {
	d.values += int64(values)
	return d.source.checkImplied(0, d.values, "edges and attribute values")
}

// dotText removes the quotes from an identifier.
func dotText(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
	}
	return id
}
