package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func shorten(label string) string {
	const most = 80
	if runes := []rune(label); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return label
}

// oneLine returns the first characters of a label for a chart, where a line break would be drawn.
func oneLine(label string, most int) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.*s", most, label)), " ")
}

// number shows a value to about four digits, with its thousands grouped.
func number(value float64) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return "–"
	case size >= 1e12 || size < 1000 && value != math.Trunc(value):
		return strconv.FormatFloat(value, 'g', 4, 64)
	case value < 0:
		return "-" + number(size)
	}
	digits := strconv.FormatFloat(math.Abs(value), 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// roughly rounds a value to two digits, which is all that an error deserves.
func roughly(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64)
	return rounded
}
