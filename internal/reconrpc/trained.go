package reconrpc

import (
	"context"
	"slices"
	"sync"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
	"github.com/graphodds/graphodds/sdk/sealed"
)

// trainedCall is a request for Links that brings or names a trained model.
type trainedCall struct {
	*query
	// model is nil if the request only names it.
	model *encodedModel
	id    func() string
}

func planTrained(q *query) (plan linksPlan, err error) {
	if err := refuseTraining(q.request); err != nil {
		return plan, err
	}
	c := &trainedCall{query: q, id: q.request.GetModelId}
	if len(q.request.GetModel()) == 0 {
		return linksPlan{Cost: cost.Estimate{Memory: q.ownMemory()}, Run: c.run}, nil
	}
	if c.model, err = openModel(q.request.GetModel()); err != nil {
		return plan, err
	}
	c.id = sync.OnceValue(func() string { return sealed.ID(q.request.GetModel()) })
	// No valid model has more nodes or links than bytes, except for isolated nodes without labels.
	stated, bytes := c.model.info.GetGraph(), uint64(len(c.model.body))
	size := linkpred.Size{Nodes: int64(min(uint64(stated.GetNodes()), bytes)), Edges: int64(min(stated.GetEdges(), bytes))}
	pairCount := size.Nodes * size.Nodes / 2
	if stated.GetKind() == graphv1.Kind_KIND_BIPARTITE {
		pairCount = size.Edges // the sides are not known yet, and too high a guess could pass a limit
	}
	first := q.estimate(size, pairCount)
	first.Nodes, first.Edges, first.Memory = size.Nodes, size.Edges, c.model.memory
	return linksPlan{Cost: first, Run: c.run}, nil
}

// refuseTraining refuses the fields that a trained model has settled. The seed is always set, since it is drawn.
func refuseTraining(request *reconv1.LinksRequest) error {
	if len(request.GetModel()) > 0 && request.GetModelId() != "" {
		return fault.Invalidf(fault.TwoInputs, "the request has both `model` and `model_id`: give one of them")
	}
	message := request.ProtoReflect()
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if name := field.Name(); message.Has(field) && name != "seed" && name != "method" && !slices.Contains(queryFields, name) {
			return fault.Setting(string(name), "given", "left out beside a trained model")
		}
	}
	return nil
}

func (c *trainedCall) run(ctx context.Context, stream *linksStream) (*reconv1.LinksSummary, error) {
	p, release, err := c.held(ctx)
	if err == nil && p == nil {
		p, err = c.load(ctx, stream)
	}
	if err != nil {
		return nil, err
	}
	defer release()
	if method, own := c.request.GetMethod(), p.info.GetMethod(); method != reconv1.Method_METHOD_UNSPECIFIED && method != own {
		return nil, fault.Invalidf(fault.InvalidSetting, "the model was trained by %s: leave out `method`", linkMethods[own].Name())
	}
	return c.resolve(p).answer(ctx, stream)
}

// held returns the model if the server holds it, once the query is admitted, and else nil.
func (c *trainedCall) held(ctx context.Context) (p *predictor, release func(), err error) {
	cache, nothing := rpc.CacheOf(ctx), func() {}
	if cache == nil {
		return nil, nothing, nil
	}
	value, release, ok := cache.Get(c.id())
	if !ok {
		return nil, nothing, nil
	}
	estimate := c.estimateFor(value.(*predictor))
	// The query may need the very memory that its model takes, so it waits without it.
	release()
	if err := cost.Refine(ctx, estimate); err != nil {
		return nil, nil, err
	}
	if value, release, ok = cache.Get(c.id()); !ok {
		return nil, nothing, nil
	}
	return value.(*predictor), release, nil
}

// load loads the request's model, and offers it to the cache.
func (c *trainedCall) load(ctx context.Context, stream *linksStream) (*predictor, error) {
	cache := rpc.CacheOf(ctx)
	switch {
	case c.model == nil && cache == nil:
		return nil, fault.Missingf(fault.ModelNotFound, "a job, or a call with no server, needs `model` itself and not `model_id`")
	case c.model == nil:
		return nil, fault.Missingf(fault.ModelNotFound, "this server holds no model %.80q for you: send it in `model`", c.id()).With(fault.Value, c.id())
	}
	stream.Progress(progress.Event{Phase: "load"})
	p, memory, err := c.model.load(ctx)
	if err != nil {
		return nil, err
	}
	estimate := c.estimateFor(p)
	estimate.Memory += memory
	if err := cost.Refine(ctx, estimate); err != nil {
		return nil, err
	}
	if cache != nil {
		cache.Put(c.id(), p, memory)
	}
	stream.Progress(progress.Event{Phase: "score"})
	return p, nil
}

func (c *trainedCall) estimateFor(p *predictor) cost.Estimate {
	g := p.data.Graph
	estimate := c.estimate(linkpred.Size{Nodes: int64(g.NodeCount), Edges: int64(g.EdgeCount())}, p.pairCount)
	if changes := len(c.request.GetAdded()) + len(c.request.GetRemoved()); changes > 0 {
		estimate = estimate.Plus(changeCost(p.model, changes))
	}
	return estimate
}

// changeCost estimates [linkpred.Model.Changed].
func changeCost(model linkpred.Model, changes int) cost.Estimate {
	if slow, ok := model.(linkpred.Rebuilder); ok {
		return slow.RebuildCost()
	}
	return cost.Estimate{Memory: 4096 * int64(changes), Seconds: 1e-5 * float64(changes)}
}

// Load checks and loads a link model's file for a [rpc.Cache], and returns the bytes that it holds.
// The context's [cost.Refiner] may refuse the memory that loading takes.
func Load(ctx context.Context, file []byte) (value any, bytes int64, err error) {
	model, err := openModel(file)
	if err != nil {
		return nil, 0, err
	}
	return model.load(cost.Track(ctx, cost.Estimate{}))
}
