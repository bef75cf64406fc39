// Package kernel holds the inner loops that weigh every group for one node.
// Each has a pure-Go twin, used under the noasm tag and on other processors.
package kernel

import "math"

//go:generate go -C ../../tools run ./blockkernel -pkg kernel -out ../blockmodel/kernel/vector_amd64.s -stubs ../blockmodel/kernel/vector_amd64.go

// unit is a set of vector instructions.
type unit int

const (
	scalar unit = iota
	avx2
	avx512
)

// Lanes divides the length of every vector passed to a kernel.
const Lanes = 8

// Padded rounds n up to a multiple of [Lanes].
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Link is one link of the node being placed, which ends in some group b.
// The generator of the assembly knows its layout.
type Link struct {
	// Row is where b's row starts in the table of link counts, and Group is b.
	Row, Group int64
	// Rank is 1 for the node's first link in that row, 2 for its second, and so on.
	Rank float64
}

// Table is what [AddLinkOdds] needs to know of a partition.
type Table struct {
	// Links[row+a] counts the links between group a and the row's group.
	Links []int32
	// Size[a] is the number of nodes in group a. With one more it has
	// (Size[a]+1) Size[b] pairs with group b, plus Inside[a] if b is a.
	Size, Inside []float64
	// Offset and Slope make a link's odds l / (pairs + Offset - Slope*l).
	Offset, Slope float64
}

func addLinkOddsGo(logWeight []float64, t *Table, links []Link) {
	for a := range logWeight {
		above, below, grown := 1.0, 1.0, t.Size[a]+1
		for _, link := range links {
			count := float64(t.Links[int(link.Row)+a]) + link.Rank
			pairs := grown*t.Size[link.Group] + t.Offset
			if a == int(link.Group) {
				pairs += t.Inside[a]
			}
			above *= count
			below *= pairs - t.Slope*count
		}
		logWeight[a] += math.Log(above / below)
	}
}

func addRowsGo(sum, base, table []float64, rows []int32) {
	copy(sum, base)
	for _, row := range rows {
		for a, x := range table[row:][:len(sum)] {
			sum[a] += x
		}
	}
}

// negligible is the log of the smallest relative weight that is not rounded to 0.
const negligible = -700

func exponentiateGo(x []float64, scale float64) (total float64) {
	top := math.Inf(-1)
	for _, value := range x {
		if value > top {
			top = value
		}
	}
	for a, value := range x {
		x[a] = 0
		if exponent := scale * (value - top); exponent > negligible {
			x[a] = math.Exp(exponent)
			total += x[a]
		}
	}
	return total
}

// AddLinkOdds adds to logWeight[a] the log of the product of the links' odds
// were their node to join group a. There must be a link, and the products and
// their ratio must stay within 2^±1000.
func AddLinkOdds(logWeight []float64, t *Table, links []Link) { best.addLinkOdds(logWeight, t, links) }

// AddRows sets sum to base plus the rows of table, at least one, that start at the given places.
func AddRows(sum, base, table []float64, rows []int32) { best.addRows(sum, base, table, rows) }

// Exponentiate replaces x by exp(scale (x - max x)), for a positive scale, and returns its sum.
func Exponentiate(x []float64, scale float64) float64 { return best.exponentiate(x, scale) }
