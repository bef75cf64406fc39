package filter

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/graphodds/graphodds/internal/topk"
)

// maxHubs is the number of bits in a mask.
const maxHubs = 64

// hubs are the few nodes of the other side that make most of the wedges. Nodes of
// one class with the same hubs form a group, and pairs that share only hubs are
// counted group by group, so that a star takes linear time.
type hubs struct {
	isHub []bool
	// masks has a bit for each hub that a node of the projected side is linked to.
	masks []uint64
	// groups lists the groups of each class, but for the nodes without a hub.
	groups [][]group
}

type group struct {
	mask uint64
	size int64
}

func (p *projection) wedgesAt(node int32) float64 {
	degree := float64(p.g.Out.Degree(int(node)))
	return degree * (degree - 1) / 2
}

// chooseHubs takes as many hubs as leave the least work, which it returns in wedges.
func (p *projection) chooseHubs(others []int32) (work float64) {
	wedges := 0.0
	for _, node := range others {
		wedges += p.wedgesAt(node)
	}
	largest := topk.First(others, maxHubs, func(a, b int32) int {
		return cmp.Or(cmp.Compare(p.wedgesAt(b), p.wedgesAt(a)), cmp.Compare(a, b))
	})
	// Grouping costs about as much for each node as this many wedges do.
	const wedgesPerNode = 32
	best, work := 0, wedges
	for count := 1; count <= len(largest); count++ {
		wedges -= p.wedgesAt(largest[count-1])
		// Grouping is tried only for powers of two, and for all the hubs.
		if bits.OnesCount(uint(count)) > 1 && count < len(largest) || work-wedges < wedgesPerNode*float64(len(p.order)) {
			continue
		}
		if groups := float64(p.setHubs(largest[:count])); wedges+groups*groups < work {
			best, work = count, wedges+groups*groups
		}
	}
	p.setHubs(largest[:best])
	return work
}

// setHubs groups the nodes by their hubs, and returns the number of groups.
func (p *projection) setHubs(nodes []int32) (groups int) {
	p.hubs = hubs{make([]bool, p.g.NodeCount), make([]uint64, p.g.NodeCount), make([][]group, len(p.starts)-1)}
	for bit, hub := range nodes {
		p.isHub[hub] = true
		for _, i := range p.g.Out.Row(int(hub)) {
			p.masks[i] |= 1 << bit
		}
	}
	var masks []uint64
	for a := range p.groups {
		masks = masks[:0]
		for _, i := range p.order[p.starts[a]:p.starts[a+1]] {
			if p.masks[i] != 0 {
				masks = append(masks, p.masks[i])
			}
		}
		slices.Sort(masks)
		for at, mask := range masks {
			if at == 0 || mask != masks[at-1] {
				p.groups[a], groups = append(p.groups[a], group{mask: mask}), groups+1
			}
			p.groups[a][len(p.groups[a])-1].size++
		}
	}
	return groups
}

// sharedHubs counts the hubs that two nodes have in common.
func (h *hubs) sharedHubs(i, j int32) int { return bits.OnesCount64(h.masks[i] & h.masks[j]) }

// withoutHubs returns the neighbours of node i that are not hubs, in scratch if it has any that are.
func (p *projection) withoutHubs(i int32, scratch *[]int32) []int32 {
	row := p.g.Out.Row(int(i))
	if p.masks[i] == 0 {
		return row
	}
	*scratch = slices.DeleteFunc(append((*scratch)[:0], row...), func(node int32) bool { return p.isHub[node] })
	return *scratch
}

// tallyHubs counts every pair of class a and a class from a on as if it shared nothing but hubs.
func (p *projection) tallyHubs(t *tester, a int) {
	add := func(b int, shared uint64, pairs int64) {
		if shared != 0 && pairs > 0 {
			t.add(int32(b), bits.OnesCount64(shared), pairs)
		}
	}
	for at, own := range p.groups[a] {
		add(a, own.mask, own.size*(own.size-1)/2)
		for _, other := range p.groups[a][at+1:] {
			add(a, own.mask&other.mask, own.size*other.size)
		}
		for b := a + 1; b < len(p.groups); b++ {
			for _, other := range p.groups[b] {
				add(b, own.mask&other.mask, own.size*other.size)
			}
		}
	}
}
