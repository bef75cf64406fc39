// Package numbering numbers node labels in order of first mention. The file
// readers, the graph constructors and the servers all use it.
package numbering

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// Index gives each different label a number, from 0. The zero value is empty and ready for use.
//
// Looking labels up is most of the work of reading a large list, and most of
// that is waiting for memory. A Go map misses the cache three times for each
// label; this open-addressed table misses once for a label of up to 8 bytes,
// and small whole numbers skip the hash altogether.
type Index struct {
	labels []string

	// slots holds the labels that were not put in byNumber, which hashed counts.
	slots  []slot
	hashed int
	// byNumber holds node+1 for some of the labels that are whole numbers, and otherwise 0.
	byNumber []uint32
	// touched keeps the loads that only fill the cache from being optimised away.
	touched uint32
}

// These keep a file from choosing labels that collide. No result depends on them.
var (
	seed   = maphash.MakeSeed()
	mixers = [2]uint64{rand.Uint64(), rand.Uint64()}
)

type slot struct {
	// head is the label's first 8 bytes.
	head uint64
	// hash has the label's length plus one, up to 15, in its low 4 bits. It is 0 in a free slot.
	hash uint32
	node uint32
}

// Labels returns the labels in the order of their numbers. The index goes on using the slice.
func (x *Index) Labels() []string { return x.labels }

// Number returns the number of a label, which is added if it is new.
func (x *Index) Number(label string) uint32 {
	node, known := x.Find(label)
	if !known {
		node = x.Append(label)
	}
	return node
}

// Append gives a label the next number. If the label has one already, [Index.Find] returns the new one from now on.
func (x *Index) Append(label string) uint32 {
	node := uint32(len(x.labels))
	x.labels = append(grown(x.labels, len(x.labels)+1), label)
	head := headOf(label)
	// The table of numbers grows with the labels, so that one large id costs nothing.
	if number := wholeNumber(head, len(label)); number >= 0 && (number < len(x.byNumber) || number < 1<<16+16*len(x.labels)) {
		if number >= len(x.byNumber) {
			x.byNumber = grown(x.byNumber, number+1)[:number+1]
		}
		x.byNumber[number] = node + 1
		return node
	}
	if x.hashed++; 2*x.hashed > len(x.slots) {
		x.grow()
	}
	key := keyOf(head, label)
	key.node = node
	*x.probe(key, label) = key
	return node
}

// grown returns list with room for size values. It doubles, where append would add only a quarter.
func grown[T any](list []T, size int) []T {
	if size <= cap(list) {
		return list
	}
	return append(make([]T, 0, max(size, 2*cap(list), 16)), list...)
}

// Find returns the number of a label, if it has one. It is not safe for concurrent use.
func (x *Index) Find(label string) (node uint32, known bool) {
	head := headOf(label)
	number := wholeNumber(head, len(label))
	tabled := number >= 0 && number < len(x.byNumber)
	if tabled && x.byNumber[number] != 0 {
		return x.byNumber[number] - 1, true
	}
	if x.slots == nil {
		return 0, false
	}
	s := x.probe(keyOf(head, label), label)
	if tabled && s.hash != 0 {
		x.byNumber[number] = s.node + 1
	}
	return s.node, s.hash != 0
}

// FindBytes is [Index.Find] for a label in a buffer, and does not copy it.
func (x *Index) FindBytes(label []byte) (node uint32, known bool) { return x.Find(view(label)) }

// view returns text as a string that must not outlive the call it is passed to.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// headOf returns the first 8 bytes of a label, the first lowest, with zeros past its end.
func headOf(label string) uint64 {
	switch n := len(label); {
	case n >= 8:
		return binary.LittleEndian.Uint64([]byte(label[:8]))
	case n >= 4: // two reads that overlap
		return uint64(binary.LittleEndian.Uint32([]byte(label[:4]))) | uint64(binary.LittleEndian.Uint32([]byte(label[n-4:n])))<<(8*(n-4)&63)
	case n > 0:
		return uint64(label[0]) | uint64(label[n/2])<<(8*(n/2)) | uint64(label[n-1])<<(8*(n-1))
	}
	return 0
}

// wholeNumber returns the number that a label spells in up to 8 digits with no leading 0, or else -1.
func wholeNumber(head uint64, length int) int {
	const ones = 0x0101010101010101
	// The digits move to the top, and are then added in pairs, fours and eights.
	digits := (head ^ '0'*ones) << (8 * (8 - length) & 63)
	if uint(length-1) >= 8 || byte(head) == '0' || (digits|(digits+(0x80-10)*ones))&(0x80*ones) != 0 {
		return -1
	}
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int(digits * (10000<<32 + 1) >> 32)
}

func keyOf(head uint64, label string) slot { return slot{head: head, hash: hashOf(head, label)} }

func hashOf(head uint64, label string) uint32 {
	var hash uint64
	if len(label) > 8 {
		hash = maphash.String(seed, label)
	} else {
		high, low := bits.Mul64(head^mixers[0], bits.RotateLeft64(head, 32)^mixers[1])
		high, low = bits.Mul64(high^mixers[1], low^mixers[0])
		hash = high ^ low
	}
	return uint32(hash)<<4 | uint32(min(len(label)+1, 15))
}

// long reports whether a label has more than its head.
func (s slot) long() bool { return s.hash&15 > 9 }

// home returns where the search for a hash starts.
func (x *Index) home(hash uint32) int { return int(uint64(hash) * uint64(len(x.slots)) >> 32) }

// probe returns the slot that holds a label, or the free one where it belongs.
func (x *Index) probe(key slot, label string) *slot {
	for i := x.home(key.hash); ; i = (i + 1) & (len(x.slots) - 1) {
		s := &x.slots[i]
		if s.hash == 0 || s.hash == key.hash && s.head == key.head && (len(label) <= 8 || x.labels[s.node] == label) {
			return s
		}
	}
}

// grow keeps the table at most half full.
func (x *Index) grow() {
	old := x.slots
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
