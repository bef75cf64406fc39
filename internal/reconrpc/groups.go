package reconrpc

import (
	"context"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/rpc"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

type groupsPlan = rpc.Plan[*reconv1.GroupsChunk, *reconv1.GroupsSummary]

func planGroups(request *reconv1.GroupsRequest) (plan groupsPlan, err error) {
	src, settings, err := planSampling(request)
	if err != nil {
		return plan, err
	}
	if err := settings.Validate(); err != nil {
		return plan, err
	}
	plan.Cost = src.cost(blockmodel.EstimateGroups(src.nodes, src.edges, settings), src.nodes)
	plan.Tasks = func(ctx context.Context) (parallel.TaskFunc, error) {
		g, err := src.build(ctx)
		if err != nil {
			return nil, err
		}
		return blockmodel.GroupsTask(g, settings), nil
	}
	plan.Run = func(ctx context.Context, stream *rpc.Stream[*reconv1.GroupsChunk]) (*reconv1.GroupsSummary, error) {
		g, err := src.build(ctx)
		if err != nil {
			return nil, err
		}
		settings := settings
		settings.Spreader = stream.Spread
		consensus, err := blockmodel.Groups(ctx, g, settings, stream.Progress)
		if err != nil {
			return nil, err
		}
		groups, sizes := numberGroups(g, consensus.Group)
		levels, levelGroups := numberLevels(g, groups, len(sizes), consensus.Levels)
		err = rpc.SendRows(g.NodeCount,
			func(i int) int { return len(g.Label(i)) + rowBytes + 3*len(levelGroups) },
			func(i int) *reconv1.NodeGroup {
				return &reconv1.NodeGroup{
					Node: g.Label(i), Group: groups[i], Certainty: consensus.Certainty[i], SecondSide: g.OnSecond(i), Levels: levels[groups[i]],
				}
			},
			func(nodes []*reconv1.NodeGroup) error { return stream.Send(&reconv1.GroupsChunk{Nodes: nodes}) })
		if err == nil && request.GetOverview() {
			err = stream.Send(&reconv1.GroupsChunk{Overview: overview(g, groups, sizes, thinTraces(consensus.Diagnostics.Traces))})
		}
		return &reconv1.GroupsSummary{
			Graph: rpc.GraphSummary(g), Seed: settings.Seed, Diagnostics: diagnostics(&consensus.Diagnostics),
			Groups: uint32(len(sizes)), LevelGroups: levelGroups,
		}, err
	}
	return plan, nil
}

// numberLevels returns, for each of the finest groups, its group at each level, and the number of groups at each level.
func numberLevels(g *graph.Graph, groups []uint32, count int, partitions []blockmodel.Partition) (levels [][]uint32, counts []uint32) {
	levels = make([][]uint32, count)
	for l, partition := range partitions {
		numbers, sizes := numberGroups(g, partition)
		counts = append(counts, uint32(len(sizes)))
		for node, group := range groups {
			levels[group] = append(levels[group][:l], numbers[node])
		}
	}
	return levels, counts
}
