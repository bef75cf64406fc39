package sdk_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/graphodds/graphodds/internal/ensemblerpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/sdk"
)

// dialEnsemble stands in for sdk.Dial("127.0.0.1:50051"), so that the examples need no server.
func dialEnsemble() (client *sdk.Client, stop func()) {
	client, stop, err := serve.InProcess(ensemblerpc.Service())
	if err != nil {
		log.Fatal(err)
	}
	return client, stop
}

func friends() *sdk.Graph {
	return sdk.NewGraph([]sdk.Link{
		{Source: "ann", Target: "bob"},
		{Source: "bob", Target: "cy"},
		{Source: "cy", Target: "di"},
		{Source: "di", Target: "ann"},
	})
}

func ExampleClient_Fit() {
	client, stop := dialEnsemble()
	defer stop()

	fit, err := client.Fit(context.Background(), friends(), sdk.UBCM, sdk.Tolerance(1e-9))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s: expected degree %.4f, x = %.4f\n", fit.Nodes[0], fit.Values("expected_degree")[0], fit.Values("x")[0])
	// Output: ann: expected degree 2.0000, x = 1.4142
}

func ExampleClient_FitSequences() {
	client, stop := dialEnsemble()
	defer stop()

	degrees := &sdk.Sequences{Columns: []*sdk.Column{{Name: "degree", Values: []float64{3, 3, 1, 1}}}}
	_, err := client.FitSequences(context.Background(), degrees, sdk.UBCM)
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		fmt.Println(refusal.Code, refusal.Reason)
	}
	// Output: InvalidArgument IMPOSSIBLE_CONSTRAINTS
}

func ExampleNotConvergedError() {
	client, stop := dialEnsemble()
	defer stop()
	ctx := context.Background()
	ring := sdk.NewWeightedGraph([]sdk.WeightedLink{
		{Source: "a", Target: "b", Weight: 2},
		{Source: "b", Target: "c", Weight: 3},
		{Source: "c", Target: "d", Weight: 5},
		{Source: "d", Target: "e", Weight: 7},
		{Source: "e", Target: "a", Weight: 11},
	})

	fit, err := client.Fit(ctx, ring, sdk.UMCM, sdk.MaxIterations(1))
	if missed, ok := errors.AsType[*sdk.NotConvergedError](err); ok {
		fmt.Println(missed.Best.Quality.Stop)
		fit, err = client.Fit(ctx, ring, sdk.UMCM, sdk.WarmStart(missed.Best))
	}
	if err == nil {
		fmt.Println(fit.Quality.Stop)
	}
	// Output:
	// STOP_ITERATION_LIMIT
	// STOP_CONVERGED
}

func ExampleClient_Pairs() {
	client, stop := dialEnsemble()
	defer stop()

	for pair, err := range client.Pairs(context.Background(), sdk.Null(friends(), sdk.UBCM), sdk.RowsOf("ann")).All() {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Printf("%s %s %.3f\n", pair.Source, pair.Target, pair.Probability)
	}
	// Output:
	// ann bob 0.667
	// ann cy 0.667
	// ann di 0.667
}

func ExampleClient_Sample() {
	client, stop := dialEnsemble()
	defer stop()

	links := 0
	samples := client.Sample(context.Background(), sdk.Null(friends(), sdk.UBCM), 10000, sdk.Seed(1))
	for graph, err := range samples.All() {
		if err != nil {
			fmt.Println(err)
			return
		}
		links += len(graph.Columns.Sources)
	}
	fmt.Printf("%.1f links on average\n", float64(links)/float64(samples.Summary().Count))
	// Output: 4.0 links on average
}

func ExampleClient_Compare() {
	client, stop := dialEnsemble()
	defer stop()
	ctx := context.Background()

	generated, err := client.Generate(ctx, sdk.RBCM, 300, sdk.HeavyTailed(10), sdk.Seed(1))
	if err != nil {
		fmt.Println(err)
		return
	}
	comparison, err := client.Compare(ctx, generated.Graph, sdk.Among(sdk.DBCM, sdk.RBCM))
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, score := range comparison.Rankings[0].Scores {
		fmt.Printf("%s %.2f\n", sdk.ModelName(score.Model), score.AkaikeWeight)
	}
	// Output:
	// rbcm 1.00
	// dbcm 0.00
}

func ExampleWriteFit() {
	client, stop := dialEnsemble()
	defer stop()

	var file bytes.Buffer
	fit, err := client.Fit(context.Background(), friends(), sdk.UBCM)
	if err == nil {
		err = sdk.WriteFit(&file, fit)
	}
	if err == nil {
		fit, err = sdk.ReadFit(&file)
	}
	if err == nil {
		fmt.Println(sdk.ModelName(fit.Model), fit.Nodes, len(fit.Graph.Columns.Sources))
	}
	// Output: ubcm [ann bob cy di] 4
}
