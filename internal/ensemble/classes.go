package ensemble

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Classes is a partition of the nodes, numbered in order of first appearance.
type Classes struct {
	// Of[i] is the class of node i.
	Of []int32
	// First[k] is the lowest node of class k, and Size[k] its number of nodes.
	First, Size []int32
}

// hashSeed keeps a request from choosing values that collide. No result depends on it.
var hashSeed = rand.Uint64()

// Group puts together the nodes that agree in every column, in linear time.
// There must be at least one column, and no NaN.
func Group(columns [][]float64) Classes {
	n := len(columns[0])
	classes := Classes{Of: make([]int32, n), First: make([]int32, 0, min(n, 64)), Size: make([]int32, 0, min(n, 64))}
	slots := make([]int32, 128) // an open-addressed table of class + 1
	for i := range n {
		slot := findSlot(slots, classes.First, columns, i)
		class := *slot - 1
		if class < 0 {
			class = int32(len(classes.First))
			classes.First, classes.Size = append(classes.First, int32(i)), append(classes.Size, 0)
			*slot = class + 1
		}
		classes.Of[i] = class
		classes.Size[class]++
		if 2*len(classes.First) > len(slots) {
			size := 4 * len(slots)
			if size > 1<<15 && 2*len(classes.First) > i { // most nodes differ, so save the later moves
				size = max(size, 1<<bits.Len(uint(2*n)))
				classes.First, classes.Size = slices.Grow(classes.First, n-i), slices.Grow(classes.Size, n-i)
			}
			slots = make([]int32, size)
			for k, first := range classes.First {
				*findSlot(slots, classes.First, columns, int(first)) = int32(k + 1)
			}
		}
	}
	return classes
}

// findSlot returns the slot that holds node i's class, or the empty one where it belongs.
func findSlot(slots, first []int32, columns [][]float64, i int) *int32 {
	hash := hashSeed
	for _, column := range columns {
		// Adding 0 turns -0 into 0. Whole numbers differ only in their high bits, hence the rotation.
		high, low := bits.Mul64(hash^bits.RotateLeft64(math.Float64bits(column[i]+0), 32), 0x9e3779b97f4a7c15)
		hash = high ^ low
	}
probe:
	for ; ; hash++ {
		slot := &slots[hash&uint64(len(slots)-1)]
		if *slot != 0 {
			other := first[*slot-1]
			for _, column := range columns {
				if column[i] != column[other] {
					continue probe
				}
			}
		}
		return slot
	}
}
