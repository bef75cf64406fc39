package filter

import (
	"cmp"
	"slices"
)

// Correction is a way to allow for the number of tests.
type Correction int

const (
	// FDR bounds the expected share of false links among those kept (Benjamini and Hochberg, 1995).
	FDR Correction = iota
	// Bonferroni bounds the probability of keeping any false link.
	Bonferroni
	// Uncorrected compares each p-value with alpha.
	Uncorrected
)

// usualAlphas are the levels at which a [Choice] counts links.
var usualAlphas = []float64{1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2}

// alphas returns alpha and the usual levels up to most.
func (s Settings) alphas(most float64) []float64 {
	alphas := slices.DeleteFunc(slices.Clone(usualAlphas), func(alpha float64) bool { return alpha > most || alpha == s.alpha() })
	return slices.Sorted(slices.Values(append(alphas, s.alpha())))
}

// tie is a number of tests that have one p-value.
type tie struct {
	p        float64
	count    int64
	adjusted float64
}

// adjust sets the adjusted p-values of the lowest ties, which are sorted.
func (c Correction) adjust(ties []tie, tests int64) {
	var rank int64
	for _, t := range ties {
		rank += t.count
	}
	lowest := 1.0
	for i, t := range slices.Backward(ties) {
		adjusted := t.p
		switch c {
		case FDR:
			adjusted = t.p * float64(tests) / float64(rank)
		case Bonferroni:
			adjusted = t.p * float64(tests)
		case Uncorrected:
		}
		lowest, rank = min(lowest, adjusted), rank-t.count
		ties[i].adjusted = lowest
	}
}

// choices sorts ties, which hold every p-value up to the last of alphas, and counts what each correction keeps.
func choices(ties []tie, tests int64, alphas []float64, disparity bool) (all []Choice) {
	slices.SortFunc(ties, func(a, b tie) int { return cmp.Compare(a.p, b.p) })
	for _, correction := range []Correction{FDR, Bonferroni, Uncorrected} {
		correction.adjust(ties, tests)
		choice, rest, kept := Choice{Disparity: disparity, Correction: correction}, ties, int64(0)
		for _, alpha := range alphas {
			for ; len(rest) > 0 && rest[0].adjusted <= alpha; rest = rest[1:] {
				kept += rest[0].count
			}
			choice.Kept = append(choice.Kept, kept)
		}
		all = append(all, choice)
	}
	return all
}

// adjustment holds the adjusted value of each p-value that may be listed.
type adjustment struct {
	Result
	ties []tie
}

// correct adjusts the p-values of some of the tests. All others must be above the last of alphas.
func (s Settings) correct(ties []tie, tests, candidates int64, alphas []float64, disparity bool) *adjustment {
	summary := Summary{Alpha: s.alpha(), Tests: tests, Candidates: candidates}
	v := &adjustment{Result{summary, alphas, choices(ties, tests, alphas, disparity)}, ties}
	s.Correction.adjust(ties, tests)
	for _, t := range ties {
		if t.adjusted <= v.Alpha {
			v.Significant, v.Threshold = v.Significant+t.count, t.p
		}
	}
	return v
}

func (v *adjustment) passes(p float64) bool { return v.Significant > 0 && p <= v.Threshold }

// annotate completes a link whose p-value is among the ties.
func (v *adjustment) annotate(l Link) Link {
	at, _ := slices.BinarySearchFunc(v.ties, l.P, func(t tie, p float64) int { return cmp.Compare(t.p, p) })
	l.Adjusted, l.Significant = v.ties[at].adjusted, v.passes(l.P)
	return l
}
