package evidence

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

const (
	// listedSample is the most links, and the most known negatives, that are scored, and unlistedSample the most other pairs.
	listedSample, unlistedSample = 1 << 15, 1 << 18
	// binsPerUnit is how finely the log odds of the scores are tallied.
	binsPerUnit = 32
	// usualRounding is the prior median of [Calibration.Rounding].
	usualRounding = 0.2
	// The prior standard deviations of the shift, of the logarithms of the slope and
	// of the rounding, and of the slope of a confidence's update.
	shiftSpread, slopeSpread, roundingSpread, updateSpread = 1, 0.25, 1, 1
)

// CalibrationCost estimates [Calibrate].
func CalibrationCost(size linkpred.Size) cost.Estimate {
	if !size.Inputs.Has(linkpred.Tested) {
		return cost.Estimate{}
	}
	scored := min(float64(size.Nodes)*float64(size.Nodes), unlistedSample+2*listedSample)
	return cost.Estimate{Memory: int64(160*scored) + 56*size.Edges, Seconds: 5e-6 * scored}
}

// Calibrate fits the measurement model to the scores of a model that was trained on e.
//
// It maximises the posterior of the rates that are not stated, and of a line and a rounding that
// correct the scores (Platt, 1999), under the likelihood of every tested pair:
//
//	p (1-a)^x a^(n-x) + (1-p) b^x (1-b)^(n-x).
func Calibrate(ctx context.Context, e *Evidence, model linkpred.Model, seed uint64) (*Errors, error) {
	m := NewErrors(e, uncalibrated(0, 0))
	if !m.Any() {
		return m, nil
	}
	sample, err := e.sample(ctx, model, rand.New(rand.NewPCG(seed, math.MaxUint64)))
	if err != nil {
		return nil, err
	}
	if e.KnowsMissing() || e.KnowsSpurious() {
		if m, err = e.fitRates(ctx, e.tally(sample)); err != nil {
			return nil, err
		}
	}
	if e.Settings.Confidence != "" {
		m.Update = m.fitUpdate(ctx, sample)
	}
	for _, s := range sample {
		switch chance := logistic(m.logOdds(s.Record, s.score)); {
		case math.IsNaN(chance):
		case s.Linked():
			m.ExpectedSpurious += s.count * chance
		default:
			m.ExpectedMissing += s.count * chance
		}
	}
	return m, ctx.Err()
}

// checkRates refuses stated rates that no network could have given the graph.
func (e *Evidence) checkRates() error {
	if e.repeated || e.Settings.MissingRate == nil && e.Settings.SpuriousRate == nil || e.rates(0, 0) != nil {
		return nil
	}
	return e.impossibleRates()
}

func (e *Evidence) impossibleRates() error {
	return fault.Invalidf(fault.InvalidEvidence, "there cannot be so many errors where %d of the %.0f tested pairs are listed: "+
		"lower `evidence.missing_rate` or `evidence.spurious_rate`", e.Graph.EdgeCount(), e.testedPairs)
}

// sampled stands for count pairs with the same record and score.
type sampled struct {
	Record
	score, count float64
}

// sample scores the pairs, or in a large graph a weighted sample of them.
//
// A uniform sample of a sparse graph holds too few of the non-links with high
// scores. But scores are calibrated, so for each link with the score q there are
// (1-q)/q tested non-links with it, and the links serve as a second sample of
// those. The two are weighted by the balance heuristic (Veach and Guibas, 1995).
func (e *Evidence) sample(ctx context.Context, model linkpred.Model, random *rand.Rand) ([]sampled, error) {
	g := e.Graph
	var negatives []linkpred.Pair
	for _, r := range e.records {
		if !r.Linked() {
			negatives = append(negatives, r.Pair)
		}
	}
	links, chosen := pairs.Choose(pairs.Links(g), listedSample, random), pairs.Choose(negatives, listedSample, random)
	others := pairs.NonLinks(g, unlistedSample, random)
	linkShare, otherShare := float64(len(links))/float64(g.EdgeCount()), float64(len(others))/float64(pairs.NonLinkCount(g))
	others = slices.DeleteFunc(others, e.isListed)
	rows, err := model.Score(ctx, slices.Concat(links, chosen, others))
	if err != nil {
		return nil, err
	}
	balanced := otherShare < 1 && e.unlistedPairs > 0
	countUnlisted := func(q float64) float64 { return 1 / (otherShare + linkShare*q/max(1-q, 1e-9)) }
	sample := make([]sampled, 0, len(rows)+len(links))
	for at, row := range rows {
		s := sampled{e.Record(row.Pair, row.Observed), row.Score, 1 / otherShare}
		switch {
		case row.Observed:
			if s.count = 1 / linkShare; balanced {
				sample = append(sample, sampled{Record{Trials: e.usualTrials, Confidence: 1}, row.Score, countUnlisted(row.Score)})
			}
		case at < len(links)+len(chosen):
			s.count = float64(len(negatives)) / float64(len(chosen))
		case balanced && s.Trials > 0:
			s.count = countUnlisted(row.Score)
		}
		sample = append(sample, s)
	}
	return sample, nil
}

