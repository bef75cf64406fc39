package ensemblerpc

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

// Model, Stop and Weights have the same numbers on the wire as in package canonical.

var solvers = map[ensemblev1.Solver]solve.Method{
	ensemblev1.Solver_SOLVER_UNSPECIFIED:        solve.Newton,
	ensemblev1.Solver_SOLVER_NEWTON:             solve.Newton,
	ensemblev1.Solver_SOLVER_GRADIENT_DESCENT:   solve.GradientDescent,
	ensemblev1.Solver_SOLVER_CONJUGATE_GRADIENT: solve.ConjugateGradient,
	ensemblev1.Solver_SOLVER_LBFGS:              solve.LBFGS,
}

func readModel(field string, wire ensemblev1.Model) (canonical.Model, error) {
	model := canonical.Model(wire)
	if model < 0 || !model.Valid() {
		return 0, fault.Invalidf(fault.UnknownModel, "%s is %v, but must name a model, such as MODEL_UBCM", field, wire)
	}
	return model, nil
}

func readSolver(message *ensemblev1.SolverSettings) (settings solve.Settings, err error) {
	settings = solve.Settings{
		Tolerance:     message.GetTolerance(),
		MaxIterations: int(message.GetMaxIterations()),
		TimeBudget:    message.GetTimeBudget().AsDuration(),
	}
	settings.Method, err = rpc.Enum("solver.method", message.GetMethod(), solvers)
	return settings, err
}

// addSolve adds the cost of fitting a model to total.Nodes nodes, which fall into at most so many classes.
func addSolve(total cost.Estimate, model canonical.Model, classes int64, settings solve.Settings) cost.Estimate {
	step := solve.Estimate(model, total.Nodes, settings)
	step.Seconds = solve.Estimate(model, classes, settings).Seconds
	return total.Plus(step)
}

// readNodes returns the nodes that some columns describe.
func readNodes(labels []string, second []bool, columns []*ensemblev1.Column) graph.Nodes {
	var nodes graph.Nodes
	if len(second) > 0 {
		nodes.Second = second
	}
	if len(labels) > 0 {
		nodes.NodeCount, nodes.Labels = len(labels), labels
	} else if len(columns) > 0 {
		nodes.NodeCount = len(columns[0].GetValues())
	}
	return nodes
}

// pickColumns returns the columns with these names, in their order.
func pickColumns(field string, columns []*ensemblev1.Column, model canonical.Model, names []string) ([][]float64, error) {
	picked := make([][]float64, len(names))
	for c, name := range names {
		named := func(column *ensemblev1.Column) bool { return column.GetName() == name }
		at := slices.IndexFunc(columns, named)
		if at < 0 {
			return nil, fault.Invalidf(fault.MissingColumn, "%s has no column %s: %s needs %s", field, name, model, strings.Join(names, ", "))
		}
		if slices.ContainsFunc(columns[at+1:], named) {
			return nil, fault.Invalidf(fault.DuplicateColumn, "%s has two columns named %s", field, name)
		}
		picked[c] = columns[at].GetValues()
	}
	return picked, nil
}

// readFit validates a fit. The result shares the message's memory.
func readFit(field string, message *ensemblev1.FittedModel) (*canonical.Fit, error) {
	model, err := readModel(field+".model", message.GetModel())
	if err != nil {
		return nil, err
	}
	model = model.Saved(func(name string) bool {
		return slices.ContainsFunc(message.GetParameters(), func(column *ensemblev1.Column) bool { return column.GetName() == name })
	})
	spec, quality := model.Spec(), message.GetQuality()
	parameters, parametersErr := pickColumns(field+".parameters", message.GetParameters(), model, slices.Concat(spec.ParameterNames(), spec.Tiers))
	observed, observedErr := pickColumns(field+".observed", message.GetObserved(), model, spec.Constraints)
	expected, expectedErr := pickColumns(field+".expected", message.GetExpected(), model, spec.Constraints)
	if err := cmp.Or(parametersErr, observedErr, expectedErr); err != nil {
		return nil, err
	}
	fit := &canonical.Fit{
		Constraints: canonical.Constraints{
			Model: model, Nodes: readNodes(message.GetNodes(), message.GetSecondSide(), message.GetParameters()),
			Observed: observed, Links: message.GetObservedLinks(),
		},
		Parameters: parameters[:len(spec.Parameters)], Expected: expected, ExpectedLinks: message.GetExpectedLinks(),
		LogLikelihood: quality.GetLogLikelihood(), Error: quality.GetError(), Sampled: quality.GetErrorSampled(),
		Iterations: int(quality.GetIterations()), Stop: canonical.Stop(quality.GetStop()),
	}
	for c, values := range parameters[len(spec.Parameters):] {
		tiers := make([]int32, len(values))
		for i, value := range values {
			if value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
				return nil, fault.Invalidf(fault.InvalidFit, "%s has %v at index %d, but tiers are small whole numbers", spec.Tiers[c], value, i)
			}
			tiers[i] = int32(value)
		}
		fit.Tiers = append(fit.Tiers, tiers)
	}
	return fit, fit.Validate()
}

// fittedModel returns the fit of nodes [from, to).
func fittedModel(fit *canonical.Fit, from, to int) *ensemblev1.FittedModel {
	spec, nodes := fit.Model.Spec(), rpc.NodeBatch(&fit.Nodes, from, to)
	message := &ensemblev1.FittedModel{
		Model: ensemblev1.Model(fit.Model), Nodes: nodes.GetLabels(), SecondSide: nodes.GetSecondSide(),
		Parameters:    namedColumns(spec.ParameterNames(), fit.Parameters, from, to),
		Observed:      namedColumns(spec.Constraints, fit.Observed, from, to),
		Expected:      namedColumns(spec.Constraints, fit.Expected, from, to),
		ObservedLinks: fit.Links, ExpectedLinks: fit.ExpectedLinks, Quality: fitQuality(fit),
	}
	for c, tiers := range fit.Tiers {
		column := &ensemblev1.Column{Name: spec.Tiers[c], Values: make([]float64, to-from)}
		for i, tier := range tiers[from:to] {
			column.Values[i] = float64(tier)
		}
		message.Parameters = append(message.Parameters, column)
	}
	return message
}

func namedColumns(names []string, columns [][]float64, from, to int) []*ensemblev1.Column {
	named := make([]*ensemblev1.Column, len(names))
	for c, name := range names {
		named[c] = &ensemblev1.Column{Name: name, Values: columns[c][from:to:to]}
	}
	return named
}

func fitQuality(fit *canonical.Fit) *ensemblev1.FitQuality {
	return &ensemblev1.FitQuality{
		LogLikelihood: fit.LogLikelihood, Error: fit.Error, ErrorSampled: fit.Sampled,
		Iterations: uint32(fit.Iterations), Stop: ensemblev1.Stop(fit.Stop),
	}
}
