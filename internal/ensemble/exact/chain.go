package exact

import (
	"context"

	"github.com/graphodds/graphodds/internal/graph"
)

// chain is a Markov chain that is reversible for the uniform law on the graphs
// that meet the constraints. It is not safe for concurrent use.
type chain struct {
	*schedule
	trade
	nodes *graph.Nodes
	queue []move
	// touched keeps the loads that warm the cache from being optimised away.
	touched int32
}

// A move is drawn ahead of its turn, from the schedule alone. Until then its nodes are ranks in a group.
type move struct {
	kind  moveKind
	nodes [3]int32
}

type moveKind int32

const (
	newAnchor moveKind = iota
	withPartner
	withSecondNeighbor
	aroundTriangle
)

// queueLength is the number of moves drawn at a time, so that the cache misses of a large graph overlap.
const queueLength = 64

func newChain(s *schedule, nodes *graph.Nodes) *chain {
	n := nodes.NodeCount
	c := &chain{schedule: s, nodes: nodes, trade: trade{network: new(network), own: make([]int32, n+1)}}
	c.anchor.marks, c.partner.marks = make([]mark, n), make([]mark, n)
	return c
}

// run makes so many sweeps. report, unless nil, hears the share done before each.
func (c *chain) run(ctx context.Context, sweeps int, report func(done float64)) error {
	for k := range sweeps {
		if report != nil {
			report(float64(k) / float64(sweeps))
		}
		if err := c.sweep(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// sweep visits every row. A fixed order would not be reversible, so it goes forward or backward at random.
func (c *chain) sweep(ctx context.Context) error {
	backward := c.coin()
	at := func(k, n int) int {
		if backward {
			return n - 1 - k
		}
		return k
	}
	for k := range c.groups {
		g := &c.groups[at(k, len(c.groups))]
		c.layer, c.rivals = g.layer, c.rivalsOf[g.layer]
		for k := range g.members {
			rank := at(k, len(g.members))
			for range c.round(g.members[rank].visits) {
				c.drawVisit(&g.members[rank], int32(rank))
			}
			if len(c.queue) >= queueLength || k == len(g.members)-1 {
				if c.makeMoves(g.members); ctx.Err() != nil {
					return ctx.Err()
				}
			}
		}
	}
	return nil
}

// drawVisit queues the trades of an anchor with members of lower rank.
func (c *chain) drawVisit(anchor *member, rank int32) {
	if rank == 0 {
		return
	}
	if c.layer == outgoing && rank >= 2 && !c.fixedLinks && c.below(8) == 0 {
		// Only nodes with equal constraints, or a few that hold most of the weight, can need this move.
		if a, b := rank-c.logUniform(rank), rank-c.logUniform(rank); a != b {
			c.queue = append(c.queue, move{aroundTriangle, [3]int32{rank, a, b}})
		}
		return
	}
	c.queue = append(c.queue, move{kind: newAnchor, nodes: [3]int32{rank}})
	for range c.round(anchor.trades) {
		share, partner := c.twoBelow(1<<16, rank+1) // the anchor may draw itself, which keeps the chain aperiodic
		kind := withPartner
		if share < int32(anchor.near) {
			partner = rank - c.logUniform(rank)
		} else if share < int32(anchor.near)+int32(anchor.linked) {
			kind, partner = withSecondNeighbor, rank
		}
		c.queue = append(c.queue, move{kind: kind, nodes: [3]int32{partner}})
	}
}

// makeMoves empties the queue.
func (c *chain) makeMoves(members []member) {
	rows, touched := c.rows[c.layer], c.touched
	for k := range c.queue {
		node := &c.queue[k].nodes[0]
		*node = members[*node].node
		r := rows[*node]
		touched += c.slots[r.start].column + c.slots[r.start+r.len()/2].column + c.slots[r.end-1].column
	}
	for _, m := range c.queue {
		switch m.kind {
		case newAnchor:
			c.setAnchor(m.nodes[0])
		case withPartner:
			c.tradeWith(m.nodes[0])
		case withSecondNeighbor:
			c.tradeWith(c.secondNeighbor())
		case aroundTriangle:
			if nodes := [3]int32{m.nodes[0], members[m.nodes[1]].node, members[m.nodes[2]].node}; c.weights == nil {
				c.reverseTriangle(nodes)
			} else {
				c.shiftTriangle(nodes)
			}
		}
	}
	c.queue, c.touched = c.queue[:0], touched
}

// secondNeighbor takes two random steps from the anchor. The node reached shares a
// column with it, which in a sparse graph few others do, and so has a pivot. A trade
// keeps the shared columns and their degrees, and with them the chance of this choice.
func (c *chain) secondNeighbor() int32 {
	r := c.anchor.row
	column := c.rows[c.layer.opposite()][c.slots[r.start+int32(c.below(int64(r.len())))].column]
	node := c.slots[column.start+int32(c.below(int64(column.len())))].column
	if c.sizes[c.layer][node] > r.len() {
		return c.anchor.node // the larger row is the anchor of such a trade
	}
	return node
}

func (c *chain) tradeWith(partner int32) {
	if partner == c.anchor.node {
		return
	}
	switch c.setPartner(partner); {
	case c.weights == nil:
		c.exchangeLinks()
	case c.fixedLinks:
		c.own = c.own[:0] // nothing to exchange
		c.keepDegrees()
	case c.keepsDegrees || c.coin():
		c.keepDegrees()
	case c.rivals != nil && c.coin():
		c.passLinks(2 * c.sizes[c.layer][partner])
	default:
		c.shiftWeights(c.sizes[c.layer][partner])
	}
}
