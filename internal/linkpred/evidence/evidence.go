// Package evidence turns the scores of pairs into the chances that they are
// recorded wrongly, from what is known of how a network was measured.
//
// A pair is a true link with a prior probability p, which its score gives. Each
// of its n trials misses a true link with probability a, and finds a non-link
// with probability b (Newman, 2018, doi:10.1038/s41567-018-0076-1; Peixoto, 2018,
// doi:10.1103/PhysRevX.8.041011). After x positives, the odds of a link are
//
//	p/(1-p) × ((1-a)/b)^x × (a/(1-b))^(n-x).
//
// The graph lists the pairs with x > 0. Stated error rates are the case n = 1, a
// known negative has x = 0, and an untested pair has n = 0.
package evidence

import (
	"context"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// Evidence is a graph and all that is known of its pairs. Nothing may change it.
type Evidence struct {
	// Data is what a method learns from. The weights of its graph are the
	// positives or confidences if there are any, and else the input's.
	linkpred.Data
	Settings Settings
	// UnknownTested counts the labels of Settings.Tested that are no nodes.
	UnknownTested int
	// Weighted says that the records have the input's weights.
	Weighted bool

	// records is nil if they would say no more than the graph does.
	records []Record
	census
}

// Record is what the rows about one pair add up to.
type Record struct {
	linkpred.Pair
	Positives, Trials float64
	// Confidence is 1 unless the settings name a column of them.
	Confidence float64
	Weight     float64
}

// Linked reports whether the pair is a link of the graph.
func (r Record) Linked() bool { return r.Positives > 0 }

// census sums up how the pairs were tested.
type census struct {
	// testedPairs counts the pairs with a trial, and unlistedPairs those of them without a record.
	testedPairs, unlistedPairs float64
	// usualTrials is the number of trials that the stated rates are for.
	usualTrials float64
	// leastTrials is the fewest trials that a non-link had.
	leastTrials float64
	// repeated says that enough links had several trials to measure the rates.
	repeated       bool
	meanConfidence float64
}

// leastRepeated is how many links must have had several trials, unless that is over half of them.
const leastRepeated = 30

// Build checks the evidence in an input and builds its graph.
func Build(ctx context.Context, in graph.Input, s Settings) (*Evidence, error) {
	if err := s.Validate(&in); err != nil {
		return nil, err
	}
	rows, err := newRows(in, &s)
	if err != nil {
		return nil, err
	}
	g, err := rows.buildGraph(ctx)
	if err != nil {
		return nil, err
	}
	e := &Evidence{Data: linkpred.Data{Graph: g, ListedOnly: s.unlistedTrials() == 0}, Settings: s, Weighted: s.usesWeights(&in)}
	if err := e.markTested(); err != nil {
		return nil, err
	}
	if err := rows.checkTested(e.Tested); err != nil {
		return nil, err
	}
	if e.Events, err = rows.events(); err != nil {
		return nil, err
	}
	if !s.describesRows() && !e.Weighted {
		e.count()
		return e, e.checkRates()
	}
	if e.records, err = rows.merge(); err != nil {
		return nil, err
	}
	if err := e.assemble(ctx); err != nil {
		return nil, err
	}
	return e, e.checkRates()
}

// Memory bounds the bytes that [Build] allocates beyond those of [graph.Build].
func Memory(size linkpred.Size) (bytes int64) {
	if size.Inputs&(linkpred.Weights|linkpred.Tested) != 0 {
		bytes += 120*size.Edges + graph.BuildMemory(size.Nodes, size.Edges)
	}
	if size.Inputs.Has(linkpred.Times) {
		bytes += 24 * size.Edges
	}
	return bytes
}

// HeldMemory bounds the bytes that e holds beside its graph.
func (e *Evidence) HeldMemory() int64 {
	bytes := int64(40*cap(e.records) + 16*cap(e.Events) + 8*cap(e.Negatives) + len(e.Tested))
	for _, label := range e.Settings.Tested {
		bytes += 32 + int64(len(label))
	}
	return bytes
}

func (e *Evidence) markTested() error {
	if len(e.Settings.Tested) == 0 {
		return nil
	}
	finder, err := e.Graph.Finder()
	if err != nil {
		return err
	}
	e.Tested = make([]bool, e.Graph.NodeCount)
	for _, label := range e.Settings.Tested {
		// A tested node that found nothing may be in no row, and then takes part in no untested pair.
		if node, err := finder.Find(label, false); err == nil {
			e.Tested[node] = true
		} else {
			e.UnknownTested++
		}
	}
	return nil
}

// With returns the evidence of the same nodes with other records, tested nodes and events. It sorts the records.
func (e *Evidence) With(ctx context.Context, records []Record, tested []bool, events []linkpred.Event) (*Evidence, error) {
	slices.SortFunc(records, func(a, b Record) int { return blockmodel.ComparePairs(a.Pair, b.Pair) })
	other := *e
	other.records, other.Tested, other.Events = records, tested, events
	return &other, other.assemble(ctx)
}

// assemble gives the graph the links and weights of the records.
func (e *Evidence) assemble(ctx context.Context) error {
	g, s := *e.Graph, &e.Settings
	in := graph.Input{Nodes: graph.Nodes{NodeCount: g.NodeCount, Second: g.Second}}
	if g.Directed {
		in.Declared = graph.Directed
	}
	e.Negatives = nil
	total := 0.0
	for _, r := range e.records {
		if !r.Linked() {
			if r.Trials > 0 && e.ListedOnly {
				e.Negatives = append(e.Negatives, r.Pair)
			}
			continue
		}
		weight := r.Weight
		if s.Confidence != "" {
			weight = r.Confidence
		} else if s.Counts() {
			weight = r.Positives
		}
		in.Sources, in.Targets, in.Weights = append(in.Sources, uint32(r.Source)), append(in.Targets, uint32(r.Target)), append(in.Weights, weight)
		total += r.Weight
	}
	if e.ListedOnly && len(e.Negatives) == 0 {
		return fault.Invalidf(fault.InvalidEvidence, "every tested pair is a link, so nothing shows what a non-link is like: "+
			"list the pairs that tested negative, or leave out `evidence.unlisted_trials`")
	}
	need := graph.Need{Weights: graph.RealWeights}
	if len(in.Weights) == 0 || !(slices.Min(in.Weights) > 0 && slices.Min(in.Weights) < slices.Max(in.Weights) && slices.Max(in.Weights) < 1e100) {
		in.Weights, need = nil, graph.Need{}
	}
	linked, err := graph.Build(ctx, in, need)
	if err != nil {
		return err
	}
	g.Out, g.In = linked.Out, linked.In
	if e.Graph = &g; e.UsesWeights() {
		g.Summary.TotalWeight = total
	}
	e.count()
	return nil
}

func (e *Evidence) count() {
	g, unlisted := e.Graph, e.Settings.unlistedTrials()
	links, all := float64(g.EdgeCount()), float64(g.PairCount())
	c := census{testedPairs: links, usualTrials: unlisted, leastTrials: unlisted, meanConfidence: 1}
	listed, trials, repeated, confidence := links, 0.0, 0.0, 0.0
	for _, r := range e.records {
		trials += r.Trials
		switch {
		case !r.Linked():
			listed++
			c.testedPairs, c.leastTrials = c.testedPairs+min(r.Trials, 1), min(c.leastTrials, r.Trials)
		case r.Trials > 1:
			repeated++
		default:
			confidence += r.Confidence
		}
	}
	untested := e.pairsWithoutTestedNode()
	if untested > 0 {
		c.leastTrials = 0
	}
	if e.ListedOnly {
		c.usualTrials = trials / c.testedPairs
	} else {
		c.unlistedPairs = max(0, all-untested-listed)
	}
	if e.Settings.Confidence != "" && links > 0 {
		c.meanConfidence = confidence / links
	}
	c.testedPairs += c.unlistedPairs
	c.repeated = repeated > 0 && repeated >= min(leastRepeated, links/2)
	e.census = c
}

// pairsWithoutTestedNode counts the untested pairs, apart from those listed with no trials.
func (e *Evidence) pairsWithoutTestedNode() float64 {
	if e.Tested == nil {
		return 0
	}
	rest := graph.Graph{Directed: e.Graph.Directed}
	for node, tested := range e.Tested {
		if tested {
			continue
		}
		if rest.NodeCount++; e.Graph.Bipartite() {
			rest.Second = append(rest.Second, e.Graph.Second[node])
		}
	}
	return float64(rest.PairCount())
}

// Records returns a copy of the records, which holds one for each link, in order.
func (e *Evidence) Records() []Record {
	if e.records != nil {
		return slices.Clone(e.records)
	}
	records := make([]Record, 0, e.Graph.EdgeCount())
	for _, p := range pairs.Links(e.Graph) {
		records = append(records, Record{Pair: p, Positives: 1, Trials: 1, Confidence: 1})
	}
	return records
}

// Record returns what is known of a pair, either way round. linked may differ from
// the graph, for a link added or removed since; an added link counts as one positive trial.
func (e *Evidence) Record(p linkpred.Pair, linked bool) Record {
	p = pairs.Orient(e.Graph, p.Source, p.Target)
	at, listed := e.find(p)
	r := Record{Pair: p, Trials: e.Settings.unlistedTrials(), Confidence: e.meanConfidence}
	switch {
	case listed && e.records[at].Linked() == linked:
		return e.records[at]
	case linked:
		r.Positives, r.Trials = 1, 1
	case listed:
		r.Trials = max(r.Trials, 1)
	case !pairs.IsTested(e.Tested, p):
		r.Trials = 0
	}
	return r
}

func (e *Evidence) find(p linkpred.Pair) (at int, listed bool) {
	return slices.BinarySearchFunc(e.records, p, func(r Record, p linkpred.Pair) int { return blockmodel.ComparePairs(r.Pair, p) })
}

func (e *Evidence) isListed(p linkpred.Pair) bool {
	_, listed := e.find(p)
	return listed
}

// KnownNegatives counts the pairs that are listed as tested and not found.
func (e *Evidence) KnownNegatives() int {
	return int(e.testedPairs-e.unlistedPairs) - e.Graph.EdgeCount()
}

// UntestedPairs counts the pairs that had no trial.
func (e *Evidence) UntestedPairs() int64 { return e.Graph.PairCount() - int64(e.testedPairs) }

// UsesWeights reports whether the input's weights are learned from or kept.
func (e *Evidence) UsesWeights() bool {
	s := &e.Settings
	return e.Weighted && (s.Weights == KeepWeights || e.Graph.Out.Weights != nil && !s.Counts() && s.Confidence == "")
}

// Repeated reports whether enough links had several trials to measure the rates.
func (e *Evidence) Repeated() bool { return e.repeated }

// KnowsMissing reports whether the evidence says how often a true link is missed.
func (e *Evidence) KnowsMissing() bool { return e.Settings.MissingRate != nil || e.repeated }

// KnowsSpurious reports whether the evidence says how often a listed link is false.
func (e *Evidence) KnowsSpurious() bool {
	return e.Settings.SpuriousRate != nil || e.repeated || e.Settings.Confidence != ""
}
