package graphio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/graphodds/graphodds/sdk"
	"github.com/graphodds/graphodds/sdk/numbering"
)

// Write writes a graph as an [EdgeList] in CSV, or as [GraphML], which also
// keeps isolated nodes, direction, sides and node attributes.
func Write(w io.Writer, g *sdk.Graph, format Format) error {
	g, err := indexed(g)
	switch {
	case err != nil:
		return err
	case format == EdgeList:
		return writeEdgeList(w, g)
	case format == GraphML:
		return writeGraphML(w, g)
	}
	return fmt.Errorf("graphio: the format %q cannot be written: %w", format, errors.ErrUnsupported)
}

// AppendNumber appends the shortest text that reads back as value, with a whole number in full.
func AppendNumber(row []byte, value float64) []byte {
	if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
		return strconv.AppendInt(row, int64(value), 10)
	}
	return strconv.AppendFloat(row, value, 'g', -1, 64)
}

func writeEdgeList(w io.Writer, g *sdk.Graph) error {
	out, c := bufio.NewWriter(w), g.Columns
	row := []byte("source,target")
	if c.Weights != nil {
		row = append(row, ",weight"...)
	}
	// The writer keeps its first error for Flush.
	_, _ = out.Write(append(row, '\n'))
	for e, source := range c.Sources {
		target := c.Targets[e]
		if g.SecondSide != nil && g.SecondSide[source] {
			source, target = target, source
		}
		row = AppendCell(append(AppendCell(row[:0], g.Nodes[source]), ','), g.Nodes[target])
		if c.Weights != nil {
			row = AppendNumber(append(row, ','), c.Weights[e])
		}
		row = append(row, '\n')
		_, _ = out.Write(row)
	}
	return out.Flush()
}

func writeGraphML(w io.Writer, g *sdk.Graph) error {
	var attributes []Attribute
	var values [][]byte
	c := g.Columns
	if c.Weights != nil {
		attributes, values = []Attribute{{"weight", Double}}, make([][]byte, 1)
	}
	out, err := NewGraphMLWriter(w, g, attributes)
	if err != nil {
		return err
	}
	for e, source := range c.Sources {
		if values != nil {
			values[0] = AppendNumber(values[0][:0], c.Weights[e])
		}
		if err := out.edge(source, c.Targets[e], values); err != nil {
			return err
		}
	}
	return out.Close()
}

// indexed returns a checked copy of g that has labels, columns and, if it is bipartite, sides.
func indexed(g *sdk.Graph) (*sdk.Graph, error) {
	c := edgeColumns{Sources: g.GetColumns().GetSources(), Targets: g.GetColumns().GetTargets(), Weights: g.GetColumns().GetWeights()}
	labels, second := slices.Clip(g.GetNodes()), g.GetSecondSide()
	if len(g.GetEdges()) > 0 {
		c, labels = indexEdges(g)
	}
	if len(c.Weights) == 0 {
		c.Weights = nil
	}
	if len(c.Targets) != len(c.Sources) || c.Weights != nil && len(c.Weights) != len(c.Sources) {
		return nil, errors.New("graphio: the columns of the graph differ in length")
	}
	needed := 0
	if len(c.Sources) > 0 {
		needed = int(max(slices.Max(c.Sources), slices.Max(c.Targets))) + 1
	}
	if len(labels) == 0 {
		labels = numbered("", max(needed, int(g.GetNodeCount()), len(second)))
	}
	if needed > len(labels) || len(second) > 0 && len(second) != len(labels) {
		return nil, errors.New("graphio: the edges or sides of the graph do not match its nodes")
	}
	out := &sdk.Graph{Nodes: labels, Columns: c.message(), Kind: g.GetKind(), Symmetrize: g.GetSymmetrize(), NodeAttributes: g.GetNodeAttributes()}
	if len(second) > 0 {
		out.Kind, out.SecondSide = sdk.Bipartite, second
	} else if out.Kind == sdk.Bipartite {
		splitSides(out)
	}
	return out, nil
}

// indexEdges turns labelled edges into columns.
func indexEdges(g *sdk.Graph) (c edgeColumns, labels []string) {
	columns := numbering.NewEdges(g.GetNodes(), g.GetSecondSide(), len(g.GetEdges()))
	for _, edge := range g.GetEdges() {
		columns.Add(edge.GetSource(), edge.GetTarget(), edge.Weight)
	}
	return edgeColumns{Sources: columns.Sources, Targets: columns.Targets, Weights: columns.Weights}, columns.Labels()
}

// splitSides puts the targets on the second side. A node that is also a source gains a twin there.
func splitSides(g *sdk.Graph) {
	c := g.Columns
	isSource := make([]bool, len(g.Nodes))
	for _, source := range c.Sources {
		isSource[source] = true
	}
	g.SecondSide, c.Targets = make([]bool, len(g.Nodes)), slices.Clone(c.Targets)
	twins := map[uint32]uint32{}
	for e, target := range c.Targets {
		if !isSource[target] {
			g.SecondSide[target] = true
			continue
		}
		if _, made := twins[target]; !made {
			twins[target] = uint32(len(g.Nodes))
			g.Nodes, g.SecondSide = append(g.Nodes, g.Nodes[target]), append(g.SecondSide, true)
		}
		c.Targets[e] = twins[target]
	}
}
