package reconrpc

import (
	"context"
	"slices"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/evaluate"
	"github.com/graphodds/graphodds/internal/linkpred/evidence"
	"github.com/graphodds/graphodds/internal/linkpred/methods"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/rpc"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

type evaluatePlan = rpc.Plan[*reconv1.EvaluateChunk, *reconv1.EvaluateSummary]

var errorKinds = map[reconv1.ErrorKind][]evaluate.Kind{
	reconv1.ErrorKind_ERROR_KIND_UNSPECIFIED: nil,
	reconv1.ErrorKind_ERROR_KIND_BOTH:        nil,
	reconv1.ErrorKind_ERROR_KIND_MISSING:     {evaluate.Missing},
	reconv1.ErrorKind_ERROR_KIND_SPURIOUS:    {evaluate.Spurious},
}

var errorKindNames = [...]reconv1.ErrorKind{
	evaluate.Missing:  reconv1.ErrorKind_ERROR_KIND_MISSING,
	evaluate.Spurious: reconv1.ErrorKind_ERROR_KIND_SPURIOUS,
}

// evaluateCall is a checked request for Evaluate.
type evaluateCall struct {
	*source
	request  *reconv1.EvaluateRequest
	settings evaluate.Settings
}

func planEvaluate(request *reconv1.EvaluateRequest) (plan evaluatePlan, err error) {
	c := &evaluateCall{request: request}
	if c.source, err = planSource(request.GetGraph()); err != nil {
		return plan, err
	}
	if err := c.readEvidence(request.GetEvidence()); err != nil {
		return plan, err
	}
	if err := c.readSettings(); err != nil {
		return plan, err
	}
	trials := int64(c.settings.Trials())
	plan = evaluatePlan{Cost: c.cost(evaluate.Estimate(c.size(), c.settings), trials*int64(len(methodValues))), Run: c.run, Tasks: c.tasks}
	plan.Cost.Samples = trials
	return plan, nil
}

func (c *evaluateCall) readSettings() (err error) {
	request, s := c.request, &c.settings
	*s = evaluate.Settings{
		Fractions: request.GetFractions(), Repeats: int(request.GetRepeats()), K: int(request.GetPrecisionAt()),
		Seed: request.GetSeed(), MaxTrials: int(request.GetMaxTrials()), HitsAt: int(request.GetHitsAt()),
	}
	for _, name := range request.GetMethods() {
		method, err := c.chooseMethod("methods", name)
		if err != nil {
			return err
		}
		s.Methods = append(s.Methods, method)
	}
	if needs := c.evidence.Needs(&c.input); len(s.Methods) == 0 {
		s.Methods = slices.DeleteFunc(methods.All(), func(m linkpred.Method) bool { return !m.Uses().Has(needs) })
		c.useWeights(s.Methods...)
	}
	if s.Kinds, err = rpc.Enum("errors", request.GetErrors(), errorKinds); err != nil {
		return err
	}
	if c.evidence.Time != "" {
		if slices.Contains(s.Kinds, evaluate.Spurious) {
			return fault.Invalidf(fault.InvalidSetting, "`evidence.time` asks what links next, so `errors` cannot be spurious")
		}
		s.Kinds = []evaluate.Kind{evaluate.Missing}
	}
	if links, nonLinks := len(request.GetTestLinks()), len(request.GetTestNonLinks()); links > 0 {
		// Until the graph is built, only the numbers are known.
		s.Test = &evaluate.TestSet{Links: make([]linkpred.Pair, links), NonLinks: make([]linkpred.Pair, nonLinks)}
	} else if nonLinks > 0 {
		return fault.Invalidf(fault.InvalidSetting, "`test_non_links` needs `test_links`")
	}
	if s.TimeBudget, err = timeBudget(request.GetTimeBudget()); err != nil {
		return err
	}
	return s.Validate()
}

// prepare builds the graph and any test set, and counts the held-out pairs that the graph could not have.
func (c *evaluateCall) prepare(ctx context.Context) (e *evidence.Evidence, test *evaluate.TestSet, unknown int, err error) {
	if e, err = c.observe(ctx); err != nil || c.settings.Test == nil {
		return e, nil, 0, err
	}
	finder, err := e.Graph.Finder()
	if err != nil {
		return nil, nil, 0, err
	}
	links, nonLinks := possiblePairs(e.Graph, finder, c.request.GetTestLinks()), possiblePairs(e.Graph, finder, c.request.GetTestNonLinks())
	if len(nonLinks) == 0 && len(c.request.GetTestNonLinks()) > 0 {
		return nil, nil, 0, fault.Invalidf(fault.NothingToEvaluate, "no pair of `test_non_links` joins two nodes of the graph")
	}
	test, err = evaluate.NewTestSet(e.Graph, links, nonLinks)
	return e, test, len(c.request.GetTestLinks()) + len(c.request.GetTestNonLinks()) - len(links) - len(nonLinks), err
}

func (c *evaluateCall) tasks(ctx context.Context) (parallel.TaskFunc, error) {
	e, test, _, err := c.prepare(ctx)
	if err != nil {
		return nil, err
	}
	return evaluate.Task(e, test), evaluate.ReserveForTasks(ctx, c.size(), c.settings)
}

func (c *evaluateCall) run(ctx context.Context, stream *rpc.Stream[*reconv1.EvaluateChunk]) (*reconv1.EvaluateSummary, error) {
	e, test, unknown, err := c.prepare(ctx)
	if err != nil {
		return nil, err
	}
	if stream.Spread != nil {
		if err := evaluate.ReserveForTasks(ctx, c.size(), c.settings); err != nil {
			return nil, err
		}
	}
	settings := c.settings
	settings.Test, settings.Spreader = test, stream.Spread
	result, err := evaluate.Run(ctx, e, c.size(), settings, stream.Progress)
	if err != nil {
		return nil, err
	}
	// The limit on fractions keeps all the rows within one chunk.
	chunk := &reconv1.EvaluateChunk{}
	for _, row := range result.Rows {
		chunk.Rows = append(chunk.Rows, accuracy(row))
	}
	summary := &reconv1.EvaluateSummary{
		Graph: graphSummary(e), Seed: settings.Seed, Trials: uint32(result.Trials), PlannedTrials: uint32(result.Planned), TestPairsUnknown: uint64(unknown),
	}
	if test != nil {
		summary.TestPairsLinked = uint64(test.Linked)
	}
	return summary, stream.Send(chunk)
}

func accuracy(row evaluate.Accuracy) *reconv1.Accuracy {
	message := &reconv1.Accuracy{
		Errors: errorKindNames[row.Kind], Fraction: row.Fraction, Method: methodValues[row.Method],
		Changed: uint64(row.Changed), Repeats: uint32(row.Repeats), K: uint64(row.K), Auc: row.AUC.Mean, Precision: row.Precision.Mean,
		AveragePrecision: optional(row.AveragePrecision), HitsAt: uint32(row.HitsAt), Hits: optional(row.Hits), ExpectedPrecision: optional(row.ExpectedPrecision),
	}
	if row.Repeats > 1 {
		message.AucStdDev, message.PrecisionStdDev = &row.AUC.StdDev, &row.Precision.StdDev
	}
	return message
}
