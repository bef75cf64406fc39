package evidence

import (
	"math"

	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// Calibration is all that the measurement model takes from the scores of many pairs.
type Calibration struct {
	// FalseNegative and FalsePositive are the a and b of one trial, or 0 where they are unknown.
	FalseNegative, FalsePositive float64
	// Rounding is the width of the corners of the map from scores to probabilities, as a share of the rates.
	Rounding float64
	// Prior corrects the log odds of a true link that a score implies.
	Prior Line
	// Update turns those log odds into the change in a confidence's.
	Update Line
	// ExpectedMissing and ExpectedSpurious add up the error probabilities of all non-links, and of all links.
	ExpectedMissing, ExpectedSpurious float64
}

// uncalibrated takes the scores as they are, with the rates a and b.
func uncalibrated(a, b float64) Calibration {
	return Calibration{FalseNegative: a, FalsePositive: b, Rounding: usualRounding, Prior: Line{Slope: 1}}
}

// Valid reports whether the rates are probabilities, and the rest finite.
func (c *Calibration) Valid() bool {
	size := math.Abs(c.Prior.Shift) + math.Abs(c.Prior.Slope) + math.Abs(c.Update.Shift) + math.Abs(c.Update.Slope) + math.Abs(c.ExpectedMissing) + math.Abs(c.ExpectedSpurious)
	return min(c.FalseNegative, c.FalsePositive) >= 0 && max(c.FalseNegative, c.FalsePositive) < 1 && c.Rounding > 0 && size+c.Rounding < 1e100
}

// Line is the function Shift + Slope x.
type Line struct{ Shift, Slope float64 }

func (l Line) at(x float64) float64 { return l.Shift + l.Slope*x }

// Errors gives the chance that a pair is recorded wrongly.
type Errors struct {
	*Evidence
	Calibration
	// missed is the chance that a true link is not listed, and found the chance that a non-link is.
	missed, found float64
	// positive and negative are what one trial with that result adds to the log odds of a link.
	positive, negative float64
}

// NewErrors returns the errors that an earlier [Calibrate] of the same evidence found.
func NewErrors(e *Evidence, c Calibration) *Errors {
	a, b := c.FalseNegative, c.FalsePositive
	return &Errors{
		Evidence: e, Calibration: c,
		missed: math.Pow(a, e.usualTrials), found: -math.Expm1(e.usualTrials * math.Log1p(-b)),
		positive: math.Log1p(-a) - math.Log(b), negative: math.Log(a) - math.Log1p(-b),
	}
}

// MissingRate returns the share of the true links among the tested pairs that are not listed.
func (m *Errors) MissingRate() float64 {
	if m.Settings.MissingRate != nil {
		return *m.Settings.MissingRate
	}
	return m.missed
}

// SpuriousRate returns the share of the links that are false.
func (m *Errors) SpuriousRate() float64 {
	if m.Settings.SpuriousRate != nil {
		return *m.Settings.SpuriousRate
	}
	return m.ExpectedSpurious / float64(max(m.Graph.EdgeCount(), 1))
}

// implied returns the log odds of a true link that a score q implies. A pair is
// listed with probability q = p (1-missed) + (1-p) found, so that
//
//	p/(1-p) = (q - found) / (1 - missed - q).
//
// A learned q can stray past those limits. Each difference is therefore kept
// positive by a rounded corner, and no pair is certain from its score alone.
func (m *Errors) implied(q float64) float64 {
	q = min(max(q, 1e-15), 1-1e-9)
	return math.Log(above(q, m.found, m.Rounding) / above(1-q, m.missed, m.Rounding))
}

// above is a smooth max(d, 0) of d = x - floor, which rises with x: (d + sqrt(d² + 4c)) / 2,
// with c = rounding² floor min(x, floor). For d < 0 it takes the form that does not cancel.
func above(x, floor, rounding float64) float64 {
	difference, corner := x-floor, rounding*rounding*floor*min(x, floor)
	root := math.Sqrt(difference*difference + 4*corner)
	if difference < 0 {
		return 2 * corner / (root - difference)
	}
	return (difference + root) / 2
}

// logRatio returns the logarithm of how much likelier x positives in n trials are for a link than for a non-link.
func (m *Errors) logRatio(x, n float64) float64 { return times(x, m.positive) + times(n-x, m.negative) }

// times is a product in which 0 x Inf is 0.
func times(count, each float64) float64 {
	if count == 0 {
		return 0
	}
	return count * each
}

// counts returns the trials that the model takes a record for. While a rate is
// unknown it stands at 0, and the single trials of a link could not be weighed.
func (e *Evidence) counts(r Record) (positives, trials float64) {
	if r.Linked() && (e.Settings.Confidence != "" || !e.KnowsMissing() || !e.KnowsSpurious()) {
		return 1, 1
	}
	return r.Positives, r.Trials
}

// LogOdds returns the log odds that a row's Observed is wrong, or NaN if the evidence cannot tell.
func (m *Errors) LogOdds(row linkpred.Row) float64 {
	if !m.Settings.Measures() {
		return math.NaN()
	}
	return m.logOdds(m.Record(row.Pair, row.Observed), row.Score)
}

func (m *Errors) logOdds(r Record, score float64) float64 {
	switch {
	case r.Confidence == 0:
		return math.Inf(-1)
	case r.Linked() && m.Settings.Confidence != "":
		return -logit(r.Confidence) - m.Update.at(m.implied(score))
	case r.Linked() && !m.KnowsSpurious(), !r.Linked() && r.Trials > 0 && !m.KnowsMissing():
		return math.NaN()
	}
	link := m.Prior.at(m.implied(score)) + m.logRatio(m.counts(r))
	if r.Linked() {
		return -link
	}
	return link
}

// Probability returns the chance that a row's Observed is wrong, or NaN if the evidence cannot tell.
func (m *Errors) Probability(row linkpred.Row) float64 {
	odds := m.LogOdds(row)
	if math.IsNaN(odds) {
		// The sign of a NaN that arithmetic gives varies with the processor.
		return math.NaN()
	}
	return logistic(odds)
}

// Any reports whether some pair has an error probability.
func (m *Errors) Any() bool { return m.KnowsMissing() || m.KnowsSpurious() || m.UntestedPairs() > 0 }

// Reorders reports whether the evidence differs between links, or between non-links. If not, the scores alone give their order.
func (e *Evidence) Reorders() bool { return e.Settings.describesRows() || e.Tested != nil }

// Select returns s, changed to list the likeliest errors first. While the
// missing rate is unknown, only the non-links with the fewest trials are listed.
func (m *Errors) Select(s linkpred.Selection) linkpred.Selection {
	if !m.Reorders() {
		return s
	}
	if !m.KnowsMissing() {
		earlier := s
		s.Skip = func(p linkpred.Pair) bool {
			if earlier.Skips(p) {
				return true
			}
			r := m.Record(p, pairs.Linked(m.Graph, p))
			return !r.Linked() && (r.Trials > m.leastTrials || r.Confidence == 0)
		}
	}
	s.Priority = func(row linkpred.Row) float64 {
		switch odds := m.LogOdds(row); {
		case !math.IsNaN(odds):
			return odds
		case row.Observed:
			return -logit(row.Score)
		}
		return logit(row.Score)
	}
	return s
}

func logit(p float64) float64    { return math.Log(p / (1 - p)) }
func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
