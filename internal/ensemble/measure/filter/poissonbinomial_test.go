package filter

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

// bigTails adds one event at a time, in numbers that cannot underflow.
func bigTails(groups []trials) []float64 {
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(100) }
	mass := []*big.Float{number(1)}
	for _, group := range groups {
		p := number(group.p)
		q := number(1).Sub(number(1), p)
		for range group.n {
			mass = append(mass, number(0))
			for v, own := range slices.Backward(mass) {
				if own.Mul(own, q); v > 0 {
					own.Add(own, number(0).Mul(mass[v-1], p))
				}
			}
		}
	}
	tails, tail := make([]float64, len(mass)), number(0)
	for v := len(mass) - 1; v >= 0; v-- {
		tails[v], _ = tail.Add(tail, mass[v]).Float64()
	}
	return tails
}

func nearTail(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*want+1e-292 }

func TestTailsKeepTheirRelativePrecision(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var law poissonBinomial
	deepest := 1.0
	for range 60 {
		var groups []trials
		for range 1 + rng.IntN(8) {
			p := [...]float64{0, 1, 1 - 1e-12, rng.Float64(), math.Exp(-12 * rng.Float64()), 1e-4}[rng.IntN(6)]
			groups = append(groups, trials{1 + rng.IntN(1<<rng.IntN(7)), p})
		}
		want := bigTails(groups)
		for _, top := range []int{1, 1 + rng.IntN(len(want)-1), len(want) - 1} {
			for v, got := range law.tails(groups, top) {
				if !nearTail(got, want[v], 1e-12) {
					t.Fatalf("%v, top %d: P(X >= %d) = %v, want %v", groups, top, v, got, want[v])
				}
				if got > 1e-280 {
					deepest = min(deepest, got)
				}
			}
		}
	}
	if deepest > 1e-250 {
		t.Errorf("the deepest tail checked was only %v", deepest)
	}
}

// The probability of no event underflows here, and the binomial's tail is a beta integral.
func TestTailsOfManyEvents(t *testing.T) {
	var law poissonBinomial
	groups := []trials{{9000, 0.2}, {1, 0.2}, {10_999, 0.2}}
	for _, top := range []int{10, 4000, 5900} {
		tails := law.tails(groups, top)
		for _, v := range []int{1, top * 9 / 10, top} {
			if want := mathext.RegIncBeta(float64(v), float64(20_000-v+1), 0.2); !nearTail(tails[v], want, 1e-8) {
				t.Errorf("top %d: P(X >= %d) = %v, want %v", top, v, tails[v], want)
			}
		}
	}
}
