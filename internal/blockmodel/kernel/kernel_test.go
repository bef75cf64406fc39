package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// guarded returns n random numbers in [low, high), with NaN on both sides, and a check that the NaN stayed.
func guarded(t *testing.T, random *rand.Rand, n int, low, high float64) []float64 {
	t.Helper()
	all := slices.Repeat([]float64{math.NaN()}, n+2*Lanes)
	for i := range n {
		all[Lanes+i] = low + (high-low)*random.Float64()
	}
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:Lanes], all[Lanes+n:]), func(x float64) bool { return !math.IsNaN(x) }) {
			t.Error("a kernel wrote outside its vector")
		}
	})
	return all[Lanes : Lanes+n]
}

func eachCase(t *testing.T, test func(u unit, groups int, random *rand.Rand) (got, want []float64)) {
	t.Helper()
	for u := range best + 1 {
		for _, groups := range []int{8, 16, 40, 136} {
			for seed := range uint64(20) {
				got, want := test(u, groups, rand.New(rand.NewPCG(seed, 1)))
				for a := range want {
					if !(math.Abs(got[a]-want[a]) <= 1e-9*max(1e-300, math.Abs(want[a]))) {
						t.Fatalf("unit %d, %d groups, seed %d: entry %d is %v, want %v", u, groups, seed, a, got[a], want[a])
					}
				}
			}
		}
	}
}

func randomLinks(random *rand.Rand, groups, degree, largest int) (*Table, []Link) {
	table := &Table{Offset: 1, Slope: float64(random.IntN(2))}
	for range groups {
		size := float64(2*degree + random.IntN(largest))
		table.Size, table.Inside = append(table.Size, size), append(table.Inside, -size*(size+1)/2)
	}
	for range groups * groups {
		table.Links = append(table.Links, int32(random.IntN(degree*degree)))
	}
	links := make([]Link, degree)
	for i := range links {
		b := int64(random.IntN(groups))
		links[i] = Link{Row: b * int64(groups), Group: b, Rank: float64(1 + random.IntN(i+1))}
	}
	return table, links
}

func TestAddLinkOddsMatchesTwin(t *testing.T) {
	eachCase(t, func(u unit, groups int, random *rand.Rand) (got, want []float64) {
		table, links := randomLinks(random, groups, 1+random.IntN(24), 1<<random.IntN(20))
		got = guarded(t, random, groups, -10, -5)
		want = slices.Clone(got)
		u.addLinkOdds(got, table, links)
		addLinkOddsGo(want, table, links)
		return got, want
	})
}

func TestAddRowsMatchesTwin(t *testing.T) {
	eachCase(t, func(u unit, groups int, random *rand.Rand) (got, want []float64) {
		base, table := guarded(t, random, groups, 1, 2), guarded(t, random, 5*groups, 1, 2)
		rows := []int32{int32(4 * groups), 0, int32(groups), 0}[:1+random.IntN(4)]
		got, want = guarded(t, random, groups, 1, 2), make([]float64, groups)
		u.addRows(got, base, table, rows)
		addRowsGo(want, base, table, rows)
		return got, want
	})
}

func TestExponentiateMatchesTwin(t *testing.T) {
	eachCase(t, func(u unit, groups int, random *rand.Rand) (got, want []float64) {
		got = guarded(t, random, groups, -5000, -5000+float64(int(1)<<random.IntN(12)))
		got[random.IntN(groups)] = math.Inf(-1)
		want = slices.Clone(got)
		gotSum, wantSum := u.exponentiate(got, 0.9), exponentiateGo(want, 0.9)
		return slices.Concat(got, []float64{gotSum}), append(want, wantSum)
	})
}

// BenchmarkWeigh weighs 64 groups for a node of degree 20.
func BenchmarkWeigh(b *testing.B) {
	table, links := randomLinks(rand.New(rand.NewPCG(1, 1)), 64, 20, 100)
	weights := make([]float64, 64)
	for u := range best + 1 {
		b.Run([]string{"go", "avx2", "avx512"}[u], func(b *testing.B) {
			for b.Loop() {
				u.addLinkOdds(weights, table, links)
				u.exponentiate(weights, 1)
			}
		})
	}
}
