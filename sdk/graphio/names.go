package graphio

import (
	"slices"
	"strings"
)

// fold reduces a name to its letters and digits in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\u00a0_-.:#%", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// findName returns the position of name, preferring the exact spelling, or -1.
func findName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := fold(cellLabel(name))
	return slices.IndexFunc(names, func(other string) bool { return fold(other) == folded })
}

// names returns the fields as column names.
func (r *record) names() []string {
	names := make([]string, len(r.fields))
	for i, field := range r.fields {
		names[i] = cellLabel(string(trim(field)))
	}
	return names
}
