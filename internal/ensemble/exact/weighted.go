package exact

// The trades of integer models. Each step adds e to w(i, c) and w(j, d) and takes
// it from w(j, c) and w(i, d), which is Diaconis and Gangolli's (1995) move on
// contingency tables, or else passes whole links and makes up the difference.

// pivot is the heaviest column that both parties have in one layer. It makes up
// for what they exchange elsewhere. No step changes a column's total or empties
// a pivot, so the steps agree on which it is.
type pivot struct {
	// column is -1 if there is none.
	column int32
	// partner and anchor are the weights that each can give up: all but 1.
	partner, anchor int64
}

// findPivot lists the partner's shared slots in one of its rows, and returns the pivot among them.
func (t *trade) findPivot(h holding) pivot {
	p, r := pivot{column: -1}, t.rows[t.layerOf(h)][t.partner.node]
	t.shared = t.shared[:0]
	for s := r.start; s < r.end; s++ {
		c := t.slots[s].column
		if t.anchor.holds(c) != h {
			continue
		}
		t.shared = append(t.shared, s)
		x, y := t.weights[s]-1, t.weights[t.anchor.marks[c].slot]-1
		if excess := x + y - p.partner - p.anchor; excess > 0 || excess == 0 && c > p.column {
			p = pivot{c, x, y}
		}
	}
	return p
}

// allows reports whether the pivot can make up for the partner gaining so much weight from the anchor.
func (p *pivot) allows(gain int64) bool { return gain <= p.partner && -gain <= p.anchor }

func (p *pivot) offset(gain int64) { p.partner, p.anchor = p.partner-gain, p.anchor+gain }

func (t *trade) storePivot(p pivot) {
	if p.column >= 0 {
		t.setWeight(t.partner.marks[p.column].slot, p.partner+1)
		t.setWeight(t.anchor.marks[p.column].slot, p.anchor+1)
	}
}

// keepDegrees is the trade that keeps degrees as well as strengths. A step either
// redraws the split of a shared column, uniformly among those that leave weights
// of at least 1, or exchanges two links with their weights.
func (t *trade) keepDegrees() {
	p := t.findPivot(inLayer)
	i, j := &t.partner, &t.anchor
	own, shared := int32(len(t.own)), int32(len(t.shared))
	if j.row.len() == shared {
		own = 0
	}
	if shared == 1 {
		shared = 0 // the pivot
	}
	if own+shared == 0 {
		return
	}
	// Exchanges fail more often where most columns are shared, so they get at least half of the steps.
	exchanges := max(own, shared) * indicator(own > 0)
	for range own + shared {
		x, y := t.twoBelow(shared+exchanges, j.row.len())
		if x < shared {
			t.split(t.shared[x], &p)
			continue
		}
		if x -= shared; exchanges > own {
			x = int32(t.below(int64(own)))
		}
		s, u := t.own[x], j.row.start+y
		c, d, gain := t.slots[s].column, t.slots[u].column, t.weights[u]-t.weights[s]
		if i.holds(d) != nothing || !p.allows(gain) {
			continue
		}
		p.offset(gain)
		exchange(t.slots, i.node, s, j.node, u)
		t.weights[s], t.weights[u] = t.weights[u], t.weights[s]
		i.marks[c], i.marks[d], j.marks[c], j.marks[d] = i.marks[d], i.marks[c], j.marks[d], j.marks[c]
	}
	t.storePivot(p)
}

// split redraws how the parties share the column of the partner's slot s.
func (t *trade) split(s int32, p *pivot) {
	c := t.slots[s].column
	if c == p.column {
		return
	}
	u := t.anchor.marks[c].slot
	x, y := t.weights[s], t.weights[u]
	loss := min(x-1, p.anchor)
	gain := t.below(loss+min(y-1, p.partner)+1) - loss
	p.offset(gain)
	t.setWeight(s, x+gain)
	t.setWeight(u, y-gain)
}

