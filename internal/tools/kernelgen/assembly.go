package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileBytes is the size of one field of a tile of eight rows.
const tileBytes = 64

// assembler emits kernels with one row in each lane and the sources broadcast
// in turn. A row's sum thus runs in source order, whatever the vector width.
type assembler struct {
	*build.Context
	avx512    bool
	pool      operand.Mem
	constants []float64

	// The rest is the state of one kernel.
	rows, sums, source, step reg.Register
	held                     map[*expr]operand.Op
	uses                     map[*expr]int
}

func newAssembler(avx512 bool) *assembler {
	a := &assembler{Context: build.NewContext(), avx512: avx512}
	a.ConstraintExpr("!noasm")
	a.pool = a.StaticGlobal("constants")
	a.DataAttributes(attr.RODATA | attr.NOPTR)
	return a
}

func (a *assembler) vector() reg.VecVirtual {
	if a.avx512 {
		return a.ZMM()
	}
	return a.YMM()
}

// emit writes one kernel. AVX2 takes the tile as two halves.
func (a *assembler) emit(k kernel, suffix string) {
	a.Function(k.name + suffix)
	a.Attributes(attr.NOSPLIT)
	// The declarations are written with the twins; only the frame's layout matters here.
	a.SignatureExpr("func(rows, sums *float64, sources, steps []float64)")
	a.rows, a.sums = a.Load(a.Param("rows"), a.GP64()), a.Load(a.Param("sums"), a.GP64())
	if a.avx512 {
		a.loop(k)
	} else {
		halves := a.GP64()
		a.MOVQ(operand.U32(2), halves)
		a.Label("half")
		a.loop(k)
		a.ADDQ(operand.U8(tileBytes/2), a.rows)
		a.ADDQ(operand.U8(tileBytes/2), a.sums)
		a.DECQ(halves)
		a.JNZ(operand.LabelRef("half"))
	}
	a.VZEROUPPER()
	a.RET()
}

// loop sums one vector of rows over the sources, of which there is at least one.
func (a *assembler) loop(k kernel) {
	outputs := []*expr{k.weight}
	for _, e := range k.outputs {
		outputs = append(outputs, lower(e))
	}
	left := a.Load(a.Param("sources").Len(), a.GP64())
	a.source = a.Load(a.Param("sources").Base(), a.GP64())
	if k.steps > 0 {
		a.step = a.Load(a.Param("steps").Base(), a.GP64())
	}
	a.prepare(outputs)
	totals := a.clearTotals(len(k.outputs))
	a.Label("source")
	schedule(outputs, a.compute, func(o int) {
		if o > 0 {
			a.accumulate(totals[o-1], k.weight, outputs[o])
		}
	})
	a.ADDQ(operand.U8(8*k.stride), a.source)
	if k.steps > 0 {
		a.ADDQ(operand.U8(8*k.steps), a.step)
	}
	a.SUBQ(operand.U8(k.stride), left)
	a.JG(operand.LabelRef("source"))
	for o, total := range totals {
		if !operand.IsMem(total) {
			a.VMOVUPD(total, operand.Mem{Base: a.sums, Disp: o * tileBytes})
		}
	}
}

// prepare counts the uses of each value, and keeps the first few leaves that do
// not change in registers. The others are loaded at every use, since avo cannot spill.
func (a *assembler) prepare(outputs []*expr) {
	a.held, a.uses = map[*expr]operand.Op{}, map[*expr]int{}
	spare := 0
	if a.avx512 {
		spare = 18 - len(outputs)
	}
	schedule(outputs, func(e *expr) {
		for _, arg := range e.args {
			a.uses[arg]++
		}
		if spare > 0 && (e.op == opRow || e.op == opConst) {
			a.held[e] = a.value(e)
			spare--
		}
	}, func(o int) { a.uses[outputs[o]]++ })
}

