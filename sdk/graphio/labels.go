package graphio

import "golang.org/x/text/unicode/norm"

// labelIndex numbers labels in order of first mention.
type labelIndex struct {
	labels []string
	nodes  map[string]uint32
	// tidy, if set, gives the label that a spelling stands for.
	tidy func(string) string
}

func (x *labelIndex) find(label string) (node uint32, ok bool) {
	node, ok = x.nodes[label]
	return node, ok
}

// node returns the number of the label that text spells, adding it if it is new.
func (x *labelIndex) node(text []byte, line int) (uint32, error) {
	label := string(text)
	if x.tidy != nil {
		label = x.tidy(label)
	}
	if node, ok := x.nodes[label]; ok {
		return node, nil
	}
	if err := checkLabel(label, line); err != nil {
		return 0, err
	}
	if x.nodes == nil {
		x.nodes = map[string]uint32{}
	}
	x.nodes[label] = uint32(len(x.labels))
	x.labels = append(x.labels, label)
	return uint32(len(x.labels) - 1), nil
}

func checkLabel(label string, line int) error {
	if label == "" {
		return invalid(line, "a node's label is blank")
	}
	if len(label) > MaxLabelBytes {
		return tooLarge(line, "the label %s has %d bytes; the limit is %d", quote(label), len(label), MaxLabelBytes)
	}
	return nil
}

// cellLabel returns the label in a table's cell. Accents are composed, since
// the two ways to store one look the same.
func cellLabel(cell string) string { return norm.NFC.String(unguard(cell)) }
