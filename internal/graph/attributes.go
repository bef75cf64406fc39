package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/fault"
)

// MaxAttributes is the most attributes of the nodes, or of the edges.
const MaxAttributes = 1000

// Column is an attribute as it was given: text or numbers, for each node or
// for each edge. "" and NaN are missing, and so are the values of nodes past its end.
type Column struct {
	Name    string
	Texts   []string
	Numbers []float64
}

// Len returns the number of values.
func (c *Column) Len() int { return len(c.Texts) + len(c.Numbers) }

// Attribute is a value for each node of a graph.
type Attribute struct {
	Name string
	// Classes numbers the different values from 0 to ClassCount-1, in order of first use, and is -1 where there is none.
	Classes    []int32
	ClassCount int
	// Numbers is nil for text, and NaN where there is no value.
	Numbers []float64
}

// Renumber returns the attribute on so many nodes, of which node index[i] has the value of node i, and the rest none.
func (a Attribute) Renumber(index []uint32, nodes int) Attribute {
	moved := Attribute{Name: a.Name, Classes: slices.Repeat([]int32{-1}, nodes), ClassCount: a.ClassCount}
	if a.Numbers != nil {
		moved.Numbers = slices.Repeat([]float64{math.NaN()}, nodes)
	}
	for i, to := range index {
		if moved.Classes[to] = a.Classes[i]; a.Numbers != nil {
			moved.Numbers[to] = a.Numbers[i]
		}
	}
	return moved
}

// Features is a sparse matrix of nodes by features, as it was given.
type Features struct {
	Nodes, Features []uint32
	// Values is nil if all are 1.
	Values []float64
}

// Attribute returns the node attribute of that name.
func (g *Graph) Attribute(name string) (*Attribute, error) {
	return named(g.Attributes, func(a *Attribute) string { return a.Name }, name, "node")
}

// Attribute returns the node attribute of that name.
func (in *Input) Attribute(name string) (*Column, error) {
	return named(in.Attributes, func(c *Column) string { return c.Name }, name, "node")
}

// EdgeAttribute returns the edge attribute of that name.
func (in *Input) EdgeAttribute(name string) (*Column, error) {
	return named(in.EdgeAttributes, func(c *Column) string { return c.Name }, name, "edge")
}

func named[T any](all []T, nameOf func(*T) string, name, owner string) (*T, error) {
	var names []string
	for i := range all {
		if nameOf(&all[i]) == name {
			return &all[i], nil
		}
		names = append(names, nameOf(&all[i]))
	}
	return nil, fault.Invalidf(fault.InvalidSetting, "the graph has no %s attribute %.60q among %.60q", owner, name, names[:min(len(names), 16)]).
		With(fault.Value, name[:min(len(name), 60)])
}

// ValidateAttributes checks the attributes and features, as [Build] does.
func (in *Input) ValidateAttributes() error {
	return cmp.Or(
		validateColumns(in.Attributes, "node", 0, in.NodeCount),
		validateColumns(in.EdgeAttributes, "edge", len(in.Sources), len(in.Sources)),
		in.Features.validate(in.NodeCount))
}

