package evaluate

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/evidence"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// aucSample is the most true pairs, and the most false ones, behind an AUC. Sampling them adds an error under 0.002.
const aucSample = 50_000

// damage is a copy of the evidence with errors planted, and the pairs that tell how well a method finds them.
type damage struct {
	records []evidence.Record
	tested  []bool
	events  []linkpred.Event

	// changed holds the links removed or added, in order.
	changed []pairs.Pair
	// high should outscore low.
	high, low []pairs.Pair
	// judged, unless nil, tells the non-links whose truth is known.
	judged func(pairs.Pair) bool
	// complete says that high and low hold all of those.
	complete bool
}

// damage hides what the evidence asks about: later links, untested pairs, or links at random.
func (t *trial) damage(truth *evidence.Evidence, random *rand.Rand) (d *damage, err error) {
	d = &damage{records: truth.Records(), tested: truth.Tested, events: truth.Events}
	switch {
	case t.Kind == Spurious:
		d.addLinks(truth, t.share(truth.Graph.EdgeCount()), random)
	case truth.Events != nil:
		d.hideLatest(truth.Graph, t.share(truth.Graph.EdgeCount()), random)
	case truth.Tested != nil:
		d.hideTestedNodes(truth.Graph, t, random)
	case truth.ListedOnly:
		d.hideRecords(truth, t, random)
	default:
		d.removeLinks(truth, t.share(truth.Graph.EdgeCount()), random)
	}
	if len(d.high) == 0 || len(d.low) == 0 {
		return nil, fault.Invalidf(fault.NothingToEvaluate, "too few links or non-links were tested, or have different times, to hide some and keep others")
	}
	return d, nil
}

// share returns the trial's fraction of a count, and at least 1.
func (t *trial) share(count int) int { return max(1, int(math.Round(t.Fraction*float64(count)))) }

func contains(sorted []pairs.Pair, p pairs.Pair) bool {
	_, found := slices.BinarySearchFunc(sorted, p, blockmodel.ComparePairs)
	return found
}

func (d *damage) isChanged(p pairs.Pair) bool { return contains(d.changed, p) }

func (d *damage) dropRecords(drop func(pairs.Pair) bool) {
	d.records = slices.DeleteFunc(d.records, func(r evidence.Record) bool { return drop(r.Pair) })
}

func (d *damage) removeLinks(truth *evidence.Evidence, count int, random *rand.Rand) {
	d.changed = pairs.Choose(pairs.Links(truth.Graph), count, random)
	d.high, d.low = pairs.Choose(d.changed, aucSample, random), pairs.NonLinks(truth.Graph, aucSample, random)
	if truth.KnownNegatives() == 0 {
		d.dropRecords(d.isChanged)
		return
	}
	// Where non-links are listed with their trials, a removed link that was not would stand out.
	for at, r := range d.records {
		if d.isChanged(r.Pair) {
			d.records[at] = evidence.Record{Pair: r.Pair, Trials: r.Trials, Confidence: 1}
		}
	}
}

// addLinks links some of the tested pairs. Each gets the weight and trials of a true link, with one
// positive. Calibrated confidences c are those of false links in proportion to 1-c, and are drawn so.
func (d *damage) addLinks(truth *evidence.Evidence, count int, random *rand.Rand) {
	g := truth.Graph
	switch {
	case truth.ListedOnly:
		d.changed = pairs.Choose(truth.Negatives, min(count, len(truth.Negatives)-1), random)
	case truth.Tested != nil:
		d.changed = nonLinksAt(g, truth.Tested, nil, count, random)
	default:
		d.changed = pairs.NonLinks(g, count, random)
	}
	links := pairs.Links(g)
	d.high, d.low = pairs.Choose(links, aucSample, random), pairs.Choose(d.changed, aucSample, random)
	d.dropRecords(d.isChanged)
	for _, p := range d.changed {
		r := truth.Record(links[0], true)
		for tries := 0; tries < 100 && (truth.Weighted || truth.Settings.Measures()); tries++ {
			r = truth.Record(links[random.IntN(len(links))], true)
			if truth.Settings.Confidence == "" || random.Float64() > r.Confidence {
				break
			}
		}
		r.Pair, r.Positives = p, 1
		d.records = append(d.records, r)
	}
}

