package main

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	"github.com/graphodds/graphodds/sdk/graphio"
)

// input is a graph in a file, and as read from it.
type input struct {
	name  string
	path  string
	graph *sdk.Graph
}

func readInput(name, path string) (input, error) {
	file, err := graphio.ReadFile(path, graphio.Options{})
	if err != nil {
		return input{}, err
	}
	return input{name, path, file.Graph}, nil
}

// generate writes a graph for a feature to a file, and reads it back so that every route has the same input.
func (b *bench) generate(ctx context.Context, f feature, nodes int) (input, error) {
	meanDegree := min(20, float64(nodes)/10)
	var graph *sdk.Graph
	if f.model == 0 {
		graph = planted(nodes, meanDegree, b.seed)
	} else {
		options := []sdk.Option{sdk.Seed(b.seed)}
		if !b.dense {
			options = append(options, sdk.HeavyTailed(meanDegree))
		}
		generated, err := b.client.Generate(ctx, f.model, uint32(nodes), options...)
		if err != nil {
			return input{}, err
		}
		graph = generated.Graph
	}
	path, err := b.write("input.csv", graph)
	if err != nil {
		return input{}, err
	}
	return readInput(strconv.Itoa(nodes), path)
}

// write saves a graph as an edge list with a header.
func (b *bench) write(name string, graph *sdk.Graph) (path string, err error) {
	path = filepath.Join(b.dir, name)
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	return path, errors.Join(graphio.Write(file, graph, graphio.EdgeList), file.Close())
}

// planted returns a graph with up to 50 equal groups, and 80% of its edges drawn inside them.
func planted(nodes int, meanDegree float64, seed uint64) *sdk.Graph {
	rng := rand.New(rand.NewPCG(seed, 0))
	groups := min(50, max(2, int(math.Sqrt(float64(nodes))/2)))
	edges := &graphv1.EdgeColumns{}
	for range int(meanDegree * float64(nodes) / 2) {
		source, target := rng.IntN(nodes), rng.IntN(nodes)
		if rng.Float64() < 0.8 {
			target = rng.IntN(nodes/groups)*groups + source%groups
		}
		edges.Sources, edges.Targets = append(edges.Sources, uint32(source)), append(edges.Targets, uint32(target))
	}
	return &sdk.Graph{Columns: edges, NodeCount: uint32(nodes)}
}

// labelled returns a graph read from a file in the form that a person would type.
func labelled(g *sdk.Graph) *sdk.Graph {
	columns := g.GetColumns()
	edges := make([]*graphv1.Edge, len(columns.GetSources()))
	for e, source := range columns.GetSources() {
		edges[e] = &graphv1.Edge{Source: g.GetNodes()[source], Target: g.GetNodes()[columns.GetTargets()[e]]}
		if weights := columns.GetWeights(); len(weights) > 0 {
			edges[e].Weight = &weights[e]
		}
	}
	return &sdk.Graph{Edges: edges, Kind: g.GetKind()}
}
