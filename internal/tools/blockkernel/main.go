// Command blockkernel writes the assembly of internal/blockmodel/kernel. Each
// kernel is described once and emitted for AVX2 and for AVX-512.
package main

import (
	"fmt"
	"math"
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernel.Link.
const (
	linkRow   = 0
	linkGroup = 8
	linkRank  = 16
	linkBytes = 24
)

// unit is a vector instruction set.
type unit struct {
	name  string
	lanes int
}

func main() {
	asm.ConstraintExpr("!noasm")
	indices := asm.GLOBL("indices", asm.RODATA|asm.NOPTR)
	for lane := range 8 {
		asm.DATA(8*lane, operand.U64(lane))
	}
	for _, u := range []unit{{"AVX2", 4}, {"AVX512", 8}} {
		u.addLinkOdds(indices)
		u.addRows()
		u.exponentiate()
	}
	asm.Generate()
}

func (u unit) addLinkOdds(indices operand.Mem) {
	asm.TEXT("addLinkOdds"+u.name, asm.NOSPLIT,
		"func(logWeight []float64, counts *int32, size, inside *float64, offset, slope float64, links *byte, linkCount int)")
	asm.Pragma("noescape")
	out, length := slice("logWeight")
	counts, size, inside, links := pointer("counts"), pointer("size"), pointer("inside"), pointer("links")
	end := asm.Load(asm.Param("linkCount"), asm.GP64())
	asm.IMUL3Q(operand.U32(linkBytes), end, end)
	asm.ADDQ(links, end)
	offset, slope, index := u.parameter("offset"), u.parameter("slope"), u.load(indices)
	u.eachVector("groups", length, func(at reg.Register) {
		grown, own, above, below := u.load(element(size, at)), u.load(element(inside, at)), u.constant(1), u.constant(1)
		asm.VADDPD(above, grown, grown)
		link, row, group := asm.GP64(), asm.GP64(), asm.GP64()
		asm.MOVQ(links, link)
		field := func(at int) operand.Mem { return operand.Mem{Base: link, Disp: at} }
		asm.Label("link")
		asm.MOVQ(field(linkRow), row)
		asm.MOVQ(field(linkGroup), group)
		asm.ADDQ(at, row)
		count := u.vector()
		asm.VCVTDQ2PD(operand.Mem{Base: counts, Index: row, Scale: 4}, count)
		asm.VADDPD(u.broadcast(field(linkRank)), count, count)
		pairs := u.broadcast(element(size, group))
		asm.VFMADD213PD(offset, grown, pairs)
		u.addWhereEqual(u.broadcast(field(linkGroup)), index, own, pairs)
		asm.VFNMADD231PD(slope, count, pairs)
		asm.VMULPD(count, above, above)
		asm.VMULPD(pairs, below, below)
		asm.ADDQ(operand.U8(linkBytes), link)
		asm.CMPQ(link, end)
		asm.JB(operand.LabelRef("link"))

		sum := u.load(element(out, at))
		u.addLogRatio(above, below, sum)
		asm.VMOVUPD(sum, element(out, at))
		asm.VPADDQ(u.bits(uint64(u.lanes)), index, index)
	})
	finish()
}

// addLogRatio adds ln(above/below) to sum, to within 2e-10. It scales below by
// the power of two that brings it nearest to above, and then sums the series
// of 2 atanh(s) for s = (above-below) / (above+below), which is at most 0.21.
func (u unit) addLogRatio(above, below, sum reg.VecVirtual) {
	const bias, twoTo52 = 1023 << 52, 1075 << 52
	power, scale := u.vector(), u.vector()
	asm.VPSUBQ(below, above, power)
	asm.VPADDQ(u.bits(bias+1<<51), power, power)
	asm.VPSRLQ(operand.U8(52), power, power)
	asm.VPSLLQ(operand.U8(52), power, scale)
	asm.VMULPD(scale, below, below)
	asm.VORPD(u.bits(twoTo52), power, power)
	asm.VSUBPD(u.constant(1<<52+1023), power, power)
	asm.VFMADD231PD(u.constant(math.Ln2), power, sum)

	s, square := u.vector(), u.vector()
	asm.VSUBPD(below, above, s)
	asm.VADDPD(below, above, above)
	asm.VDIVPD(above, s, s)
	asm.VMULPD(s, s, square)
	asm.VFMADD231PD(u.polynomial(square, 2, 2.0/3, 2.0/5, 2.0/7, 2.0/9, 2.0/11), s, sum)
}

func (u unit) addRows() {
	asm.TEXT("addRows"+u.name, asm.NOSPLIT, "func(sum []float64, base, table *float64, rows []int32)")
	asm.Pragma("noescape")
	out, length := slice("sum")
	base, table := pointer("base"), pointer("table")
	rows, rowCount := slice("rows")
	u.eachVector("groups", length, func(at reg.Register) {
		sum, i, row := u.load(element(base, at)), asm.GP64(), asm.GP64()
		asm.XORQ(i, i)
		asm.Label("row")
		asm.MOVLQSX(operand.Mem{Base: rows, Index: i, Scale: 4}, row)
		asm.ADDQ(at, row)
		asm.VADDPD(element(table, row), sum, sum)
		asm.INCQ(i)
		asm.CMPQ(i, rowCount)
		asm.JB(operand.LabelRef("row"))
		asm.VMOVUPD(sum, element(out, at))
	})
	finish()
}

// exponentiate computes exp(x) as 2^k exp(r), with |r| at most ln(2)/2, to within 3e-10 of its value.
func (u unit) exponentiate() {
	asm.TEXT("exponentiate"+u.name, asm.NOSPLIT, "func(x []float64, scale float64) float64")
	asm.Pragma("noescape")
	x, length := slice("x")
	top, total := u.constant(math.Inf(-1)), u.constant(0)
	u.eachVector("top", length, func(at reg.Register) { asm.VMAXPD(element(x, at), top, top) })
	asm.VBROADCASTSD(u.reduce(top, func(a, b, to operand.Op) { asm.VMAXPD(a, b, to) }), top)
	scale, floor, rounder := u.parameter("scale"), u.constant(-700), u.constant(3<<51)
	u.eachVector("exp", length, func(at reg.Register) {
		r, k, whole := u.load(element(x, at)), u.constant(math.Log2E), u.vector()
		asm.VSUBPD(top, r, r)
		asm.VMULPD(scale, r, r)
		clamped := u.vector()
		asm.VMAXPD(floor, r, clamped)
		asm.VFMADD213PD(rounder, clamped, k) // k's low bits now hold the rounded quotient
		asm.VSUBPD(rounder, k, whole)
		asm.VFNMADD231PD(u.constant(math.Ln2), whole, clamped)
		value := u.polynomial(clamped, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040, 1.0/40320)
		asm.VPSLLQ(operand.U8(52), k, k)
		asm.VPADDQ(k, value, value)
		u.keepWhereLess(floor, r, value)
		asm.VMOVUPD(value, element(x, at))
		asm.VADDPD(value, total, total)
	})
	asm.Store(u.reduce(total, func(a, b, to operand.Op) { asm.VADDPD(a, b, to) }), asm.ReturnIndex(0))
	finish()
}

// polynomial evaluates the even and the odd terms side by side, which halves the latency.
func (u unit) polynomial(x reg.VecVirtual, coefficients ...float64) reg.VecVirtual {
	square := u.vector()
	asm.VMULPD(x, x, square)
	var parts [2]reg.VecVirtual
	for i, coefficient := range slices.Backward(coefficients) {
		if next := u.constant(coefficient); parts[i%2] == nil {
			parts[i%2] = next
		} else {
			asm.VFMADD213PD(next, square, parts[i%2])
		}
	}
	asm.VFMADD231PD(x, parts[1], parts[0])
	return parts[0]
}

// reduce combines the lanes of v into the low lane of the result.
func (u unit) reduce(v reg.VecVirtual, combine func(a, b, to operand.Op)) reg.Register {
	half := u.vector()
	if u.lanes == 8 {
		asm.VEXTRACTF64X4(operand.U8(1), v, half.AsY())
		combine(half.AsY(), v.AsY(), v.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), v.AsY(), half.AsX())
	combine(half.AsX(), v.AsX(), v.AsX())
	asm.VPERMILPD(operand.U8(1), v.AsX(), half.AsX())
	combine(half.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// addWhereEqual adds x to the lanes of sum in which the integers a and b are equal.
func (u unit) addWhereEqual(a, b, x, sum reg.VecVirtual) {
	if u.lanes == 8 {
		mask := asm.K()
		asm.VPCMPEQQ(b, a, mask)
		asm.VADDPD(x, sum, mask, sum)
		return
	}
	asm.VPCMPEQQ(b, a, a)
	asm.VANDPD(x, a, a)
	asm.VADDPD(a, sum, sum)
}

// keepWhereLess zeroes the lanes of v in which a is not below b.
func (u unit) keepWhereLess(a, b, v reg.VecVirtual) {
	const less = operand.U8(1)
	if u.lanes == 8 {
		mask := asm.K()
		asm.VCMPPD(less, b, a, mask)
		asm.VMOVAPD_Z(v, mask, v)
		return
	}
	mask := u.vector()
	asm.VCMPPD(less, b, a, mask)
	asm.VANDPD(mask, v, v)
}

// eachVector loops over a positive length that the lanes divide.
func (u unit) eachVector(label string, length reg.Register, body func(at reg.Register)) {
	at := asm.GP64()
	asm.XORQ(at, at)
	asm.Label(label)
	body(at)
	asm.ADDQ(operand.U8(u.lanes), at)
	asm.CMPQ(at, length)
	asm.JB(operand.LabelRef(label))
}

func (u unit) vector() reg.VecVirtual {
	if u.lanes == 8 {
		return asm.ZMM()
	}
	return asm.YMM()
}

func (u unit) load(from operand.Mem) reg.VecVirtual {
	v := u.vector()
	asm.VMOVUPD(from, v)
	return v
}

func (u unit) broadcast(from operand.Op) reg.VecVirtual {
	v := u.vector()
	asm.VBROADCASTSD(from, v)
	return v
}

func (u unit) parameter(name string) reg.VecVirtual {
	return u.broadcast(asm.Load(asm.Param(name), asm.XMM()))
}

var constants = map[uint64]operand.Mem{}

func (u unit) bits(value uint64) reg.VecVirtual {
	if _, ok := constants[value]; !ok {
		constants[value] = asm.ConstData(fmt.Sprintf("c%016x", value), operand.U64(value))
	}
	return u.broadcast(constants[value])
}

func (u unit) constant(value float64) reg.VecVirtual { return u.bits(math.Float64bits(value)) }

func pointer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

func slice(name string) (base, length reg.Register) {
	return asm.Load(asm.Param(name).Base(), asm.GP64()), asm.Load(asm.Param(name).Len(), asm.GP64())
}

func element(base, index reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: 8}
}

func finish() {
	asm.VZEROUPPER()
	asm.RET()
}
