package sdk

import (
	"context"

	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

// Description says how a graph is understood.
type Description struct {
	// Models says of every model whether it applies, and if not, why.
	Models []*ensemblev1.ModelUse
	// Summary counts what was read, merged and dropped.
	Summary *ensemblev1.DescribeSummary
}

// Describe says how a graph is understood, and which models apply to it.
func (c *Client) Describe(ctx context.Context, graph *Graph, options ...Option) (*Description, error) {
	return c.Start(ctx, DescribeCall(graph, options...)).Describe()
}

// DescribeCall prepares [Client.Describe].
func DescribeCall(graph *Graph, options ...Option) *Call {
	return newCall(ensemblev1.EnsembleService_Describe_FullMethodName, &ensemblev1.DescribeRequest{Graph: graph}, options)
}

// Describe reads the reply to [DescribeCall].
func (r *Reply) Describe() (*Description, error) {
	var models []*ensemblev1.ModelUse
	summary, err := read[ensemblev1.DescribeResponse, *ensemblev1.DescribeResponse](r, ensemblev1.EnsembleService_Describe_FullMethodName,
		func(chunk *ensemblev1.DescribeChunk) error {
			models = append(models, chunk.GetModels()...)
			return nil
		})
	if err != nil {
		return nil, err
	}
	return &Description{Models: models, Summary: summary}, nil
}
