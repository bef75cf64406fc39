package graphio

import (
	"hash/maphash"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// labelIndex numbers labels in order of first mention, with their accents composed.
//
// Looking labels up is most of the work of reading a large list, and most of
// that is waiting for memory. A Go map misses the cache three times for each
// label; this open-addressed table misses once for a label of up to 8 bytes,
// and small whole numbers skip the hash altogether.
type labelIndex struct {
	labels []string
	// cells is set if the labels are spelled as in a table's cells. See [cellLabel].
	cells bool

	slots []slot
	seed  maphash.Seed
	// byNumber holds node+1 for some of the labels that are whole numbers, and otherwise 0.
	byNumber []uint32
	// touched keeps the loads of warm from being optimised away.
	touched byte
}

type slot struct {
	// head is the label's first 8 bytes.
	head uint64
	// hash has the label's length, up to 15, in its low 4 bits. It is 0 in a free slot.
	hash uint32
	node uint32
}

func (x *labelIndex) key(text []byte) slot {
	s := slot{hash: uint32(maphash.Bytes(x.seed, text))<<4 | uint32(min(len(text), 15))}
	for _, c := range text[:min(len(text), 8)] {
		s.head = s.head<<8 | uint64(c)
	}
	return s
}

// home returns where the search for a hash starts.
func (x *labelIndex) home(hash uint32) int { return int(uint64(hash) * uint64(len(x.slots)) >> 32) }

// probe returns the slot that holds text, or the free one where it belongs.
func (x *labelIndex) probe(key slot, text []byte) *slot {
	for i := x.home(key.hash); ; i = (i + 1) & (len(x.slots) - 1) {
		s := &x.slots[i]
		if s.hash == 0 || s.hash == key.hash && s.head == key.head && (len(text) <= 8 || x.labels[s.node] == string(text)) {
			return s
		}
	}
}

// grow keeps the table at most half full.
func (x *labelIndex) grow() {
	old := x.slots
	if old == nil {
		x.seed = maphash.MakeSeed()
	}
	x.slots = make([]slot, max(64, 2*len(old)))
	for _, s := range old {
		if s.hash != 0 {
			i := x.home(s.hash)
			for x.slots[i].hash != 0 {
				i = (i + 1) & (len(x.slots) - 1)
			}
			x.slots[i] = s
		}
	}
}

// warm brings into the cache what looking up some labels will need. Its loads
// do not wait for one another, as those of one lookup after another would.
func (x *labelIndex) warm(texts [][]byte) {
	if len(x.labels) < 1<<14 {
		return
	}
	var homes, numbers [2 * batchEdges]int
	var labels [2 * batchEdges]string
	count, numbered := 0, 0
	for _, text := range texts {
		if number, whole := parseWhole(text); whole && number < int64(len(x.byNumber)) {
			numbers[numbered] = int(number)
			numbered++
		} else {
			homes[count] = x.home(x.key(text).hash)
			count++
		}
	}
	for _, number := range numbers[:numbered] {
		x.touched += byte(x.byNumber[number])
	}
	for i, home := range homes[:count] {
		homes[i] = int(x.slots[home].node)
	}
	if len(texts[0]) <= 8 {
		return
	}
	for i, node := range homes[:count] {
		labels[i] = x.labels[node]
	}
	for _, label := range labels[:count] {
		x.touched += label[0] + label[len(label)-1]
	}
}

// has reports whether a label has been added.
func (x *labelIndex) has(label string) bool {
	return x.slots != nil && x.probe(x.key([]byte(label)), []byte(label)).hash != 0
}

// node returns the number of the label that text spells, adding it if it is new.
func (x *labelIndex) node(text []byte, line int) (uint32, error) {
	// The table of numbers grows with the labels, so that one large id costs nothing.
	number, whole := parseWhole(text)
	if !whole || text[0] == '0' || number >= 1<<21+16*int64(len(x.labels)) {
		return x.hashedNode(text, x.cells, line)
	}
	if more := int(number) + 1 - len(x.byNumber); more > 0 {
		x.byNumber = append(x.byNumber, make([]uint32, more)...)
	}
	if node := x.byNumber[number]; node != 0 {
		return node - 1, nil
	}
	node, err := x.hashedNode(text, false, line)
	x.byNumber[number] = node + 1
	return node, err
}

func (x *labelIndex) hashedNode(text []byte, cell bool, line int) (uint32, error) {
	if 2*len(x.labels) >= len(x.slots) {
		x.grow()
	}
	key := x.key(text)
	s := x.probe(key, text)
	if s.hash != 0 && (!cell || text[0] != '\'') {
		return s.node, nil
	}
	label := string(text)
	if cell {
		label = unguard(label)
	}
	if label = norm.NFC.String(label); label != string(text) {
		return x.hashedNode([]byte(label), false, line)
	}
	if s.hash == 0 {
		if err := checkLabel(label, line); err != nil {
			return 0, err
		}
		key.node = uint32(len(x.labels))
		*s, x.labels = key, append(x.labels, label)
	}
	return s.node, nil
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
