package graphio

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/graphodds/graphodds/sdk"
)

// market reads the Matrix Market exchange format (Boisvert, Pozo and Remington, NISTIR 5935).
type market struct {
	*network
	rows *splitter
	// dense is the array form, which lists the columns in turn; pattern has no values.
	dense, pattern, symmetric bool
	height, width, entries    int64
	weight                    *edgeAttribute
}

func parseMatrixMarket(s *source, n *network) error {
	m := &market{network: n, rows: newSplitter(s.text, ' ', "%", 0)}
	if err := m.readBanner(); err != nil {
		return err
	}
	sizeLine, err := m.readSize()
	if err != nil {
		return err
	}
	if err := m.readEntries(); err != nil {
		return err
	}
	twoSided := m.height != m.width || n.options.Bipartite && n.options.Side == "" && !m.symmetric
	nodes := m.height
	if twoSided {
		nodes += m.width
	}
	if err := s.checkImplied(sizeLine, nodes, "nodes"); err != nil {
		return err
	}
	switch {
	case twoSided:
		n.addNumbered("r", m.height)
		n.addNumbered("c", m.width)
		n.second = twoSides(int(m.height), int(m.width))
		for e := range n.edges.Targets {
			n.edges.Targets[e] += uint32(m.height)
		}
	case m.symmetric:
		n.addNumbered("", m.height)
		n.kind = sdk.Undirected
	default:
		n.addNumbered("", m.height)
		n.kind = matrixKind(&n.edges, m.weight.values)
	}
	return nil
}

func (m *market) readBanner() error {
	row, err := m.rows.next()
	if err != nil {
		return err
	}
	var words []string
	if row != nil {
		words = strings.Fields(string(bytes.ToLower(bytes.TrimLeft(row.comment, "%"))))
	}
	if len(words) != 5 || words[0] != "matrixmarket" || words[1] != "matrix" {
		return invalid(1, "a Matrix Market file starts like %q; for a plain list use --input-format edges", "%%MatrixMarket matrix coordinate real general")
	}
	for i, allowed := range [][]string{{"coordinate", "array"}, {"real", "double", "integer", "unsigned-integer", "pattern"}, {"general", "symmetric"}} {
		if !slices.Contains(allowed, words[2+i]) {
			return invalid(row.line, "a %s matrix cannot be read as a graph; the choices are %s", quote(words[2+i]), quoteAll(allowed))
		}
	}
	m.dense, m.symmetric = words[2] == "array", words[4] == "symmetric"
	m.pattern = words[3] == "pattern" && !m.dense
	m.weight, err = m.edgeAttribute("weight", row.line)
	return err
}

func (m *market) readSize() (line int, err error) {
	row, err := m.rows.nextData()
	if err != nil {
		return 0, err
	}
	if row == nil {
		return 0, invalid(0, "the file ends before the size of the matrix")
	}
	sizes := []*int64{&m.height, &m.width, &m.entries}
	if m.dense {
		sizes = sizes[:2]
	}
	for i, size := range sizes {
		var ok bool
		if *size, ok = parseWhole(row.field(i)); !ok || len(row.fields) != len(sizes) {
			return 0, invalid(row.line, "the size of the matrix must be %d whole numbers, not %s", len(sizes), quoteAll(row.fields))
		}
	}
	switch {
	case m.height+m.width > math.MaxInt32:
		return 0, tooLarge(row.line, "a matrix of %d x %d has more nodes than the limit of %d", m.height, m.width, math.MaxInt32)
	case m.symmetric && m.height != m.width:
		return 0, invalid(row.line, "a symmetric matrix cannot be %d x %d", m.height, m.width)
	case m.dense && m.symmetric:
		m.entries = m.height * (m.height + 1) / 2
	case m.dense:
		m.entries = m.height * m.width
	}
	return row.line, nil
}

func (m *market) readEntries() error {
	var i, j uint32 // the next cell of the array form
	for read := int64(0); ; read++ {
		row, err := m.rows.nextData()
		switch {
		case err != nil || row == nil && read == m.entries:
			return err
		case row == nil:
			return invalid(0, "the file ends after %d of its %d entries", read, m.entries)
		case read == m.entries:
			return invalid(row.line, "there are more than the %d entries that the file declares", m.entries)
		case !m.dense:
			err = m.readCoordinates(row)
		case len(row.fields) != 1:
			return invalid(row.line, "an entry must be one value, not %s", quoteAll(row.fields))
		default:
			if value, ok := parsePlain(row.fields[0]); !ok || value != 0 {
				err = m.add(i, j, row.fields[0], row.line)
			}
			if i++; int64(i) == m.height {
				if i, j = 0, j+1; m.symmetric {
					i = j
				}
			}
		}
		if err != nil {
			return err
		}
	}
}

func (m *market) readCoordinates(row *record) error {
	if m.pattern && len(row.fields) != 2 {
		return invalid(row.line, "an entry of a pattern must be a row and a column, not %s", quoteAll(row.fields))
	} else if !m.pattern && len(row.fields) != 3 {
		return invalid(row.line, "an entry must be a row, a column and a value, not %s", quoteAll(row.fields))
	}
	i, err := parseIndex(row.fields[0], m.height, "row", row.line)
	if err != nil {
		return err
	}
	j, err := parseIndex(row.fields[1], m.width, "column", row.line)
	if err != nil {
		return err
	}
	return m.add(i, j, row.field(2), row.line)
}

func (m *market) add(i, j uint32, value []byte, line int) error {
	if !m.pattern {
		m.weight.set(len(m.edges.Sources), value, line)
		if m.weight.words > 0 {
			return invalid(line, "the value %s is not a finite number", quote(value))
		}
	}
	return m.edges.add(i, j, line)
}

// parseIndex turns a number from 1 to count into an index from 0.
func parseIndex(text []byte, count int64, what string, line int) (uint32, error) {
	number, ok := parseWhole(text)
	if !ok || number < 1 || number > count {
		return 0, invalid(line, "the %s %s is not a number from 1 to %d", what, quote(text), count)
	}
	return uint32(number - 1), nil
}
