package ensemblerpc

import (
	"context"
	"errors"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

type describePlan = rpc.Plan[*ensemblev1.DescribeChunk, *ensemblev1.DescribeSummary]

func planDescribe(request *ensemblev1.DescribeRequest) (describePlan, error) {
	in, err := rpc.GraphInput(request.GetGraph())
	if err != nil {
		return describePlan{}, err
	}
	run := func(ctx context.Context, stream *rpc.Stream[*ensemblev1.DescribeChunk]) (*ensemblev1.DescribeSummary, error) {
		stream.Progress(progress.Event{Phase: "build"})
		d, err := describe(ctx, in)
		if err != nil {
			return nil, err
		}
		chunk := &ensemblev1.DescribeChunk{}
		for _, model := range canonical.Models() {
			reason := d.objection(model)
			chunk.Models = append(chunk.Models, &ensemblev1.ModelUse{Model: ensemblev1.Model(model), Applies: reason == "", Reason: reason})
		}
		summary := &ensemblev1.DescribeSummary{
			Graph: rpc.OutlineSummary(d.graph), SecondSideNodes: uint32(d.graph.SecondCount()), IsolatedNodes: uint32(d.isolated),
		}
		return summary, stream.Send(chunk)
	}
	return describePlan{Cost: rpc.ScanCost(&in), Run: run}, nil
}

// description is a graph taken as it declares itself, with its weights if they can be used.
type description struct {
	graph    *graph.Outline
	isolated int
	// weightFault is why weights that the input has cannot be used.
	weightFault *fault.Error
	fractional  bool
}

func describe(ctx context.Context, in graph.Input) (d description, err error) {
	countIsolated := func(graph.Nodes) func(*graph.Rows) {
		d.isolated = 0
		return func(rows *graph.Rows) {
			for i := range rows.Len() {
				if rows.Out.Degree(i)+rows.In.Degree(i) == 0 {
					d.isolated++
				}
			}
		}
	}
	if in.Weights != nil {
		d.graph, err = graph.Scan(ctx, in, graph.Need{Weights: graph.RealWeights}, countIsolated)
		d.weightFault, _ = errors.AsType[*fault.Error](err)
	}
	if d.graph == nil {
		// An error that is not about the weights comes up again.
		d.graph, err = graph.Scan(ctx, in, graph.Need{Weights: graph.IgnoreWeights}, countIsolated)
		return d, err
	}
	d.fractional = d.graph.Summary.Fractional && in.WeightScale == 0 // integer models round scaled weights
	return d, nil
}

// objection says why a model does not apply, or is empty if it does.
func (d description) objection(model canonical.Model) string {
	switch spec, g := model.Spec(), d.graph; {
	case g.Bipartite() && !spec.Bipartite:
		return "the graph is bipartite"
	case !g.Bipartite() && spec.Bipartite:
		return "the graph is not declared bipartite (`graph.kind` KIND_BIPARTITE)"
	case !g.Directed && spec.Directed:
		return "the graph is not declared directed (`graph.kind` KIND_DIRECTED)"
	case g.Directed && !spec.Directed:
		return "the graph is directed, and the model would merge the two directions"
	case spec.Weights == canonical.Binary:
		return ""
	case !g.Summary.Weighted:
		return "the graph has no weights"
	case d.weightFault != nil:
		return d.weightFault.Message
	case spec.Weights == canonical.Integer && d.fractional:
		return "some weights are fractional (`graph.weight_scale` multiplies and rounds them)"
	}
	return ""
}
