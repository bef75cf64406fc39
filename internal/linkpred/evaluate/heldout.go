package evaluate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
	"github.com/graphodds/graphodds/internal/topk"
)

// testSample is the most non-links that stand for all the others beside a test set's links.
const testSample = 1 << 18

// TestSet holds pairs whose truth is known, and which the graph does not link. Both lists are in order.
type TestSet struct {
	Links []pairs.Pair
	// NonLinks, if empty, stands for every other non-link of the graph.
	NonLinks []pairs.Pair
	// Linked counts the pairs that were left out because the graph links them.
	Linked int
}

// NewTestSet drops repeats, and the pairs that g links.
func NewTestSet(g *graph.Graph, links, nonLinks []pairs.Pair) (*TestSet, error) {
	t := &TestSet{}
	clean := func(list []pairs.Pair) []pairs.Pair {
		oriented := make([]pairs.Pair, len(list))
		for at, p := range list {
			oriented[at] = pairs.Orient(g, p.Source, p.Target)
		}
		slices.SortFunc(oriented, blockmodel.ComparePairs)
		oriented = slices.Compact(oriented)
		distinct := len(oriented)
		oriented = slices.DeleteFunc(oriented, func(p pairs.Pair) bool { return pairs.Linked(g, p) })
		t.Linked += distinct - len(oriented)
		return oriented
	}
	t.Links, t.NonLinks = clean(links), clean(nonLinks)
	if at := slices.IndexFunc(t.NonLinks, func(p pairs.Pair) bool { return contains(t.Links, p) }); at >= 0 {
		source, target := g.Label(int(t.NonLinks[at].Source)), g.Label(int(t.NonLinks[at].Target))
		return nil, fault.Invalidf(fault.InvalidPair, "the pair %.200q, %.200q is held out both as a link and as a non-link", source, target).
			With(fault.Source, source).With(fault.Target, target)
	}
	if len(t.Links) == 0 || len(t.NonLinks) == 0 && (len(nonLinks) > 0 || int64(len(t.Links)) == pairs.NonLinkCount(g)) {
		return nil, fault.Invalidf(fault.NothingToEvaluate, "`test_links` leaves no link, or no non-link, to rank: held-out pairs must join nodes of the graph that it does not link")
	}
	return t, nil
}

// measure ranks the links among others, which are the test's non-links or a uniform sample of the graph's.
func (t *TestSet) measure(ctx context.Context, m *trained, others []pairs.Pair, hitsK int) (figures, error) {
	isLink := func(p pairs.Pair) bool { return contains(t.Links, p) }
	var first []pairs.Pair
	count := 1.0
	if all := pairs.NonLinkCount(m.errors.Graph); len(t.NonLinks) == 0 && int64(len(others)) < all {
		// The first places decide most figures, and a sample has too few of their pairs.
		selection := m.selection
		selection.Kind, selection.K = linkpred.Missing, int(t.listed(hitsK))
		top, err := m.Top(ctx, selection)
		if err != nil {
			return figures{}, err
		}
		for _, row := range top.Missing {
			first = append(first, row.Pair)
		}
		first = slices.DeleteFunc(first, isLink)
		slices.SortFunc(first, blockmodel.ComparePairs)
		count = float64(all) / float64(len(others))
	}
	others = slices.DeleteFunc(slices.Clone(others), func(p pairs.Pair) bool { return isLink(p) || contains(first, p) })
	rows, err := m.Score(ctx, slices.Concat(t.Links, first, others))
	if err != nil {
		return figures{}, err
	}
	items := m.rank(rows, len(t.Links))
	for at := len(t.Links) + len(first); at < len(items); at++ {
		items[at].nonLinks = count
	}
	expected := math.NaN()
	if len(t.NonLinks) == 0 && m.errors.Any() {
		expected = m.expectedPrecision(rows)
	}
	all := groupTies(items)
	return figures{auc(all), precisionAt(all, m.selection.K), averagePrecision(all), hitsAt(all, hitsK), expected}, nil
}

// listed returns how many of the graph's first non-links are found exactly.
func (t *TestSet) listed(hitsK int) int64 { return 2*int64(len(t.Links)) + int64(hitsK) }

// expectedPrecision returns the mean error probability of the first k rows.
func (m *trained) expectedPrecision(rows []linkpred.Row) (mean float64) {
	for _, row := range topk.First(rows, m.selection.K, func(a, b linkpred.Row) int {
		return cmp.Or(cmp.Compare(m.linkValue(b), m.linkValue(a)), linkpred.HighestFirst(a, b))
	}) {
		mean += m.errors.Probability(row) / float64(m.selection.K)
	}
	return mean
}
