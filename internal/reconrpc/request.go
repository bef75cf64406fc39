package reconrpc

import (
	"context"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred/evidence"
	"github.com/graphodds/graphodds/internal/rpc"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// source is the graph of a request: measured, but not yet built.
type source struct {
	input graph.Input
	// nodes and edges are upper bounds, since building may merge edges, and split the nodes of a bipartite graph.
	nodes, edges int64
	evidence     evidence.Settings
}

func planSource(message *graphv1.Graph) (*source, error) {
	input, err := rpc.GraphInput(message)
	if err != nil {
		return nil, err
	}
	if input.NodeCount > graph.MaxNodes {
		return nil, input.Validate()
	}
	s := &source{input: input, nodes: int64(input.NodeCount), edges: int64(len(input.Sources))}
	if input.Declared == graph.Bipartite && !input.Bipartite() {
		s.nodes += min(s.nodes, s.edges)
	}
	return s, nil
}

func (s *source) build(ctx context.Context) (*graph.Graph, error) {
	return graph.Build(ctx, s.input, graph.Need{Model: "a block model"})
}

// pairCount bounds the number of possible links.
func (s *source) pairCount() int64 {
	n := int64(s.input.NodeCount)
	switch {
	case s.input.Declared == graph.Bipartite && !s.input.Bipartite():
		return min(n*n, s.nodes/2*(s.nodes-s.nodes/2))
	case s.input.Declared == graph.Directed && !s.input.Bipartite():
		return n * (n - 1)
	default:
		return n * (n - 1) / 2
	}
}

// cost adds the cost of an analysis that sends so many rows to that of the graph.
func (s *source) cost(analysis cost.Estimate, rows int64) cost.Estimate {
	total := rpc.GraphCost(&s.input)
	total.Rows = rows
	total.Memory += analysis.Memory + evidence.Memory(s.size())
	total.Seconds += analysis.Seconds + 2e-7*float64(rows)
	return total
}
