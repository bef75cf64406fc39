package ensemblerpc

import (
	"context"
	"errors"
	"slices"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

type fitPlan = rpc.Plan[*ensemblev1.FitChunk, *ensemblev1.FitSummary]

var starts = map[ensemblev1.Start]solve.Start{
	ensemblev1.Start_START_UNSPECIFIED: solve.StartAuto,
	ensemblev1.Start_START_CONSTANT:    solve.StartConstant,
	ensemblev1.Start_START_RANDOM:      solve.StartRandom,
	ensemblev1.Start_START_SCALED:      solve.StartScaled,
}

func planFit(request *ensemblev1.FitRequest) (fitPlan, error) {
	src, err := planFitting(request.GetGraph(), request.GetModel(), request.GetSolver(), withoutGraph)
	if err != nil {
		return fitPlan{}, err
	}
	if err := readStart(request, &src.settings); err != nil {
		return fitPlan{}, err
	}
	estimate := src.cost
	load := func(ctx context.Context, report progress.Func) (*loaded, error) {
		in := *src.input
		src.input, request.Graph = nil, nil // so that the solver can have the edges' memory
		return src.fitInput(ctx, in, report)
	}
	var balanced []*ensemblev1.Rescaling
	if request.GetSequences() != nil {
		constraints, err := readSequences(request, src.model)
		if err != nil {
			return fitPlan{}, err
		}
		if request.GetSequences().GetBalance() {
			for _, r := range constraints.Balance() {
				balanced = append(balanced, &ensemblev1.Rescaling{Column: r.Column, Side: uint32(r.Side), Total: r.Total, Factor: r.Factor})
			}
		}
		estimate = addSolve(cost.Estimate{Nodes: int64(constraints.NodeCount)}, src.model, int64(constraints.NodeCount), src.settings)
		load = func(ctx context.Context, report progress.Func) (*loaded, error) {
			fit, err := solve.Sequences(ctx, constraints, src.settings, report)
			return &loaded{fit: fit}, err
		}
	}
	estimate.Rows = estimate.Nodes
	truth, err := planTruth(request.GetTruth(), &estimate)
	if err != nil {
		return fitPlan{}, err
	}
	run := func(ctx context.Context, stream *rpc.Stream[*ensemblev1.FitChunk]) (*ensemblev1.FitSummary, error) {
		if err := truth.build(ctx, src.model); err != nil {
			return nil, err
		}
		e, err := load(ctx, stream.Progress)
		if unsolved, ok := errors.AsType[*solve.UnsolvedError](err); ok && unsolved.Best != nil {
			if err := sendFit(stream, unsolved.Best); err != nil {
				return nil, err
			}
		}
		if err != nil {
			return nil, err
		}
		summary := &ensemblev1.FitSummary{Ensemble: e.summary(), Balanced: balanced}
		if summary.Accuracy, err = truth.score(ctx, e.fit, stream.Progress); err != nil {
			return nil, err
		}
		if src.settings.Start == solve.StartRandom {
			summary.Seed = new(request.GetSeed())
		}
		return summary, sendFit(stream, e.fit)
	}
	return fitPlan{Cost: estimate, Run: run}, nil
}

func readStart(request *ensemblev1.FitRequest, settings *solve.Settings) (err error) {
	settings.Seed = request.GetSeed()
	if settings.Start, err = rpc.Enum("start", request.GetStart(), starts); err != nil || request.GetWarmStart() == nil {
		return err
	}
	if settings.Start != solve.StartAuto {
		return fault.Setting("start", request.GetStart(), "left out beside `warm_start`")
	}
	settings.WarmStart, err = readFit("warm_start", request.GetWarmStart())
	return err
}

func readSequences(request *ensemblev1.FitRequest, model canonical.Model) (*canonical.Constraints, error) {
	message := request.GetSequences()
	switch {
	case request.GetGraph() != nil:
		return nil, fault.Invalidf(fault.TwoInputs, "the request has both a graph and sequences: give one of them")
	case model.Spec().LinkTotal && message.GetLinks() == 0:
		return nil, fault.Invalidf(fault.InvalidConstraint, "%s needs the number of links: give `sequences.links`", model)
	case !model.Spec().LinkTotal && message.GetLinks() != 0:
		return nil, fault.Setting("sequences.links", message.GetLinks(), "left out of "+model.String())
	case message.GetBalance() && !model.Spec().Directed && !model.Spec().Bipartite:
		return nil, fault.Setting("sequences.balance", "set", "left out of "+model.String()+", which has no two totals to balance")
	}
	observed, err := pickColumns("the table of nodes", message.GetColumns(), model, model.Spec().Constraints)
	if err != nil {
		return nil, err
	}
	nodes := readNodes(message.GetNodes(), message.GetSecondSide(), message.GetColumns())
	constraints := &canonical.Constraints{Model: model, Nodes: nodes, Observed: observed, Links: message.GetLinks()}
	return constraints, constraints.Validate()
}

func sendFit(stream *rpc.Stream[*ensemblev1.FitChunk], fit *canonical.Fit) error {
	spec := fit.Model.Spec()
	hidden := spec.HiddenNames()
	numberBytes := 8 * (len(spec.Parameters) + len(spec.Tiers) + len(hidden) + 2*len(spec.Constraints))
	for from, to := range rpc.Batches(fit.NodeCount, func(i int) int { return labelBytes(fit, i) + numberBytes }) {
		chunk := &ensemblev1.FitChunk{
			Fit: fittedModel(fit, from, to), Hidden: namedColumns(hidden, fit.Hidden(from, to), 0, to-from), NodeCount: uint32(fit.NodeCount),
		}
		if err := stream.Send(chunk); err != nil {
			return err
		}
	}
	for history := range slices.Chunk(fit.History, rpc.ChunkBytes/8) {
		if err := stream.Send(&ensemblev1.FitChunk{History: history}); err != nil {
			return err
		}
	}
	return nil
}

// labelBytes bounds the encoded size of a node's label.
func labelBytes(fit *canonical.Fit, i int) int {
	if fit.Labels == nil {
		return 16
	}
	return len(fit.Labels[i]) + 6
}
