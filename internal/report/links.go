package report

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/graphodds/graphodds/sdk"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

const (
	// rankedRows is the length of a table that only samples a result.
	rankedRows = 20
	// MaxRankedRows is the longest list of links that a page shows whole. Of a longer one it shows firstRows.
	MaxRankedRows, firstRows = 5000, 100
)

// scoreMeanings completes "A score is ..." for each method.
var scoreMeanings = map[sdk.Predictor]string{
	sdk.SBM:                "the chance of a link between the two nodes' groups, averaged over all block models",
	sdk.DCSBM:              "the chance of a link between nodes of these groups and degrees, averaged over all block models",
	sdk.Stacked:            "the share of the pairs with such surroundings that are listed as links",
	sdk.ResourceAllocation: "a count of the pair's common neighbours, in which those with many links count for less",
}

const errorMeaning = " P(error) is the chance that the pair is recorded wrongly, and these add up to the hits to expect."

func (p *page) links(result *sdk.LinksResult) {
	s := cmp.Or(result.Summary, &reconv1.LinksSummary{})
	p.Title = "Missing and spurious links"
	if s.ExpectedMissingHits != nil {
		p.fact("missing links to expect in this list", number(tenths(s.GetExpectedMissingHits())))
	}
	if s.ExpectedSpuriousHits != nil {
		p.fact("spurious links to expect in this list", number(tenths(s.GetExpectedSpuriousHits())))
	}
	p.graphFacts(s.GetGraph())
	p.fact("method", sdk.PredictorName(s.GetMethod()))
	p.diagnostics(s.GetDiagnostics())
	meaning := cmp.Or(scoreMeanings[s.GetMethod()], "higher for a likelier link")
	if s.GetForecast() {
		p.rankedLinks("Likely next", "Unlinked pairs.", "the chance that the pair is among the next to link", result.Missing())
	} else {
		p.rankedLinks("Likely missing", "Unlinked pairs.", meaning, result.Missing())
	}
	p.rankedLinks("Likely spurious", "Links.", meaning, result.Spurious())
	// The chains of stacked move from graph to graph, so their traces step whether or not they agree.
	if p.matrix(result.Overview); s.GetMethod() != sdk.Stacked {
		p.traces(result.Overview)
	}
}

func tenths(value float64) float64 { return math.Round(10*value) / 10 }

func (p *page) rankedLinks(title, caption, meaning string, links []sdk.ScoredLink) {
	columns := []string{"source", "target", "score", "std. error"}
	judged := slices.ContainsFunc(links, func(link sdk.ScoredLink) bool { return link.HasErrorProbability })
	if caption += " A score is " + meaning + "."; judged {
		columns[3], caption = "P(error)", caption+errorMeaning
	} else {
		caption += " It is not the chance of an error."
	}
	t := newTable(MaxRankedRows, 2, columns...)
	if len(links) > MaxRankedRows {
		t.limit = firstRows
	}
	t.decimals = map[int]int{0: 4, 1: 4}
	for _, link := range links {
		last := roughly(link.StdError)
		if judged {
			last = errorProbability(link)
		}
		t.add([]string{link.Source, link.Target}, link.Score, last)
	}
	p.table(title, caption, t)
}

func errorProbability(link sdk.ScoredLink) float64 {
	if !link.HasErrorProbability {
		return math.NaN()
	}
	return link.ErrorProbability
}

func (p *page) diagnostics(d *sdk.Diagnostics) {
	if d.GetError() > 0 {
		p.fact("standard error", number(roughly(d.GetError())))
	}
	if energy := d.GetEnergy(); energy != nil && !math.IsNaN(energy.GetRHat()) {
		p.fact("R-hat of the energy", fmt.Sprintf("%.3f", energy.GetRHat()))
	}
	if d.GetChainsDisagree() {
		p.Warning = "The chains explored different partitions, and the standard errors are widened to allow for that."
	}
}

func (p *page) matrix(o *sdk.Overview) {
	p.chart("Adjacency matrix by group", "Nodes are ordered by their group in a representative partition, and then by degree. Darker cells hold more links.", adjacency(o))
}

func (p *page) traces(o *sdk.Overview) {
	energy, groups := newChart("sweep", "energy"), newChart("sweep", "groups")
	energy.low, groups.low = true, true
	for i, trace := range o.GetTraces() {
		var energies, counts plotter.XYs
		for at, sweep := range trace.GetSweeps() {
			energies = append(energies, plotter.XY{X: float64(sweep), Y: trace.GetEnergies()[at]})
			counts = append(counts, plotter.XY{X: float64(sweep), Y: float64(trace.GetGroups()[at])})
		}
		shade := translucent(palette[i%len(palette)], 0xb0)
		// The fall from the starting partition would flatten the rest.
		start := (len(energies) + 10) / 20
		energy.line(energies[start:], shade, 0.7)
		groups.line(counts[start:], shade, 0.7)
	}
	p.chart("Energy of each chain", "Minus the log posterior. Chains that agree stay in one band.", energy)
	p.chart("Groups in each chain", "Both traces leave out the first twentieth of the sweeps.", groups)
}

func adjacency(o *sdk.Overview) *chart {
	c := newChart("", "")
	side := int(o.GetSide())
	if side == 0 || len(o.GetCells()) != side*side {
		return c
	}
	c.square = true
	picture, most := image.NewNRGBA(image.Rect(0, 0, side, side)), float64(slices.Max(o.GetCells()))
	for i, links := range o.GetCells() {
		shade := color.NRGBA{0xf7, 0xf9, 0xfb, 0xff}
		if links > 0 {
			shade = translucent(blue, uint8(70+185*math.Log1p(float64(links))/math.Log1p(most)))
		}
		picture.SetNRGBA(i%side, i/side, shade)
	}
	c.add(plotter.NewImage(picture, 0, 0, 1, 1))
	var nodes, before, drawn float64
	for _, size := range o.GetGroupSizes() {
		nodes += float64(size)
	}
	for i, size := range slices.Concat([]uint32{0}, o.GetGroupSizes()) {
		before += float64(size)
		// Borders too close to tell apart would hide the links.
		if at := before / nodes; i == 0 || at-drawn > 0.012 || at == 1 {
			c.line(plotter.XYs{{X: at}, {X: at, Y: 1}}, grey, 0.5)
			c.line(plotter.XYs{{Y: 1 - at}, {X: 1, Y: 1 - at}}, grey, 0.5)
			drawn = at
		}
	}
	return c
}

func (p *page) reconstruction(result *sdk.Reconstruction) {
	s := result.Summary
	p.Title = "Reconstruction"
	var removed, added []sdk.ScoredLink
	for _, swap := range result.Swaps {
		if swap.Removed.Source != "" {
			removed = append(removed, swap.Removed)
		}
		if swap.Added.Source != "" {
			added = append(added, swap.Added)
		}
	}
	p.fact("links removed", number(float64(len(removed))))
	p.fact("links added", number(float64(len(added))))
	method := sdk.SBM // of a result that release 0.1.0 stored
	if s.GetErrors() != nil {
		method = sdk.Stacked
		p.fact("wrong pairs to expect before", number(tenths(s.GetExpectedWrongBefore())))
		p.fact("and after", number(tenths(s.GetExpectedWrongAfter())))
	}
	p.graphFacts(s.GetGraph())
	p.rankedLinks("Removed", "Links that are more likely false than true.", scoreMeanings[method], removed)
	p.rankedLinks("Added", "Unlinked pairs that are more likely links than not.", scoreMeanings[method], added)
}
