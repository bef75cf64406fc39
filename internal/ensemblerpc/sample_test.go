package ensemblerpc

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func drain[Item, Summary any](sequence *sdk.Sequence[Item, Summary]) (items []Item, summary *Summary) {
	for item, err := range sequence.All() {
		items = append(items, must(item, err))
	}
	return items, sequence.Summary()
}

func sameMessages[M proto.Message](a, b []M) bool {
	return slices.EqualFunc(a, b, func(x, y M) bool { return proto.Equal(x, y) })
}

func TestEverySampleKeepsEveryNode(t *testing.T) {
	client := servetest.Client(t, Service())
	samples, summary := drain(client.Sample(t.Context(), sdk.Null(edgeList(t, "a b, b c, c d, d e"), sdk.UBCM), 2000, sdk.Seed(1)))
	empty, edges := 0, 0
	for _, g := range samples {
		if !slices.Equal(g.Nodes, []string{"a", "b", "c", "d", "e"}) || g.Kind != sdk.Undirected {
			t.Fatalf("got %v", g)
		}
		if edges += len(g.Columns.Sources); len(g.Columns.Sources) == 0 {
			empty++
		}
	}
	if len(samples) != 2000 || empty == 0 || uint64(edges) != summary.Edges || math.Abs(float64(edges)/2000-4) > 0.15 {
		t.Errorf("%d samples, %d of them empty, with %d edges; summary %v", len(samples), empty, edges, summary)
	}
}

func TestBipartiteSamplesKeepTheirSides(t *testing.T) {
	client := servetest.Client(t, Service())
	samples, _ := drain(client.Sample(t.Context(), sdk.Null(edgeList(t, "a x, b x, b y, c z, c y"), sdk.BiCM), 20))
	for _, g := range samples {
		for e, source := range g.Columns.Sources {
			if g.Kind != sdk.Bipartite || g.SecondSide[source] || !g.SecondSide[g.Columns.Targets[e]] {
				t.Fatalf("got %v", g)
			}
		}
	}
}

func TestAReportedSeedReproducesTheSamples(t *testing.T) {
	client := servetest.Client(t, Service())
	generated := must(client.Generate(t.Context(), sdk.UMCM, 30))
	g := generated.Graph
	if again := must(client.Generate(t.Context(), sdk.UMCM, 30, sdk.Seed(generated.Summary.Seed))); !proto.Equal(again.Graph, g) {
		t.Errorf("seed %d gives another graph", generated.Summary.Seed)
	}
	first, summary := drain(client.Sample(t.Context(), sdk.Null(g, sdk.UMCM), 3))
	second, _ := drain(client.Sample(t.Context(), sdk.Null(g, sdk.UMCM), 3))
	longer, _ := drain(client.Sample(t.Context(), must(client.Fit(t.Context(), g, sdk.UMCM)), 5, sdk.Seed(summary.Seed)))
	if sameMessages(first, second) || !sameMessages(first, longer[:3]) {
		t.Errorf("calls without a seed must differ, and seed %d must repeat the first", summary.Seed)
	}
}

func TestSamplesAreTheSameAtAnyThreadCountAndAsTasks(t *testing.T) {
	g := must(servetest.Client(t, Service()).Generate(t.Context(), sdk.RBCM, 100, sdk.Seed(1))).Graph
	request := &ensemblev1.SampleRequest{Graph: g, Model: sdk.RBCM, Count: 30, Seed: new(uint64(4))}
	work := must(Service().Method(ensemblev1.EnsembleService_Sample_FullMethodName).Prepare(request))
	run := func(threads int, spread parallel.Spreader) (results []proto.Message) {
		err := work.Run(parallel.WithThreads(t.Context(), threads), func(response proto.Message) error {
			if response.(*ensemblev1.SampleResponse).GetProgress() == nil {
				results = append(results, response)
			}
			return nil
		}, spread)
		return must(results, err)
	}
	remote := must(work.Tasks(t.Context()))
	spread := func(ctx context.Context, tasks [][]byte, collect func(int, []byte) error) (err error) {
		for i, task := range tasks {
			err = errors.Join(err, collect(i, must(remote(ctx, task))))
		}
		return err
	}
	if want := run(1, nil); !sameMessages(run(2, nil), want) || !sameMessages(run(8, nil), want) || !sameMessages(run(1, spread), want) {
		t.Error("the responses differ")
	}
}

func TestPairs(t *testing.T) {
	client := servetest.Client(t, Service())
	type law = sdk.PairLaw
	for _, c := range []struct {
		edges   string
		model   sdk.Model
		options []sdk.Option
		want    []*law
	}{
		{"h a, h b, h c", sdk.UBCM, []sdk.Option{sdk.RowsOf("a")}, []*law{
			{Source: "a", Target: "h", Probability: 1, ExpectedWeight: 1}, {Source: "a", Target: "b"}, {Source: "a", Target: "c"},
		}},
		{"a b, b c, c d, d a", sdk.UBCM, []sdk.Option{sdk.Between(sdk.Link{Source: "c", Target: "a"})}, []*law{
			{Source: "c", Target: "a", Probability: 2.0 / 3, ExpectedWeight: 2.0 / 3, Variance: 2.0 / 9},
		}},
		{"a b 1, a c 6, a d 1, b c 2, b d 13", sdk.UMCM, nil, []*law{
			{Source: "a", Target: "b", Probability: 1, ExpectedWeight: 1},
			{Source: "a", Target: "c", Probability: 1, ExpectedWeight: 3, Variance: 6},
			{Source: "a", Target: "d", Probability: 1, ExpectedWeight: 4, Variance: 12},
			{Source: "b", Target: "c", Probability: 1, ExpectedWeight: 5, Variance: 20},
			{Source: "b", Target: "d", Probability: 1, ExpectedWeight: 10, Variance: 90},
			{Source: "c", Target: "d"},
		}},
		{"a b 3", sdk.DWCM, nil, []*law{
			{Source: "a", Target: "b", Probability: 0.75, ExpectedWeight: 3, Variance: 12}, {Source: "b", Target: "a"},
		}},
		{"a x, a y", sdk.BiCM, []sdk.Option{sdk.RowsOf("y")}, []*law{{Source: "y", Target: "a", Probability: 1, ExpectedWeight: 1}}},
	} {
		got, summary := drain(client.Pairs(t.Context(), sdk.Null(edgeList(t, c.edges), c.model), append(c.options, sdk.Tolerance(1e-9))...))
		if summary.Pairs != uint64(len(got)) || !slices.EqualFunc(got, c.want, func(a, b *law) bool {
			return a.Source == b.Source && a.Target == b.Target &&
				math.Abs(a.Probability-b.Probability)+math.Abs(a.ExpectedWeight-b.ExpectedWeight)+math.Abs(a.Variance-b.Variance) < 1e-5
		}) {
			t.Errorf("%s on %s: got %v, want %v", c.model, c.edges, got, c.want)
		}
	}
}
