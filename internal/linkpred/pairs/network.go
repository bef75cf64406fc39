package pairs

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/graphodds/graphodds/internal/graph"
)

// Network is a graph with a few links added or removed. It is immutable.
type Network struct {
	// Graph is the graph before any edit.
	Graph *graph.Graph
	// Out and In follow the links and Any ignores their direction. In an
	// undirected graph all three are one.
	Out, In, Any *Rows
	links        int
}

// Rows is an adjacency in which some rows are replaced.
type Rows struct {
	// Base is the adjacency before any edit.
	Base   *graph.Adjacency
	edited map[int32][]int32
}

// Row returns the neighbours of node i, in order.
func (r *Rows) Row(i int32) []int32 {
	if r.edited != nil {
		if row, ok := r.edited[i]; ok {
			return row
		}
	}
	return r.Base.Row(int(i))
}

// Has reports whether j is in the row of i.
func (r *Rows) Has(i, j int32) bool {
	_, found := slices.BinarySearch(r.Row(i), j)
	return found
}

// Edited reports whether the row of i was replaced.
func (r *Rows) Edited(i int32) bool {
	_, ok := r.edited[i]
	return ok
}

// NewNetwork returns g without edits.
func NewNetwork(ctx context.Context, g *graph.Graph) (*Network, error) {
	out := &Rows{Base: &g.Out}
	if !g.Directed {
		return &Network{g, out, out, out, g.EdgeCount()}, nil
	}
	undirected, err := Graph(ctx, &graph.Graph{Nodes: g.Nodes}, Links(g))
	if err != nil {
		return nil, err
	}
	return &Network{g, out, &Rows{Base: &g.In}, &Rows{Base: &undirected.Out}, g.EdgeCount()}, nil
}

// LinkCount returns the number of links.
func (n *Network) LinkCount() int { return n.links }

// Linked reports whether the network has the link p.
func (n *Network) Linked(p Pair) bool { return n.Out.Has(p.Source, p.Target) }

// Possible reports whether i could link to j.
func (n *Network) Possible(i, j int32) bool {
	g := n.Graph
	return i != j && (!g.Bipartite() || g.Second[i] != g.Second[j])
}

// Links yields the links in order.
func (n *Network) Links() iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		for i := range int32(n.Graph.NodeCount) {
			for _, j := range n.Out.Row(i) {
				if n.Graph.IsPair(int(i), int(j)) && !yield(Pair{Source: i, Target: j}) {
					return
				}
			}
		}
	}
}

// Edit returns the network without the removed links and then with the added
// ones, which must be possible. Adding a link or removing a non-link changes
// nothing. It takes time in proportion to the degrees of their ends.
func (n *Network) Edit(added, removed []Pair) *Network {
	e := &Network{Graph: n.Graph, Out: n.Out.fork(), links: n.links}
	if e.In, e.Any = e.Out, e.Out; n.Graph.Directed {
		e.In, e.Any = n.In.fork(), n.Any.fork()
	}
	for at, p := range slices.Concat(removed, added) {
		linked, i, j := at >= len(removed), p.Source, p.Target
		if e.Linked(p) == linked {
			continue
		}
		if linked {
			e.links++
		} else {
			e.links--
		}
		e.Out.set(i, j, linked)
		e.In.set(j, i, linked)
		if n.Graph.Directed && !e.Out.Has(j, i) {
			e.Any.set(i, j, linked)
			e.Any.set(j, i, linked)
		}
	}
	return e
}

func (r *Rows) fork() *Rows {
	edited := map[int32][]int32{}
	maps.Copy(edited, r.edited)
	return &Rows{r.Base, edited}
}

// set puts j, which is absent, into the row of i, or takes it out.
func (r *Rows) set(i, j int32, present bool) {
	row := r.Row(i)
	at, _ := slices.BinarySearch(row, j)
	if present {
		r.edited[i] = slices.Concat(row[:at], []int32{j}, row[at:])
	} else {
		r.edited[i] = slices.Concat(row[:at], row[at+1:])
	}
}

// Common calls visit with the positions in a and in b of each node that both
// rows hold, in order. It takes O(min(a + b, min(a, b) log max(a, b))).
func Common(a, b []int32, visit func(inA, inB int)) {
	const lopsided = 16
	for x, y := 0, 0; x < len(a) && y < len(b); {
		switch u, v := a[x], b[y]; {
		case u == v:
			visit(x, y)
			x, y = x+1, y+1
		case u < v && len(a) > lopsided*len(b):
			skip, _ := slices.BinarySearch(a[x:], v)
			x += skip
		case u < v:
			x++
		case len(b) > lopsided*len(a):
			skip, _ := slices.BinarySearch(b[y:], u)
			y += skip
		default:
			y++
		}
	}
}
