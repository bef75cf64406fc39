package report

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/graphodds/graphodds/sdk"
)

// usualZ bounds the central 95% of a normal law.
const usualZ = 1.96

func (p *page) stats(result *sdk.StatsResult) {
	ensemble := result.Summary.GetEnsemble()
	p.Title = "Statistics against the " + modelName(ensemble.GetModel())
	p.graphFacts(ensemble.GetGraph())
	p.fact("sampled graphs", number(float64(result.Summary.GetSamples())))

	if result.Summary.GetSampling().GetDrifting() {
		p.Warning = "The samples were still drifting away from the observed graph. Findings are valid, but longer chains may show more, and larger ones."
	}

	var free, whole, others []*sdk.StatRow
	var fixed []string
	rows := map[sdk.Statistic][]*sdk.StatRow{}
	for _, row := range result.Rows {
		if row.GetFixed() {
			fixed = append(fixed, rowName(row))
			continue
		}
		statistic := row.GetStatistic()
		free, rows[statistic] = append(free, row), append(rows[statistic], row)
		if row.GetNode() != "" {
			continue
		}
		whole = append(whole, row)
		if triadOf(row) < 0 && statistic != sdk.StatRichClub {
			others = append(others, row)
		}
	}
	if free == nil && fixed != nil {
		p.Warning = "Nothing could be tested, since the constraints fix " + list(fixed) + "."
	}
	p.findings(free, result.Summary)

	const reading = " Findings are in colour. Outside the grey band, |z| is above 1.96."
	p.chart("Triad profile", "Standard deviations from the expected count of each connected triad."+reading, profile(rows[sdk.StatTriads]))
	p.chart("Flux profile", "Standard deviations from the expected weight within the triads of each kind."+reading, profile(rows[sdk.StatFluxes]))
	p.chart("Profile of the whole graph", "Standard deviations from the expected value."+reading, profile(others))
	p.chart("Rich club", "The density of links among the nodes above each degree, over its expected value. "+
		"The band is the central 95% of the samples.", richClub(rows[sdk.StatRichClub]))
	const band = "Each dot is a node. The band is the central 95% of the samples, averaged over nodes of like degree."
	p.chart("Degree of neighbours", band, byDegree(rows[sdk.StatNeighborDegree], "mean degree of neighbours"))
	p.chart("Clustering", band, byDegree(rows[sdk.StatLocalClustering], "local clustering"))
	p.chart("Strength of neighbours", band, byDegree(rows[sdk.StatNeighborStrength], "mean strength of neighbours"))
	caption := "P-values are two-sided and sampled."
	if fixed != nil {
		caption += " Left out, since the constraints fix them: " + list(fixed) + "."
	}
	p.table("Figures", caption, figures(whole))
}

func figures(rows []*sdk.StatRow) *table {
	t := newTable(100, 2, "statistic", "moments", "observed", "expected", "std. dev.", "z", "p-value", "adjusted p-value")
	t.decimals = map[int]int{3: 2}
	// The rich club has many rows, which must not crowd out the others.
	slices.SortStableFunc(rows, func(a, b *sdk.StatRow) int { return cmp.Compare(a.GetDegree(), b.GetDegree()) })
	for _, row := range rows {
		method := "sampled"
		if row.GetExact() {
			method = "exact"
		}
		t.Icons = append(t.Icons, iconOf(row))
		t.add([]string{rowName(row), method},
			row.GetObserved(), row.GetExpected(), row.GetStdDev(), shownZ(row), roughly(row.GetPValue()), roughly(optional(row.AdjustedPValue)))
	}
	return t
}

// rowName tells a row from the others of the whole graph, or from those of its statistic.
func rowName(row *sdk.StatRow) string {
	switch {
	case row.GetNode() != "":
		return "node " + shorten(row.GetNode())
	case row.GetDegree() > 0:
		return fmt.Sprintf("%s above degree %d", spaced(row.GetName()), row.GetDegree())
	}
	return shorten(spaced(row.GetName()))
}

// list joins the first few names.
func list(names []string) string {
	const most = 10
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + count(len(names)-most, "other")
	}
	return strings.Join(names, ", ")
}

// shownZ is z, without the rounding error that a constraint has in place of 0.
func shownZ(row *sdk.StatRow) float64 {
	if z := row.GetZ(); !(math.Abs(z) < 0.005) {
		return z
	}
	return 0
}