// clearTotals returns zeroed accumulators. AVX2 has registers for only a few.
func (a *assembler) clearTotals(count int) []operand.Op {
	totals := make([]operand.Op, count)
	for o := range totals {
		totals[o] = a.load(zero)
		if !a.avx512 && count > 5 {
			memory := operand.Mem{Base: a.sums, Disp: o * tileBytes}
			a.VMOVUPD(totals[o], memory)
			totals[o] = memory
		}
	}
	return totals
}

func (a *assembler) accumulate(total operand.Op, weight, term *expr) {
	if !operand.IsMem(total) {
		a.VFMADD231PD(a.value(weight), a.value(term), total)
		return
	}
	sum := a.vector()
	a.VMOVUPD(total, sum)
	a.VFMADD231PD(a.value(weight), a.value(term), sum)
	a.VMOVUPD(sum, total)
}

// value returns a register that holds e.
func (a *assembler) value(e *expr) operand.Op {
	if register := a.held[e]; register != nil {
		return register
	}
	register := a.load(e)
	if a.avx512 && (e.op == opSource || e.op == opStep) {
		a.held[e] = register
	}
	return register
}

// load reads a leaf into a new register.
func (a *assembler) load(e *expr) operand.Op {
	register := a.vector()
	switch e.op {
	case opRow:
		a.VMOVUPD(operand.Mem{Base: a.rows, Disp: e.index * tileBytes}, register)
	case opSource:
		a.VBROADCASTSD(operand.Mem{Base: a.source, Disp: 8 * e.index}, register)
	case opStep:
		a.VBROADCASTSD(operand.Mem{Base: a.step, Disp: 8 * e.index}, register)
	default:
		if !slices.Contains(a.constants, e.value) {
			a.constants = append(a.constants, e.value)
			a.AppendDatum(operand.U64(math.Float64bits(e.value)))
		}
		a.VBROADCASTSD(a.pool.Offset(8*slices.Index(a.constants, e.value)), register)
	}
	return register
}

// compute emits one operation. Go's assembler lists operands in reverse: op b, a, result.
func (a *assembler) compute(e *expr) {
	if e.isLeaf() {
		return
	}
	var in [3]operand.Op
	for n, arg := range e.args {
		if arg != nil {
			in[n] = a.value(arg)
			a.uses[arg]--
		}
	}
	var result operand.Op = a.vector()
	switch e.op {
	case opFMA:
		result = a.multiplyAdd(e, in)
	case opLess, opEqual:
		if a.avx512 {
			result = a.K()
		}
		a.VCMPPD(map[op]operand.U8{opEqual: 0, opLess: 1}[e.op], in[1], in[0], result)
	case opChoose:
		if a.avx512 {
			a.VBLENDMPD(in[1], in[2], in[0], result)
		} else {
			a.VBLENDVPD(in[0], in[1], in[2], result)
		}
	case opToExponent:
		a.VPSLLQ(operand.U8(52), in[0], result)
	case opFromExponent:
		a.VPSRLQ(operand.U8(52), in[0], result)
	default:
		map[op]func(...operand.Op){
			opAdd: a.VADDPD, opSub: a.VSUBPD, opMul: a.VMULPD, opDiv: a.VDIVPD, opMin: a.VMINPD, opMax: a.VMAXPD, opOr: a.VORPD,
		}[e.op](in[1], in[0], result)
	}
	a.held[e] = result
}

// multiplyAdd overwrites an argument that is no longer needed, or else a copy.
func (a *assembler) multiplyAdd(e *expr, in [3]operand.Op) operand.Op {
	spent := func(arg *expr) bool { return a.held[arg] == nil || !arg.isLeaf() && a.uses[arg] == 0 }
	if spent(e.args[0]) {
		a.VFMADD213PD(in[2], in[1], in[0])
		return in[0]
	}
	result := in[2]
	if !spent(e.args[2]) {
		result = a.vector()
		a.VMOVAPD(in[2], result)
	}
	a.VFMADD231PD(in[0], in[1], result)
	return result
}
