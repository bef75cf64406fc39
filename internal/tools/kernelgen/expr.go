package main

import (
	"math"
	"slices"
)

// op is an operation on 64-bit floats, applied lane by lane.
type op int

const (
	opConst  op = iota
	opRow       // field index of the row's record
	opSource    // field index of the source's record
	opStep      // component index of the source's step
	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opFMA // a*b + c
	opLess
	opEqual
	opChoose // b if a, else c
	// The Go twin calls package math for these four; lower expands them for assembly.
	opExp // for minLog <= a <= 0
	opGap // 1 - exp(a), on the same range
	opLog
	opLog1p
	// These act on the bits, and appear only in those expansions.
	opToExponent   // shift left by 52
	opFromExponent // shift right by 52
	opOr
)

// expr is a node of an expression. Equal expressions are one pointer.
type expr struct {
	op    op
	args  [3]*expr
	value float64
	index int
}

var interned = map[expr]*expr{}

func intern(e expr) *expr {
	if interned[e] == nil {
		interned[e] = &e
	}
	return interned[e]
}

func apply(o op, args ...*expr) *expr {
	e := expr{op: o}
	copy(e.args[:], args)
	return intern(e)
}

func constant(value float64) *expr { return intern(expr{op: opConst, value: value}) }
func field(o op, index int) *expr  { return intern(expr{op: o, index: index}) }
func (e *expr) isLeaf() bool       { return e.args[0] == nil }

var zero, one = constant(0), constant(1)

func add(terms ...*expr) *expr {
	total := zero
	for _, term := range terms {
		if total == zero {
			total = term
		} else if term != zero {
			total = apply(opAdd, total, term)
		}
	}
	return total
}

func mul(factors ...*expr) *expr {
	product := one
	for _, factor := range factors {
		if product == one {
			product = factor
		} else if factor != one {
			product = apply(opMul, product, factor)
		}
	}
	return product
}

func sub(a, b *expr) *expr {
	switch b {
	case a:
		return zero
	case zero:
		return a
	}
	return apply(opSub, a, b)
}

func fma(a, b, c *expr) *expr {
	if a == one || b == one || c == zero {
		return add(mul(a, b), c)
	}
	return apply(opFMA, a, b, c)
}

func neg(a *expr) *expr                { return sub(zero, a) }
func abs(a *expr) *expr                { return maximum(a, neg(a)) }
func inverse(a *expr) *expr            { return apply(opDiv, one, a) }
func minimum(a, b *expr) *expr         { return apply(opMin, a, b) }
func maximum(a, b *expr) *expr         { return apply(opMax, a, b) }
func less(a, b *expr) *expr            { return apply(opLess, a, b) }
func log1p(a *expr) *expr              { return apply(opLog1p, a) }
func choose(test, yes, no *expr) *expr { return apply(opChoose, test, yes, no) }

// schedule lists the operations that the outputs need, each after its arguments.
func schedule(outputs []*expr, visit func(e *expr), done func(output int)) {
	seen := map[*expr]bool{}
	var walk func(e *expr)
	walk = func(e *expr) {
		if e == nil || seen[e] {
			return
		}
		seen[e] = true
		for _, arg := range e.args {
			walk(arg)
		}
		visit(e)
	}
	for o, e := range outputs {
		walk(e)
		done(o)
	}
}

// lower replaces the transcendental operations in e by arithmetic.
func lower(e *expr) *expr {
	if e == nil || e.isLeaf() {
		return e
	}
	a := lower(e.args[0])
	switch e.op {
	case opExp:
		scale, rest := splitExp(a)
		return fma(scale, rest, scale)
	case opGap:
		scale, rest := splitExp(a)
		return sub(sub(one, scale), mul(scale, rest))
	case opLog:
		return lowerLog(a, func(scale *expr) *expr { return fma(a, scale, constant(-1)) })
	case opLog1p:
		return lowerLog(add(a, one), func(scale *expr) *expr { return fma(a, scale, sub(scale, one)) })
	default:
		return apply(e.op, a, lower(e.args[1]), lower(e.args[2]))
	}
}

// biased + k holds k + 1023 in its low bits, so that shifting it gives 2^k.
var biased = constant(0x1.8p52 + 1023)

// splitExp writes exp(x) as 2^k (1 + rest), with rest = expm1(x - k ln 2) by Taylor's series.
func splitExp(x *expr) (scale, rest *expr) {
	const ln2High = 0x1.62e42feep-1
	shifted := fma(x, constant(math.Log2E), biased)
	k := sub(shifted, biased)
	r := fma(k, constant(ln2High-math.Ln2), fma(k, constant(-ln2High), x))
	series, factorial := make([]float64, 11), 1.0
	for n := range series {
		factorial *= float64(n + 2)
		series[n] = 1 / factorial
	}
	return apply(opToExponent, shifted), fma(mul(r, r), polynomial(r, series), r)
}

// lowerLog writes x as 2^k (1 + f) and sums log(1 + f) = 2 atanh(f / (2 + f)).
// fraction returns f, given 2^-k.
func lowerLog(x *expr, fraction func(scale *expr) *expr) *expr {
	exponent := apply(opFromExponent, mul(x, constant(math.Sqrt2)))
	k := sub(apply(opOr, exponent, constant(0x1.8p52)), biased)
	f := fraction(apply(opToExponent, sub(biased, k)))
	s := apply(opDiv, f, add(f, constant(2)))
	series := make([]float64, 10)
	for n := range series {
		series[n] = 2 / float64(2*n+1)
	}
	return fma(k, constant(math.Ln2), mul(s, polynomial(mul(s, s), series)))
}

// polynomial runs Horner's rule on the even and the odd terms apart, which halves its latency.
func polynomial(x *expr, coefficients []float64) *expr {
	var halves [2]*expr
	for n, coefficient := range slices.Backward(coefficients) {
		if c := constant(coefficient); halves[n%2] == nil {
			halves[n%2] = c
		} else {
			halves[n%2] = fma(halves[n%2], mul(x, x), c)
		}
	}
	return fma(halves[1], x, halves[0])
}
