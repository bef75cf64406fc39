// Package graphtest builds small graphs for tests.
package graphtest

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/graphodds/graphodds/internal/graph"
)

// Input parses edges such as "a b 2, b c, d": two labels and an optional
// weight, or one label for an isolated node.
func Input(tb testing.TB, edges string) graph.Input {
	tb.Helper()
	var in graph.Input
	node := func(label string) uint32 {
		if !slices.Contains(in.Labels, label) {
			in.Labels = append(in.Labels, label)
			in.NodeCount++
		}
		return uint32(slices.Index(in.Labels, label))
	}
	for edge := range strings.SplitSeq(edges, ",") {
		fields := strings.Fields(edge)
		if len(fields) == 1 {
			node(fields[0])
			continue
		}
		weight, err := strconv.ParseFloat(append(fields, "1")[2], 64)
		if err != nil {
			tb.Fatal(err)
		}
		in.Sources = append(in.Sources, node(fields[0]))
		in.Targets = append(in.Targets, node(fields[1]))
		in.Weights = append(in.Weights, weight)
	}
	return in
}

// Parse builds the graph of [Input].
func Parse(tb testing.TB, edges string, need graph.Need) *graph.Graph {
	tb.Helper()
	g, err := graph.Build(tb.Context(), Input(tb, edges), need)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}
