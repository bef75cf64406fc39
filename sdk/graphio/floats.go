package graphio

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// respellFloats undoes two ways in which node numbers get written as floats: all
// as numpy's savetxt does, 1.000000000000000000e+00, or one whole column as pandas
// does, 1.0, which would part each source from the same target. It returns the new labels.
func (c *edgeColumns) respellFloats(labels []string, notes *notes) []string {
	isFloat := func(label string) bool { return strings.Contains(label, ".") }
	if len(c.Sources) == 0 {
		return labels
	}
	source, target := labels[c.Sources[0]], labels[c.Targets[0]]
	if isFloat(source) == isFloat(target) && !isSavetxt(source) {
		return labels
	}
	wholes := make([]string, len(labels))
	for node, label := range labels {
		if wholes[node] = wholeSpelling(label); wholes[node] == "" {
			return labels
		}
	}
	unlike := func(first string) func(uint32) bool {
		return func(node uint32) bool { return isFloat(labels[node]) != isFloat(first) }
	}
	if slices.ContainsFunc(c.Sources, unlike(source)) || slices.ContainsFunc(c.Targets, unlike(target)) {
		return labels
	}
	var index labelIndex
	nodes := make([]uint32, len(labels))
	for node, whole := range wholes {
		nodes[node], _ = index.node([]byte(whole), 0) // a short number is a valid label
	}
	if len(index.labels) == len(labels) && !isSavetxt(source) {
		return labels
	}
	c.renumber(nodes)
	example := slices.IndexFunc(labels, isFloat)
	notes.add("took labels such as %s as whole numbers", quote(labels[example]))
	return index.labels
}

func isSavetxt(label string) bool {
	return len(label) == len("1.000000000000000000e+00") && label[1] == '.' && label[20] == 'e'
}

// wholeSpelling returns the digits of a whole number written as a float or as itself, and otherwise "".
func wholeSpelling(label string) string {
	value, ok := parsePlain([]byte(label))
	if !ok || value != math.Trunc(value) || math.Abs(value) >= 1<<53 {
		return ""
	}
	if whole := strconv.FormatInt(int64(value), 10); isSavetxt(label) || whole == strings.TrimSuffix(label, ".0") {
		return whole
	}
	return ""
}
