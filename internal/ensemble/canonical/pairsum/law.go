// Package pairsum adds up a pair law over all pairs of points: the one hot loop
// of fitting an ensemble.
//
// A point is a class of nodes with the same parameters. [Sums] gives, for every
// point, the means and covariances of its constraints and Hessian products, in
// vector kernels and on all cores, with the same bits at any thread count.
// [Skeleton] gives the same sums in near-linear time.
package pairsum

//go:generate go -C ../../../tools run ./kernelgen ../ensemble/canonical/pairsum

// Kind says what the sum of a parameter over the two ends of a pair means.
type Kind int

// The kinds of parameter. The sum for a Ratio or a Rate must be negative.
const (
	Odds  Kind = iota // the log-odds of a link
	Ratio             // the logarithm of the ratio of a geometric weight
	Rate              // minus the rate of an exponential weight
)

// MaxFree is the most free parameters that a point has.
const MaxFree = 3

// Law is the distribution of a pair, as a function of the sums of its ends' parameters.
type Law struct {
	// Kinds describes the free parameters.
	Kinds []Kind
	// Given counts the fixed parameters of the link that carries a weight.
	Given int
	// Mirrored says that each of the first two parameters is added to the other
	// of the two at the far end, as in x y' and y x'.
	Mirrored bool

	stride int // fields in a record
	twins  kernelSet
}

// Moments is the number of sums per point in [Sums.Moments]: the means, and
// then the rows of the lower triangle of the covariance.
func (l *Law) Moments() int { return len(l.Kinds) * (len(l.Kinds) + 3) / 2 }

func (l *Law) mirror(c int) int {
	if l.Mirrored && c < 2 {
		return 1 - c
	}
	return c
}

// A record is a point as the kernels read it: these fields, then the free and
// the given parameters. A Ratio takes two fields.
const (
	weightField = iota
	idField     // a source with the row's id counts one node fewer
	tierField
	headerFields
)

// lanes is the number of rows that a kernel takes at once.
const lanes = 8

// tile holds one row in each lane: its record and step, or its sums.
type tile [9][lanes]float64

// kernel overwrites sums with the sums of a tile of rows over at least one source.
type kernel func(rows, sums *tile, sources, steps []float64)

// kernelSet holds a law's kernels. The plain ones read hidden variables, and
// need only arithmetic. The wide ones read logarithms and honour tiers.
type kernelSet struct {
	moments, momentsWide, means, product, productWide, partition, partitionWide kernel
}

// instructionSet is one implementation of every law.
type instructionSet struct {
	name    string
	kernels map[*Law]kernelSet
}

// available lists the vector kernels that this processor runs, best first.
var available = vectorKernels()

func (l *Law) kernels() kernelSet {
	if len(available) == 0 {
		return l.twins
	}
	return available[0].kernels[l]
}

// choose, lesser and greater serve the Go kernels. The built-in min and max
// would spend time on NaN and the sign of zero.
func choose(test bool, yes, no float64) float64 {
	if test {
		return yes
	}
	return no
}

func lesser(a, b float64) float64  { return choose(a < b, a, b) }
func greater(a, b float64) float64 { return choose(a > b, a, b) }