// cell holds the tested pairs with the same counts and nearly the same score.
type cell struct {
	bin, positives, trials float64
}

type tallied struct {
	cell
	score, count float64
}

func (e *Evidence) tally(sample []sampled) []tallied {
	cells := map[cell]tallied{}
	for _, s := range sample {
		if s.Trials == 0 {
			continue
		}
		c := cell{bin: math.Round(binsPerUnit * min(max(logit(s.score), -30), 30))}
		c.positives, c.trials = e.counts(s.Record)
		sum := cells[c]
		cells[c] = tallied{c, sum.score + (s.score-sum.score)*s.count/(sum.count+s.count), sum.count + s.count}
	}
	return slices.SortedFunc(maps.Values(cells), func(a, b tallied) int {
		return cmp.Or(cmp.Compare(a.bin, b.bin), cmp.Compare(a.positives, b.positives), cmp.Compare(a.trials, b.trials))
	})
}

// rates returns the errors with the rates a and b of one trial, or with those that
// follow from what is stated. It returns nil if a link would be listed no more often than a non-link.
func (e *Evidence) rates(a, b float64) *Errors {
	s := &e.Settings
	if s.MissingRate != nil {
		a = math.Pow(*s.MissingRate, 1/e.usualTrials)
	}
	spurious := s.SpuriousRate
	if s.Confidence != "" {
		spurious = new(1 - e.meanConfidence)
	}
	if spurious != nil || s.MissingRate != nil && !e.repeated {
		spurious = cmp.Or(spurious, new(0.0))
		links := float64(e.Graph.EdgeCount())
		nonLinks := e.testedPairs - (1-*spurious)*links/(1-math.Pow(a, e.usualTrials))
		if !(nonLinks >= *spurious*links) {
			return nil
		}
		b = -math.Expm1(math.Log1p(-*spurious*links/max(nonLinks, 1e-9)) / e.usualTrials)
	}
	m := NewErrors(e, uncalibrated(a, b))
	if !(m.missed+m.found < 1) {
		return nil
	}
	return m
}

func (e *Evidence) fitRates(ctx context.Context, cells []tallied) (*Errors, error) {
	// The parameters are the shift, the logarithms of the slope and the rounding, and with repeats, the log odds of a and b.
	start := []float64{0, 0, 0}
	if e.repeated {
		density := float64(e.Graph.EdgeCount()) / e.testedPairs
		start = append(start, logit(math.Pow(0.1*(1-density)+1e-3, 1/e.usualTrials)), logit(0.1*density/e.usualTrials))
	}
	errorsAt := func(x []float64) (m *Errors) {
		if e.repeated {
			m = e.rates(logistic(x[3]), logistic(x[4]))
		} else {
			m = e.rates(0, 0)
		}
		if m != nil {
			m.Prior, m.Rounding = Line{x[0], math.Exp(x[1])}, usualRounding*math.Exp(x[2])
		}
		return m
	}
	if errorsAt(start) == nil {
		// Only the confidences apply if every tested pair has one, and no rate is then needed.
		if e.Settings.Confidence != "" && !e.KnowsMissing() {
			return NewErrors(e, uncalibrated(0, 0)), nil
		}
		return nil, e.impossibleRates()
	}
	return errorsAt(maximize(ctx, start, func(x []float64) float64 {
		m := errorsAt(x)
		if m == nil {
			return math.Inf(-1)
		}
		total := m.logLikelihood(cells) - (square(x[0]/shiftSpread)+square(x[1]/slopeSpread)+square(x[2]/roundingSpread))/2
		for _, odds := range x[3:] { // Jeffreys's prior
			total += math.Log(logistic(odds)*logistic(-odds)) / 2
		}
		return total
	})), nil
}

