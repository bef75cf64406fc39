package reconrpc

import (
	"context"
	"slices"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/rpc"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

// planWarmStart returns the model that a request trains from, or nil.
func planWarmStart(request *reconv1.LinksRequest) (*encodedModel, error) {
	if len(request.GetWarmStart()) == 0 {
		return nil, nil
	}
	return openModel(request.GetWarmStart())
}

// warmStart matches the model's nodes with those of the predictor that is to be trained.
func (m *encodedModel) warmStart(ctx context.Context, p *predictor) (*linkpred.WarmStart, error) {
	d, err := m.decode()
	if err != nil {
		return nil, err
	}
	if method := p.info.GetMethod(); methodValues[d.method] != method {
		return nil, fault.Invalidf(fault.InvalidSetting, "`warm_start` is a model of %s, and `method` is %s", d.method.Name(), linkMethods[method].Name())
	}
	if len(d.state) == 0 {
		return nil, fault.Setting("warm_start", "given", "left out with "+d.method.Name()+", which learns nothing")
	}
	if err := cost.Scratch(ctx, "earlier graph", rpc.GraphCost(&d.input).Memory); err != nil {
		return nil, err
	}
	// Only building numbers the nodes of a bipartite edge list.
	earlier, err := d.build(ctx)
	if err != nil {
		return nil, blameModel(err)
	}
	g := p.data.Graph
	if earlier.Directed != g.Directed || earlier.Bipartite() != g.Bipartite() {
		return nil, fault.Invalidf(fault.WrongGraphKind, "`warm_start` is a model of another kind of graph: directed, undirected or bipartite")
	}
	start := &linkpred.WarmStart{State: d.state, Index: slices.Repeat([]int32{-1}, g.NodeCount)}
	for old := range earlier.NodeCount {
		if i, err := p.finder.Find(earlier.Label(old), earlier.OnSecond(old)); err == nil && g.OnSecond(i) == earlier.OnSecond(old) {
			start.Index[i] = int32(old)
		}
	}
	if slices.Max(start.Index) < 0 {
		return nil, fault.Invalidf(fault.UnknownNode, "`warm_start` is a model of a graph that shares no node with this one")
	}
	return start, nil
}
