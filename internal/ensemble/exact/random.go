package exact

import (
	"math/bits"

	"github.com/graphodds/graphodds/internal/ensemble"
)

// random is the SplitMix64 generator. Unlike those of math/rand it is inlined,
// and a move costs little more than its random number.
type random uint64

// newRandom returns one of the streams of a seed.
func newRandom(seed, stream uint64) random {
	return random(ensemble.Scramble(ensemble.Scramble(seed) + stream))
}

// Uint64 implements rand.Source.
func (r *random) Uint64() uint64 {
	state := *r
	*r += 0x9e3779b97f4a7c15
	return ensemble.Scramble(uint64(state))
}

// below returns a number from 0 to n - 1. Its bias is under n / 2^64.
func (r *random) below(n int64) int64 {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int64(high)
}

// twoBelow returns a number below m and one below n. Their bias is under m n / 2^64.
func (r *random) twoBelow(m, n int32) (int32, int32) {
	a, rest := bits.Mul64(r.Uint64(), uint64(m))
	b, _ := bits.Mul64(rest, uint64(n))
	return int32(a), int32(b)
}

func (r *random) coin() bool { return r.Uint64()>>63 == 0 }

// round returns the floor or the ceiling of x, with the mean x.
func (r *random) round(x float32) int {
	return int(x + float32(r.Uint64()>>48)*0x1p-16)
}

// accept is the Metropolis-Hastings test: it returns true with the probability min(1, a / b).
func (r *random) accept(a, b int64) bool { return a >= b || r.below(b) < a }

// logUniform returns a number from 1 to n whose logarithm is about uniform.
func (r *random) logUniform(n int32) int32 {
	return 1 + int32(r.below(min(int64(n), 1<<r.below(int64(bits.Len32(uint32(n-1))+1)))))
}

func indicator(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