func (m *Errors) logLikelihood(cells []tallied) (total float64) {
	a, b := m.FalseNegative, m.FalsePositive
	// The log probabilities of one trial's four outcomes.
	truePositive, falseNegative, falsePositive, trueNegative := math.Log1p(-a), math.Log(a), math.Log(b), math.Log1p(-b)
	for _, c := range cells {
		odds := m.Prior.at(m.implied(c.score))
		link := odds + times(c.positives, truePositive) + times(c.trials-c.positives, falseNegative)
		nonLink := times(c.positives, falsePositive) + times(c.trials-c.positives, trueNegative)
		total += c.count * (logSum(link, nonLink) - logSum(odds, 0))
	}
	return total
}

// fitUpdate finds how much the score of a link says beyond its confidence c. Among the
// links, let the score alone give the probability r, whose mean is that of the confidences,
// c̄. If score and confidence are independent given the truth, then c has the likelihood
//
//	r c/c̄ + (1-r)(1-c)/(1-c̄),
//
// and the odds of a true link are r/(1-r) × c/(1-c) ÷ c̄/(1-c̄). Scores that say nothing leave c as it is.
func (m *Errors) fitUpdate(ctx context.Context, sample []sampled) Line {
	var implied, confidence []float64
	mean := 0.0
	for _, s := range sample {
		if s.Linked() {
			implied, confidence = append(implied, m.implied(s.score)), append(confidence, s.Confidence)
			mean += (s.Confidence - mean) / float64(len(confidence))
		}
	}
	if !(mean > 0 && mean < 1) {
		return Line{}
	}
	slope := maximize(ctx, []float64{0}, func(x []float64) float64 {
		line, total := lineWithMean(x[0], implied, mean), -square(x[0]/updateSpread)/2
		for at, c := range confidence {
			r := logistic(line.at(implied[at]))
			total += math.Log(r*c/mean + (1-r)*(1-c)/(1-mean))
		}
		return total
	})[0]
	line := lineWithMean(slope, implied, mean)
	return Line{line.Shift - logit(mean), slope}
}

// lineWithMean returns the line of a slope whose logistic has that mean over xs, by Newton's method with bounded steps.
func lineWithMean(slope float64, xs []float64, mean float64) Line {
	line := Line{logit(mean), slope}
	for _, x := range xs {
		line.Shift -= slope * x / float64(len(xs))
	}
	for range 50 {
		excess, derivative := 0.0, 1e-12
		for _, x := range xs {
			r := logistic(line.at(x))
			excess, derivative = excess+r-mean, derivative+r*(1-r)
		}
		step := min(max(excess/derivative, -1), 1)
		if line.Shift -= step; math.Abs(step) < 1e-7 {
			break
		}
	}
	return line
}

// maximize climbs from start, where f is finite, until f rises by less than a thousandth.
func maximize(ctx context.Context, start []float64, f func([]float64) float64) []float64 {
	problem := optimize.Problem{
		Func:   func(x []float64) float64 { return -f(x) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{Converger: &optimize.FunctionConverge{Absolute: 1e-3, Iterations: 10 * len(start)}, FuncEvaluations: 3000}
	result, err := optimize.Minimize(problem, start, settings, &optimize.NelderMead{SimplexSize: 0.5})
	if err != nil {
		return start
	}
	return result.X
}

func square(x float64) float64 { return x * x }

// logSum returns log(exp(x) + exp(y)).
func logSum(x, y float64) float64 { return max(x, y) + math.Log1p(math.Exp(-math.Abs(x-y))) }
