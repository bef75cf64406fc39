package filter

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// list passes on the pairs that are significant, or all that have a common neighbour.
func (p *projection) list(ctx context.Context, v *adjustment, report progress.Func, emit func([]Link) error) error {
	blocks := p.blocks(p.narrow(v))
	overlaps := sync.Pool{New: func() any { return newOverlap(p.g.NodeCount) }}
	find := func(_ context.Context, block int) (links []Link, _ error) {
		o := overlaps.Get().(*overlap)
		defer overlaps.Put(o)
		for _, i := range blocks[block] {
			links = p.appendLinks(links, i, o, v)
		}
		return links, nil
	}
	return parallel.Ordered(ctx, len(blocks), find, func(block int, links []Link) error {
		report.Report(progress.Event{Phase: "list", Fraction: float64(block+1) / float64(len(blocks))})
		return emit(links)
	})
}

// narrow drops the p-values that are not to be listed, and returns the nodes, in
// order, whose classes have any left.
func (p *projection) narrow(v *adjustment) (nodes []int32) {
	p.least = slices.Repeat([]int32{math.MaxInt32}, len(p.cells))
	for a, row := range p.cells {
		for offset := range row {
			c := &row[offset]
			for !p.All && len(c.outcomes) > 0 && !v.passes(c.outcomes[0].p) {
				c.outcomes = c.outcomes[1:]
			}
			if len(c.outcomes) > 0 {
				p.least[a], p.least[a+offset] = min(p.least[a], c.outcomes[0].shared), min(p.least[a+offset], c.outcomes[0].shared)
			}
		}
	}
	for rank, i := range p.order {
		if p.least[p.rankClass[rank]] < math.MaxInt32 {
			nodes = append(nodes, i)
		}
	}
	slices.Sort(nodes)
	return nodes
}

// blockWedges bounds the work of a block, and so its links, apart from those of its last node.
const blockWedges = 1 << 16

func (p *projection) blocks(nodes []int32) (blocks [][]int32) {
	var scratch []int32
	from, wedges := 0, 0
	for at, i := range nodes {
		rows, _ := p.rowsToList(i, &scratch)
		for _, neighbor := range rows {
			wedges += p.g.Out.Degree(int(neighbor))
		}
		if wedges >= blockWedges || at == len(nodes)-1 {
			blocks, from, wedges = append(blocks, nodes[from:at+1]), at+1, 0
		}
	}
	return blocks
}

// rowsToList returns the neighbours through which node i may reach a pair that is
// listed. They leave out its hubs, unless those alone could make such a pair.
func (p *projection) rowsToList(i int32, scratch *[]int32) (rows []int32, withHubs bool) {
	if p.sharedHubs(i, i) >= int(p.least[p.class[i]]) {
		return p.g.Out.Row(int(i)), true
	}
	return p.withoutHubs(i, scratch), false
}

func (p *projection) appendLinks(links []Link, i int32, o *overlap, v *adjustment) []Link {
	from := len(links)
	rows, withHubs := p.rowsToList(i, &o.rows)
	for _, j := range o.count(i, rows, &p.g.Out) {
		a, b := min(p.class[i], p.class[j]), max(p.class[i], p.class[j])
		c, shared := &p.cells[a][b-a], o.shared[j]
		if !withHubs && p.masks[i] != 0 {
			shared += int32(p.sharedHubs(i, j))
		}
		if len(c.outcomes) > 0 && shared >= c.outcomes[0].shared {
			at, _ := slices.BinarySearchFunc(c.outcomes, shared, func(o outcome, shared int32) int { return int(o.shared - shared) })
			link := Link{Source: i, Target: j, Observed: float64(shared), Expected: c.expected, P: c.outcomes[at].p}
			links = append(links, v.annotate(link))
		}
	}
	slices.SortFunc(links[from:], func(a, b Link) int { return cmp.Compare(a.Target, b.Target) })
	return links
}
