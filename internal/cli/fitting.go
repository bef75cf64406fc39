package cli

import (
	"bufio"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func fittingAnalyses() []analysis {
	return []analysis{fitAnalysis(), generateAnalysis(), sampleAnalysis(), pairsAnalysis(), compareAnalysis(), infoAnalysis()}
}

// modelNames maps the name of each model, and the others that the literature uses, to the model.
func modelNames() map[string]sdk.Model {
	names := map[string]sdk.Model{"uecm": sdk.UMCM, "dcgm": sdk.Gravity}
	for number := range ensemblev1.Model_name {
		if model := sdk.Model(number); model != ensemblev1.Model_MODEL_UNSPECIFIED {
			names[sdk.ModelName(model)] = model
		}
	}
	return names
}

func addModelFlag(cmd *cobra.Command, preset string) *choice[sdk.Model] {
	return addChoice(cmd, "model", preset, "null model", modelNames())
}

func missingModel() error {
	return usagef("choose a null model with --model, such as ubcm; 'graphodds info FILE' lists those that apply")
}

// flagGroup is the flags that one function added.
type flagGroup []*pflag.Flag

func groupFlags(cmd *cobra.Command, add func()) (group flagGroup) {
	var before flagGroup
	cmd.Flags().VisitAll(func(f *pflag.Flag) { before = append(before, f) })
	add()
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(before, f) {
			group = append(group, f)
		}
	})
	return group
}

// given returns the name of a flag that was given, or "".
func (g flagGroup) given() string {
	for _, f := range g {
		if f.Changed {
			return "--" + f.Name
		}
	}
	return ""
}

// solverFlags say how to fit.
type solverFlags struct {
	flagGroup
	tolerance  float64
	iterations uint32
	budget     time.Duration
	method     *choice[sdk.Solver]
}

func addSolverFlags(cmd *cobra.Command) *solverFlags {
	s := &solverFlags{}
	s.flagGroup = groupFlags(cmd, func() {
		cmd.Flags().Float64Var(&s.tolerance, "tolerance", 1e-6, "largest relative error allowed in any constraint")
		cmd.Flags().Uint32Var(&s.iterations, "max-iterations", 0, "give up fitting after `N` steps (default 1000 for newton, else 100000)")
		cmd.Flags().DurationVar(&s.budget, "time-budget", 0, "give up fitting after this `DURATION`, such as 30s")
		s.method = addChoice(cmd, "solver", "newton", "optimiser", map[string]sdk.Solver{
			"newton": sdk.Newton, "gradient-descent": sdk.GradientDescent, "conjugate-gradient": sdk.ConjugateGradient, "lbfgs": sdk.LBFGS,
		})
	})
	return s
}

func (s *solverFlags) options() []sdk.Option {
	return []sdk.Option{sdk.Tolerance(s.tolerance), sdk.MaxIterations(s.iterations), sdk.TimeBudget(s.budget), sdk.SolveWith(s.method.value)}
}

// graphSource reads a FILE that is a graph or a saved fit.
type graphSource struct {
	*input
	layout flagGroup
}

func addGraphSource(cmd *cobra.Command) *graphSource {
	s := &graphSource{}
	s.layout = groupFlags(cmd, func() { s.input = addInputFlags(cmd) })
	return s
}

// readEither returns the graph in a file, and the fit if it is a fit file, whose graph may be nil.
func (s *graphSource) readEither(path string) (*sdk.Graph, *sdk.Fit, error) {
	file, err := s.open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	fit, err := interruptible(s.cmd.Context(), func() (*sdk.Fit, error) {
		if head, _ := buffered.Peek(len(sdk.FitFilePrefix)); string(head) != sdk.FitFilePrefix {
			return nil, nil
		}
		return sdk.ReadFit(buffered)
	})
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", displayName(path), err)
	case fit == nil:
		graph, err := s.decodeGraph(path, buffered)
		collectSooner(graph)
		return graph, nil, err
	case s.layout.given() != "":
		return nil, nil, usagef("%s says how to read a graph file, but %s is a saved fit", s.layout.given(), displayName(path))
	}
	collectSooner(fit.Graph)
	return fit.Graph, fit, nil
}

