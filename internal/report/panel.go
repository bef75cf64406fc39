package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"

	"github.com/graphodds/graphodds/sdk"
)

// These bound the size of a panel's page.
const maxSeries, maxSliceLabels = 48, 6

// Panel gathers the z-scores of the whole-graph statistics of each slice of a graph.
type Panel struct {
	// Column names what the slices differ in, such as a year.
	Column string

	values []string
	failed int
	model  sdk.Model
	series []series
	// crowded says that some statistics found no room among the series.
	crowded bool
}

// series holds the z-scores of a statistic, with the number of each slice as X.
type series struct {
	name   string
	points plotter.XYs
}

// Add appends a slice. Its result is nil if it failed.
func (p *Panel) Add(value string, result *sdk.StatsResult) {
	if p.values = append(p.values, value); result == nil {
		p.failed++
		return
	}
	p.model = result.Summary.GetEnsemble().GetModel()
	for _, row := range result.Rows {
		if row.GetNode() != "" || math.IsNaN(row.GetZ()) {
			continue
		}
		name := spaced(row.GetName())
		if row.GetDegree() > 0 {
			name += fmt.Sprintf(", degree %d", row.GetDegree())
		}
		at := slices.IndexFunc(p.series, func(s series) bool { return s.name == name })
		if at < 0 && len(p.series) < maxSeries {
			at, p.series = len(p.series), append(p.series, series{name: name})
		}
		if p.crowded = p.crowded || at < 0; at >= 0 {
			p.series[at].points = append(p.series[at].points, plotter.XY{X: float64(len(p.values) - 1), Y: shownZ(row)})
		}
	}
}

func (p *page) panel(gathered *Panel) {
	p.Title = "Statistics by " + shorten(gathered.Column) + " against the " + modelName(gathered.model)
	p.fact("slices", number(float64(len(gathered.values))))
	if gathered.failed > 0 {
		p.Warning = fmt.Sprintf("%d of the slices failed, and are left out.", gathered.failed)
	}
	// The notes of every slice would outgrow the page.
	p.Notes = p.Notes[:min(len(p.Notes), rankedRows)]
	if gathered.crowded {
		p.fact("statistics drawn", fmt.Sprintf("the first %d", maxSeries))
	}
	for _, s := range gathered.series {
		p.chart(s.name, "Standard deviations from the expected value. Outside the grey band, |z| is above 1.96.", gathered.draw(s))
	}
}

func (p *Panel) draw(s series) *chart {
	c := newChart(shorten(p.Column), "z-score")
	if !slices.ContainsFunc(s.points, func(point plotter.XY) bool { return point.Y != 0 }) {
		return c // the model keeps this figure
	}
	c.low = true
	// Numbers, such as years, stand at their true distances, and other values at equal ones.
	places := make([]float64, len(p.values))
	for i, value := range p.values {
		var err error
		if places[i], err = strconv.ParseFloat(value, 64); err != nil || !isDrawable(places[i]) { // "Nan" and "inf" parse
			c.categories = make([]string, len(p.values))
		}
	}
	for i := range c.categories {
		places[i] = float64(i)
		if i%((len(p.values)+maxSliceLabels-1)/maxSliceLabels) == 0 {
			c.categories[i] = oneLine(p.values[i], 12)
		}
	}
	points := slices.Clone(s.points)
	for i := range points {
		points[i].X = places[int(points[i].X)]
	}
	c.plainX = true
	c.box(slices.Min(places), slices.Max(places), -usualZ, usualZ, translucent(grey, 0x48))
	c.line(points, blue, 1.2)
	c.dots(points, blue)
	return c
}
