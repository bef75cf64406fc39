package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

// goSyntax spells each operation, with its arguments as %[1]s, %[2]s and %[3]s.
var goSyntax = map[op]string{
	opAdd: "%s + %s", opSub: "%s - %s", opMul: "%s * %s", opDiv: "%s / %s", opFMA: "%s*%s + %s",
	opMin: "lesser(%s, %s)", opMax: "greater(%s, %s)",
	opLess: "%s < %s", opEqual: "%s == %s", opChoose: "choose(%s, %s, %s)",
	opExp: "math.Exp(%s)", opGap: "-math.Expm1(%s)", opLog: "math.Log(%s)", opLog1p: "math.Log1p(%s)",
}

// writeLaw declares a law and its kernels in Go.
func writeLaw(w io.Writer, l *law) {
	var kinds []string
	for _, k := range l.free {
		kinds = append(kinds, string(k))
	}
	fmt.Fprintf(w, "\n// %s %s\nvar %[1]s = &Law{\n", l.name, l.doc)
	fmt.Fprintf(w, "Kinds: []Kind{%s}, Given: %d, Mirrored: %t, stride: %d,\n", strings.Join(kinds, ", "), l.given, l.mirrored, l.stride())
	fmt.Fprintf(w, "twins: %s,\n}\n", kernelSet(l, ""))
	for _, k := range l.kernels() {
		writeTwin(w, k)
	}
}

func kernelSet(l *law, suffix string) string {
	var set strings.Builder
	for _, k := range l.kernels() {
		fmt.Fprintf(&set, "%s%s,\n", k.name, suffix)
	}
	return "kernelSet{\n" + set.String() + "}"
}

func writeTwin(w io.Writer, k kernel) {
	fmt.Fprintf(w, "\nfunc %s%s {\nfor lane := range lanes {\n", k.name, strings.TrimPrefix(signature, "func"))
	for o := range k.outputs {
		fmt.Fprintf(w, "sum%d := 0.0\n", o)
	}
	fmt.Fprintf(w, "for j := range len(sources) / %d {\nsource := (*[%[1]d]float64)(sources[%[1]d*j:])\n", k.stride)
	names, count := map[*expr]string{}, 0
	schedule(append([]*expr{k.weight}, k.outputs...), func(e *expr) {
		if e.isLeaf() {
			names[e] = goLeaf(e, k)
			return
		}
		var args []any
		for _, arg := range e.args {
			if arg != nil {
				args = append(args, names[arg])
			}
		}
		names[e] = "v" + strconv.Itoa(count)
		count++
		fmt.Fprintf(w, "%s := %s\n", names[e], fmt.Sprintf(goSyntax[e.op], args...))
	}, func(o int) {
		if o > 0 {
			fmt.Fprintf(w, "sum%d += %s * %s\n", o-1, names[k.weight], names[k.outputs[o-1]])
		}
	})
	fmt.Fprintln(w, "}")
	for o := range k.outputs {
		fmt.Fprintf(w, "sums[%d][lane] = sum%[1]d\n", o)
	}
	fmt.Fprintln(w, "}\n}")
}

func goLeaf(e *expr, k kernel) string {
	switch e.op {
	case opRow:
		return fmt.Sprintf("rows[%d][lane]", e.index)
	case opSource:
		return fmt.Sprintf("source[%d]", e.index)
	case opStep:
		return fmt.Sprintf("steps[%d*j+%d]", k.steps, e.index)
	default:
		return strconv.FormatFloat(e.value, 'g', -1, 64)
	}
}
