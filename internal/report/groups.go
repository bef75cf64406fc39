package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/graphodds/graphodds/sdk"
)

func (p *page) groups(result *sdk.GroupsResult) {
	p.Title = "Groups"
	p.graphFacts(result.Summary.GetGraph())
	p.fact("groups", number(float64(result.Summary.GetGroups())))
	p.diagnostics(result.Summary.GetDiagnostics())
	nodes := slices.SortedStableFunc(slices.Values(result.Nodes), func(a, b *sdk.NodeGroup) int {
		return cmp.Or(cmp.Compare(a.GetGroup(), b.GetGroup()), cmp.Compare(b.GetCertainty(), a.GetCertainty()))
	})
	// The last level is the whole graph.
	levels := result.Summary.GetLevelGroups()
	levels = levels[:max(0, len(levels)-1)]
	columns := []string{"surest members", "group", "nodes", "mean certainty"}
	for level, count := range levels {
		columns = append(columns, fmt.Sprintf("level %d", level+1))
		p.fact(fmt.Sprintf("groups at level %d", level+1), number(float64(count)))
	}
	t := newTable(rankedRows, 1, columns...)
	t.decimals = map[int]int{2: 2}
	for len(nodes) > 0 {
		var names []string
		size, certainty := 0, 0.0
		for ; size < len(nodes) && nodes[size].GetGroup() == nodes[0].GetGroup(); size++ {
			if certainty += nodes[size].GetCertainty(); size < 3 {
				names = append(names, nodes[size].GetNode())
			}
		}
		values := []float64{float64(nodes[0].GetGroup()), float64(size), certainty / float64(size)}
		for _, group := range nodes[0].GetLevels()[:len(levels)] {
			values = append(values, float64(group))
		}
		t.add([]string{strings.Join(names, ", ")}, values...)
		nodes = nodes[size:]
	}
	t.wide = true
	p.matrix(result.Overview)
	p.traces(result.Overview)
	p.table("The groups", "Certainty is the share of the sampled partitions that put a node in its group.", t)
	if len(levels) > 0 {
		p.table("The hierarchy", "Each level gathers the groups of the level below.", hierarchy(result.Nodes, len(levels)))
	}
}

// hierarchy lists the groups of each level, coarsest first, with the groups below that they gather.
func hierarchy(nodes []*sdk.NodeGroup, levels int) *table {
	const listed = 12
	t := newTable(2*rankedRows, 1, "made of groups", "level", "group", "nodes")
	t.wide = true
	for level := levels; level > 0; level-- {
		sizes, children := map[uint32]int{}, map[uint32]map[uint32]bool{}
		for _, node := range nodes {
			group, child := node.GetLevels()[level-1], node.GetGroup()
			if level > 1 {
				child = node.GetLevels()[level-2]
			}
			if sizes[group]++; sizes[group] == 1 {
				children[group] = map[uint32]bool{}
			}
			children[group][child] = true
		}
		for _, group := range slices.Sorted(maps.Keys(sizes)) {
			var names []string
			for _, child := range slices.Sorted(maps.Keys(children[group])) {
				names = append(names, strconv.Itoa(int(child)))
			}
			if len(names) > listed {
				names = append(names[:listed], fmt.Sprintf("and %d more", len(names)-listed))
			}
			t.add([]string{strings.Join(names, ", ")}, float64(level), float64(group), float64(sizes[group]))
		}
	}
	return t
}
