package sdk

import (
	"context"

	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

// Swap is one link exchanged for another.
type Swap struct {
	Removed, Added ScoredLink
	// LogGain is the rise in the natural logarithm of the network reliability.
	LogGain float64
}

// Reconstruction is the result of [Client.Reconstruct].
type Reconstruction struct {
	// Swaps lists the changes in the order in which they were made.
	Swaps []Swap
	// Nodes has the labels, kind and sides of the network, but no edges.
	Nodes *Graph
	// Links lists the reconstructed network. Those added are not Observed.
	Links []ScoredLink
	// Summary has the network reliability before and after, the seed and the diagnostics.
	Summary *reconv1.ReconstructSummary
}

// ErrorRate sets the share of the links assumed to be wrong, which caps the
// swaps of Reconstruct. The default is 0.05.
func ErrorRate(share float64) Option {
	return setting("ErrorRate", func(r *reconv1.ReconstructRequest) { r.ErrorRate = share })
}

// SwapsOnly leaves the nodes and links out of a [Reconstruction].
func SwapsOnly() Option {
	return setting("SwapsOnly", func(r *reconv1.ReconstructRequest) { r.SwapsOnly = true })
}

// Reconstruct swaps unreliable links of graph for reliable non-links while the
// whole network grows more reliable. It aims at the network's overall
// properties: to judge single links, use [Client.Links].
func (c *Client) Reconstruct(ctx context.Context, graph *Graph, options ...Option) (*Reconstruction, error) {
	return c.Start(ctx, ReconstructCall(graph, options...)).Reconstruct()
}

// ReconstructCall prepares [Client.Reconstruct].
func ReconstructCall(graph *Graph, options ...Option) *Call {
	return newCall(reconv1.ReconService_Reconstruct_FullMethodName, &reconv1.ReconstructRequest{Graph: graph}, options)
}

// Reconstruct reads the reply to a [ReconstructCall].
func (r *Reply) Reconstruct() (result *Reconstruction, err error) {
	result = &Reconstruction{Nodes: &Graph{}}
	result.Summary, err = read[reconv1.ReconstructResponse, *reconv1.ReconstructResponse](r, reconv1.ReconService_Reconstruct_FullMethodName,
		result.add)
	if err != nil {
		return nil, err
	}
	result.Nodes.Kind = result.Summary.GetGraph().GetKind()
	return result, nil
}

func (r *Reconstruction) add(chunk *reconv1.ReconstructChunk) error {
	for _, swap := range chunk.GetSwaps() {
		r.Swaps = append(r.Swaps, Swap{scoredLink(swap.GetRemoved()), scoredLink(swap.GetAdded()), swap.GetLogGain()})
	}
	r.Nodes.Nodes = append(r.Nodes.Nodes, chunk.GetNodes().GetLabels()...)
	r.Nodes.SecondSide = append(r.Nodes.SecondSide, chunk.GetNodes().GetSecondSide()...)
	for _, link := range chunk.GetLinks() {
		r.Links = append(r.Links, scoredLink(link))
	}
	return nil
}

// Graph returns the reconstructed network, ready for another call.
func (r *Reconstruction) Graph() *Graph {
	g := &Graph{Nodes: r.Nodes.GetNodes(), Kind: r.Nodes.GetKind(), SecondSide: r.Nodes.GetSecondSide()}
	for _, link := range r.Links {
		g.Edges = append(g.Edges, &graphv1.Edge{Source: link.Source, Target: link.Target})
	}
	return g
}
