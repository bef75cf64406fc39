package graphio

import (
	"slices"
	"strconv"
)

// columns says where the parts of an edge are in a row.
type columns struct {
	// weight is -1 if there is none.
	source, target, weight int
	// names is nil without a header.
	names []string
	width int
}

func (c *columns) name(i int) string {
	if i < len(c.names) && c.names[i] != "" {
		return c.names[i]
	}
	return strconv.Itoa(i + 1)
}

func (c *columns) nameAll(positions []int) []string {
	names := make([]string, len(positions))
	for i, position := range positions {
		names[i] = c.name(position)
	}
	return names
}

// unused returns the columns that are none of the three.
func (c *columns) unused() (positions []int) {
	for i := range c.width {
		if i != c.source && i != c.target && i != c.weight {
			positions = append(positions, i)
		}
	}
	return positions
}

// pick returns the column that a flag names or numbers, or -1 if the flag is not set.
func (c *columns) pick(flag, value string) (int, error) {
	if value == "" {
		return -1, nil
	}
	if i := findName(c.names, value); i >= 0 {
		return i, nil
	}
	if position, err := strconv.Atoi(value); err == nil && position >= 1 && position <= c.width {
		return position - 1, nil
	}
	if c.names == nil {
		return 0, invalid(0, "%s %s: no header has that name; give a position from 1 to %d", flag, quote(value), c.width)
	}
	return 0, invalid(0, "%s %s: there is no such column among %s", flag, quote(value), quoteAll(c.names))
}

func chooseColumns(h heading, body shape, o *Options) (c columns, err error) {
	c = columns{names: h.names, width: len(h.names), weight: -1}
	if h.names == nil {
		c.width = body.width
	}
	if c.width < 2 {
		return c, invalid(h.row.line, "an edge needs a source and a target, but there is only %s: "+
			"name an unusual separator with --delimiter, or another format with --input-format", quote(h.row.field(0)))
	}
	if c.source, err = c.pick("--source", o.Source); err != nil {
		return c, err
	}
	if c.target, err = c.pick("--target", o.Target); err != nil {
		return c, err
	}
	if o.Weight != None {
		if c.weight, err = c.pick("--weight", o.Weight); err != nil {
			return c, err
		}
	}
	if err := c.chooseEnds(body, h.row.line); err != nil {
		return c, err
	}
	if c.source == c.target || c.weight == c.source || c.weight == c.target {
		return c, invalid(0, "the source, target and weight must be different columns: see --source, --target and --weight")
	}
	if o.Weight == "" {
		err = c.chooseWeight(body, h.row.line)
	}
	return c, err
}

func (c *columns) chooseEnds(body shape, line int) error {
	source, target, known := knownEnds(c.names)
	if !known || c.source == target || c.target == source {
		free := slices.DeleteFunc(c.unused(), func(i int) bool {
			return c.names != nil && (weightRank(c.names[i]) == certainWeight || c.width > 2 && (isSerialName(c.names[i]) || weightRank(c.names[i]) > 0))
		})
		needed := 0
		for _, end := range []int{c.source, c.target} {
			if end < 0 {
				needed++
			}
		}
		if needed == 0 {
			return nil
		}
		if free = c.likelyEnds(free, needed, body); free == nil {
			return ambiguous(line, "it is not clear which two of the columns %s hold the nodes: "+
				"pick them with --source and --target, or name another layout with --input-format", quoteAll(c.nameAll(c.unused())))
		}
		source, target = free[0], free[len(free)-1]
	}
	if c.source < 0 {
		c.source = source
	}
	if c.target < 0 {
		c.target = target
	}
	return nil
}

// likelyEnds returns the needed number of columns if nothing else could be the nodes, or else nil.
func (c *columns) likelyEnds(free []int, needed int, body shape) []int {
	if len(free) < needed {
		return nil
	}
	words := slices.DeleteFunc(slices.Clone(free), body.numeric)
	switch {
	case len(words) == 0 || words[len(words)-1] <= free[needed-1] || len(free) == needed:
		return free[:needed]
	case len(words) == needed && (c.names != nil || body.serial && words[0] == 1):
		return words
	}
	return nil
}

func (c *columns) chooseWeight(body shape, line int) error {
	candidates := slices.DeleteFunc(c.unused(), func(i int) bool {
		return c.names == nil && i == 0 && body.serial || !body.numeric(i) && (c.names == nil || weightRank(c.names[i]) < certainWeight)
	})
	names := c.nameAll(candidates)
	for i, position := range candidates {
		if c.names != nil {
			names[i] = c.names[position]
		}
	}
	chosen, err := chooseWeight(names, "columns", line)
	if chosen >= 0 {
		c.weight = candidates[chosen]
	}
	return err
}
