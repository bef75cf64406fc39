package numbering

// Sided numbers the nodes of a graph whose two sides, if it has them, may share a label.
type Sided struct {
	index  Index
	second []bool
	// twins gives the earlier of two nodes with one label.
	twins map[uint32]uint32
}

// NewSided numbers labels in their order. second marks those on the second side, and may be nil.
func NewSided(labels []string, second []bool) *Sided {
	s := &Sided{second: second, twins: map[uint32]uint32{}}
	for i, label := range labels {
		if earlier, known := s.index.Find(label); known {
			s.twins[uint32(i)] = earlier
		}
		s.index.Append(label)
	}
	return s
}

// Labels returns the labels in the order of their numbers.
func (s *Sided) Labels() []string { return s.index.Labels() }

// Find returns the node with a label. If both sides have it, second chooses.
func (s *Sided) Find(label string, second bool) (node uint32, known bool) {
	node, known = s.index.Find(label)
	if len(s.twins) == 0 {
		return node, known
	}
	if twin, shared := s.twins[node]; known && shared && second != (int(node) < len(s.second) && s.second[node]) {
		return twin, true
	}
	return node, known
}

// Number is [Sided.Find], but adds a label that is new.
func (s *Sided) Number(label string, second bool) uint32 {
	node, known := s.Find(label, second)
	if !known {
		node = s.index.Append(label)
	}
	return node
}
