package exact

// Trades alone cannot reverse a directed triangle (Rao, Jana and Bandyopadhyay, 1996, Sankhyā A 58, 225).

// reverseTriangle reverses the binary links among three nodes, if they are just a cycle. Every link keeps its slots.
func (net *network) reverseTriangle(nodes [3]int32) {
	if net.findLink(nodes[0], nodes[1]) < 0 {
		nodes[1], nodes[2] = nodes[2], nodes[1]
	}
	var out, in [3]int32
	for k, from := range nodes {
		next := (k + 1) % 3
		if out[k] = net.findLink(from, nodes[next]); out[k] < 0 || net.findLink(nodes[next], from) >= 0 {
			return
		}
		in[next] = net.slots[out[k]].mate
	}
	for k, from := range nodes {
		previous := (k + 2) % 3
		net.slots[out[k]], net.slots[in[previous]] = slot{nodes[previous], in[previous]}, slot{from, out[k]}
	}
}

// shiftTriangle shifts weight from the cycle through three nodes to its reverse, or back. The shift is
// uniform among those that leave weights non-negative, and is dropped if it breaks a constraint.
func (c *chain) shiftTriangle(nodes [3]int32) {
	var forward, backward [3]int64
	for k, from := range nodes {
		to := nodes[(k+1)%3]
		forward[k], backward[k] = c.weightBetween(from, to), c.weightBetween(to, from)
		if forward[0]+backward[0] == 0 {
			return
		}
	}
	back := min(backward[0], backward[1], backward[2])
	e := c.below(min(forward[0], forward[1], forward[2])+back+1) - back
	if e == 0 {
		return
	}
	// A link made or broken at a node must be offset by its other link in the same direction.
	made := func(weight, change int64) int32 { return indicator(weight+change > 0) - indicator(weight > 0) }
	for k := range nodes {
		previous := (k + 2) % 3
		out, in := made(forward[k], -e)+made(backward[previous], e), made(backward[k], e)+made(forward[previous], -e)
		bothWays := forward[k] > e && backward[k] > -e
		if c.keepsDegrees && (out != 0 || in != 0) || c.spec.Reciprocal() && bothWays {
			return
		}
	}
	// All six links go first, since a row may have no room for another.
	for k, from := range nodes {
		c.removeBetween(from, nodes[(k+1)%3])
		c.removeBetween(nodes[(k+1)%3], from)
	}
	for k, from := range nodes {
		if weight := forward[k] - e; weight > 0 {
			c.insert(outgoing, from, nodes[(k+1)%3], weight)
		}
		if weight := backward[k] + e; weight > 0 {
			c.insert(outgoing, nodes[(k+1)%3], from, weight)
		}
	}
}

func (net *network) weightBetween(from, to int32) int64 {
	if s := net.findLink(from, to); s >= 0 {
		return net.weights[s]
	}
	return 0
}

func (net *network) removeBetween(from, to int32) {
	if s := net.findLink(from, to); s >= 0 {
		net.remove(outgoing, from, s)
	}
}

// findLink returns the source's slot of a directed link, or -1.
func (net *network) findLink(from, to int32) int32 {
	r := net.rows[outgoing][from]
	for s := r.start; s < r.end; s++ {
		if net.slots[s].column == to {
			return s
		}
	}
	return -1
}
