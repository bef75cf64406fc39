package reconrpc

import (
	"cmp"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/graph"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

// These limits keep an overview under half a response.
const (
	maxPictureSide = 256
	maxTraces      = 16
	maxTracePoints = 256
)

// numberGroups returns each node's group and each group's size, with the first
// side's groups first, and then the largest.
func numberGroups(g *graph.Graph, partition blockmodel.Partition) (groups, sizes []uint32) {
	count := int(slices.Max(partition)) + 1
	oldSizes, sides := make([]uint32, count), make([]int, count)
	var order []uint16
	for node, group := range partition {
		if oldSizes[group]++; oldSizes[group] == 1 {
			order = append(order, group)
		}
		if g.OnSecond(node) {
			sides[group] = 1
		}
	}
	slices.SortStableFunc(order, func(a, b uint16) int { return cmp.Or(sides[a]-sides[b], cmp.Compare(oldSizes[b], oldSizes[a])) })
	numbers := make([]uint32, count)
	for number, group := range order {
		numbers[group], sizes = uint32(number), append(sizes, oldSizes[group])
	}
	groups = make([]uint32, len(partition))
	for node, group := range partition {
		groups[node] = numbers[group]
	}
	return groups, sizes
}

func overview(g *graph.Graph, groups, sizes []uint32, traces []*reconv1.Trace) *reconv1.Overview {
	side := min(g.NodeCount, maxPictureSide)
	o := &reconv1.Overview{GroupSizes: sizes, Side: uint32(side), Cells: make([]uint32, side*side), Traces: traces}
	order, bins := make([]int, g.NodeCount), make([]int, g.NodeCount)
	for node := range order {
		order[node] = node
	}
	degree := func(node int) int { return g.Out.Degree(node) + g.In.Degree(node) }
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(groups[a], groups[b]), degree(b)-degree(a), a-b) })
	for position, node := range order {
		bins[node] = position * side / g.NodeCount
	}
	for node, bin := range bins {
		for _, neighbour := range g.Out.Row(node) {
			o.Cells[bin*side+bins[neighbour]]++
		}
	}
	return o
}

func thinTraces(traces []blockmodel.Trace) (thinned []*reconv1.Trace) {
	for _, trace := range traces[:min(len(traces), maxTraces)] {
		thinned = append(thinned, thinTrace(trace))
	}
	return thinned
}

func thinTrace(trace blockmodel.Trace) *reconv1.Trace {
	thinned := &reconv1.Trace{}
	for i := 0; i < len(trace.Sweep); i += (len(trace.Sweep)-1)/maxTracePoints + 1 {
		thinned.Sweeps = append(thinned.Sweeps, uint64(trace.Sweep[i]))
		thinned.Energies = append(thinned.Energies, trace.Energy[i])
		thinned.Groups = append(thinned.Groups, uint32(trace.Groups[i]))
	}
	return thinned
}
