package graph

// allocateRows starts a counting sort. offsets[i+2] holds the length of row i,
// and becomes a cursor at offsets[i+1] that [Adjacency.place] advances to the
// row's end. The arrays of spare, which must be large enough, are reused if it has any.
func allocateRows(offsets []int, weighted bool, spare Adjacency) Adjacency {
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	size := offsets[len(offsets)-1]
	a := Adjacency{Offsets: offsets, Neighbors: resize(spare.Neighbors, size)}
	if weighted {
		a.Weights = resize(spare.Weights, size)
	}
	return a
}

func resize[T any](spare []T, size int) []T {
	if spare == nil {
		return make([]T, size)
	}
	return spare[:size]
}

func (a *Adjacency) place(row, neighbor int32, weight float64) {
	at := a.Offsets[row+1]
	a.Offsets[row+1]++
	a.Neighbors[at] = neighbor
	if a.Weights != nil {
		a.Weights[at] = weight
	}
}

// transpose returns the transposed matrix, whose rows are sorted even if a's are not.
func (a *Adjacency) transpose(spare Adjacency) Adjacency {
	nodes := len(a.Offsets) - 1
	offsets := make([]int, nodes+2)
	for _, j := range a.Neighbors {
		offsets[int(j)+2]++
	}
	t := allocateRows(offsets, a.Weights != nil, spare)
	for i := range nodes {
		for at := a.Offsets[i]; at < a.Offsets[i+1]; at++ {
			t.place(a.Neighbors[at], int32(i), a.WeightAt(at))
		}
	}
	t.Offsets = t.Offsets[:nodes+1]
	return t
}

// mergeRepeats adds up equal neighbours of each sorted row, and returns how many went.
func (a *Adjacency) mergeRepeats() int {
	kept, start := 0, 0
	for i := range len(a.Offsets) - 1 {
		end, previous := a.Offsets[i+1], int32(-1)
		for at := start; at < end; at++ {
			neighbor, weight := a.Neighbors[at], a.WeightAt(at)
			if neighbor == previous {
				kept--
				weight += a.WeightAt(kept)
			}
			a.Neighbors[kept], previous = neighbor, neighbor
			if a.Weights != nil {
				a.Weights[kept] = weight
			}
			kept++
		}
		start, a.Offsets[i+1] = end, kept
	}
	merged := len(a.Neighbors) - kept
	a.Neighbors = a.Neighbors[:kept]
	if a.Weights != nil {
		a.Weights = a.Weights[:kept]
	}
	return merged
}
