package cli

import (
	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func backboneAnalysis() analysis {
	present := func(out *output, reply *sdk.Reply) (outcome, error) {
		return presentTestedLinks(out, reply.Backbone(), "links")
	}
	return analysis{method: ensemblev1.EnsembleService_Backbone_FullMethodName, define: defineBackbone, present: present}
}

func defineBackbone(cmd *cobra.Command) prepareFunc {
	cmd.Use, cmd.Args = "backbone FILE [--model NAME]", cobra.ExactArgs(1)
	cmd.Short = "Keep the links that are heavier than a null model explains"
	cmd.Long = `Backbone gives each link the probability that a weighted null model makes it at least
that heavy, and lists the links that stay significant once every possible pair, linked
or not, is counted as a test. FILE is a graph or a saved fit.

Use umcm or decm for whole weights, and crem or dcrem for real ones. These null models
explain a lot, so a backbone is often small or empty: --all ranks what is left.`
	cmd.Example = `  graphodds backbone flights.csv --model decm
  graphodds backbone trade.csv --model dcrem --alpha 0.01 -o backbone.graphml
  graphodds backbone 2020.fit --all`
	read := addTestFlags(cmd, "", "every link")
	return func(args []string, options ...sdk.Option) (*sdk.Call, error) {
		ensemble, own, err := read(args[0])
		if err != nil {
			return nil, err
		}
		return sdk.BackboneCall(ensemble, append(options, own...)...), nil
	}
}
