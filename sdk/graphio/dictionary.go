package graphio

import "bytes"

// dictionaryEntry is a key of a Python dictionary and its value, up to the next comma.
var dictionaryEntry = lazyPattern(`[{,] ?'([^']*)': (?:np\.\w+\()?('[^']*'|"[^"]*"|[^,})]*)`)

// endsInDictionary reports whether a row is as networkx writes it: a b {'weight': 2}.
func endsInDictionary(row *record) bool {
	if len(row.fields) < 3 || !bytes.HasSuffix(row.fields[len(row.fields)-1], []byte("}")) {
		return false
	}
	return bytes.HasPrefix(row.fields[2], []byte("{'")) || string(row.fields[2]) == "{}"
}

// parseDictionaries reads an edge list whose rows end in a dictionary of attributes.
func (g *grid) parseDictionaries(_ *source, n *network) error {
	n.implicit = true
	for {
		row, err := g.next()
		switch {
		case row == nil || err != nil:
			return err
		case row.marked && endsInDictionary(row):
			return markedRowError(row)
		case row.marked:
			continue
		case !endsInDictionary(row):
			return invalid(row.line, "the row %s is not two nodes and a dictionary, as the first is", quoteAll(row.fields))
		}
		edge, err := n.addEdge(row.fields[0], row.fields[1], row.line)
		if err != nil {
			return err
		}
		for _, entry := range dictionaryEntry().FindAllSubmatch(bytes.Join(row.fields[2:], []byte(" ")), -1) {
			if err := n.setEdge(edge, string(entry[1]), entry[2], row.line); err != nil {
				return err
			}
		}
	}
}
