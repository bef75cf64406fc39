package numbering

import "slices"

// Edges turns labelled edges into columns of node numbers.
type Edges struct {
	*Sided
	Sources, Targets []uint32
	// Weights is nil until an edge has a weight. Those without one then have 1.
	Weights []float64
}

// NewEdges makes room for count edges, among nodes that start with those of [NewSided].
func NewEdges(labels []string, second []bool, count int) *Edges {
	return &Edges{Sided: NewSided(labels, second), Sources: make([]uint32, 0, count), Targets: make([]uint32, 0, count)}
}

// Add appends one of the counted edges. A label that both sides have means the
// first side as a source, and the second as a target. weight may be nil.
func (e *Edges) Add(source, target string, weight *float64) {
	e.add(e.Number(source, false), e.Number(target, true), weight)
}

// AddBytes is [Edges.Add] for labels in a buffer, which it copies only if they are new.
func (e *Edges) AddBytes(source, target []byte, weight *float64) {
	number := func(label []byte, second bool) uint32 {
		if node, known := e.Find(view(label), second); known {
			return node
		}
		return e.index.Append(string(label))
	}
	e.add(number(source, false), number(target, true), weight)
}

func (e *Edges) add(source, target uint32, weight *float64) {
	if weight != nil {
		if e.Weights == nil {
			e.Weights = slices.Repeat([]float64{1}, cap(e.Sources))
		}
		e.Weights[len(e.Sources)] = *weight
	}
	e.Sources, e.Targets = append(e.Sources, source), append(e.Targets, target)
}
