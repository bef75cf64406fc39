package main

import "strings"

// kind says what the sum of a parameter over the two ends of a pair means.
// The values are the names of pairsum's Kind constants.
type kind string

const (
	odds  kind = "Odds"
	ratio kind = "Ratio"
	rate  kind = "Rate"
)

// The fields that start every record, as in package pairsum. Parameters follow.
const (
	weightField = iota
	idField
	tierField
	headerFields
)

const (
	// minGap keeps a pair that is outside the domain finite, so that a weight of 0 removes it.
	minGap = 1e-80
	// minLog keeps products of two probabilities from underflowing.
	minLog = -300
)

// law is the distribution of one pair of nodes.
type law struct {
	name, doc string
	free      []kind // the parameters being fitted
	given     int    // further parameters, all odds, that stay fixed
	mirrored  bool   // parameters 0 and 1 of a row meet 1 and 0 of a source
	tiers     bool
	define    func(pair) cumulants
}

// cumulants are a pair's log-partition function, its gradient and the rows of
// the lower triangle of its Hessian.
type cumulants struct {
	logZ      *expr
	mean, cov []*expr
}

// offset is the field of parameter c. A ratio takes two fields: y and 1 - y.
func (l *law) offset(c int) int {
	at := headerFields + c
	for _, k := range l.free[:min(c, len(l.free))] {
		if k == ratio {
			at++
		}
	}
	return at
}

func (l *law) stride() int { return l.offset(len(l.free) + l.given) }

func (l *law) mirror(c int) int {
	if l.mirrored && c < 2 {
		return 1 - c
	}
	return c
}

// pair gives a law the quantities of a row and a source. Plain records hold
// hidden variables, so that a pair needs no transcendental function. Wide
// records hold their logarithms, which can neither overflow nor cancel.
type pair struct {
	*law
	wide bool
}

func (p pair) ends(c int) (row, source *expr) {
	return field(opRow, p.offset(c)), field(opSource, p.offset(p.mirror(c)))
}

func (p pair) tier() *expr { return add(field(opRow, tierField), field(opSource, tierField)) }

// weight is the number of nodes in the source's class that the row can link to.
func (p pair) weight() *expr {
	size := field(opSource, weightField)
	weight := choose(apply(opEqual, field(opRow, idField), field(opSource, idField)), sub(size, one), size)
	if p.wide && p.tiers {
		return choose(less(p.tier(), zero), zero, weight)
	}
	return weight
}

// ratio returns y y' and 1 - y y' for parameter c.
func (p pair) ratio(c int) (y, gap *expr) {
	row, source := p.ends(c)
	if p.wide {
		log := maximum(minimum(add(row, source), constant(-minGap)), constant(minLog))
		return apply(opExp, log), apply(opGap, log)
	}
	gap = fma(source, field(opRow, row.index+1), field(opSource, source.index+1))
	return mul(row, source), maximum(gap, constant(minGap))
}

// rate returns the rate of an exponential weight, which is minus the sum of parameter c.
func (p pair) rate(c int) *expr {
	row, source := p.ends(c)
	return maximum(sub(neg(row), source), constant(minGap))
}

// states holds the weights of no link and of each kind of link, divided by exp(logScale).
type states struct {
	none, logScale *expr
	weights        []*expr
}

// states weighs one kind of link for each of the parameters.
func (p pair) states(parameters ...int) states {
	s := states{none: one, logScale: zero}
	if !p.wide {
		for _, c := range parameters {
			s.weights = append(s.weights, mul(p.ends(c)))
		}
		return s
	}
	exp := func(x *expr) *expr { return apply(opExp, maximum(x, constant(minLog))) }
	if p.tiers { // there is one kind of link, and one exponential serves
		log, certain := add(p.ends(parameters[0])), less(zero, p.tier())
		small, likely := choose(certain, zero, exp(minimum(log, neg(log)))), less(zero, choose(certain, one, log))
		return states{choose(likely, small, one), choose(likely, log, zero), []*expr{choose(likely, one, small)}}
	}
	for _, c := range parameters {
		s.logScale = maximum(s.logScale, add(p.ends(c)))
	}
	for _, c := range parameters {
		s.weights = append(s.weights, exp(sub(add(p.ends(c)), s.logScale)))
	}
	s.none = exp(neg(s.logScale))
	return s
}

func (s states) total() *expr { return add(s.none, add(s.weights...)) }

// logTotal is the logarithm of the unscaled total plus extra, precise when links are unlikely.
func (s states) logTotal(extra *expr) *expr {
	return add(s.logScale, log1p(add(sub(s.none, one), add(s.weights...), extra)))
}

// kernel adds up weight times each output over the sources.
type kernel struct {
	name          string
	stride, steps int // floats per source in its record and in its step
	weight        *expr
	outputs       []*expr
}

// kernels lists a law's kernels in the order of pairsum's kernelSet.
func (l *law) kernels() []kernel {
	var list []kernel
	emit := func(p pair, name string, steps int, outputs ...*expr) {
		list = append(list, kernel{strings.ToLower(l.name[:1]) + l.name[1:] + name, l.stride(), steps, p.weight(), outputs})
	}
	plain, wide := pair{l, false}, pair{l, true}
	emit(plain, "Moments", 0, plain.moments()...)
	emit(wide, "MomentsWide", 0, wide.moments()...)
	emit(plain, "Means", 0, l.define(plain).mean...)
	emit(plain, "Product", len(l.free), plain.product()...)
	emit(wide, "ProductWide", len(l.free), wide.product()...)
	emit(plain, "Partition", 0, l.define(plain).logZ)
	emit(wide, "PartitionWide", 0, l.define(wide).logZ)
	return list
}

func (p pair) moments() []*expr {
	c := p.define(p)
	return append(c.mean, c.cov...)
}

// product multiplies the covariance by the pair's step. The two ends' steps are
// added first, so that opposite steps cancel exactly across a very heavy pair.
func (p pair) product() []*expr {
	cov := p.define(p).cov
	outputs := make([]*expr, len(p.free))
	for a := range outputs {
		outputs[a] = zero
		for b := range outputs {
			step := add(field(opRow, p.stride()+b), field(opStep, p.mirror(b)))
			outputs[a] = fma(cov[max(a, b)*(max(a, b)+1)/2+min(a, b)], step, outputs[a])
		}
	}
	return outputs
}
