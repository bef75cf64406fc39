package features

import (
	"runtime"

	"github.com/graphodds/graphodds/internal/linkpred"
)

// Memory bounds the bytes of a [Describer], apart from its [Describer.ScratchBytes].
func Memory(size linkpred.Size) int64 {
	n, m := size.Nodes, size.Edges
	bytes := (56+32*int64(runtime.GOMAXPROCS(0)))*n + 8*m + size.Attributes*(40*n+24*m)
	switch {
	case size.Inputs.Has(linkpred.Times):
		bytes += eventValues * 8 * (n + m)
	case size.Inputs.Has(linkpred.Weights):
		bytes += 8 * (n + m)
	}
	if size.Inputs.Has(linkpred.Features) {
		bytes += (3*4*contentRank+80)*n + 40*size.FeatureValues
	}
	return bytes
}

// PairBytes bounds the bytes that [Describer.Describe] takes for each pair.
func PairBytes(size linkpred.Size) int64 {
	const tallyBytes, spareColumns = 176, 3
	// The size does not say whether the graph is directed, or sparse enough for distances.
	columns := int64(2*viewColumns+1+distances{}.columns()+spareColumns) + size.Attributes*(classColumns+numberColumns)
	switch {
	case size.Inputs.Has(linkpred.Times):
		columns += 4 * eventValues
	case size.Inputs.Has(linkpred.Weights):
		columns += 4
	}
	if size.Inputs.Has(linkpred.Tested) {
		columns += int64(tested{}.columns())
	}
	if size.Inputs.Has(linkpred.Features) {
		columns += int64((&content{}).columns())
	}
	return 4*columns + tallyBytes
}

// ScratchBytes bounds what a describer keeps so as not to find it twice.
func (r *Describer) ScratchBytes() int64 {
	g := r.Network.Graph
	bytes, kept := tableBytes(g), int64(runtime.GOMAXPROCS(0)*min(g.NodeCount, maxKept))
	if r.Layout.Distances {
		bytes += kept * 8 * int64(min(searchBudget, g.NodeCount))
	}
	if r.Layout.Content != nil {
		bytes += kept * 4 * contentRank * int64(len(profile{}))
	}
	return bytes
}

// Memory bounds all the bytes that the describer holds, apart from its data.
func (r *Describer) Memory() int64 { return Memory(r.size) + r.ScratchBytes() }
