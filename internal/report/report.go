// Package report draws the result of a call as one HTML page, which has no
// script and loads nothing. Its size does not grow with the graph's.
package report

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/graphodds/graphodds/sdk"
)

//go:embed page.html
var pageTemplate string

// ErrNoPage is the error for a result that has nothing to draw.
var ErrNoPage = errors.New("this result has no report")

// About is what a page says of its origin.
type About struct {
	// Subject names what was analysed, such as a file.
	Subject string
	// Notes are the lines of the command's summary.
	Notes []string
}

type page struct {
	About
	Title string
	Facts []fact
	// Warning, if set, is a reason to distrust the result.
	Warning string
	Panels  []panel
}

// fact is a headline figure.
type fact struct{ Name, Value string }

// panel holds a chart, a table or findings.
type panel struct {
	Title, Caption string
	// Wide panels span both columns of the page, and Tall ones two rows.
	Wide, Tall bool
	Chart      *chart
	Table      *table
	Findings   []finding
}

// Write draws a result of Fit, Compare, Stats, Links, Groups, Reconstruct or Evaluate, or a [Filtered] or a [Panel].
func Write(w io.Writer, result any, about About) error {
	p := &page{About: about}
	switch result := result.(type) {
	case *sdk.Fit:
		p.fit(result)
	case *sdk.Comparison:
		p.comparison(result)
	case *sdk.StatsResult:
		p.stats(result)
	case *sdk.LinksResult:
		p.links(result)
	case *sdk.GroupsResult:
		p.groups(result)
	case *sdk.Reconstruction:
		p.reconstruction(result)
	case *sdk.Evaluation:
		p.evaluation(result)
	case *Panel:
		p.panel(result)
	case *Filtered:
		p.filtered(result)
	default:
		return ErrNoPage
	}
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func (p *page) fact(name, value string) { p.Facts = append(p.Facts, fact{name, value}) }

func (p *page) graphFacts(g *sdk.GraphSummary) {
	if g != nil {
		p.fact("nodes", number(float64(g.GetNodes())))
		p.fact("links", number(float64(g.GetEdges())))
	}
}

// chart adds a panel, unless the chart has nothing to show.
func (p *page) chart(title, caption string, c *chart) {
	if !c.empty() {
		p.Panels = append(p.Panels, panel{Title: title, Caption: caption, Chart: c, Wide: c.wide, Tall: c.square})
	}
}

// table adds a panel, unless the table has no rows.
func (p *page) table(title, caption string, t *table) {
	if t.omitted > 0 {
		caption += fmt.Sprintf(" The first %d are shown.", len(t.Rows))
	}
	if len(t.Rows) > 0 {
		p.Panels = append(p.Panels, panel{Title: title, Caption: caption, Table: t, Wide: t.wide})
	}
}

// table has text in its first Labels columns, and numbers in the rest.
type table struct {
	Columns []string
	Labels  int
	Rows    [][]string
	// Icons, unless nil, has a drawing or nil for the start of each row.
	Icons []*triadIcon

	limit, omitted int
	wide           bool
	// decimals fixes the digits after the point in some of the columns of numbers, so that they line up.
	decimals map[int]int
}

func newTable(limit, labels int, columns ...string) *table {
	return &table{Columns: columns, Labels: labels, limit: limit, wide: len(columns) > 5}
}

// add adds a row, if there is room.
func (t *table) add(labels []string, numbers ...float64) {
	if len(t.Rows) == t.limit {
		t.omitted++
		return
	}
	var row []string
	for _, label := range labels {
		row = append(row, shorten(label))
	}
	for i, value := range numbers {
		text := number(value)
		if decimals := t.decimals[i]; decimals > 0 && math.Abs(value) < 1000 && (value == 0 || math.Abs(value) >= 1e-4) {
			text = strconv.FormatFloat(value, 'f', decimals, 64)
		}
		row = append(row, text)
	}
	t.Rows = append(t.Rows, row)
}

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