// collectSooner keeps the peak memory for a large graph near what is in use,
// instead of twice that. Its arrays hold no pointers, so collecting costs little.
func collectSooner(graph *sdk.Graph) {
	if len(graph.GetColumns().GetSources()) > 1<<21 && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
}

// readObserved returns the graph in a graph file or in a saved fit.
func (s *graphSource) readObserved(path string) (*sdk.Graph, error) {
	graph, _, err := s.readEither(path)
	if err == nil && graph == nil {
		err = errNoGraph(path)
	}
	return graph, err
}

func errNoGraph(path string) error {
	return fmt.Errorf("%s holds no graph, since it was fitted to a table of nodes or by a job", displayName(path))
}

// readFit reads a file that must be a saved fit.
func (in *input) readFit(path string) (*sdk.Fit, error) {
	file, err := in.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	fit, err := interruptible(in.cmd.Context(), func() (*sdk.Fit, error) { return sdk.ReadFit(file) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(path), err)
	}
	return fit, nil
}

// ensembleFlags name the ensemble of a command: FILE with --model, a saved fit, or FILE with --fit.
type ensembleFlags struct {
	*graphSource
	model   *choice[sdk.Model]
	solver  *solverFlags
	fitPath string

	// labels are those of the ensemble's nodes, once it has been read.
	labels []string
}

// addEnsembleFlags adds the flags of the input, the model and the solver. preset names the default model, if any.
func addEnsembleFlags(cmd *cobra.Command, preset string) *ensembleFlags {
	e := &ensembleFlags{graphSource: addGraphSource(cmd), model: addModelFlag(cmd, preset), solver: addSolverFlags(cmd)}
	cmd.Flags().StringVar(&e.fitPath, "fit", "", "use the saved fit in `FILE` for this graph, instead of fitting it")
	return e
}

// read returns the ensemble, and the options for fitting it.
func (e *ensembleFlags) read(path string) (sdk.Ensemble, []sdk.Option, error) {
	graph, fit, err := e.readEither(path)
	if err != nil {
		return nil, nil, err
	}
	if e.fitPath != "" {
		if fit, err = e.readFit(e.fitPath); err != nil {
			return nil, nil, err
		}
		fit.Graph = graph
	}
	model := e.model.value
	if fit != nil && !e.cmd.Flags().Changed("model") {
		model = fit.GetModel()
	}
	switch {
	case fit != nil && model == fit.GetModel() && e.solver.given() == "":
		e.labels = fit.GetNodes()
		return fit, nil, nil
	case e.fitPath != "":
		return nil, nil, usagef("--fit is a finished %s fit: leave out --model and the solver's flags", sdk.ModelName(fit.GetModel()))
	case graph == nil:
		return nil, nil, fmt.Errorf("cannot fit again: %w", errNoGraph(path))
	case model == 0:
		return nil, nil, missingModel()
	}
	e.labels = graph.GetNodes()
	return sdk.Null(graph, model), e.solver.options(), nil
}

// noteEnsemble notes the graph, if one was used, and the quality of the fit.
func (o *output) noteEnsemble(e *sdk.EnsembleSummary) {
	o.noteGraph(e.GetGraph())
	q := e.GetQuality()
	stop := enumWord(q.GetStop())
	if q.GetStop() != ensemblev1.Stop_STOP_CONVERGED {
		stop = "NOT CONVERGED (" + stop + ")"
	}
	check := ""
	if q.GetErrorSampled() {
		check = " (checked exactly on the extreme nodes and a sample)"
	}
	o.note("%s on %s: %s after %s, error %.2g%s, log-likelihood %.10g",
		sdk.ModelName(e.GetModel()), plural(uint64(e.GetNodes()), "node"), stop, plural(uint64(q.GetIterations()), "step"), q.GetError(), check, q.GetLogLikelihood())
}

// enumWord turns a value such as STOP_TIME_LIMIT into "time limit".
func enumWord(value fmt.Stringer) string {
	_, name, _ := strings.Cut(value.String(), "_")
	return strings.ToLower(strings.ReplaceAll(name, "_", " "))
}
