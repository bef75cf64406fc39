package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

func reconstructAnalysis() analysis {
	return analysis{method: reconv1.ReconService_Reconstruct_FullMethodName, define: defineReconstruct, present: presentReconstruct}
}

func defineReconstruct(cmd *cobra.Command) prepareFunc {
	cmd.Use, cmd.Args = "reconstruct FILE", cobra.ExactArgs(1)
	cmd.Short = "Swap unreliable links for reliable ones, keeping their number"
	cmd.Long = `Reconstruct swaps the least reliable links for the most reliable unlinked pairs, for as
long as the block models find the whole network more reliable, and lists the result.
Added links are those not observed. Weights are ignored.

It aims at the overall properties of a network. A single added link is often wrong:
to judge single links, use links.`
	cmd.Example = `  graphodds reconstruct proteins.tsv --output repaired.graphml
  graphodds reconstruct proteins.tsv --error-rate 0.02 --swaps`
	source, sampling := addGraphSource(cmd), addSamplingFlags(cmd)
	rate := cmd.Flags().Float64("error-rate", 0.05, "the `SHARE` of the links assumed to be wrong, which caps the swaps")
	swaps := cmd.Flags().Bool("swaps", false, "list the swaps instead of the network")
	return func(args []string, options ...sdk.Option) (*sdk.Call, error) {
		if *rate == 0 {
			return nil, usagef("--error-rate must be above 0")
		}
		graph, err := source.readObserved(args[0])
		if err != nil {
			return nil, err
		}
		options = slices.Concat(options, sampling(), []sdk.Option{sdk.ErrorRate(*rate)})
		if *swaps {
			options = append(options, sdk.SwapsOnly())
		}
		return sdk.ReconstructCall(graph, options...), nil
	}
}

func presentReconstruct(out *output, reply *sdk.Reply) (outcome, error) {
	result, err := reply.Reconstruct()
	if err != nil {
		return outcome{}, err
	}
	summary, write := result.Summary, writeReconstruction
	if summary.GetSwapsOnly() {
		write = writeSwaps
	}
	before, after := summary.GetObservedLogReliability(), summary.GetLogReliability()
	out.noteGraph(summary.GetGraph())
	out.note("%d swaps, of at most %d, raised the log of the network's reliability by %.4g, from %.6g to %.6g",
		summary.GetSwaps(), summary.GetMaxSwaps(), after-before, before, after)
	out.noteDiagnostics(summary.GetDiagnostics(), summary.GetSeed())
	return outcome{summary: summary, result: result}, write(out, result)
}

func writeReconstruction(out *output, result *sdk.Reconstruction) error {
	rows := out.graphTable(result.Nodes, "source", "target", "observed", "score")
	for _, link := range result.Links {
		if err := rows.Text(link.Source).Text(link.Target).Bool(link.Observed).Float(link.Score).EndRow(); err != nil {
			return err
		}
	}
	return nil
}

func writeSwaps(out *output, result *sdk.Reconstruction) error {
	rows := out.table("removed_source", "removed_target", "removed_score", "added_source", "added_target", "added_score", "log_gain")
	for _, swap := range result.Swaps {
		for _, link := range []sdk.ScoredLink{swap.Removed, swap.Added} {
			rows.Text(link.Source).Text(link.Target).Float(link.Score)
		}
		if err := rows.Float(swap.LogGain).EndRow(); err != nil {
			return err
		}
	}
	return nil
}
