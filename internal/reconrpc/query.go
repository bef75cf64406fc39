package reconrpc

import (
	"cmp"
	"runtime"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
	"github.com/graphodds/graphodds/internal/rpc"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

const defaultTop = 20

// queryFields are the fields of a LinksRequest that say what to ask of a model.
// The others say how to train one.
var queryFields = []protoreflect.Name{
	"top", "all", "pairs", "nodes", "per_node", "exclude", "added", "removed", "overview", "kind", "model", "model_id",
}

// form says which rows a query lists.
type form int

const (
	topOfGraph form = iota
	topOfNodes
	topOfEveryNode
	givenPairs
	allPairs
	noRows
)

// query is the checked question of a request for Links.
type query struct {
	request *reconv1.LinksRequest
	form    form
	// selection applies to the three forms that list a top, and its Kind to all.
	selection linkpred.Selection
}

func readQuery(request *reconv1.LinksRequest) (*query, error) {
	q := &query{request: request, selection: linkpred.Selection{K: int(cmp.Or(request.GetTop(), defaultTop))}}
	forms := 0
	for f, asked := range [...]bool{
		topOfNodes: len(request.GetNodes()) > 0, topOfEveryNode: request.GetPerNode(),
		givenPairs: len(request.GetPairs()) > 0, allPairs: request.GetAll(),
	} {
		if asked {
			q.form, forms = form(f), forms+1
		}
	}
	if forms == 0 && request.GetTop() == 0 && request.GetSave() {
		q.form = noRows
	}
	listsTop := q.form == topOfGraph || q.perNode()
	switch {
	case forms > 1:
		return nil, fault.Invalidf(fault.InvalidSetting, "set only one of `all`, `pairs`, `nodes` and `per_node`")
	case !listsTop && request.GetTop() > 0:
		return nil, fault.Invalidf(fault.InvalidSetting, "set only one of `top`, `all` and `pairs`")
	case !listsTop && len(request.GetExclude()) > 0:
		return nil, fault.Invalidf(fault.InvalidSetting, "`exclude` applies only to the lists of `top`, `nodes` and `per_node`")
	case q.perNode() && request.GetKind() == reconv1.ErrorKind_ERROR_KIND_UNSPECIFIED:
		q.selection.Kind = linkpred.Missing
		return q, nil
	}
	var err error
	q.selection.Kind, err = rpc.Enum("kind", request.GetKind(), selectedKinds)
	return q, err
}

func (q *query) perNode() bool { return q.form == topOfNodes || q.form == topOfEveryNode }

// open reports whether the rows are such that training cannot aim at them.
func (q *query) open() bool { return q.perNode() || q.form == noRows }

// trainedFor returns the rows that training aims at, given those of `pairs`.
func (q *query) trainedFor(asked []linkpred.Pair) linkpred.Query {
	if q.form == topOfGraph {
		return linkpred.Query{Top: q.selection.K}
	}
	return linkpred.Query{Pairs: asked}
}

// nodeCount returns the number of nodes that get a list.
func (q *query) nodeCount(size linkpred.Size) int64 {
	if q.form == topOfEveryNode {
		return size.Nodes
	}
	return int64(len(q.request.GetNodes()))
}

// rows bounds the rows of the answer, in a graph with so many possible links.
func (q *query) rows(size linkpred.Size, pairCount int64) int64 {
	k := int64(q.selection.K)
	switch q.form {
	case topOfGraph:
		return min(k, pairCount) + min(k, size.Edges)
	case allPairs:
		return pairCount
	case givenPairs:
		return int64(len(q.request.GetPairs()))
	default:
		if q.selection.Kind == linkpred.Both {
			k *= 2
		}
		return q.nodeCount(size) * min(k, size.Nodes)
	}
}

// ownMemory bounds what resolving the query holds.
func (q *query) ownMemory() int64 {
	r := q.request
	return 64 * int64(len(r.GetPairs())+len(r.GetNodes())+len(r.GetExclude())+len(r.GetAdded())+len(r.GetRemoved()))
}

// What scoring takes, roughly, by the dearest method.
const (
	pairBytes, pairSeconds = 512, 5e-6
	// A node's list scores about candidatesPerRow pairs for each row, and may pass over every node.
	candidatesPerRow, passSeconds = 16, 2e-8
)

// estimate returns the cost of answering from a trained model.
func (q *query) estimate(size linkpred.Size, pairCount int64) (e cost.Estimate) {
	switch {
	case q.perNode():
		nodes, scored := q.nodeCount(size), min(size.Nodes, candidatesPerRow*int64(q.selection.K))
		e.Seconds = float64(nodes) * (pairSeconds*float64(scored) + passSeconds*float64(size.Nodes))
		e.Memory = min(nodes, int64(runtime.GOMAXPROCS(0))) * (64*size.Nodes + pairBytes*min(scored, linkpred.MaxBatch))
	case q.form == givenPairs:
		e = linkpred.RankerCost(size, q.trainedFor(make([]linkpred.Pair, len(q.request.GetPairs()))), pairBytes, pairSeconds)
	case q.form != noRows:
		e = linkpred.RankerCost(size, q.trainedFor(nil), pairBytes, pairSeconds)
	}
	e.Rows = q.rows(size, pairCount)
	e.Memory += q.ownMemory() + 200*min(e.Rows, 1<<14)
	if q.request.GetOverview() {
		e.Memory += 1<<20 + 32*size.Nodes
	}
	return e
}

// resolved is a query in terms of a predictor's nodes.
type resolved struct {
	*query
	*predictor
	// pairs and nodes hold the items of the request that the graph has, and failures the others.
	pairs    []linkpred.Pair
	nodes    []int32
	failures []failure

	selection      linkpred.Selection
	added, removed []linkpred.Pair
	ignoredChanges int
}

// failure is an item of `pairs` or `nodes` that cannot be scored.
type failure struct {
	// before counts the good items before it.
	before         int
	source, target string
	err            error
}

func (q *query) resolve(p *predictor) *resolved {
	r := &resolved{query: q, predictor: p, selection: q.selection}
	for _, pair := range q.request.GetPairs() {
		if i, j, err := p.finder.FindPair(pair.GetSource(), pair.GetTarget()); err != nil {
			r.failures = append(r.failures, failure{len(r.pairs), pair.GetSource(), pair.GetTarget(), err})
		} else {
			r.pairs = append(r.pairs, linkpred.Pair{Source: int32(i), Target: int32(j)})
		}
	}
	for _, label := range q.request.GetNodes() {
		if i, err := p.finder.Find(label, false); err != nil {
			r.failures = append(r.failures, failure{len(r.nodes), label, "", err})
		} else {
			r.nodes = append(r.nodes, int32(i))
		}
	}
	if excluded := possiblePairs(p.data.Graph, p.finder, q.request.GetExclude()); len(excluded) > 0 {
		set := pairSet(excluded)
		r.selection.Skip = func(pair linkpred.Pair) bool { return set[pair] }
	}
	r.added, r.removed = possiblePairs(p.data.Graph, p.finder, q.request.GetAdded()), possiblePairs(p.data.Graph, p.finder, q.request.GetRemoved())
	r.ignoredChanges = len(q.request.GetAdded()) + len(q.request.GetRemoved()) - len(r.added) - len(r.removed)
	return r
}

// possiblePairs returns those of the pairs that g could have, oriented as its links are.
func possiblePairs(g *graph.Graph, finder *graph.Finder, labelled []*graphv1.NodePair) (found []linkpred.Pair) {
	for _, pair := range labelled {
		if i, j, err := finder.FindPair(pair.GetSource(), pair.GetTarget()); err == nil {
			found = append(found, pairs.Orient(g, int32(i), int32(j)))
		}
	}
	return found
}

func pairSet(list []linkpred.Pair) map[linkpred.Pair]bool {
	set := make(map[linkpred.Pair]bool, len(list))
	for _, pair := range list {
		set[pair] = true
	}
	return set
}

// checkChanges refuses changes that contradict each other, or are too many for a model to follow.
func (r *resolved) checkChanges() error {
	g := r.data.Graph
	if changes, most := len(r.added)+len(r.removed), max(1000, g.EdgeCount()/10); changes > most {
		return fault.Invalidf(fault.InvalidSetting,
			"`added` and `removed` have %d links, and this model follows at most %d: train again, from it as the `warm_start`", changes, most).
			With(fault.Value, changes).With(fault.Limit, most)
	}
	removed := pairSet(r.removed)
	if at := slices.IndexFunc(r.added, func(pair linkpred.Pair) bool { return removed[pair] }); at >= 0 {
		source, target := g.Label(int(r.added[at].Source)), g.Label(int(r.added[at].Target))
		return fault.Invalidf(fault.InvalidSetting, "the link %.200q, %.200q is in both `added` and `removed`", source, target).
			With(fault.Source, source).With(fault.Target, target)
	}
	return nil
}