// hideLatest goes back to the moment before the last count links first happened.
func (d *damage) hideLatest(g *graph.Graph, count int, random *rand.Rand) {
	first, all, kept := map[pairs.Pair]float64{}, map[pairs.Pair]float64{}, map[pairs.Pair]float64{}
	for _, e := range d.events {
		if at, seen := first[e.Pair]; !seen || e.Time < at {
			first[e.Pair] = e.Time
		}
		all[e.Pair]++
	}
	times := slices.Sorted(maps.Values(first))
	// Links with one time stay together, and those with the earliest stay.
	later, _ := slices.BinarySearch(times, math.Nextafter(times[0], math.Inf(1)))
	if later == len(times) {
		return
	}
	now := times[max(later, len(times)-count)]
	d.events = slices.DeleteFunc(slices.Clone(d.events), func(e linkpred.Event) bool { return e.Time >= now })
	for _, e := range d.events {
		kept[e.Pair]++
	}
	for at, r := range d.records {
		d.records[at].Weight *= kept[r.Pair] / all[r.Pair]
	}
	d.changed = slices.DeleteFunc(pairs.Links(g), func(p pairs.Pair) bool { return kept[p] > 0 })
	d.dropRecords(d.isChanged)
	d.high, d.low = pairs.Choose(d.changed, aucSample, random), pairs.NonLinks(g, aucSample, random)
}

// hideTestedNodes takes some of the tested nodes as untested, and more if they hide no link. The
// pairs that are then untested are like those that were, except that their truth is known.
func (d *damage) hideTestedNodes(g *graph.Graph, t *trial, random *rand.Rand) {
	nodes := pairs.Marked(d.tested)
	random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	hidden := make([]bool, g.NodeCount)
	d.tested = slices.Clone(d.tested)
	d.judged = func(p pairs.Pair) bool {
		return (hidden[p.Source] || hidden[p.Target]) && !pairs.IsTested(d.tested, p)
	}
	for count := t.share(len(nodes)); len(d.changed) == 0 && count < len(nodes); count *= 2 {
		for _, node := range nodes[:count] {
			hidden[node], d.tested[node] = true, false
		}
		d.changed = slices.DeleteFunc(pairs.Links(g), func(p pairs.Pair) bool { return !d.judged(p) })
	}
	d.dropRecords(d.judged)
	d.high, d.low = pairs.Choose(d.changed, aucSample, random), nonLinksAt(g, hidden, d.judged, aucSample, random)
}

// hideRecords takes some of the links, and as large a share of the known negatives, as untested.
func (d *damage) hideRecords(truth *evidence.Evidence, t *trial, random *rand.Rand) {
	d.changed = pairs.Choose(pairs.Links(truth.Graph), t.share(truth.Graph.EdgeCount()), random)
	negatives := pairs.Choose(truth.Negatives, min(t.share(len(truth.Negatives)), len(truth.Negatives)-1), random)
	d.judged = func(p pairs.Pair) bool { return d.isChanged(p) || contains(negatives, p) }
	d.dropRecords(d.judged)
	d.high, d.low, d.complete = d.changed, negatives, true
}

// nonLinksAt returns, in order, a uniform sample of up to count of the non-links that touch a marked node, and that accept, if any, accepts.
func nonLinksAt(g *graph.Graph, marked []bool, accept func(pairs.Pair) bool, count int, random *rand.Rand) []pairs.Pair {
	nodes := pairs.Marked(marked)
	sample := map[pairs.Pair]bool{}
	for tries := 20 * min(int64(count), int64(len(nodes))*int64(g.NodeCount)); tries > 0 && len(sample) < count; tries-- {
		i, j := nodes[random.IntN(len(nodes))], random.Int32N(int32(g.NodeCount))
		// A pair of two marked nodes is drawn from either, and kept from one.
		if marked[j] && j <= i {
			continue
		}
		if random.IntN(2) == 0 {
			i, j = j, i
		}
		if p := pairs.Orient(g, i, j); g.IsPair(int(p.Source), int(p.Target)) && !pairs.Linked(g, p) && (accept == nil || accept(p)) {
			sample[p] = true
		}
	}
	return slices.SortedFunc(maps.Keys(sample), blockmodel.ComparePairs)
}
