package evidence

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

// maxTrials keeps counts exact when they are added.
const maxTrials = 1e9

// rows reads the edges of an input as observations.
type rows struct {
	in graph.Input
	*Settings
	// The columns that the settings name, or nil.
	positives, trials, confidence []float64

	graph *graph.Graph
	// twins gives the second node of each label that the two sides of an edge list share.
	twins map[uint32]int32
}

func newRows(in graph.Input, s *Settings) (*rows, error) {
	r := &rows{in: in, Settings: s}
	if !s.describesRows() {
		return r, nil
	}
	// These rows are read before the graph is built.
	if err := in.ValidateEdges(); err != nil {
		return nil, err
	}
	isCount := func(value float64) bool { return value >= 0 && value <= maxTrials && value == math.Trunc(value) }
	var errs [3]error
	r.positives, errs[0] = r.numbers(s.Positives, "a whole number of positives", isCount)
	r.trials, errs[1] = r.numbers(s.TrialsColumn, "a whole number of trials", isCount)
	r.confidence, errs[2] = r.numbers(s.Confidence, "a probability from 0 to 1", func(value float64) bool { return value >= 0 && value <= 1 })
	if err := cmp.Or(errs[:]...); err != nil || !s.Counts() {
		return r, err
	}
	for row := range in.Sources {
		if err := r.checkCount(row, r.record(row)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// numbers returns the column of a name, or nil for "".
func (r *rows) numbers(name, kind string, valid func(float64) bool) ([]float64, error) {
	if name == "" {
		return nil, nil
	}
	return r.read(name, kind, valid, func(text string) (float64, bool) {
		if truth, err := strconv.ParseBool(text); err == nil {
			return map[bool]float64{true: 1}[truth], true
		}
		return parseNumber(text)
	})
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

func (r *rows) read(name, kind string, valid func(float64) bool, parse func(string) (float64, bool)) ([]float64, error) {
	column, err := r.in.EdgeAttribute(name)
	if err != nil {
		return nil, err
	}
	values := column.Numbers
	for row, text := range column.Texts {
		value, ok := parse(text)
		if !ok {
			return nil, r.refuse(row, "has %.60q in %.60q, which must be %s", text, name, kind)
		}
		values = append(values, value)
	}
	if row := slices.IndexFunc(values, func(value float64) bool { return !valid(value) }); row >= 0 {
		found := fmt.Sprint(values[row])
		if math.IsNaN(values[row]) {
			found = "no value"
		}
		return nil, r.refuse(row, "has %s in %.60q, which must be %s", found, name, kind)
	}
	return values, nil
}

// refuse names a row, counted from 1, and what is wrong with it.
func (r *rows) refuse(row int, format string, args ...any) error {
	source, target := r.in.Label(int(r.in.Sources[row])), r.in.Label(int(r.in.Targets[row]))
	return fault.Invalidf(fault.InvalidEvidence, "row %d of the edges, %.200q to %.200q, "+format, slices.Concat([]any{row + 1, source, target}, args)...).
		With(fault.Source, source).With(fault.Target, target)
}

func (r *rows) checkCount(row int, total Record) error {
	isZero := func(rate *float64) bool { return rate != nil && *rate == 0 }
	switch {
	case total.Positives > total.Trials && r.Trials == 0 && r.trials == nil:
		return r.refuse(row, "has %v positives in one trial: give their number with `evidence.trials`", total.Positives)
	case total.Positives > total.Trials:
		return r.refuse(row, "brings its pair to %v positives in %v trials", total.Positives, total.Trials)
	case total.Linked() && total.Positives < total.Trials && isZero(r.MissingRate) && isZero(r.SpuriousRate):
		return r.refuse(row, "has trials that disagree, though both rates of error are 0")
	}
	return nil
}

// record reads one row, apart from its pair.
func (r *rows) record(row int) Record {
	record := Record{Positives: 1, Trials: float64(cmp.Or(r.Trials, 1)), Confidence: 1}
	if r.in.Weights != nil {
		record.Weight = r.in.Weights[row] * cmp.Or(r.in.WeightScale, 1)
	}
	switch {
	case r.positives != nil:
		record.Positives = r.positives[row]
	case r.confidence != nil:
		record.Confidence, record.Positives = r.confidence[row], math.Ceil(r.confidence[row])
	case r.in.Weights != nil && r.in.Weights[row] == 0:
		record.Positives = 0
	}
	if r.trials != nil {
		record.Trials = r.trials[row]
	}
	if !record.Linked() {
		record.Weight = 0
	}
	return record
}

// buildGraph builds the graph of the rows with a positive, with the node attributes that the settings name.
func (r *rows) buildGraph(ctx context.Context) (g *graph.Graph, err error) {
	in := r.in
	in.Attributes = slices.DeleteFunc(slices.Clone(in.Attributes), func(c graph.Column) bool { return !slices.Contains(r.Attributes, c.Name) })
	if r.describesRows() {
		in.Weights = make([]float64, len(in.Sources))
		for row := range in.Weights {
			in.Weights[row] = r.record(row).Positives
		}
	}
	if g, err = graph.Build(ctx, in, graph.Need{Model: "a block model"}); err != nil {
		return nil, err
	}
	if r.describesRows() {
		// The rows without a positive are known negatives, and are not dropped.
		g.Summary.Weighted, g.Summary.ZeroWeights = r.in.Weights != nil, 0
	}
	r.graph = g
	if g.NodeCount == in.NodeCount {
		return g, nil
	}
	finder, err := g.Finder()
	r.twins = map[uint32]int32{}
	for twin := in.NodeCount; twin < g.NodeCount && err == nil; twin++ {
		var first int
		first, err = finder.Find(g.Label(twin), false)
		r.twins[uint32(first)] = int32(twin)
	}
	return g, err
}

// pair returns a row's pair, and whether the row gives it the other way round. A self-loop is not possible.
func (r *rows) pair(row int) (p linkpred.Pair, reversed, possible bool) {
	source, target := int32(r.in.Sources[row]), int32(r.in.Targets[row])
	if twin, split := r.twins[uint32(target)]; split {
		target = twin
	}
	p = pairs.Orient(r.graph, source, target)
	return p, p.Source != source, r.graph.IsPair(int(p.Source), int(p.Target))
}

// listed reports whether a row says anything. Unless rows are described, one of weight 0 does not.
func (r *rows) listed(row int) bool { return r.describesRows() || r.record(row).Linked() }

func (r *rows) checkTested(tested []bool) error {
	if tested == nil {
		return nil
	}
	for row := range r.in.Sources {
		if p, _, possible := r.pair(row); possible && r.listed(row) && r.record(row).Trials > 0 && !pairs.IsTested(tested, p) {
			return r.refuse(row, "joins two nodes that are not in `evidence.tested`, so it was never tested")
		}
	}
	return nil
}

var timeLayouts = []string{
	time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly, "2006-01",
}

// parseTime reads a number, or an ISO 8601 date as seconds. A time without a zone is in UTC.
func parseTime(text string) (float64, bool) {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.Unix()) + float64(t.Nanosecond())/1e9, true
		}
	}
	return parseNumber(text)
}

func (r *rows) events() ([]linkpred.Event, error) {
	if r.Time == "" {
		return nil, nil
	}
	times, err := r.read(r.Time, "a number, or a date such as 2024-03-31 or 2024-03-31T17:05:00Z", func(t float64) bool { return math.Abs(t) < 1e100 }, parseTime)
	events := make([]linkpred.Event, 0, len(times))
	for row, at := range times {
		if p, _, possible := r.pair(row); possible && r.listed(row) {
			events = append(events, linkpred.Event{Pair: p, Time: at})
		}
	}
	return events, err
}

// entry is the sum of some rows, of which row is the last.
type entry struct {
	Record
	row      int32
	reversed bool
}

// merge returns a record for each listed pair, in order. The two directions of
// an undirected pair combine as their weights do in [graph.Build].
func (r *rows) merge() ([]Record, error) {
	entries := make([]entry, 0, len(r.in.Sources))
	for row := range r.in.Sources {
		if p, reversed, possible := r.pair(row); possible && r.listed(row) {
			e := entry{r.record(row), int32(row), reversed}
			e.Pair = p
			entries = append(entries, e)
		}
	}
	side := map[bool]int{true: 1}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := blockmodel.ComparePairs(a.Pair, b.Pair); order != 0 {
			return order
		}
		return cmp.Or(side[a.reversed]-side[b.reversed], cmp.Compare(a.row, b.row))
	})
	entries, err := combine(entries, func(a, b *entry) bool { return a.reversed == b.reversed }, r.add)
	if err != nil {
		return nil, err
	}
	opposites, err := r.oppositeRule(entries)
	if err != nil {
		return nil, err
	}
	entries, err = combine(entries, func(_, _ *entry) bool { return true }, opposites)
	records := make([]Record, len(entries))
	for at, e := range entries {
		records[at] = e.Record
	}
	return records, err
}

