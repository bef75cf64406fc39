package graph

import (
	"hash/maphash"
	"math"
	"math/bits"
	"strconv"

	"github.com/graphodds/graphodds/internal/fault"
)

const (
	// MaxNodes is the most nodes that 32-bit indices can tell apart.
	MaxNodes = math.MaxInt32
	// MaxLabelBytes keeps any row of a result far below the size of a response.
	MaxLabelBytes = 16 << 10
)

// Nodes names the nodes of a graph or a fit.
type Nodes struct {
	NodeCount int
	// Labels is nil when nodes are known by their indices. Labels are distinct
	// within each side.
	Labels []string
	// Second marks the nodes on the second side, and is nil unless the graph is bipartite.
	Second []bool
}

// Label returns the name of node i.
func (n *Nodes) Label(i int) string {
	if n.Labels == nil {
		return strconv.Itoa(i)
	}
	return n.Labels[i]
}

// Bipartite reports whether the nodes have two sides.
func (n *Nodes) Bipartite() bool { return n.Second != nil }

// OnSecond reports whether node i is on the second side of a bipartite graph.
func (n *Nodes) OnSecond(i int) bool { return n.Second != nil && n.Second[i] }

// SecondCount returns the number of nodes on the second side.
func (n *Nodes) SecondCount() (count int) {
	for _, second := range n.Second {
		if second {
			count++
		}
	}
	return count
}

// Validate checks nodes that arrive in a request.
func (n *Nodes) Validate() error {
	switch {
	case n.NodeCount > MaxNodes:
		return fault.TooLargef(fault.TooManyNodes, "%d nodes exceed the limit of %d", n.NodeCount, MaxNodes).
			With(fault.Value, n.NodeCount).With(fault.Limit, MaxNodes)
	case n.Labels != nil && len(n.Labels) != n.NodeCount:
		return fault.Invalidf(fault.ColumnLengths, "there are %d node labels for %d nodes", len(n.Labels), n.NodeCount)
	case n.Second != nil && len(n.Second) != n.NodeCount:
		return fault.Invalidf(fault.ColumnLengths, "`second_side` has %d entries for %d nodes", len(n.Second), n.NodeCount)
	}
	for i, label := range n.Labels {
		if label == "" {
			return fault.Invalidf(fault.InvalidLabel, "node %d has an empty label", i)
		}
		if len(label) > MaxLabelBytes {
			return fault.TooLargef(fault.LabelTooLong, "the label %.40q... has %d bytes; the limit is %d", label, len(label), MaxLabelBytes).
				With(fault.Value, len(label)).With(fault.Limit, MaxLabelBytes)
		}
	}
	if n.hashesDiffer() {
		return nil
	}
	_, err := n.Finder()
	return err
}

// hashesDiffer is a quick proof that no two nodes of one side share a label.
func (n *Nodes) hashesDiffer() bool {
	seeds, table := [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, make([]uint64, len(n.Labels)*3/2+1)
	// Hashing a batch first lets the cache misses of its look-ups overlap.
	var batch [128]uint64
	for from := 0; from < len(n.Labels); from += len(batch) {
		hashes := batch[:min(len(batch), len(n.Labels)-from)]
		for k := range hashes {
			hashes[k] = maphash.String(seeds[sideIndex(n.OnSecond(from+k))], n.Labels[from+k]) | 1
		}
		for _, hash := range hashes {
			at, _ := bits.Mul64(hash, uint64(len(table)))
			for ; table[at] != 0; at = (at + 1) % uint64(len(table)) {
				if table[at] == hash {
					return false
				}
			}
			table[at] = hash
		}
	}
	return true
}

// Finder looks nodes up by label.
type Finder struct {
	nodes  *Nodes
	bySide [2]map[string]int32
}

// Finder indexes the labels, and fails if two nodes of one side share one.
func (n *Nodes) Finder() (*Finder, error) {
	f := &Finder{nodes: n}
	if n.Labels == nil {
		return f, nil
	}
	second := n.SecondCount()
	f.bySide = [2]map[string]int32{make(map[string]int32, n.NodeCount-second), make(map[string]int32, second)}
	for i, label := range n.Labels {
		index := f.bySide[sideIndex(n.OnSecond(i))]
		before := len(index)
		if index[label] = int32(i); len(index) == before {
			return nil, fault.Invalidf(fault.DuplicateLabel, "two nodes have the label %q", label).With(fault.Node, label)
		}
	}
	return f, nil
}

// Find returns the node with a label. If both sides have it, second chooses.
func (f *Finder) Find(label string, second bool) (int, error) {
	if f.nodes.Labels == nil {
		if i, err := strconv.Atoi(label); err == nil && i >= 0 && i < f.nodes.NodeCount && strconv.Itoa(i) == label {
			return i, nil
		}
	}
	for _, side := range [2]bool{second, !second} {
		if i, ok := f.bySide[sideIndex(side)][label]; ok {
			return int(i), nil
		}
	}
	return 0, fault.Invalidf(fault.UnknownNode, "the graph has no node %.200q", label).With(fault.Node, label)
}

// FindPair returns two nodes that could be linked, in the order given.
func (f *Finder) FindPair(source, target string) (i, j int, err error) {
	if i, err = f.Find(source, false); err != nil {
		return 0, 0, err
	}
	if j, err = f.Find(target, !f.nodes.OnSecond(i)); err != nil {
		return 0, 0, err
	}
	if i == j {
		return 0, 0, fault.Invalidf(fault.InvalidPair, "the pair %q, %q joins a node to itself", source, target).
			With(fault.Source, source).With(fault.Target, target)
	}
	if f.nodes.Bipartite() && f.nodes.Second[i] == f.nodes.Second[j] {
		return 0, 0, fault.Invalidf(fault.InvalidPair, "%q and %q are on the same side of the bipartite graph", source, target).
			With(fault.Source, source).With(fault.Target, target)
	}
	return i, j, nil
}

func sideIndex(second bool) int {
	if second {
		return 1
	}
	return 0
}
