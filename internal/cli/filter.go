package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/internal/cli/table"
	"github.com/graphodds/graphodds/sdk"
)

// addTestFlags adds the flags that backbone and project share. The function
// that it returns reads the ensemble, and gives the options of those flags.
func addTestFlags(cmd *cobra.Command, model, candidates string) func(path string) (sdk.Ensemble, []sdk.Option, error) {
	source := addEnsembleFlags(cmd, model)
	alpha := cmd.Flags().Float64("alpha", 0.05, "the false discovery rate `A`, or with bonferroni the chance of any false link")
	correction := addChoice(cmd, "correction", "fdr", "how to allow for testing every possible pair",
		map[string]sdk.Correction{"fdr": sdk.FDR, "bonferroni": sdk.Bonferroni})
	all := cmd.Flags().Bool("all", false, "list "+candidates+", significant or not")
	return func(path string) (sdk.Ensemble, []sdk.Option, error) {
		if !(*alpha > 0 && *alpha < 1) {
			return nil, nil, usagef("--alpha is %v, but must be above 0 and below 1", *alpha)
		}
		options := []sdk.Option{sdk.Alpha(*alpha), sdk.CorrectWith(correction.value)}
		if *all {
			options = append(options, sdk.AllCandidates())
		}
		ensemble, fitting, err := source.read(path)
		return ensemble, slices.Concat(options, fitting), err
	}
}

// presentTestedLinks writes a backbone or a projection, whose candidates are named for the summary.
func presentTestedLinks(out *output, links *sdk.TestedLinks, candidates string) (outcome, error) {
	var rows *table.Writer
	start := func() {
		if rows == nil {
			rows = out.graphTable(links.Nodes(), "source", "target", "weight", "expected", "p_value", "adjusted_p_value", "significant")
		}
	}
	for l, err := range links.All() {
		if err != nil {
			return outcome{}, err
		}
		start()
		rows.Text(l.GetSource()).Text(l.GetTarget()).Float(l.GetObserved()).Float(l.GetExpected())
		if err := rows.Float(l.GetPValue()).Float(l.GetAdjustedPValue()).Bool(l.GetSignificant()).EndRow(); err != nil {
			return outcome{}, err
		}
	}
	empty := rows == nil
	start()
	s, bound := links.Summary(), "false discovery rate"
	if s.GetCorrection() == sdk.Bonferroni {
		bound = "Bonferroni level"
	}
	out.noteEnsemble(s.GetEnsemble())
	out.note("significant: %d of %d %s, at a %s of %v over %d possible pairs",
		s.GetSignificant(), s.GetCandidates(), candidates, bound, s.GetAlpha(), s.GetTests())
	if empty && s.GetCandidates() > 0 {
		out.note("--all lists every p-value")
	}
	return outcome{summary: s, result: s}, nil
}
