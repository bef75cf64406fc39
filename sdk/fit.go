package sdk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

type (
	// FittedModel is a fit as the services take it: nodes, parameters, constraints and quality.
	FittedModel = ensemblev1.FittedModel
	// Column is a named list of one number per node.
	Column = ensemblev1.Column
	// Sequences are constraints without a graph, for [Client.FitSequences].
	Sequences = ensemblev1.Sequences
	// FitSummary says how the graph was taken and how good its fit is.
	FitSummary = ensemblev1.FitSummary
	// Start is a rule for the first value of the hidden variables.
	Start = ensemblev1.Start
)

// The starting points for [StartFrom]. The default, an estimate from the constraints, is nearly always better.
const (
	StartConstant = ensemblev1.Start_START_CONSTANT // 0.9
	StartRandom   = ensemblev1.Start_START_RANDOM   // uniform between 0 and 1; see [Seed]
	StartScaled   = ensemblev1.Start_START_SCALED   // each constraint over the largest of its kind
)

// Fit is a fitted ensemble, to be passed to later calls or kept with [WriteFit].
type Fit struct {
	*FittedModel
	// Graph is the observed graph of the calls that compare one with the
	// ensemble. [Client.Fit] sets it to the graph fitted. Any graph whose labels
	// are among the fit's will do.
	Graph *Graph

	// Hidden holds the hidden variables x, y and z, for reading, and History the
	// error at the start and after each step. Like Summary, they are not saved.
	Hidden  []*Column
	History []float64
	Summary *FitSummary
}

func (f *Fit) source() ensembleSource { return ensembleSource{graph: f.Graph, fit: f.FittedModel} }

// Values returns each node's value in a column, such as "log_x", "x", "degree"
// or "expected_degree", or nil if there is no such column.
func (f *Fit) Values(name string) []float64 {
	columns := slices.Concat(f.GetParameters(), f.Hidden, f.GetObserved())
	if constraint, expected := strings.CutPrefix(name, "expected_"); expected {
		columns, name = f.GetExpected(), constraint
	}
	for _, column := range columns {
		if column.GetName() == name {
			return column.GetValues()
		}
	}
	return nil
}

// NotConvergedError is a fit that missed its tolerance. It matches [ErrNotConverged].
type NotConvergedError struct {
	// Best is the point of least error. It can be inspected, or given to [WarmStart].
	Best  *Fit
	cause error
}

func (e *NotConvergedError) Error() string { return e.cause.Error() }

// Unwrap returns the server's [*Error].
func (e *NotConvergedError) Unwrap() error { return e.cause }

// StartFrom chooses where a fit starts.
func StartFrom(start Start) Option {
	return setting("StartFrom", func(r *ensemblev1.FitRequest) { r.Start = start })
}

// WarmStart starts a fit from an earlier one of the same model, matching
// nodes by label. A nil fit, as at the head of a time series, changes nothing.
func WarmStart(earlier *Fit) Option {
	return setting("WarmStart", func(r *ensemblev1.FitRequest) {
		if earlier != nil {
			r.WarmStart = earlier.FittedModel
		}
	})
}

// ScoreAgainst scores a fit against the true graph, whose labels must be among
// the fit's. The result is the Accuracy of the fit's Summary.
func ScoreAgainst(truth *Graph) Option {
	return setting("ScoreAgainst", func(r *ensemblev1.FitRequest) { r.Truth = truth })
}

// Fit finds the ensemble of a model that reproduces a graph's constraints on
// average. If it misses its tolerance, the error is a [*NotConvergedError].
func (c *Client) Fit(ctx context.Context, graph *Graph, model Model, options ...Option) (*Fit, error) {
	fit, err := c.Start(ctx, FitCall(graph, model, options...)).Fit()
	if missed, ok := errors.AsType[*NotConvergedError](err); ok {
		missed.Best.Graph = graph
	} else if err == nil {
		fit.Graph = graph
	}
	return fit, err
}

// FitSequences is [Client.Fit] for constraints without a graph.
func (c *Client) FitSequences(ctx context.Context, sequences *Sequences, model Model, options ...Option) (*Fit, error) {
	return c.Start(ctx, FitSequencesCall(sequences, model, options...)).Fit()
}

// FitCall prepares [Client.Fit].
func FitCall(graph *Graph, model Model, options ...Option) *Call {
	return newCall(ensemblev1.EnsembleService_Fit_FullMethodName, &ensemblev1.FitRequest{Graph: graph, Model: model}, options)
}

// FitSequencesCall prepares [Client.FitSequences].
func FitSequencesCall(sequences *Sequences, model Model, options ...Option) *Call {
	return newCall(ensemblev1.EnsembleService_Fit_FullMethodName, &ensemblev1.FitRequest{Sequences: sequences, Model: model}, options)
}

// Fit reads the reply to [FitCall] or [FitSequencesCall]. The result has no Graph.
func (r *Reply) Fit() (*Fit, error) {
	fit, nodes := &Fit{}, 0
	summary, err := read[ensemblev1.FitResponse, *ensemblev1.FitResponse](r, ensemblev1.EnsembleService_Fit_FullMethodName, func(chunk *ensemblev1.FitChunk) error {
		fit.History = append(fit.History, chunk.GetHistory()...)
		if chunk.GetFit() == nil {
			return nil
		}
		nodes = int(chunk.GetNodeCount())
		return fit.extend(chunk)
	})
	whole := nodes > 0 && len(fit.GetNodes()) == nodes
	switch {
	case whole && errors.Is(err, ErrNotConverged):
		return nil, &NotConvergedError{Best: fit, cause: err}
	case err != nil:
		return nil, err
	case !whole:
		return nil, fmt.Errorf("%w: the fit has %d of its %d nodes", ErrInterrupted, len(fit.GetNodes()), nodes)
	}
	fit.Summary = summary
	return fit, nil
}

// extend appends the nodes of a chunk.
func (f *Fit) extend(chunk *ensemblev1.FitChunk) error {
	// Room for the whole fit spares the copies of growing, but a wrong count must not exhaust memory.
	part, room := chunk.GetFit(), min(int(chunk.GetNodeCount()), 1<<24)
	if f.FittedModel == nil {
		f.FittedModel = &FittedModel{
			Model: part.GetModel(), Nodes: make([]string, 0, room), Quality: part.GetQuality(),
			ObservedLinks: part.GetObservedLinks(), ExpectedLinks: part.GetExpectedLinks(),
			Parameters: emptyColumns(part.GetParameters(), room),
			Observed:   emptyColumns(part.GetObserved(), room), Expected: emptyColumns(part.GetExpected(), room),
		}
		f.Hidden = emptyColumns(chunk.GetHidden(), room)
	}
	f.Nodes, f.SecondSide = append(f.Nodes, part.GetNodes()...), append(f.SecondSide, part.GetSecondSide()...)
	columns := slices.Concat(f.Parameters, f.Hidden, f.Observed, f.Expected)
	more := slices.Concat(part.GetParameters(), chunk.GetHidden(), part.GetObserved(), part.GetExpected())
	if !slices.EqualFunc(columns, more, func(a, b *Column) bool {
		return a.GetName() == b.GetName() && len(b.GetValues()) == len(part.GetNodes())
	}) {
		return errors.New("the server sent a fit whose columns do not match")
	}
	for c, column := range columns {
		column.Values = append(column.Values, more[c].GetValues()...)
	}
	return nil
}

func emptyColumns(like []*Column, room int) []*Column {
	columns := make([]*Column, len(like))
	for c := range columns {
		columns[c] = &Column{Name: like[c].GetName(), Values: make([]float64, 0, room)}
	}
	return columns
}