// shiftWeights is the trade that makes and breaks links. A step takes a column c of
// the partner and d of the anchor, and proposes any other e that leaves the four weights non-negative.
// The Metropolis-Hastings ratio is that of the chances of taking those two columns.
func (t *trade) shiftWeights(steps int32) {
	i, j := &t.partner, &t.anchor
	for range steps {
		di, dj := i.row.len(), j.row.len()
		a, b := t.twoBelow(di, dj)
		s, u := i.row.start+a, j.row.start+b
		c, d := t.slots[s].column, t.slots[u].column
		jc, jOpen := t.weightAt(j, c)
		id, iOpen := t.weightAt(i, d)
		if c == d || !jOpen || !iOpen {
			continue
		}
		ic, jd, back := t.weights[s], t.weights[u], min(jc, id)
		e := t.below(min(ic, jd)+back) - back
		e += int64(indicator(e >= 0)) // never 0
		ic, jd, jc, id = ic-e, jd-e, jc+e, id+e
		// ways counts the choices of two columns that undo the step, and newI and newJ are the rows' lengths after it.
		ways := indicator(ic > 0 && jd > 0) + indicator(jc > 0 && id > 0)
		newI := di - indicator(id != e) - indicator(ic == 0) + indicator(id > 0)
		newJ := dj - indicator(jc != e) - indicator(jd == 0) + indicator(jc > 0)
		if !t.accept(int64(ways)*int64(di)*int64(dj), int64(1+indicator(back > 0))*int64(newI)*int64(newJ)) {
			continue
		}
		t.set(i, inLayer, c, ic)
		t.set(j, inLayer, d, jd)
		t.set(i, inLayer, d, id)
		t.set(j, inLayer, c, jc)
	}
}

// weightAt returns a party's weight in a column of the layer, and whether it may have one.
func (t *trade) weightAt(p *party, column int32) (weight int64, open bool) {
	h := p.holds(column)
	if h == inLayer {
		return t.weights[p.marks[column].slot], true
	}
	return 0, h == nothing
}

// set gives a party a weight, or none, in a column where it holds h or nothing.
func (t *trade) set(p *party, h holding, column int32, weight int64) {
	l, s := t.layerOf(h), p.marks[column].slot
	r := &t.rows[l][p.node]
	switch present := p.holds(column) == h; {
	case present && weight > 0:
		t.setWeight(s, weight)
	case present:
		p.marks[t.slots[r.end-1].column].slot = s
		p.marks[column].tag = 0
		t.remove(l, p.node, s)
	case weight > 0:
		start := r.start
		t.insert(l, p.node, column, weight)
		if p.marks[column] = (mark{r.end - 1, p.stamp + h}); r.start != start {
			t.mark(p, h)
		}
	}
}

// passLinks is a trade for a layer with one rival, where turning a heavy link
// around by shifts alone would have to hit the weight 0. A step passes one link to
// the other party, whose link of the rival layer in that column, if any, passes back.
func (t *trade) passLinks(steps int32) {
	pivots := [...]pivot{inLayer: t.findPivot(inLayer), inRival: t.findPivot(inRival)}
	if pivots[inLayer].column < 0 {
		return
	}
	for range steps {
		giver, taker, sign := &t.anchor, &t.partner, int64(1)
		if t.coin() {
			giver, taker, sign = taker, giver, -1
		}
		s := giver.row.start + int32(t.below(int64(giver.row.len())))
		c, given, returned := t.slots[s].column, t.weights[s], int64(0)
		if h := taker.holds(c); h == inRival {
			returned = t.weights[taker.marks[c].slot]
		} else if h != nothing {
			continue
		}
		if !pivots[inLayer].allows(sign*given) || !pivots[inRival].allows(-sign*returned) ||
			!t.accept(int64(giver.row.len()), int64(taker.row.len())+1) {
			continue
		}
		pivots[inLayer].offset(sign * given)
		pivots[inRival].offset(-sign * returned)
		t.set(giver, inLayer, c, 0)
		t.set(taker, inRival, c, 0)
		t.set(taker, inLayer, c, given)
		t.set(giver, inRival, c, returned)
	}
	t.storePivot(pivots[inLayer])
	t.storePivot(pivots[inRival])
}
