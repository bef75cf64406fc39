package radix

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortsAsAStableComparisonDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sorter Sorter[[2]uint64]
	for range 400 {
		high := 1 + random.UintN(64)
		low, entries := random.UintN(high+1), make([][2]uint64, random.IntN(1<<random.IntN(13)))
		for i := range entries {
			entries[i] = [2]uint64{random.Uint64() >> (64 - high), uint64(i)}
		}
		want := slices.Clone(entries)
		slices.SortStableFunc(want, func(a, b [2]uint64) int { return cmp.Compare(a[0]>>low, b[0]>>low) })
		if !slices.Equal(sorter.Sort(entries, low, high), want) {
			t.Fatalf("%d entries are out of order in the bits from %d to %d", len(entries), low, high)
		}
	}
}
