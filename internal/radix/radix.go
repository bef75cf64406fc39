// Package radix sorts integer keys in linear time.
package radix

import (
	"math/bits"
	"slices"
)

// Entry is a key, or a key and a value.
type Entry interface{ [1]uint64 | [2]uint64 }

// widestDigit keeps the counters of a pass within a core's cache.
const widestDigit = 12

// Sorter is a stable sort by one digit after another, from the lowest. It keeps its memory from one call to the next.
type Sorter[E Entry] struct {
	spare  []E
	counts []int
}

// Sort orders entries by the bits of their keys from low up to high; any higher bits must be 0.
// It overwrites entries. The result is either that slice or the sorter's own memory.
func (s *Sorter[E]) Sort(entries []E, low, high uint) []E {
	if low == high {
		return entries
	}
	widest := uint(min(max(bits.Len(uint(len(entries))), 6), widestDigit))
	passes := (high - low + widest - 1) / widest
	width := (high - low + passes - 1) / passes
	s.spare, s.counts = slices.Grow(s.spare[:0], len(entries)), slices.Grow(s.counts[:0], 2<<width)
	spare, cursors, counts := s.spare[:len(entries)], s.counts[:1<<width], s.counts[1<<width:2<<width]
	clear(counts)
	for i := range entries {
		counts[entries[i][0]>>(low&63)&(1<<width-1)]++
	}
	for pass := range passes {
		start := 0
		for digit, count := range counts {
			cursors[digit], counts[digit], start = start, 0, start+count
		}
		distribute(entries, spare, cursors, counts, low+pass*width, low+(pass+1)*width)
		entries, spare = spare, entries
	}
	return entries
}

// distribute moves each entry to the cursor of one digit, and counts the following digit.
func distribute[E Entry](from, to []E, cursors, counts []int, shift, nextShift uint) {
	mask := uint64(len(cursors) - 1)
	for _, e := range from {
		cursor := &cursors[e[0]>>(shift&63)&mask]
		to[*cursor] = e
		*cursor++
		counts[e[0]>>(nextShift&63)&mask]++
	}
}