func validateColumns(columns []Column, owner string, least, most int) error {
	if len(columns) > MaxAttributes {
		return fault.Invalidf(fault.InvalidSetting, "there are %d %s attributes; the limit is %d", len(columns), owner, MaxAttributes).With(fault.Limit, MaxAttributes)
	}
	seen := map[string]bool{}
	for _, c := range columns {
		switch {
		case c.Name == "" || seen[c.Name]:
			return fault.Invalidf(fault.InvalidSetting, "each %s attribute needs a name of its own, which %.60q is not", owner, c.Name)
		case len(c.Texts) > 0 && len(c.Numbers) > 0:
			return fault.Invalidf(fault.InvalidSetting, "the %s attribute %.60q has both texts and numbers", owner, c.Name)
		case c.Len() < least || c.Len() > most:
			return fault.Invalidf(fault.ColumnLengths, "the attribute %.60q has %d values for %d %ss", c.Name, c.Len(), most, owner)
		case slices.ContainsFunc(c.Numbers, isInfinite):
			return fault.Invalidf(fault.InvalidSetting, "the %s attribute %.60q has an infinite value", owner, c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

func isInfinite(value float64) bool { return math.IsInf(value, 0) }

func (f *Features) validate(nodes int) error {
	switch {
	case len(f.Features) != len(f.Nodes) || f.Values != nil && len(f.Values) != len(f.Nodes):
		return fault.Invalidf(fault.ColumnLengths, "the columns of `graph.node_features` differ in length")
	case len(f.Nodes) > 0 && int64(slices.Max(f.Nodes)) >= int64(nodes):
		return fault.Invalidf(fault.IndexOutOfRange, "`graph.node_features` has the node index %d, but there are %d nodes", slices.Max(f.Nodes), nodes)
	case slices.ContainsFunc(f.Values, func(value float64) bool { return !(math.Abs(value) < 1e30) }):
		return fault.Invalidf(fault.InvalidSetting, "`graph.node_features` has a value that is not a number below 1e30 in size")
	}
	return nil
}

// AttributeMemory bounds the bytes that [Build] allocates for the attributes and features of the nodes.
func (in *Input) AttributeMemory() (bytes int64) {
	nodes := int64(in.NodeCount)
	if in.Declared == Bipartite {
		nodes *= 2
	}
	for _, c := range in.Attributes {
		bytes += 12*nodes + 64*int64(c.Len())
	}
	if entries := int64(len(in.Features.Nodes)); entries > 0 {
		bytes += 32*nodes + 96*entries
	}
	return bytes
}

// describeNodes sets the attributes and features. The last nodes are twins of those in split, and share theirs.
func (g *Graph) describeNodes(in *Input, split []uint32) {
	given := func(node int) int {
		if twin := node - (g.NodeCount - len(split)); twin >= 0 {
			return int(split[twin])
		}
		return node
	}
	for _, c := range in.Attributes {
		a := Attribute{Name: c.Name}
		if len(c.Numbers) == 0 {
			a.Classes, a.ClassCount = classify(spread(c.Texts, "", g.NodeCount, given), func(text string) bool { return text == "" })
		} else {
			a.Numbers = spread(c.Numbers, math.NaN(), g.NodeCount, given)
			a.Classes, a.ClassCount = classify(a.Numbers, math.IsNaN)
		}
		g.Attributes = append(g.Attributes, a)
	}
	if len(in.Features.Nodes) > 0 {
		g.Features, g.FeatureCount = in.Features.rows(g.NodeCount, given)
	}
}

func spread[T any](values []T, missing T, nodes int, given func(node int) int) []T {
	all := slices.Repeat([]T{missing}, nodes)
	for node := range all {
		if at := given(node); at < len(values) {
			all[node] = values[at]
		}
	}
	return all
}

func classify[T comparable](values []T, isMissing func(T) bool) (classes []int32, count int) {
	classes = make([]int32, len(values))
	known := map[T]int32{}
	for i, value := range values {
		class, seen := known[value]
		if isMissing(value) {
			class = -1
		} else if !seen {
			class = int32(len(known))
			known[value] = class
		}
		classes[i] = class
	}
	return classes, len(known)
}

// rows numbers the features that are used, and adds repeated entries.
func (f *Features) rows(nodes int, given func(node int) int) (*Adjacency, int) {
	type entry struct {
		feature int32
		value   float64
	}
	features, count := classify(f.Features, func(uint32) bool { return false })
	byNode := make([][]entry, nodes)
	for at, node := range f.Nodes {
		e := entry{features[at], 1}
		if f.Values != nil {
			e.value = f.Values[at]
		}
		if e.value != 0 {
			byNode[node] = append(byNode[node], e)
		}
	}
	matrix := &Adjacency{Offsets: make([]int, nodes+1), Weights: []float64{}}
	for node := range nodes {
		row := byNode[given(node)]
		slices.SortStableFunc(row, func(a, b entry) int { return cmp.Compare(a.feature, b.feature) })
		for k, e := range row {
			if k > 0 && e.feature == row[k-1].feature {
				matrix.Weights[len(matrix.Weights)-1] += e.value
			} else {
				matrix.Neighbors, matrix.Weights = append(matrix.Neighbors, e.feature), append(matrix.Weights, e.value)
			}
		}
		matrix.Offsets[node+1] = len(matrix.Neighbors)
	}
	return matrix, count
}
