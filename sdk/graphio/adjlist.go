package graphio

import (
	"bytes"
	"slices"
)

// networkxBanner is the three comments above the adjacency lists that networkx writes: the command, the time and the name.
var networkxBanner = lazyPattern(`^#.*\n# GMT \w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\r?\n#`)

// parseAdjacencyList reads rows that each hold a node, perhaps a colon, and its neighbours.
func parseAdjacencyList(s *source, n *network) error {
	o := *n.options
	// networkx gives every node a row, so a neighbour without one is part of a label with a space.
	if n.implicit = !networkxBanner().Match(s.head); !n.implicit {
		o.Skip = max(o.Skip, 3)
	}
	if o.Delimiter == 0 {
		o.Delimiter = listDelimiter(s.head, &o)
	}
	g, err := openGrid(s, &o, n.notes)
	if err != nil {
		return err
	}
	return g.each(func(row *record) error {
		label, neighbours := bytes.TrimSuffix(row.fields[0], []byte(":")), row.fields[1:]
		if before, after, found := bytes.Cut(label, []byte(": ")); found && n.implicit && !row.isQuoted(0) {
			label, neighbours = trim(before), slices.Insert(neighbours, 0, trim(after))
		} else if string(row.field(1)) == ":" {
			neighbours = neighbours[1:]
		}
		if bytes.HasPrefix(row.field(1), []byte("{")) {
			return invalid(row.line, "this is a multiline adjacency list, which is not read: save the graph as an edge list or GraphML")
		}
		if _, err := n.addNode(label, row.line); err != nil {
			return err
		}
		for _, neighbour := range neighbours {
			if _, err := n.addEdge(label, neighbour, row.line); err != nil {
				return err
			}
		}
		return nil
	})
}

// listDelimiter returns the first delimiter that splits any row, since many rows hold one node alone.
func listDelimiter(head []byte, o *Options) byte {
	for _, delimiter := range []byte(",;|") {
		if trySplit(head, delimiter, o).count(func(row *record) bool { return row.cells > 1 }) > 0 {
			return delimiter
		}
	}
	// A tab may part only the node from its neighbours, unless some row has two.
	if trySplit(head, '\t', o).count(func(row *record) bool { return row.cells > 2 }) > 0 {
		return '\t'
	}
	return ' '
}
