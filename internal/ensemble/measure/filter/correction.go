// Package filter keeps the links that an ensemble does not explain: the
// backbone of a weighted graph, and the validated projection of a bipartite one.
package filter

import (
	"cmp"
	"slices"

	"github.com/graphodds/graphodds/internal/fault"
)

// Correction is a way to allow for the number of tests.
type Correction int

const (
	// FDR bounds the expected share of false links among those kept (Benjamini and Hochberg, 1995).
	FDR Correction = iota
	// Bonferroni bounds the probability of keeping any false link.
	Bonferroni
)

// DefaultAlpha is the bound that a zero [Settings.Alpha] means.
const DefaultAlpha = 0.05

// Settings say which links to keep.
type Settings struct {
	Alpha      float64
	Correction Correction
	// All also lists the links that are not significant.
	All bool
}

// Validate checks settings that arrive in a request.
func (s Settings) Validate() error {
	if !(s.Alpha >= 0 && s.Alpha < 1) {
		return fault.Setting("alpha", s.Alpha, "above 0 and below 1")
	}
	return nil
}

func (s Settings) alpha() float64 { return cmp.Or(s.Alpha, DefaultAlpha) }

// matters reports whether a p-value could be listed, or change one that is.
func (s Settings) matters(p float64) bool { return s.All || p <= s.alpha() }

// Link is a tested pair of nodes.
type Link struct {
	Source, Target int32
	// Observed is the link's weight, or in a projection the number of common
	// neighbours. Expected is its mean in the ensemble.
	Observed, Expected float64
	// P is the probability of Observed or more.
	P float64
	// Adjusted is the lowest alpha at which the link would be significant.
	Adjusted    float64
	Significant bool
}

// Summary is the outcome of all the tests.
type Summary struct {
	Alpha float64
	// Tests counts every possible pair, Candidates those with something observed,
	// and Significant those that pass.
	Tests, Candidates, Significant int64
	// Threshold is the largest p-value that passes, or 0 if none does.
	Threshold float64
}

// tie is a number of tests that have one p-value.
type tie struct {
	p        float64
	count    int64
	adjusted float64
}

// verdicts holds the adjusted value of each p-value that matters.
type verdicts struct {
	Summary
	ties []tie
}

// correct adjusts the p-values of some of the tests. All others must be higher.
func (s Settings) correct(ties []tie, tests, candidates int64) *verdicts {
	slices.SortFunc(ties, func(a, b tie) int { return cmp.Compare(a.p, b.p) })
	v := &verdicts{Summary{Alpha: s.alpha(), Tests: tests, Candidates: candidates}, ties}
	var rank int64
	for _, t := range ties {
		rank += t.count
	}
	lowest := 1.0
	for i, t := range slices.Backward(ties) {
		adjusted := t.p * float64(tests)
		if s.Correction == FDR {
			adjusted /= float64(rank)
		}
		lowest, rank = min(lowest, adjusted), rank-t.count
		ties[i].adjusted = lowest
		if lowest <= v.Alpha {
			v.Significant, v.Threshold = v.Significant+t.count, max(v.Threshold, t.p)
		}
	}
	return v
}

func (v *verdicts) passes(p float64) bool { return v.Significant > 0 && p <= v.Threshold }

// judge completes a link whose p-value matters.
func (v *verdicts) judge(l Link) Link {
	at, _ := slices.BinarySearchFunc(v.ties, l.P, func(t tie, p float64) int { return cmp.Compare(t.p, p) })
	l.Adjusted, l.Significant = v.ties[at].adjusted, v.passes(l.P)
	return l
}
