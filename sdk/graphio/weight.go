package graphio

import "slices"

const certainWeight = 2

// weightRank says how strongly a name suggests a weight.
func weightRank(name string) int {
	switch fold(name) {
	case "weight", "weights":
		return certainWeight
	case "value", "count":
		return 1
	}
	return 0
}

// isSerialName reports whether a name is that of a column that numbers the rows.
func isSerialName(name string) bool {
	return slices.Contains([]string{"", "id", "edgeid", "suid", "index", "key", "unnamed0"}, fold(name))
}

// chooseWeight picks the weight among numeric columns or attributes: the one
// named so, or else the only one. It returns -1 if there is none.
func chooseWeight(names []string, what string, line int) (int, error) {
	var best []string
	chosen, rank := -1, 0
	for i, name := range names {
		switch r := weightRank(name); {
		case isSerialName(name) || r < rank:
		case r > rank:
			chosen, rank, best = i, r, []string{name}
		default:
			chosen, best = i, append(best, name)
		}
	}
	if len(best) > 1 {
		return -1, ambiguous(line, "the %s %s all hold numbers: pick the weight with --weight, or use --weight none", what, quoteAll(best))
	}
	return chosen, nil
}

func badWeight(text []byte) string {
	if len(text) == 0 {
		return "the weight is missing: give one, or ignore all weights with --weight none"
	}
	return "the weight " + quote(text) + " is not a finite number: correct it, or ignore all weights with --weight none"
}