// combine joins each entry to the one before it, if they have one pair and alike says so.
func combine(entries []entry, alike func(a, b *entry) bool, join func(sum, next *entry) error) ([]entry, error) {
	kept := entries[:0]
	for at := range entries {
		next := &entries[at]
		if last := len(kept) - 1; last < 0 || kept[last].Pair != next.Pair || !alike(&kept[last], next) {
			kept = append(kept, *next)
		} else if err := join(&kept[last], next); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func (r *rows) oppositeRule(entries []entry) (func(sum, next *entry) error, error) {
	mirrored := 0
	for at := 1; at < len(entries); at++ {
		if entries[at].Record == entries[at-1].Record {
			mirrored += 2
		}
	}
	switch rule := r.in.Symmetrize; {
	case rule == graph.SymmetrizeMax || rule == graph.SymmetrizeAuto && mirrored == len(entries):
		return keepLarger, nil
	case rule == graph.SymmetrizeAuto && 2*mirrored > len(entries) && (r.Counts() || r.Weights == KeepWeights && r.in.Weights != nil):
		return nil, fault.Invalidf(fault.AmbiguousDirections, "%d of %d rows are given both ways with equal values, but the others are not: "+
			"set `graph.symmetrize` to sum or max, to say how to combine the two directions", mirrored, len(entries))
	}
	r.graph.Summary.ReversedAdded = r.graph.Summary.Reversed > 0 && (r.Counts() || r.usesWeights(&r.in))
	return r.add, nil
}

func keepLarger(sum, next *entry) error {
	weight := max(sum.Weight, next.Weight)
	if cmp.Or(cmp.Compare(next.Positives, sum.Positives), cmp.Compare(next.Confidence, sum.Confidence)) > 0 {
		*sum = *next
	}
	sum.Weight = weight
	return nil
}

// add joins two rows about one pair. Their trials add, unless the settings give the number for every pair.
func (r *rows) add(sum, next *entry) error {
	sum.Weight, sum.row = sum.Weight+next.Weight, max(sum.row, next.row)
	if sum.Confidence != next.Confidence {
		return r.refuse(int(sum.row), "gives its pair a second confidence: %v beside %v", next.Confidence, sum.Confidence)
	}
	if !r.Counts() {
		sum.Positives = max(sum.Positives, next.Positives)
		return nil
	}
	if sum.Positives += next.Positives; r.Trials == 0 {
		sum.Trials += next.Trials
	}
	return r.checkCount(int(sum.row), sum.Record)
}
