// Package report draws the result of a call as one HTML page, which has no
// script and loads nothing. Its size does not grow with the graph's.
package report

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"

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
