package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

const fitHelp = `Fit finds the maximum-entropy ensemble that reproduces, on average, some figures of
every node. It prints each node's parameters, and those figures observed and expected.

The model decides whether an edge list is directed. A fit that misses its tolerance
is an error.`

const fitExamples = `  graphodds fit friends.csv --model ubcm
  graphodds fit trade-2020.csv --model decm --save 2020.fit
  graphodds fit trade-2021.csv --model decm --warm-start 2020.fit
  graphodds fit banks.csv --sequences --model gravity --links 900 --balance --truth loans.csv`

// fitCommand holds what `fit` needs both to make its call and to present the reply.
type fitCommand struct {
	source    *graphSource
	model     *choice[sdk.Model]
	solver    *solverFlags
	start     *choice[sdk.Start]
	seed      func() []sdk.Option
	warmStart string
	sequences *sequenceFlags
	truth     string
	graph     *sdk.Graph
}

func fitAnalysis() analysis {
	c := &fitCommand{}
	return analysis{method: ensemblev1.EnsembleService_Fit_FullMethodName, define: c.define, present: c.present, release: c.release}
}

func (c *fitCommand) define(cmd *cobra.Command) prepareFunc {
	cmd.Use, cmd.Args = "fit FILE --model NAME", cobra.ExactArgs(1)
	cmd.Short, cmd.Long, cmd.Example = "Fit a maximum-entropy null model to a graph", fitHelp+"\n\n"+modelHelp(), fitExamples
	c.source, c.model, c.solver, c.seed = addGraphSource(cmd), addModelFlag(cmd, ""), addSolverFlags(cmd), addSeed(cmd)
	c.start = addChoice(cmd, "start", "auto", "where the solver starts", map[string]sdk.Start{
		"auto": 0, "constant": sdk.StartConstant, "random": sdk.StartRandom, "scaled": sdk.StartScaled,
	})
	addInputPath(cmd, &c.warmStart, "warm-start", "start from the saved fit in `FILE`, matching nodes by label")
	c.sequences = addSequenceFlags(cmd)
	addInputPath(cmd, &c.truth, "truth", "score the fit against the true graph in `FILE`")
	addSaveFlags(cmd)
	addPanelFlag(c.source)
	cmd.MarkFlagsMutuallyExclusive("start", "warm-start")
	return c.prepare
}

func (c *fitCommand) prepare(args []string, options ...sdk.Option) (*sdk.Call, error) {
	if err := c.checkFlags(); err != nil {
		return nil, err
	}
	options = slices.Concat(options, c.solver.options(), c.seed(), []sdk.Option{sdk.StartFrom(c.start.value)})
	if c.warmStart != "" {
		earlier, err := c.source.readFit(c.warmStart)
		if err != nil {
			return nil, err
		}
		options = append(options, sdk.WarmStart(earlier))
	}
	var sequences *sdk.Sequences
	var err error
	if c.sequences.wanted {
		sequences, err = c.readSequences(args[0])
	} else {
		c.graph, err = c.source.readObserved(args[0])
	}
	if err == nil && c.truth != "" {
		var truth *sdk.Graph
		truth, err = c.source.readObserved(c.truth)
		options = append(options, sdk.ScoreAgainst(truth))
	}
	if c.sequences.wanted {
		return sdk.FitSequencesCall(sequences, c.model.value, options...), err
	}
	return sdk.FitCall(c.graph, c.model.value, options...), err
}

// release lets go of the edges unless they are to be saved, so that the solver can have their memory.
func (c *fitCommand) release() {
	if flag := c.source.cmd.Flags().Lookup; c.graph != nil && flag("save").Value.String() == "" && flag("save-best").Value.String() == "" {
		c.graph.Columns = nil
	}
}

func (c *fitCommand) readSequences(path string) (*sdk.Sequences, error) {
	in := c.source.input
	table, err := in.readTable(path)
	if err != nil {
		return nil, err
	}
	// These flags were the table's. The others are left for the true graph.
	in.options.Skip, in.options.Sheet, in.delimiter = 0, "", ""
	sequences, notes, err := c.sequences.read(table, c.model.value)
	in.printNotes(path, notes)
	return sequences, err
}