// profile draws a bar for the z-score of each row that has one, and of every triad.
func profile(rows []*sdk.StatRow) *chart {
	c := newChart("", "z-score")
	if !slices.ContainsFunc(rows, func(row *sdk.StatRow) bool { return !math.IsNaN(row.GetZ()) }) {
		return c
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *sdk.StatRow) bool { return math.IsNaN(row.GetZ()) && triadOf(row) < 0 })
	c.wide = len(rows) > 4
	right := float64(len(rows)) - 0.4
	c.box(-0.6, right, -usualZ, usualZ, translucent(grey, 0x48))
	for i, row := range rows {
		c.categories = append(c.categories, category(row))
		if icon := iconOf(row); icon != nil {
			c.icons = append(c.icons, icon)
		}
		c.box(float64(i)-0.3, float64(i)+0.3, 0, row.GetZ(), shadeOf(row))
	}
	c.line(plotter.XYs{{X: -0.6}, {X: right}}, ink, 0.6)
	return c
}

// category names a bar, on two lines if the name is long.
func category(row *sdk.StatRow) string {
	name := spaced(strings.TrimPrefix(row.GetName(), "flux_"))
	if at := strings.LastIndexByte(name, ' '); at >= 0 && len(name) > 12 {
		return name[:at] + "\n" + name[at+1:]
	}
	return name
}

// richClub draws the coefficient over its expected value, against the degree.
func richClub(rows []*sdk.StatRow) *chart {
	c := newChart("degree", "observed / expected")
	c.logX = true
	var observed, one, low, high plotter.XYs
	dots := map[color.NRGBA]plotter.XYs{}
	for _, row := range rows {
		at := func(value float64) plotter.XY {
			return plotter.XY{X: float64(row.GetDegree()), Y: value / row.GetExpected()}
		}
		observed, one = append(observed, at(row.GetObserved())), append(one, at(row.GetExpected()))
		low, high = append(low, at(row.GetBandLow())), append(high, at(row.GetBandHigh()))
		dots[shadeOf(row)] = append(dots[shadeOf(row)], at(row.GetObserved()))
	}
	c.band(low, high, translucent(grey, 0x58))
	c.line(one, ink, 0.6)
	c.line(observed, ink, 1)
	for _, shade := range []color.NRGBA{grey, blue, orange} {
		c.dots(dots[shade], shade)
	}
	c.legend("denser than expected", blue)
	c.legend("sparser", orange)
	c.legend("no finding", grey)
	return c
}

// byDegree draws each node's value over the ensemble's mean and band.
func byDegree(rows []*sdk.StatRow, what string) *chart {
	c := newChart("degree", what)
	c.logX = true
	type sums struct{ nodes, degree, mean, low, high float64 }
	bins := map[int]sums{}
	var inside, outside plotter.XYs
	for _, row := range rows {
		degree := float64(row.GetDegree())
		if degree == 0 || math.IsNaN(row.GetExpected()+row.GetBandLow()+row.GetBandHigh()) {
			continue
		}
		// A bin spans a factor of 2^(1/4) in degree.
		bin := int(4 * math.Log2(degree))
		s := bins[bin]
		bins[bin] = sums{s.nodes + 1, s.degree + degree, s.mean + row.GetExpected(), s.low + row.GetBandLow(), s.high + row.GetBandHigh()}
		if point := (plotter.XY{X: degree, Y: row.GetObserved()}); point.Y < row.GetBandLow() || point.Y > row.GetBandHigh() {
			outside = append(outside, point)
		} else {
			inside = append(inside, point)
		}
	}
	var mean, low, high plotter.XYs
	for _, s := range slices.SortedFunc(maps.Values(bins), func(a, b sums) int { return cmp.Compare(a.degree/a.nodes, b.degree/b.nodes) }) {
		at := func(sum float64) plotter.XY { return plotter.XY{X: s.degree / s.nodes, Y: sum / s.nodes} }
		mean, low, high = append(mean, at(s.mean)), append(low, at(s.low)), append(high, at(s.high))
	}
	c.band(low, high, translucent(grey, 0x58))
	c.dots(inside, translucent(blue, 0x90))
	c.dots(outside, translucent(orange, 0xb0))
	c.line(mean, ink, 1.5)
	c.legend("within its own band", blue)
	c.legend("outside it", orange)
	c.legend("expected", ink)
	return c
}
