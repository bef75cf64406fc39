//go:build !noasm

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// best is the widest unit that this processor has.
var best = func() unit {
	switch {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return avx512
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		return avx2
	default:
		return scalar
	}
}()

func (u unit) addLinkOdds(logWeight []float64, t *Table, links []Link) {
	first := (*byte)(unsafe.Pointer(&links[0]))
	switch u {
	case avx512:
		addLinkOddsAVX512(logWeight, &t.Links[0], &t.Size[0], &t.Inside[0], t.Offset, t.Slope, first, len(links))
	case avx2:
		addLinkOddsAVX2(logWeight, &t.Links[0], &t.Size[0], &t.Inside[0], t.Offset, t.Slope, first, len(links))
	default:
		addLinkOddsGo(logWeight, t, links)
	}
}

func (u unit) addRows(sum, base, table []float64, rows []int32) {
	switch u {
	case avx512:
		addRowsAVX512(sum, &base[0], &table[0], rows)
	case avx2:
		addRowsAVX2(sum, &base[0], &table[0], rows)
	default:
		addRowsGo(sum, base, table, rows)
	}
}

func (u unit) exponentiate(x []float64, scale float64) float64 {
	switch u {
	case avx512:
		return exponentiateAVX512(x, scale)
	case avx2:
		return exponentiateAVX2(x, scale)
	default:
		return exponentiateGo(x, scale)
	}
}
