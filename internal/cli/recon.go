package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

func reconAnalyses() []analysis {
	return []analysis{linksAnalysis(), reconstructAnalysis(), evaluateAnalysis(), groupsAnalysis()}
}

func predictors() map[string]sdk.Predictor {
	byName := map[string]sdk.Predictor{}
	for _, p := range []sdk.Predictor{sdk.SBM, sdk.DCSBM, sdk.Stacked, sdk.ResourceAllocation} {
		byName[sdk.PredictorName(p)] = p
	}
	return byName
}

// addSamplingFlags adds the flags that control the chains, and returns a function that gives their options.
func addSamplingFlags(cmd *cobra.Command) func() []sdk.Option {
	flags := cmd.Flags()
	seed := addSeed(cmd)
	classic := addChoice(cmd, "schedule", "adaptive", "how chains are started and stopped", map[string]bool{"adaptive": false, "classic": true})
	chains := flags.Uint32("chains", 0, "run `N` independent chains (default: by the size of the graph)")
	target := flags.Float64("target-error", 0, "sample until the RMS standard error is at most `E` (default: a small share of the scores)")
	rounds := flags.Uint32("max-rounds", 0, "stop sampling after `N` rounds")
	budget := flags.Duration("time-budget", 0, "stop sampling after about this `DURATION`, such as 30s")
	return func() []sdk.Option {
		options := append(seed(), sdk.Chains(*chains), sdk.TargetError(*target), sdk.MaxRounds(*rounds), sdk.TimeBudget(*budget))
		if classic.value {
			options = append(options, sdk.Classic())
		}
		return options
	}
}

// noteDiagnostics notes how sampling went, and how to repeat it. d is nil if nothing was sampled.
func (o *output) noteDiagnostics(d *sdk.Diagnostics, seed uint64) {
	if d == nil {
		return
	}
	o.note("%d chains of %d sweeps in %d rounds, seed %d", d.GetChains(), d.GetSweeps(), d.GetRounds(), seed)
	reached := fmt.Sprintf("RMS standard error %.2g", d.GetError())
	switch {
	case d.GetTargetError() == 0:
		o.note("%s", reached)
	case d.GetError() <= d.GetTargetError():
		o.note("%s, within the target of %.2g", reached, d.GetTargetError())
	case d.GetStop() == reconv1.Stop_STOP_WORK_LIMIT:
		o.note("%s, above the target of %.2g; --time-budget or --max-rounds can allow more work", reached, d.GetTargetError())
	default:
		o.note("%s, above the target of %.2g", reached, d.GetTargetError())
	}
	if d.GetStop() == reconv1.Stop_STOP_TIME_BUDGET {
		o.note("the time budget ended sampling: --seed %d --max-rounds %d repeats this result", seed, d.GetRounds())
	}
	if d.GetEnergy() != nil {
		o.note("energy: %s; groups: mean %.1f, %s", describeMixing(d.GetEnergy()), d.GetGroups().GetMean(), describeMixing(d.GetGroups()))
	}
	if d.GetChainsDisagree() {
		o.note("warning: the chains disagree, so the standard errors may be too small")
	}
}

func describeMixing(m *reconv1.Mixing) string {
	if math.IsNaN(m.GetRHat()) {
		return "no R-hat"
	}
	return fmt.Sprintf("R-hat %.3f, %.0f effective samples", m.GetRHat(), m.GetEffectiveSamples())
}
