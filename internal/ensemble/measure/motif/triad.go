// Package motif counts links, wedges, triangles and triads in a graph, and
// finds their exact means and variances in an ensemble of independent dyads.
package motif

// state says which ways an ordered pair (i, j) is linked.
type state uint8

const (
	none     state = iota
	forward        // i to j only
	backward       // j to i only
	both
	states = 4
)

func (s state) reverse() state { return s&1<<1 | s>>1 }

// triple holds the states of the pairs of an ordered triple of nodes (i, j, k).
// Its base is the pair (i, j).
type triple struct{ ij, ik, jk state }

const triples = states * states * states

func (t triple) index() int { return int(t.ij<<4|t.ik<<2|t.jk) % triples }

func tripleAt(index int) triple {
	return triple{state(index >> 4), state(index >> 2 & 3), state(index & 3)}
}

// swap is the same three nodes in the order (j, i, k).
func (t triple) swap() triple { return triple{t.ij.reverse(), t.jk, t.ik} }

// rotate is the same three nodes in the order (j, k, i).
func (t triple) rotate() triple { return triple{t.jk, t.ij.reverse(), t.ik.reverse()} }

// Triads is the number of ways, up to isomorphism, to connect three nodes by directed links.
const Triads = 13

// triads lists them under the names of Holland and Leinhardt, which count the
// mutual, asymmetric and null pairs, and then say Down, Up, Cyclic or Transitive.
var triads = [Triads]struct {
	name    string
	example triple
}{
	{"021D", triple{forward, forward, none}},
	{"021U", triple{backward, backward, none}},
	{"021C", triple{forward, backward, none}},
	{"111D", triple{both, backward, none}},
	{"111U", triple{both, forward, none}},
	{"030T", triple{forward, forward, forward}},
	{"030C", triple{forward, backward, forward}},
	{"201", triple{both, both, none}},
	{"120D", triple{forward, forward, both}},
	{"120U", triple{backward, backward, both}},
	{"120C", triple{forward, backward, both}},
	{"210", triple{both, both, forward}},
	{"300", triple{both, both, both}},
}

// TriadName returns the name of a triad, from "021D" for 0 to "300" for 12.
func TriadName(triad int) string { return triads[triad].name }

// A shape lists the distinct triples that are one motif in different orders.
type shape []triple

func shapeOf(example triple) (s shape) {
	var seen [triples]bool
	for range 3 {
		for _, t := range [2]triple{example, example.swap()} {
			if !seen[t.index()] {
				seen[t.index()], s = true, append(s, t)
			}
		}
		example = example.rotate()
	}
	return s
}

var triadShapes = func() (shapes [Triads]shape) {
	for t := range triads {
		shapes[t] = shapeOf(triads[t].example)
	}
	return shapes
}()
