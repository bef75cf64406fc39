package report

import (
	"cmp"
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

	rows := map[sdk.Statistic][]*sdk.StatRow{}
	var others []*sdk.StatRow
	t := newTable(100, 2, "statistic", "moments", "observed", "expected", "std. dev.", "z", "p-value")
	t.decimals = map[int]int{3: 2}
	for _, row := range result.Rows {
		statistic := row.GetStatistic()
		if rows[statistic] = append(rows[statistic], row); row.GetNode() != "" {
			continue
		}
		if statistic != sdk.StatTriads && statistic != sdk.StatFluxes {
			others = append(others, row)
		}
		method := map[bool]string{true: "exact", false: "sampled"}[row.GetExact()]
		t.add([]string{spaced(row.GetName()), method}, row.GetObserved(), row.GetExpected(), row.GetStdDev(), shownZ(row), roughly(row.GetPValue()))
	}
	const reading = " Outside the grey band, |z| is above 1.96."
	p.chart("Triad profile", "Standard deviations from the expected count of each connected triad."+reading, profile(rows[sdk.StatTriads]))
	p.chart("Flux profile", "Standard deviations from the expected weight within the triads of each kind."+reading, profile(rows[sdk.StatFluxes]))
	p.chart("Profile of the whole graph", "Standard deviations from the expected value."+reading, profile(others))
	const band = "Each dot is a node. The band is the central 95% of the samples, averaged over nodes of like degree."
	p.chart("Degree of neighbours", band, byDegree(rows[sdk.StatNeighborDegree], "mean degree of neighbours"))
	p.chart("Clustering", band, byDegree(rows[sdk.StatLocalClustering], "local clustering"))
	p.chart("Strength of neighbours", band, byDegree(rows[sdk.StatNeighborStrength], "mean strength of neighbours"))
	p.table("Figures", "P-values are two-sided and sampled.", t)
}

// shownZ is z, without the rounding error that a constraint has in place of 0.
func shownZ(row *sdk.StatRow) float64 {
	if z := row.GetZ(); !(math.Abs(z) < 0.005) {
		return z
	}
	return 0
}

// profile draws a bar for the z-score of each row.
func profile(rows []*sdk.StatRow) *chart {
	c := newChart("", "z-score")
	if !slices.ContainsFunc(rows, func(row *sdk.StatRow) bool { return !math.IsNaN(row.GetZ()) }) {
		return c
	}
	c.wide = len(rows) > 4
	right := float64(len(rows)) - 0.4
	c.box(-0.6, right, -usualZ, usualZ, translucent(grey, 0x48))
	for i, row := range rows {
		c.categories = append(c.categories, spaced(strings.TrimPrefix(row.GetName(), "flux_")))
		shade := grey
		if z := row.GetZ(); z > usualZ {
			shade = blue
		} else if z < -usualZ {
			shade = orange
		}
		c.box(float64(i)-0.3, float64(i)+0.3, 0, row.GetZ(), shade)
	}
	c.line(plotter.XYs{{X: -0.6}, {X: right}}, ink, 0.6)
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
