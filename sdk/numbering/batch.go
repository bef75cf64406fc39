package numbering

import "encoding/binary"

// Batch is a list of labels that is hashed ahead, perhaps on another goroutine, and numbered at once.
type Batch struct {
	// Text holds the labels.
	Text []byte

	// keys has a hash of 0, and the number as its head, for a whole number. Its node is the label's start in Text.
	keys []slot
	ends []uint32
}

// Add appends the label Text[start:end], and reports whether it is a small whole number.
func (b *Batch) Add(start, end int) (whole bool) {
	var head uint64
	if length := uint(end - start); length <= 8 && start+8 <= cap(b.Text) {
		head = binary.LittleEndian.Uint64(b.Text[start:start+8]) & (1<<(8*length) - 1)
	} else {
		head = headOf(view(b.Text[start:end]))
	}
	number := wholeNumber(head, end-start)
	hash := uint32(0)
	if number >= 0 {
		head = uint64(number)
	} else {
		hash = hashOf(head, view(b.Text[start:end]))
	}
	b.keys, b.ends = append(b.keys, slot{head, hash, uint32(start)}), append(b.ends, uint32(end))
	return number >= 0
}

// Len returns the number of labels.
func (b *Batch) Len() int { return len(b.keys) }

// Label returns label i.
func (b *Batch) Label(i int) []byte { return b.Text[b.keys[i].node:b.ends[i]] }

// Reset removes the labels, but leaves Text.
func (b *Batch) Reset() { b.keys, b.ends = b.keys[:0], b.ends[:0] }

// NumberAll writes the number of each label to nodes. For a label that it does not
// find, it calls missing, in order, which may add it or find it after all.
func (x *Index) NumberAll(b *Batch, nodes []uint32, missing func(i int) (uint32, error)) (err error) {
	const step = 128
	for from := 0; from < b.Len(); from += step {
		found := nodes[from:min(from+step, b.Len())]
		x.findAll(b, from, found)
		for i, node := range found {
			if found[i] = node - 1; node == 0 {
				if found[i], err = missing(from + i); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// findAll sets found to node+1, or 0, for some labels. Each pass makes one load for each label,
// and those do not wait for one another as the loads of one lookup after another would.
func (x *Index) findAll(b *Batch, from int, found []uint32) {
	keys, all := b.keys[from:from+len(found)], true
	for i, key := range keys {
		var node uint32
		if key.hash == 0 && key.head < uint64(len(x.byNumber)) {
			node = x.byNumber[key.head]
		}
		found[i], all = node, all && node != 0
	}
	if all || x.slots == nil {
		return
	}
	var hashed [128]slot
	var touched uint32
	for i, key := range keys {
		if found[i] == 0 {
			if hashed[i] = key; key.hash == 0 {
				label := view(b.Label(from + i))
				hashed[i] = keyOf(headOf(label), label)
			}
			touched += x.slots[x.home(hashed[i].hash)].node
		}
	}
	var stored [128]string
	for i, key := range hashed[:len(keys)] {
		if key.long() {
			stored[i] = x.labels[x.slots[x.home(key.hash)].node]
		}
	}
	for _, label := range stored[:len(keys)] {
		if label != "" {
			touched += uint32(label[0] + label[len(label)-1])
		}
	}
	x.touched += touched
	for i, key := range hashed[:len(keys)] {
		if key.hash == 0 {
			continue
		}
		if s := x.probe(key, view(b.Label(from+i))); s.hash != 0 {
			if found[i] = s.node + 1; keys[i].hash == 0 && keys[i].head < uint64(len(x.byNumber)) {
				x.byNumber[keys[i].head] = found[i]
			}
		}
	}
}
