// Package linkpred defines what a link predictor is. A [Method] is trained on a
// graph and gives a [Model], which scores pairs of nodes: high for a likely
// missing link, and low for a likely spurious one.
//
// Package methods lists the methods.
package linkpred

import (
	"context"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Method is a way to score pairs. Its values hold no state.
type Method interface {
	// Name is the method's name on the command line. Its enum value is
	// METHOD_ and the name, in capitals and with underscores.
	Name() string
	// Summary says in one line what the score is.
	Summary() string
	// Uses says what the method learns from, beside the links. It ignores the rest of its data.
	Uses() Inputs
	// Check refuses settings that are invalid or do not apply to the method.
	Check(s Settings) error
	// Cost estimates the memory and time of training and of answering q, apart
	// from the graph itself. Of q's pairs it reads only the number.
	Cost(size Size, s Settings, q Query) cost.Estimate
	// Train fits a model that answers q as accurately as s asks. The model does
	// not depend on the number of threads or machines. Call it through [Train].
	Train(ctx context.Context, d Data, s Settings, q Query, report progress.Func) (Model, error)
	// Task returns the function that runs the tasks which Train hands to
	// s.Spreader, or nil if it hands over none.
	Task(d Data, s Settings) parallel.TaskFunc
	// Load returns the model that was trained on d and had that state, with the
	// same scores. It checks the state like any other input, and may keep its arrays.
	Load(ctx context.Context, d Data, state State) (Model, error)
}

// Model is a method trained on one graph. It is safe for concurrent use, and a
// pair's row is the same whichever call returns it.
type Model interface {
	// Score returns a row for each pair, in order. The pairs must be possible links.
	Score(ctx context.Context, pairs []Pair) ([]Row, error)
	// All passes every pair to yield, a batch at a time, by source and then by target.
	All(ctx context.Context, yield func([]Row) error) error
	// Top returns the likeliest missing links and the likeliest spurious ones.
	Top(ctx context.Context, s Selection) (Ranking, error)
	// TopOf is Top among the pairs of one node, which is the source of every row.
	// In a directed graph those are the pairs that leave it.
	TopOf(ctx context.Context, node int32, s Selection) (Ranking, error)
	// Diagnostics describes the sampling. It is nil if the method samples nothing.
	Diagnostics() *Diagnostics
	// State returns what the model learned. The caller must not change it.
	State() State
	// Memory bounds the bytes that the model holds, apart from its [Data].
	Memory() int64
	// Changed returns, without training, the model for a graph that lost the
	// removed links and then gained the added ones. Its result is for queries only.
	Changed(ctx context.Context, added, removed []Pair) (Model, error)
}

// Rebuilder is a model whose Changed takes as long as loading it, however few the changes.
type Rebuilder interface {
	RebuildCost() cost.Estimate
}

type (
	// Pair is two nodes that could be linked.
	Pair = blockmodel.Pair
	// Row is the result for one pair.
	Row = blockmodel.Row
	// Query names the rows that a model is trained to answer.
	Query = blockmodel.Query
	// Diagnostics says how far to trust the sampling behind a model.
	Diagnostics = blockmodel.Diagnostics
)

// Kind is a kind of error.
type Kind int

// The kinds of error that a [Selection] can ask for.
const (
	Both Kind = iota
	Missing
	Spurious
)

// Selection says which rows a [Ranking] holds.
type Selection struct {
	// K is the most rows of each kind.
	K    int
	Kind Kind
	// Skip, unless nil, rules pairs out. It gets them in the orientation of
	// [graph.Edge], from several goroutines.
	Skip func(Pair) bool
	// Priority, unless nil, orders both lists instead of the score: highest first,
	// with ties in the usual order. NaN leaves a row out. Where non-links are
	// too many to score, those with high scores are still the candidates.
	Priority func(Row) float64
}

// Skips reports whether p is ruled out.
func (s *Selection) Skips(p Pair) bool { return s.Skip != nil && s.Skip(p) }

// Ranking is the answer to [Model.Top]. Ties go by source and then by target.
type Ranking struct {
	// Missing holds unlinked pairs, highest score first, and Spurious holds links, lowest score first.
	Missing, Spurious []Row
	// Incomplete says that Missing holds the best of the promising pairs,
	// because there were too many to score or rule out.
	Incomplete bool
}

// Settings gives the seed and the effort of training.
type Settings struct {
	// Sampling's Model is ignored.
	Sampling blockmodel.Settings
	// RankingOnly lets a method stop once the order of the scores has settled,
	// which is long before their values do.
	RankingOnly bool
	// Open says that the model is for queries that are not known yet. The query is then empty.
	Open bool
	// Threads, unless 0, tells [Method.Cost] that training will get no more. Training reads its limit from its context.
	Threads int
	// WarmStart, unless nil, shortens training. A method that cannot use it refuses it.
	WarmStart *WarmStart
}

// Train checks the settings and the graph, and trains m on it.
func Train(ctx context.Context, m Method, d Data, s Settings, q Query, report progress.Func) (Model, error) {
	if err := m.Check(s); err != nil {
		return nil, err
	}
	if d.Graph.PairCount() == 0 {
		return nil, fault.Invalidf(fault.TooFewNodes, "no link is possible: a graph needs at least 2 nodes, and a bipartite one a node on each side")
	}
	return m.Train(ctx, d, s, q, report)
}

// CheckNoChains is the [Method.Check] of a method whose chains the caller does not control.
func CheckNoChains(s Settings) error {
	switch {
	case s.Sampling.Schedule != blockmodel.Adaptive:
		return fault.Setting("sampling.schedule", "classic", "left out unless the method is sbm or dcsbm")
	case s.Sampling.Chains != 0:
		return fault.Setting("sampling.chains", s.Sampling.Chains, "left out unless the method is sbm or dcsbm")
	}
	return s.Sampling.Validate()
}
