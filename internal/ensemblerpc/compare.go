package ensemblerpc

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/compare"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

type comparePlan = rpc.Plan[*ensemblev1.CompareChunk, *ensemblev1.CompareSummary]

// comparison is a checked CompareRequest.
type comparison struct {
	input    graph.Input
	models   []canonical.Model // empty for all that apply
	settings solve.Settings
}

func planCompare(request *ensemblev1.CompareRequest) (comparePlan, error) {
	var (
		c                   comparison
		graphErr, solverErr error
	)
	c.input, graphErr = rpc.GraphInput(request.GetGraph())
	c.settings, solverErr = readSolver(request.GetSolver())
	if err := cmp.Or(graphErr, solverErr); err != nil {
		return comparePlan{}, err
	}
	for _, wire := range request.GetModels() {
		model, err := readModel("an entry of models", wire)
		if err != nil {
			return comparePlan{}, err
		}
		if !slices.Contains(c.models, model) {
			c.models = append(c.models, model)
		}
	}
	return comparePlan{Cost: c.cost(), Run: c.run}, nil
}

// cost is that of one model after another.
func (c *comparison) cost() cost.Estimate {
	models := c.models
	if len(models) == 0 {
		models = slices.DeleteFunc(canonical.Models(), func(m canonical.Model) bool {
			spec, bipartite := m.Spec(), c.input.Declared == graph.Bipartite || c.input.Bipartite()
			return spec.Directed != (c.input.Declared == graph.Directed) || spec.Bipartite != bipartite ||
				spec.Weights != canonical.Binary && c.input.Weights == nil
		})
	}
	build := rpc.GraphCost(&c.input)
	total := build
	for _, model := range models {
		one := addSolve(build, model, build.Nodes, c.settings)
		total.Memory, total.Seconds = max(total.Memory, one.Memory), total.Seconds+one.Seconds
	}
	return total
}

func (c *comparison) run(ctx context.Context, stream *rpc.Stream[*ensemblev1.CompareChunk]) (*ensemblev1.CompareSummary, error) {
	stream.Progress(progress.Event{Phase: "build"})
	models, err := c.chooseModels(ctx)
	if err != nil {
		return nil, err
	}
	for _, group := range compare.Groups(models) {
		chunk, err := c.rank(ctx, group, stream.Progress)
		if err != nil {
			return nil, err
		}
		if err := stream.Send(chunk); err != nil {
			return nil, err
		}
	}
	return &ensemblev1.CompareSummary{Models: uint32(len(models))}, nil
}

func (c *comparison) chooseModels(ctx context.Context) ([]canonical.Model, error) {
	if len(c.models) > 0 {
		return c.models, nil
	}
	d, err := describe(ctx, c.input)
	if err != nil {
		return nil, err
	}
	if d.weightFault != nil { // leaving the weighted models out would hide it
		return nil, d.weightFault
	}
	return slices.DeleteFunc(canonical.Models(), func(m canonical.Model) bool { return d.objection(m) != "" }), nil
}

// rank fits and ranks models that describe the same data.
func (c *comparison) rank(ctx context.Context, group []canonical.Model, report progress.Func) (*ensemblev1.CompareChunk, error) {
	g, err := graph.Build(ctx, c.input, group[0].Need())
	if err != nil {
		return nil, err
	}
	scores := make([]compare.Score, len(group))
	for i, model := range group {
		fit, err := solve.Graph(ctx, g, model, c.settings, report)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", model, err)
		}
		scores[i] = compare.NewScore(fit, g.PairCount())
	}
	compare.Rank(scores)
	chunk := &ensemblev1.CompareChunk{
		Graph: rpc.GraphSummary(g), Weights: ensemblev1.Weights(group[0].Spec().Weights), SampleSize: uint64(g.PairCount()),
		Complete: group[0].Spec().Complete(),
	}
	for _, s := range scores {
		chunk.Scores = append(chunk.Scores, &ensemblev1.ModelScore{
			Model: ensemblev1.Model(s.Model), LogLikelihood: s.LogLikelihood, Parameters: uint64(s.Parameters),
			Aic: s.AIC, Aicc: s.AICc, Bic: s.BIC, AkaikeWeight: s.AkaikeWeight,
		})
	}
	return chunk, nil
}
