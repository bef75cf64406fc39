package sdk

import (
	"context"
	"slices"

	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// Generated is a random test graph.
type Generated struct {
	// Graph has no labels: each node is named by its index.
	Graph *Graph
	// Summary holds the seed that reproduces it.
	Summary *ensemblev1.GenerateSummary
}

// HeavyTailed makes [Client.Generate] draw a sparse graph with power-law
// degrees and widely spread weights. A mean degree of 0 means the default, 10.
func HeavyTailed(meanDegree float64) Option {
	return setting("HeavyTailed", func(r *ensemblev1.GenerateRequest) {
		r.Family, r.MeanDegree = ensemblev1.Family_FAMILY_HEAVY_TAILED, meanDegree
	})
}

// Generate makes a random graph of the kind that a model describes. By default
// it is a dense draw from the model itself, with hidden variables from Beta(5, 1).
func (c *Client) Generate(ctx context.Context, model Model, nodes uint32, options ...Option) (*Generated, error) {
	return c.Start(ctx, GenerateCall(model, nodes, options...)).Generate()
}

// GenerateCall prepares [Client.Generate].
func GenerateCall(model Model, nodes uint32, options ...Option) *Call {
	return newCall(ensemblev1.EnsembleService_Generate_FullMethodName, &ensemblev1.GenerateRequest{Model: model, Nodes: nodes}, options)
}

// Generate reads the reply to [GenerateCall].
func (r *Reply) Generate() (*Generated, error) {
	var batches []*graphv1.EdgeColumns
	summary, err := read[ensemblev1.GenerateResponse, *ensemblev1.GenerateResponse](r, ensemblev1.EnsembleService_Generate_FullMethodName,
		func(chunk *ensemblev1.GenerateChunk) error {
			batches = append(batches, chunk.GetEdges())
			return nil
		})
	if err != nil {
		return nil, err
	}
	graph := &Graph{Columns: joinEdges(batches), NodeCount: summary.GetNodes(), Kind: summary.GetKind()}
	if graph.Kind == Bipartite {
		graph.SecondSide = slices.Repeat([]bool{true}, int(graph.NodeCount))
		clear(graph.SecondSide[:min(summary.GetFirstSideNodes(), graph.NodeCount)])
	}
	return &Generated{Graph: graph, Summary: summary}, nil
}

// joinEdges copies each edge at most once.
func joinEdges(batches []*graphv1.EdgeColumns) *graphv1.EdgeColumns {
	if len(batches) == 1 && batches[0] != nil {
		return batches[0]
	}
	var sources, targets [][]uint32
	var weights [][]float64
	for _, batch := range batches {
		sources, targets, weights = append(sources, batch.GetSources()), append(targets, batch.GetTargets()), append(weights, batch.GetWeights())
	}
	return &graphv1.EdgeColumns{Sources: slices.Concat(sources...), Targets: slices.Concat(targets...), Weights: slices.Concat(weights...)}
}