func (c *fitCommand) checkFlags() error {
	if c.model.value == 0 {
		return missingModel()
	}
	if flag := c.sequences.given(); flag != "" && !c.sequences.wanted {
		return usagef("%s goes with --sequences: a graph has its own totals and number of links", flag)
	}
	for _, flag := range []string{"weight-scale", "rca"} {
		if c.sequences.wanted && c.truth == "" && c.source.cmd.Flags().Changed(flag) {
			return usagef("--%s is for graphs, and --sequences reads none", flag)
		}
	}
	return nil
}

// addSaveFlags adds the flags that write the result of a fit to a fit file.
func addSaveFlags(cmd *cobra.Command) {
	addOutputPath(cmd, new(string), "save", "", "write the fit to `FILE`, which other commands take in place of a graph")
	addOutputPath(cmd, new(string), "save-best", "", "if the fit misses its tolerance, write the best point reached to `FILE`")
}

func saveFit(cmd *cobra.Command, path string, fit *sdk.Fit) error {
	return saveFile(cmd, path, func(w io.Writer) error { return sdk.WriteFit(w, fit) })
}

func (c *fitCommand) present(out *output, reply *sdk.Reply) (outcome, error) {
	save, _ := out.cmd.Flags().GetString("save")
	saveBest, _ := out.cmd.Flags().GetString("save-best")
	fit, err := reply.Fit()
	if missed, ok := errors.AsType[*sdk.NotConvergedError](err); ok && saveBest != "" {
		missed.Best.Graph = c.graph
		if saveErr := saveFit(out.cmd, saveBest, missed.Best); saveErr != nil {
			return outcome{}, errors.Join(saveErr, err)
		}
		err = fmt.Errorf("the best point is in %s, but %w", saveBest, err)
	}
	if err != nil {
		return outcome{}, err
	}
	summary := fit.Summary.GetEnsemble()
	// Commands that have no model then take the saved graph as this one did.
	if kind := summary.GetGraph().GetKind(); c.graph != nil && save != "" && kind != sdk.Undirected {
		c.graph.Kind = kind
	}
	if fit.Graph = c.graph; save != "" {
		if err := saveFit(out.cmd, save, fit); err != nil {
			return outcome{}, err
		}
	}
	for _, r := range fit.Summary.GetBalanced() {
		side := map[uint32]string{1: " on the first side", 2: " on the second side"}[r.GetSide()]
		out.note("balanced %s%s: scaled its total of %.12g by %.6g", r.GetColumn(), side, r.GetTotal(), r.GetFactor())
	}
	out.noteEnsemble(summary)
	if fit.GetObservedLinks() != 0 {
		out.note("links: %v observed, %.10g expected", fit.GetObservedLinks(), fit.GetExpectedLinks())
	}
	noteAccuracy(out, fit.Summary.GetAccuracy())
	if fit.Summary.Seed != nil {
		out.note("seed %d", fit.Summary.GetSeed())
	}
	return outcome{summary: fit.Summary, result: fit}, writeFit(out, fit)
}

func noteAccuracy(out *output, a *ensemblev1.FitAccuracy) {
	if a == nil {
		return
	}
	truth := &output{}
	truth.noteGraph(a.GetTruth())
	out.note("the true graph: %s", strings.Join(truth.notes, "; "))
	score := fmt.Sprintf("against it: precision %.4f, recall %.4f", a.GetPrecision(), a.GetRecall())
	if a.Cosine != nil {
		score += fmt.Sprintf(", cosine of the weights %.4f", a.GetCosine())
	}
	out.note("%s", score)
}

func writeFit(out *output, fit *sdk.Fit) error {
	columns := slices.Concat(fit.GetParameters(), fit.Hidden)
	for c, observed := range fit.GetObserved() {
		columns = append(columns, observed, &sdk.Column{Name: "expected_" + observed.GetName(), Values: fit.GetExpected()[c].GetValues()})
	}
	if sides := fit.GetSecondSide(); len(sides) > 0 {
		side := &sdk.Column{Name: sideColumn, Values: make([]float64, len(sides))}
		for i, second := range sides {
			if side.Values[i] = 1; second {
				side.Values[i] = 2
			}
		}
		columns = append(columns, side)
	}
	names := []string{"node"}
	for _, column := range columns {
		names = append(names, column.GetName())
	}
	rows := out.table(names...)
	for i, label := range fit.GetNodes() {
		rows.Text(label)
		for _, column := range columns {
			rows.Float(column.Values[i])
		}
		if err := rows.EndRow(); err != nil {
			return err
		}
	}
	return nil
}
