package report

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/plotter"

	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

const hostile = `</td><script>alert("x")</script>`

// results returns a result of each call, with n nodes and with its numbers from value.
func results(n int, value func() float64) map[string]any {
	column := &sdk.Column{Name: hostile}
	stats, links, groups := &sdk.StatsResult{}, &sdk.LinksResult{}, &sdk.GroupsResult{}
	reconstruction, evaluation, trace := &sdk.Reconstruction{}, &sdk.Evaluation{}, &reconv1.Trace{}
	for i := range n {
		link := sdk.ScoredLink{Source: hostile, Target: strings.Repeat("long ", 100), Observed: i%2 == 0, Score: value(), StdError: value()}
		column.Values = append(column.Values, value())
		stats.Rows = append(stats.Rows, &sdk.StatRow{Statistic: sdk.StatNeighborDegree, Node: hostile, Degree: uint32(i),
			Observed: value(), Expected: value(), BandLow: value(), BandHigh: value()})
		links.Rows = append(links.Rows, link)
		groups.Nodes = append(groups.Nodes, &sdk.NodeGroup{Node: hostile, Group: uint32(i / 2), Certainty: value()})
		reconstruction.Swaps = append(reconstruction.Swaps, sdk.Swap{Removed: link, Added: link, LogGain: value()})
		trace.Sweeps, trace.Energies, trace.Groups = append(trace.Sweeps, uint64(i)), append(trace.Energies, value()), append(trace.Groups, 1)
		if i < 13 {
			stats.Rows = append(stats.Rows, &sdk.StatRow{Statistic: sdk.StatTriads, Name: hostile, Z: value()})
			evaluation.Rows = append(evaluation.Rows, &sdk.Accuracy{Errors: sdk.MissingLinks, Method: sdk.SBM, Fraction: value(), Auc: value()})
		}
	}
	links.Overview = &sdk.Overview{Side: 2, Cells: []uint32{0, 3, 3, 1}, GroupSizes: slices.Repeat([]uint32{1}, n), Traces: []*reconv1.Trace{trace}}
	groups.Overview = links.Overview
	return map[string]any{
		"Convergence":                 &sdk.Fit{FittedModel: &sdk.FittedModel{Observed: []*sdk.Column{column}, Expected: []*sdk.Column{column}}, History: column.Values},
		"Models of":                   &sdk.Comparison{Rankings: []*sdk.Ranking{{Scores: []*ensemblev1.ModelScore{{Model: sdk.UBCM, Aic: value()}}}}},
		"Degree of neighbours":        stats,
		"Adjacency matrix by group":   links,
		"surest members":              groups,
		"more likely false than true": reconstruction,
		"share of the links removed":  evaluation,
	}
}

func render(t *testing.T, result any) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, result, About{Subject: hostile, Notes: []string{hostile}}); err != nil {
		t.Fatalf("%T: %v", result, err)
	}
	return page.String()
}

func TestPagesAreSmallSafeAndSelfContained(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for panel, result := range results(20_000, random.Float64) {
		page := render(t, result)
		if !strings.Contains(page, panel) || !strings.Contains(page, "&lt;script&gt;") || len(page) > 600<<10 {
			t.Errorf("%T: a page of %d bytes is too large, or lacks %q or the labels", result, len(page), panel)
		}
		for _, unwanted := range []string{"<script", "ZgotmplZ", `src="`, `href="http`, "url(http"} {
			if strings.Contains(page, unwanted) {
				t.Errorf("%T: the page has %q", result, unwanted)
			}
		}
		if render(t, result) != page {
			t.Errorf("%T: the page changes from run to run", result)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	awkward := []float64{0, 1, 1 + 1e-15, -3, 5e-324, 1e-299, 1e299, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 3 * len(awkward) {
		pair := [2]float64{awkward[round%len(awkward)], awkward[random.IntN(len(awkward))]}
		for _, result := range results(round%5, func() float64 { return pair[random.IntN(2)] }) {
			if page := render(t, result); strings.Contains(page, "NaN") {
				t.Fatalf("%T with the values %v has a NaN", result, pair)
			}
		}
	}
}

func TestEverySliceOfAPanelHasItsPlace(t *testing.T) {
	for _, values := range [][]string{{"20240101", "20240102", "20240103"}, {"1", "2", "inf"}, {"1", "2", "Nan"}} {
		p := &Panel{Column: hostile}
		for _, value := range values {
			p.Add(value, &sdk.StatsResult{Rows: []*sdk.StatRow{{Name: "triangles", Z: 3}}})
		}
		page := render(t, p)
		for _, value := range values {
			if !strings.Contains(page, ">"+value+"</text>") || strings.Contains(page, "<script") {
				t.Errorf("the axis of %q lacks %q, or the page has a script", values, value)
			}
		}
	}
}

func TestThinningKeepsOutliers(t *testing.T) {
	random, outlier := rand.New(rand.NewPCG(1, 2)), plotter.XY{X: 2, Y: 2}
	var points plotter.XYs
	for range 50_000 {
		points = append(points, plotter.XY{X: random.Float64(), Y: random.Float64()})
	}
	if kept := new(chart).thin(append(points, outlier)); len(kept) > maxDots || len(kept) < maxDots/2 || !slices.Contains(kept, outlier) {
		t.Errorf("%d points were kept, of which the last is %v", len(kept), kept[len(kept)-1])
	}
}

func TestNumber(t *testing.T) {
	for value, want := range map[float64]string{0: "0", 999: "999", -1234567.8: "-1,234,568", 0.012345: "0.01235", 2e-9: "2e-09", 3e15: "3e+15"} {
		if got := number(value); got != want {
			t.Errorf("%v is shown as %q, want %q", value, got, want)
		}
	}
}

func TestOtherResultsHaveNoPage(t *testing.T) {
	if err := Write(new(strings.Builder), &sdk.Description{}, About{}); !errors.Is(err, ErrNoPage) {
		t.Errorf("got %v", err)
	}
}
