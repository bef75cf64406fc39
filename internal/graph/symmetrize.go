package graph

import "github.com/graphodds/graphodds/internal/fault"

// symmetrize replaces the two directions held in Out and In by one undirected matrix.
func (g *Graph) symmetrize(rule Symmetrize) error {
	edges, weighted := len(g.Out.Neighbors), g.Out.Weights != nil
	merged := Adjacency{Offsets: make([]int, g.NodeCount+1), Neighbors: make([]int32, 0, 2*edges)}
	if weighted {
		merged.Weights = make([]float64, 0, 2*edges)
	}
	mirrored := 0 // edges whose opposite has the same weight
	var odd [2]int
	for i := range g.NodeCount {
		for d := range g.Dyads(i) {
			if d.Out == d.In {
				mirrored++
			} else if d.Out > 0 {
				odd = [2]int{i, int(d.Neighbor)}
			}
			merged.Neighbors = append(merged.Neighbors, d.Neighbor)
			switch {
			case !weighted:
			case rule == SymmetrizeMax:
				merged.Weights = append(merged.Weights, max(d.Out, d.In))
			default:
				merged.Weights = append(merged.Weights, d.Out+d.In)
			}
		}
		merged.Offsets[i+1] = len(merged.Neighbors)
	}
	g.Summary.Reversed = edges - len(merged.Neighbors)/2
	if weighted && rule == SymmetrizeAuto {
		if mirrored == edges {
			g.In = g.Out
			return nil
		}
		if 2*mirrored > edges {
			return fault.Invalidf("AMBIGUOUS_DIRECTIONS",
				"%d of %d edges are given both ways with equal weights, but %s is not: "+
					"say how to combine the two directions with --symmetrize sum|max (the graph's symmetrize field)",
				mirrored, edges, g.linkName(odd[0], odd[1]))
		}
	}
	g.Summary.ReversedAdded = weighted && rule != SymmetrizeMax && g.Summary.Reversed > 0
	g.Out, g.In = merged, merged
	return nil
}
