package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func projectAnalysis() analysis {
	present := func(out *output, reply *sdk.Reply) (outcome, error) {
		links := reply.Project()
		result, err := presentTestedLinks(out, links, "Projection", "pairs with a common neighbour")
		if nodes := links.Nodes().GetNodes(); err == nil {
			out.note("projected on the side of %s, such as %.40q; --side picks first or second", plural(uint64(len(nodes)), "node"), nodes[:min(len(nodes), 3)])
		}
		return result, err
	}
	return analysis{method: ensemblev1.EnsembleService_Project_FullMethodName, define: defineProject, present: present}
}

func defineProject(cmd *cobra.Command) prepareFunc {
	cmd.Use, cmd.Args = "project FILE", cobra.ExactArgs(1)
	cmd.Short = "Link the nodes of a bipartite graph that share surprisingly many neighbours"
	cmd.Long = `Project makes the validated one-mode projection of a bipartite graph. Two nodes of one
side are linked if they have more common neighbours than the null model explains, once
every pair of that side is counted as a test. The model is bicm, biwcm, biecm or bicrem.
The weight is the number of common neighbours, and the p-values are exact. FILE is a
graph or a saved fit.

The first side is an edge list's sources, a matrix's rows, or the nodes whose
attribute has the value that sorts first.`
	cmd.Example = `  graphodds project plants-pollinators.csv
  graphodds project users-films.csv --bipartite --side second -o films.graphml
  graphodds project exports.csv --rca 1 --report countries.html
  graphodds project votes.csv --correction bonferroni --alpha 0.01`
	source, test := addEnsembleFlags(cmd, sdk.ModelName(sdk.BiCM)), addTestFlags(cmd, "every pair with a common neighbour")
	second := addChoice(cmd, "side", "first", "the side whose nodes are linked", map[string]bool{"first": false, "second": true})
	return func(args []string, options ...sdk.Option) (*sdk.Call, error) {
		own, err := test()
		if err != nil {
			return nil, err
		}
		ensemble, fitting, err := source.read(args[0])
		if err != nil {
			return nil, err
		}
		if second.value {
			own = append(own, sdk.OnSecondSide())
		}
		return sdk.ProjectCall(ensemble, slices.Concat(options, own, fitting)...), nil
	}
}
