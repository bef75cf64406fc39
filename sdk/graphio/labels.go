package graphio

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/graphodds/graphodds/sdk/numbering"
)

// labelIndex numbers the labels of a file, with their accents composed.
type labelIndex struct {
	numbers numbering.Index
	// labels is numbers.Labels(), unless a parser has filled it with numbered nodes.
	labels []string
	// cells is set if the labels are spelled as in a table's cells. See [cellLabel].
	cells bool
	// text holds the latest labels, so that each needs no allocation of its own.
	text strings.Builder
}

// copyOf returns a label as a string.
func (x *labelIndex) copyOf(label []byte) string {
	if x.text.Len()+len(label) > x.text.Cap() {
		room := min(2*x.text.Cap()+64, 64<<10)
		x.text.Reset()
		x.text.Grow(max(room, len(label)))
	}
	start := x.text.Len()
	x.text.Write(label)
	return x.text.String()[start:]
}

// has reports whether a label has been added.
func (x *labelIndex) has(label string) bool {
	_, known := x.numbers.Find(label)
	return known
}

// node returns the number of the label that text spells, adding it if it is new.
func (x *labelIndex) node(text []byte, line int) (uint32, error) {
	node, known := x.numbers.FindBytes(text)
	if known && (!x.cells || text[0] != '\'') {
		return node, nil
	}
	label := x.copyOf(text)
	if x.cells {
		label = unguard(label)
	}
	if label = norm.NFC.String(label); label != string(text) {
		node, known = x.numbers.Find(label)
	}
	if known {
		return node, nil
	}
	if err := checkLabel(label, line); err != nil {
		return 0, err
	}
	node = x.numbers.Append(label)
	x.labels = x.numbers.Labels()
	return node, nil
}

func checkLabel(label string, line int) error {
	if label == "" {
		return invalid(line, "a node's label is blank")
	}
	if len(label) > maxLabelBytes {
		return tooLarge(line, "the label %s has %d bytes; the limit is %d", quote(label), len(label), maxLabelBytes)
	}
	return nil
}

// cellLabel returns the label in a table's cell. Accents are composed, since
// the two ways to store one look the same.
func cellLabel(cell string) string { return norm.NFC.String(unguard(cell)) }

// noteLookalikes points out two labels that may be one name typed in two ways.
// It passes over a graph too large to have been typed.
func noteLookalikes(labels []string, second []bool, notes *notes) {
	if len(labels) > 20_000 {
		return
	}
	type key struct {
		plain  string
		second bool
	}
	seen := map[key]string{}
	for i, label := range labels {
		// Whole numbers and single letters are symbols, not names.
		if _, whole := parseWhole([]byte(label)); whole || len(label) == 1 {
			continue
		}
		k := key{strings.Trim(strings.ToLower(norm.NFKC.String(label)), ". \t\r\n"), second != nil && second[i]}
		if other, found := seen[k]; found {
			notes.add("%s and %s look alike, but are different nodes", quote(other), quote(label))
			return
		}
		seen[k] = label
	}
}
