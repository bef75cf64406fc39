package exact

import (
	"math"
	"math/bits"
)

// A trade changes the rows of two nodes in one layer, and keeps the total of each row and
// of each column, as in Curveball (Strona et al., 2014, Nat. Commun. 5, 4114). Models differ
// only in the steps that it makes. Each step is reversible for the uniform law, and
// their number depends only on what no step changes, so the trade is reversible too.
//
// One node, the anchor, makes several trades in a row with smaller partners. Its
// row is indexed once, so a trade costs only the length of the partner's.
type trade struct {
	*network
	random
	layer layer
	// rivals are the layers whose links rule out a link of this layer in the same pair.
	rivals          []layer
	anchor, partner party
	// own lists the partner's slots in whose columns the anchor holds nothing, and shared those where it has a like link.
	own, shared []int32
	// taken lists the anchor's slots that exchangeSome has found for up to 64 of the partner's.
	taken [64]int32
}

// A holding says what a node has in a column.
type holding = uint32

const (
	inLayer holding = iota // a link in the trade's layer
	inRival                // a link in the first rival layer, and inRival + 1 in the second
	_
	itself // the column is the node's own
	nothing
)

// party is one of the two nodes of a trade, with an index of its rows by column.
type party struct {
	node int32
	row  *row
	// A mark's tag is stamp plus its holding. Older marks have lower tags, so none needs clearing.
	marks []mark
	stamp uint32
}

type mark struct {
	slot int32
	tag  uint32
}

func (p *party) holds(column int32) holding { return min(p.marks[column].tag-p.stamp, nothing) }

// enter makes a node the party, and marks all but its row in the layer.
func (t *trade) enter(p *party, node int32) {
	if p.stamp > math.MaxUint32-4*nothing {
		clear(p.marks)
		p.stamp = 0
	}
	p.node, p.row, p.stamp = node, &t.rows[t.layer][node], p.stamp+nothing
	p.marks[node].tag = p.stamp + itself
	for k := range t.rivals {
		t.mark(p, inRival+holding(k))
	}
}

func (t *trade) layerOf(h holding) layer {
	if h == inLayer {
		return t.layer
	}
	return t.rivals[h-inRival]
}

// mark indexes one of a party's rows.
func (t *trade) mark(p *party, h holding) {
	r, marks, tag := t.rows[t.layerOf(h)][p.node], p.marks, p.stamp+h
	for k, s := range t.slots[r.start:r.end] {
		marks[s.column] = mark{r.start + int32(k), tag}
	}
}

func (t *trade) setAnchor(node int32) {
	t.enter(&t.anchor, node)
	t.mark(&t.anchor, inLayer)
}

// setPartner indexes the partner and lists its own slots.
func (t *trade) setPartner(node int32) {
	p := &t.partner
	t.enter(p, node)
	start, marks, stamp := p.row.start, p.marks, p.stamp
	anchorMarks, anchorStamp := t.anchor.marks, t.anchor.stamp
	own, n := t.own[:cap(t.own)], int32(0)
	for k, s := range t.slots[start:p.row.end] {
		marks[s.column], own[n] = mark{start + int32(k), stamp}, start+int32(k)
		n += indicator(anchorMarks[s.column].tag < anchorStamp)
	}
	t.own = own[:n]
}

// exchangeLinks is the trade of binary models. If each party has the other's column in the same
// rival layer, those two links are exchanged as well, so that dense reciprocal graphs mix.
func (t *trade) exchangeLinks() {
	t.exchangeSome(t.own, nothing)
	for k := range t.rivals {
		h, n := inRival+holding(k), int32(0)
		for s := t.partner.row.start; s < t.partner.row.end; s++ {
			t.own[:n+1][n] = s
			n += indicator(t.anchor.holds(t.slots[s].column) == h)
		}
		t.exchangeSome(t.own[:n], h)
	}
}

// exchangeSome is offered the partner's slots in whose columns the anchor holds h. It exchanges a random
// subset of them with the anchor's slots in whose columns the partner holds h, taken in order from a
// random one. That needs one random bit for each slot, and no exchange can fail.
//
// The same random numbers would undo the step, so it is reversible for the uniform law on graphs with
// ordered rows. Every graph has equally many orders, so it is enough that a chain starts from a random one.
func (t *trade) exchangeSome(offered []int32, h holding) {
	if len(offered) == 0 {
		return
	}
	i, j, slots := &t.partner, &t.anchor, t.slots
	start, end := j.row.start, j.row.end
	// The search of the anchor's row stops early, or a hub with few like slots would be read whole in every trade.
	next, left := start+int32(t.below(int64(end-start))), min(end-start, 8*i.row.len()+8)
	// A full shuffle of both rows would move half of the partner's links if they are equally long, and nearly all to a hub.
	larger := end-start >= 3*i.row.len()
	for ; len(offered) > 0; offered = offered[min(64, len(offered)):] {
		chosen := t.Uint64()
		if larger {
			chosen |= t.Uint64()
		}
		chosen >>= 64 - min(64, len(offered))
		wanted, found := int32(bits.OnesCount64(chosen)), int32(0)
		for marks, stamp := i.marks, i.stamp; found < wanted && left > 0; left-- {
			t.taken[found&63] = next
			found += indicator(min(marks[slots[next].column].tag-stamp, nothing) == h)
			if next++; next == end {
				next = start
			}
		}
		for _, u := range t.taken[:found] {
			s := offered[bits.TrailingZeros64(chosen)]
			chosen &= chosen - 1
			c, d := slots[s].column, slots[u].column
			exchange(slots, i.node, s, j.node, u)
			if h != nothing {
				exchange(slots, i.node, i.marks[d].slot, j.node, j.marks[c].slot)
			}
			j.marks[c], j.marks[d] = j.marks[d], j.marks[c]
		}
	}
}
