package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/graphodds/graphodds/internal/statistic"
	"github.com/graphodds/graphodds/sdk"
)

const (
	// findingLevel is the adjusted p-value up to which a row is a finding.
	findingLevel = 0.05
	// maxEvidence bounds the rows quoted under one finding.
	maxEvidence = 3
)

// finding is a sentence, and the rows that support it.
type finding struct {
	Icon     *triadIcon
	Claim    string
	Evidence []string
}

// testedP is a row's adjusted p-value, or its plain one in a result stored by release 0.1.0.
func testedP(row *sdk.StatRow) float64 {
	if row.AdjustedPValue == nil {
		return row.GetPValue()
	}
	return row.GetAdjustedPValue()
}

func isFinding(row *sdk.StatRow) bool { return testedP(row) <= findingLevel }

// isExcess reports which tail a finding is in. In a skewed law the mean need not tell.
func isExcess(row *sdk.StatRow) bool {
	if observed := row.GetObserved(); observed >= row.GetBandHigh() != (observed <= row.GetBandLow()) {
		return observed >= row.GetBandHigh()
	}
	return row.GetObserved() > row.GetExpected()
}

func shadeOf(row *sdk.StatRow) color.NRGBA {
	switch {
	case !isFinding(row):
		return grey
	case isExcess(row):
		return blue
	}
	return orange
}

// findings adds the panel that says in words which rows the model does not explain.
func (p *page) findings(rows []*sdk.StatRow, summary *sdk.StatsSummary) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *sdk.StatRow) bool { return math.IsNaN(testedP(row)) })
	if len(rows) == 0 {
		return
	}
	var found []finding
	for _, group := range groupFindings(rows) {
		found = append(found, describe(group))
	}
	if found == nil {
		found = []finding{nothingFound(rows, summary)}
	}
	p.Panels = append(p.Panels, panel{Title: "Findings", Caption: findingsCaption(rows, summary), Findings: found, Wide: true})
}

func findingsCaption(rows []*sdk.StatRow, summary *sdk.StatsSummary) string {
	caption := "Against random graphs that keep the model's constraints on average. "
	if summary.GetSampling().GetConstraints() == sdk.Exact {
		caption = "Against shuffles of the graph that keep its constraints exactly. "
		if sdk.InfoOf(summary.GetEnsemble().GetModel()).RealWeights {
			caption = "Against shuffles of the graph that keep its degrees exactly, and its strengths on average. "
		}
	}
	if rows[0].AdjustedPValue == nil {
		return caption + fmt.Sprintf("A finding has a p-value of at most %v, which is not corrected for the other rows.", findingLevel)
	}
	caption += fmt.Sprintf("A finding has a p-value of at most %v, adjusted for all the rows of the whole graph", findingLevel)
	if slices.ContainsFunc(rows, func(row *sdk.StatRow) bool { return row.GetNode() != "" }) {
		caption += ", or for all those of single nodes"
	}
	return caption + "."
}

// groupFindings puts together the rows that lie in the same tail and are of one statistic, or of one
// triad. The triads come after the other rows of the whole graph, then single nodes, each by falling |z|.
func groupFindings(rows []*sdk.StatRow) (groups [][]*sdk.StatRow) {
	size := func(row *sdk.StatRow) float64 {
		if z := row.GetZ(); !math.IsNaN(z) {
			return math.Abs(z)
		}
		return math.Inf(1) // no sample differs from another, and all differ from the graph
	}
	section := func(row *sdk.StatRow) int {
		if row.GetNode() != "" {
			return 2
		}
		return min(triadOf(row)+1, 1)
	}
	found := slices.DeleteFunc(slices.Clone(rows), func(row *sdk.StatRow) bool { return !isFinding(row) })
	slices.SortStableFunc(found, func(a, b *sdk.StatRow) int {
		return cmp.Or(section(a)-section(b), cmp.Compare(size(b), size(a)))
	})
	for _, row := range found {
		at := slices.IndexFunc(groups, func(group []*sdk.StatRow) bool {
			first := group[0]
			alike := triadOf(first) == triadOf(row) && (triadOf(row) >= 0 || first.GetStatistic() == row.GetStatistic())
			return alike && isExcess(first) == isExcess(row)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], row)
	}
	return groups
}

func describe(group []*sdk.StatRow) finding {
	if triadOf(group[0]) >= 0 { // its count before its flux
		slices.SortFunc(group, func(a, b *sdk.StatRow) int { return cmp.Compare(a.GetStatistic(), b.GetStatistic()) })
	}
	first := group[0]
	f := finding{Icon: iconOf(first), Claim: rowName(first) + " shows"}
	if kind := statistic.Kind(first.GetStatistic()); kind.Valid() { // a later server may know more
		f.Claim = kind.Spec().Claim
	}
	if f.Icon != nil {
		f.Claim = triadTitle(triadOf(first)) + " " + f.Claim
	}
	if isExcess(first) {
		f.Claim += " more than expected"
	} else {
		f.Claim += " less than expected"
	}
	if first.GetNode() != "" {
		f.Claim += ", at " + count(len(group), "node")
	}
	for _, side := range []string{"first", "second"} {
		if len(group) == 1 && strings.HasSuffix(first.GetName(), "_"+side) {
			f.Claim += ", on the " + side + " side"
		}
	}
	f.Claim += "."
	for _, row := range group[:min(len(group), maxEvidence)] {
		f.Evidence = append(f.Evidence, evidence(row))
	}
	if more := len(group) - maxEvidence; more > 0 {
		f.Evidence = append(f.Evidence, "and "+count(more, "other"))
	}
	return f
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(float64(n)) + " " + noun
}

func evidence(row *sdk.StatRow) string {
	text := fmt.Sprintf("%s against %s ± %s", number(row.GetObserved()), number(row.GetExpected()), number(roughly(row.GetStdDev())))
	switch row.GetStatistic() {
	case sdk.StatTriads:
		text = "count: " + text
	case sdk.StatFluxes:
		text = "weight: " + text
	default:
		text = rowName(row) + ": " + text
	}
	if z := row.GetZ(); !math.IsNaN(z) {
		text += ", z\u00a0=\u00a0" + number(roughly(z))
	}
	return text + ", p\u00a0=\u00a0" + number(roughly(testedP(row)))
}

// nothingFound tells a graph that the model explains from a test that could not have found anything.
func nothingFound(rows []*sdk.StatRow, summary *sdk.StatsSummary) finding {
	if !slices.ContainsFunc(rows, func(row *sdk.StatRow) bool { return row.GetStdDev() > 0 }) {
		return finding{Claim: "Nothing could be tested: no figure differs between the sampled graphs."}
	}
	// The least p-value there can be is 2 / (samples + 1).
	var beyond []string
	for _, row := range rows {
		if row.GetNode() == "" && row.GetPValue() < 3/float64(row.GetSamples()+1) {
			beyond = append(beyond, rowName(row))
		}
	}
	if beyond == nil && 2/float64(summary.GetSamples()+1) <= findingLevel {
		return finding{Claim: "Nothing stands out: no figure differs from the model's by more than chance explains."}
	}
	f := finding{Claim: "There are too few samples to tell: run it again with more."}
	if beyond != nil {
		f.Evidence = []string{"Beyond every sample: " + list(beyond)}
	}
	return f
}
