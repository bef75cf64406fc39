package nested

// tally counts the links of a set of items with each group of a level.
type tally struct {
	count  [][2]int32 // by group and direction
	groups []int32    // those that have been counted
}

func (t *tally) grow(groups int) {
	t.count = append(t.count, make([][2]int32, groups-len(t.count))...)
}

func (t *tally) reset() {
	for _, group := range t.groups {
		t.count[group] = [2]int32{}
	}
	t.groups = t.groups[:0]
}

func (t *tally) add(group int32, dir int, links int32) {
	if t.count[group] == [2]int32{} && links != 0 {
		t.groups = append(t.groups, group)
	}
	t.count[group][dir] += links
}

func (t *tally) both(group int32) int { return int(t.count[group][0] + t.count[group][1]) }

// tallyItems fills the tally of level l for some items, and adds up their totals.
// Links between two of them are tallied at both ends, and are not yet counted as inside.
func (c *Chain) tallyItems(l int, items []int32) (sum totals) {
	lv := c.levels[l]
	lv.tally.reset()
	for _, item := range items {
		sum = sum.plus(1, c.itemTotals(l, item))
		for dir, adjacency := range c.adjacency {
			if l == 0 {
				for _, j := range adjacency.Row(int(item)) {
					lv.tally.add(lv.groupOf[j], dir, 1)
				}
				continue
			}
			for _, block := range c.levels[l-1].groups[item].links[dir].cells {
				if block.count != 0 {
					lv.tally.add(lv.groupOf[block.group], dir, block.count)
				}
			}
		}
	}
	return sum
}

// takeInside removes from a tally of the whole group r the links between its members, and returns their number.
func (c *Chain) takeInside(t *tally, r int32) int {
	inside := t.both(r) / 2
	t.count[r] = [2]int32{}
	return inside
}

// tallyGroup is tallyItems for all the members of a group, in O(groups linked to it).
func (c *Chain) tallyGroup(l int, r int32) totals {
	lv := c.levels[l]
	lv.tally.reset()
	for dir := range c.adjacency {
		for _, block := range lv.groups[r].links[dir].cells {
			if block.count != 0 {
				lv.tally.add(block.group, dir, block.count)
			}
		}
	}
	return lv.groups[r].totals
}
