package graph

import (
	"math"

	"github.com/graphodds/graphodds/internal/radix"
)

// merger turns the entries of a block into rows, and keeps its memory from one block to the next.
type merger[E entry] struct {
	sorter radix.Sorter[E]
	// all holds the rows of Out, and after them those of a directed graph's In.
	all       Adjacency
	inOffsets []int

	rows Rows
	merges
	weights weightTally
}

// merges counts what became of entries with the same row and neighbour. Each edge is counted at both ends.
type merges struct {
	// repeats counts those added to an earlier one of the same direction.
	repeats int
	// opposed counts the neighbours that have both directions, and mirrored those among them whose two weights are equal.
	opposed, mirrored int
}

// merge sorts and merges the entries of a block into m.rows.
func (m *merger[E]) merge(b *blocks, block int, entries []E, rule Symmetrize) {
	first, keyBits, allRows := block<<b.shift, b.rowShift+b.shift, 1<<b.shift
	count := min(allRows, b.in.NodeCount-first)
	if b.directed {
		keyBits, allRows = keyBits+1, 2*allRows
	}
	entries = m.sorter.Sort(entries, 1, keyBits)
	m.all.Offsets, m.all.Neighbors = resize(m.all.Offsets, allRows+1), resize(m.all.Neighbors, len(entries))
	if len(*new(E)) > 1 {
		m.all.Weights = resize(m.all.Weights, len(entries)+1) // never nil
	}
	m.mergeSorted(entries, b.rowShift, rule)
	m.rows = Rows{First: first, Directed: b.directed, Out: m.all.slice(0, count, m.all.Offsets[:0])}
	if m.rows.In = m.rows.Out; b.directed {
		m.rows.In = m.all.slice(allRows/2, count, m.inOffsets[:0])
		m.inOffsets = m.rows.In.Offsets
	}
}

func (m *merger[E]) mergeSorted(entries []E, rowShift uint, rule Symmetrize) {
	ends, neighbors, weights := m.all.Offsets, m.all.Neighbors, m.all.Weights
	clear(ends)
	m.merges = merges{}
	kept, mask := 0, uint64(1)<<rowShift-1
	for at := 0; at < len(entries); {
		e, next := entries[at], at+1
		key, weight := e[0], math.Float64frombits(e[len(e)-1])
		for next < len(entries) && entries[next][0]^key <= 1 {
			next++
		}
		if next > at+1 {
			weight = m.combine(entries[at:next], rule)
		}
		if neighbors[kept] = int32(key & mask >> 1); len(e) > 1 {
			weights[kept] = weight
		}
		at, kept = next, kept+1
		ends[key>>(rowShift&63)+1] = kept
	}
	for row := 1; row < len(ends); row++ {
		ends[row] = max(ends[row], ends[row-1]) // an empty row has no end yet
	}
}

// combine adds up the weights of each direction in the order given, and applies the rule to the two sums.
func (m *merger[E]) combine(same []E, rule Symmetrize) float64 {
	var sums [2]float64
	for _, e := range same {
		if len(e) > 1 {
			sums[e[0]&1] += math.Float64frombits(e[len(e)-1])
		} else {
			sums[e[0]&1] = 1
		}
	}
	if m.repeats += len(same) - 1; sums[0] > 0 && sums[1] > 0 {
		m.repeats, m.opposed = m.repeats-1, m.opposed+1
	}
	if sums[0] == sums[1] {
		m.mirrored++
	}
	if rule == SymmetrizeMax {
		return max(sums[0], sums[1])
	}
	return sums[0] + sums[1]
}

// slice returns count rows from first on, with their offsets appended to offsets.
func (a *Adjacency) slice(first, count int, offsets []int) Adjacency {
	from, to := a.Offsets[first], a.Offsets[first+count]
	for _, offset := range a.Offsets[first : first+count+1] {
		offsets = append(offsets, offset-from)
	}
	part := Adjacency{Offsets: offsets, Neighbors: a.Neighbors[from:to]}
	if a.Weights != nil {
		part.Weights = a.Weights[from:to]
	}
	return part
}

// appendRows adds the rows of part below those of a.
func (a *Adjacency) appendRows(part *Adjacency) {
	for _, offset := range part.Offsets[1:] {
		a.Offsets = append(a.Offsets, len(a.Neighbors)+offset)
	}
	a.Neighbors, a.Weights = append(a.Neighbors, part.Neighbors...), append(a.Weights, part.Weights...)
}
