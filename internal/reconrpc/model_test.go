package reconrpc_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph/graphtest"
	"github.com/graphodds/graphodds/internal/reconrpc"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
	"github.com/graphodds/graphodds/sdk/sealed"
)

// quickly returns the options of a short, repeatable training.
func quickly(predictor sdk.Predictor, more ...sdk.Option) []sdk.Option {
	if predictor != sdk.ResourceAllocation {
		more = append(more, sdk.MaxRounds(2))
	}
	return append(more, sdk.Using(predictor), sdk.Seed(1))
}

// plantedGraph has three groups, and the labels n0, n1 and so on.
func plantedGraph(tb testing.TB, shape string, nodes int, seed uint64) *sdk.Graph {
	tb.Helper()
	g := graphtest.Planted{Shape: graphtest.Shapes[shape], Nodes: nodes, Groups: 3, Inside: 18 / float64(nodes), Outside: 1 / float64(nodes)}.Draw(tb, seed)
	message := &sdk.Graph{Kind: rpc.GraphKind(g.Directed, g.Bipartite()), SecondSide: g.Second}
	for i := range nodes {
		message.Nodes = append(message.Nodes, fmt.Sprint("n", i))
	}
	for e := range g.Edges() {
		message.Edges = append(message.Edges, &graphv1.Edge{Source: message.Nodes[e.Source], Target: message.Nodes[e.Target]})
	}
	return message
}

func link(source, target string) sdk.Link { return sdk.Link{Source: source, Target: target} }

func file(model *sdk.LinkModel) []byte {
	var data bytes.Buffer
	if err := sdk.WriteLinkModel(&data, model); err != nil {
		panic(err)
	}
	return data.Bytes()
}

func reasonOf(err error) string {
	if failure, ok := errors.AsType[*sdk.Error](err); ok {
		return failure.Reason
	}
	return fmt.Sprint(err)
}

func TestASavedModelGivesTheRowsOfTraining(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	for shape := range graphtest.Shapes {
		graph := plantedGraph(t, shape, 30, 1)
		for _, predictor := range sdk.AllPredictors() {
			for q, query := range []sdk.Option{sdk.Top(7), sdk.AllPairs(), sdk.ForEveryNode()} {
				if testing.Short() && q > 0 {
					break
				}
				trained := must(client.Links(t.Context(), graph, quickly(predictor, query, sdk.KeepModel(), sdk.WithOverview())...))
				model := must(sdk.ReadLinkModel(bytes.NewReader(file(trained.Model))))
				asked := must(client.QueryLinks(t.Context(), model, query, sdk.WithOverview()))
				asked.Summary.ModelId = model.ID()
				if len(asked.Rows) == 0 || !slices.Equal(asked.Rows, trained.Rows) || !proto.Equal(asked.Summary, trained.Summary) ||
					!proto.Equal(asked.Overview, trained.Overview) || !slices.Equal(asked.Groups, trained.Groups) {
					t.Errorf("%s, %v, query %d: the model gave\n%v\nand training\n%v", shape, predictor, q, asked, trained)
				}
			}
		}
	}
}

func TestASavedModelHoldsItsEvidence(t *testing.T) {
	client, graph := servetest.Client(t, reconrpc.Service()), plantedGraph(t, "undirected", 40, 3)
	column := func(name string, count int, value func(i int) int) *sdk.Attribute {
		values := make([]float64, count)
		for i := range values {
			values[i] = float64(value(i))
		}
		return sdk.NumericAttribute(name, values)
	}
	graph.NodeAttributes = []*sdk.Attribute{column("team", 40, func(i int) int { return i % 3 })}
	graph.EdgeAttributes = []*sdk.Attribute{
		column("seen", len(graph.Edges), func(i int) int { return i % 4 }), column("day", len(graph.Edges), func(i int) int { return i * 7 % 50 }),
	}
	for about, known := range map[string][]sdk.Option{
		"rates and an attribute": {sdk.ErrorRate(0.1), sdk.LearnFrom("team")},
		"trials":                 {sdk.Positives("seen"), sdk.Trials(3)},
		"tested nodes":           {sdk.Tested(graph.Nodes[:39]...), sdk.ErrorRate(0.1)},
		"times":                  {sdk.Time("day")},
	} {
		// The model is trained for no rows, and the call that it is compared with for these.
		model := must(client.TrainLinks(t.Context(), graph, quickly(sdk.Stacked, known...)...))
		trained := must(client.Links(t.Context(), graph, quickly(sdk.Stacked, append(known, sdk.Top(9))...)...)).Rows
		asked := must(client.QueryLinks(t.Context(), model, sdk.Top(9))).Rows
		if !slices.Equal(asked, trained) || asked[0].HasErrorProbability == (about == "times") {
			t.Errorf("%s: the model gave\n%v\nand training\n%v", about, asked, trained)
		}
		added := link(asked[0].Source, asked[0].Target)
		row := must(client.QueryLinks(t.Context(), model, sdk.Added(added), sdk.ScorePairs(added))).Rows[0]
		if !row.Observed || !(row.ErrorProbability >= 0 && row.ErrorProbability <= 1) {
			t.Errorf("%s: an added link gave %+v", about, row)
		}
	}
}

// bestOf selects a node's list from the rows of all pairs.
func bestOf(all []sdk.ScoredLink, node string, directed bool, k int, excluded ...string) (list []float64) {
	for _, row := range all {
		if row.Target == node && !directed {
			row.Source, row.Target = row.Target, row.Source
		}
		if row.Source == node && !row.Observed && !slices.Contains(excluded, row.Target) {
			list = append(list, row.Score)
		}
	}
	slices.SortFunc(list, func(a, b float64) int { return cmp.Compare(b, a) })
	return list[:k]
}

func scores(rows []sdk.ScoredLink) (list []float64) {
	for _, row := range rows {
		list = append(list, row.Score)
	}
	return list
}

func TestANodesListIsTheBestOfItsPairs(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	for shape := range graphtest.Shapes {
		for _, predictor := range sdk.AllPredictors() {
			model := must(client.TrainLinks(t.Context(), plantedGraph(t, shape, 40, 2), quickly(predictor)...))
			ask := func(options ...sdk.Option) []sdk.ScoredLink {
				return must(client.QueryLinks(t.Context(), model, options...)).Rows
			}
			all, directed := ask(sdk.AllPairs()), shape == "directed"
			for i, list := range slices.Collect(slices.Chunk(ask(sdk.ForEveryNode(), sdk.Top(3)), 3)) {
				node := fmt.Sprint("n", i)
				if want := bestOf(all, node, directed, 3); !slices.Equal(scores(list), want) || list[0].Source != node || list[2].Source != node {
					t.Errorf("%s, %v: %s got %v, want the scores %v", shape, predictor, node, list, want)
				}
			}
			first := ask(sdk.ForNodes("n35"), sdk.Top(1))[0]
			excluded := link(first.Target, "n35")
			if directed {
				excluded = link("n35", first.Target)
			}
			rest := ask(sdk.ForNodes("n35"), sdk.Top(3), sdk.Exclude(excluded, link("n35", "nobody")))
			if want := bestOf(all, "n35", directed, 3, first.Target); !slices.Equal(scores(rest), want) || rest[0].Target == first.Target {
				t.Errorf("%s, %v: without %s got %v, want the scores %v", shape, predictor, first.Target, rest, want)
			}
			top := ask(sdk.Top(4))
			shifted := ask(sdk.Top(3), sdk.Exclude(link(top[0].Source, top[0].Target), link(top[4].Source, top[4].Target)))
			if !slices.Equal(shifted, slices.Concat(top[1:4], top[5:])) {
				t.Errorf("%s, %v: without the first of %v got %v", shape, predictor, top, shifted)
			}
		}
	}
}

func TestAnUnknownNodeFailsOnlyItsOwnRow(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	model := must(client.TrainLinks(t.Context(), cliques(), sdk.Using(sdk.ResourceAllocation)))
	describe := func(options ...sdk.Option) string {
		var rows []string
		for _, row := range must(client.QueryLinks(t.Context(), model, options...)).Rows {
			if math.IsNaN(row.Score) != (row.Err != nil) {
				t.Errorf("got %+v", row)
			}
			rows = append(rows, name(row)+row.Err.GetReason())
		}
		return strings.Join(rows, " ")
	}
	long := strings.Repeat("x", 2<<20)
	got := describe(sdk.ScorePairs(link("?", "a"), link("a", "b"), link("a", "a"), link("f", "u"), link(long, "c")))
	if want := "?aUNKNOWN_NODE ab aaINVALID_PAIR fu cUNKNOWN_NODE"; got != want {
		t.Errorf("pairs gave %q, want %q", got, want)
	}
	if got, want := describe(sdk.ForNodes("?", "a", "!", "b", "#"), sdk.Top(1)), "?UNKNOWN_NODE ab !UNKNOWN_NODE ba #UNKNOWN_NODE"; got != want {
		t.Errorf("nodes gave %q, want %q", got, want)
	}
	if got := describe(sdk.ForNodes("?")); got != "?UNKNOWN_NODE" {
		t.Errorf("one unknown node gave %q", got)
	}
}

func TestChangedLinksCountInOneQueryAlone(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	changes := []sdk.Option{sdk.AllPairs(), sdk.Added(link("b", "a"), link("a", "c"), link("a", "new")), sdk.Removed(link("u", "f"), link("x", "y"))}
	changed := cliques()
	changed.Nodes = strings.Split("acdefbuvwxyz", "")
	changed.Edges = slices.DeleteFunc(append(changed.Edges, &graphv1.Edge{Source: "a", Target: "b"}), func(e *graphv1.Edge) bool {
		return e.Source+e.Target == "fu" || e.Source+e.Target == "xy"
	})
	truth := must(client.Links(t.Context(), changed, sdk.Using(sdk.ResourceAllocation), sdk.AllPairs())).Rows
	for _, predictor := range sdk.AllPredictors() {
		model := must(client.TrainLinks(t.Context(), cliques(), quickly(predictor)...))
		before := must(client.QueryLinks(t.Context(), model, sdk.AllPairs())).Rows
		result := must(client.QueryLinks(t.Context(), model, changes...))
		sameLinks := slices.EqualFunc(result.Rows, truth, func(a, b sdk.ScoredLink) bool { return name(a) == name(b) && a.Observed == b.Observed })
		// The baseline learns nothing, so it must equal training again.
		if !sameLinks || result.Summary.GetIgnoredChanges() != 1 || slices.Equal(scores(result.Rows), scores(before)) ||
			predictor == sdk.ResourceAllocation && !slices.Equal(result.Rows, truth) {
			t.Errorf("%v: got %v", predictor, result)
		}
		for _, query := range []sdk.Option{sdk.ForNodes("x"), sdk.Top(1)} {
			if best := must(client.QueryLinks(t.Context(), model, append(changes[1:], query)...)).Rows[0]; name(best) != "xy" {
				t.Errorf("%v: the likeliest missing link is %+v", predictor, best)
			}
		}
		if after := must(client.QueryLinks(t.Context(), model, sdk.AllPairs())).Rows; !slices.Equal(after, before) {
			t.Errorf("%v: the changes stayed in the model", predictor)
		}
	}
}

func TestAWarmStartFollowsLabels(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	// The nodes come in another order, z is gone and q is new.
	today := parse(sdk.Undirected, "uv uw ux uy uq vw vx vy vq wx wy wq xy xq yq fu ac ad ae af bc bd be bf cd ce cf de df ef")
	for _, predictor := range sdk.AllPredictors() {
		earlier := must(client.TrainLinks(t.Context(), cliques(), quickly(predictor)...))
		result, err := client.Links(t.Context(), today, quickly(predictor, sdk.WarmStartFrom(earlier), sdk.ForNodes("a"), sdk.Top(1))...)
		if predictor == sdk.ResourceAllocation {
			if reasonOf(err) != fault.InvalidSetting {
				t.Errorf("the baseline learns nothing, but gave %v", err)
			}
			continue
		}
		if predictor == sdk.Stacked {
			if named := must(client.Links(t.Context(), today, sdk.WarmStartFrom(earlier))).Summary.GetMethod(); named != predictor {
				t.Errorf("with no method named, training used %v", named)
			}
		}
		cold := must(client.Links(t.Context(), today, quickly(predictor, sdk.ForNodes("a"), sdk.Top(1))...))
		if err != nil || name(result.Rows[0]) != "ab" || result.Rows[0] == cold.Rows[0] {
			t.Errorf("%v: got %v, %v, and from cold %v", predictor, result, err, cold.Rows)
		}
		for _, other := range []*sdk.Graph{parse(sdk.Directed, "ab bc"), parse(sdk.Undirected, "12 23")} {
			if _, err := client.Links(t.Context(), other, quickly(predictor, sdk.WarmStartFrom(earlier))...); !errors.Is(err, sdk.ErrInvalidArgument) {
				t.Errorf("%v: an unlike graph gave %v", predictor, err)
			}
		}
	}
}

func TestQueriesThatMakeNoSenseAreRefused(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	model := must(client.TrainLinks(t.Context(), cliques(), sdk.Using(sdk.ResourceAllocation)))
	ab := link("a", "b")
	for want, call := range map[string]*sdk.Call{
		"`sampling`":    sdk.QueryLinksCall(model, sdk.Chains(4)),
		"`save`":        sdk.QueryLinksCall(model, sdk.KeepModel()),
		"`method`":      sdk.QueryLinksCall(model, sdk.Using(sdk.Stacked)),
		"Seed":          sdk.QueryLinksCall(model, sdk.Seed(1)),
		"nil":           sdk.QueryLinksCall(nil),
		"only one":      sdk.QueryLinksCall(model, sdk.ForNodes("a"), sdk.ScorePairs(ab)),
		"`exclude`":     sdk.QueryLinksCall(model, sdk.AllPairs(), sdk.Exclude(ab)),
		"in both":       sdk.QueryLinksCall(model, sdk.Added(ab), sdk.Removed(link("b", "a"))),
		"at most 1000":  sdk.QueryLinksCall(model, sdk.Added(slices.Repeat([]sdk.Link{ab}, 1001)...)),
		"trained model": sdk.LinksCall(cliques(), sdk.Added(ab)),
		"no node":       sdk.LinksCall(cliques(), sdk.ForNodes("?")),
		"`warm_start`":  sdk.LinksCall(cliques(), sdk.Using(sdk.Stacked), sdk.WarmStartFrom(model)),
	} {
		if _, err := client.Start(t.Context(), call).Links(); !errors.Is(err, sdk.ErrInvalidArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %s", err, want)
		}
	}
}

func TestLoadingAsksForTheMemoryOfTheBlockTables(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	model := must(client.TrainLinks(t.Context(), plantedGraph(t, "undirected", 60, 1), quickly(sdk.SBM)...))
	var asked int64
	ctx := cost.WithRefiner(t.Context(), func(_ context.Context, estimate cost.Estimate) error {
		asked = max(asked, estimate.Memory)
		return nil
	})
	_, _, err := reconrpc.Load(cost.Track(ctx, cost.Estimate{}), file(model))
	inACall := asked
	asked = 0
	if _, _, again := reconrpc.Load(ctx, file(model)); err != nil || again != nil || asked != inACall {
		t.Errorf("loading asked for %d bytes, and within a call for %d: %v, %v", asked, inACall, err, again)
	}
}

func TestADamagedOrNewerModelIsRefused(t *testing.T) {
	client := servetest.Client(t, reconrpc.Service())
	data := file(must(client.TrainLinks(t.Context(), cliques(), sdk.Using(sdk.ResourceAllocation))))
	refused := func(damaged []byte) string {
		_, _, err := reconrpc.Load(t.Context(), damaged)
		if _, readErr := sdk.ReadLinkModel(bytes.NewReader(damaged)); rpc.Reason(rpc.Status(err)) != fault.InvalidLinkModel || !errors.Is(readErr, sdk.ErrLinkModelFile) {
			t.Fatalf("%q: got %v and %v", damaged, err, readErr)
		}
		return err.Error()
	}
	for at := range data {
		changed := slices.Clone(data)
		changed[at] ^= 0x10
		refused(data[:at])
		refused(changed)
	}
	if got := refused(bytes.Replace(data, []byte("links 1\n"), []byte("links 2\n"), 1)); !strings.Contains(got, "upgrade") {
		t.Errorf("a later version: got %s", got)
	}
	for about, damage := range map[string]func(*reconv1.SavedLinkModel){
		"no graph":         func(m *reconv1.SavedLinkModel) { m.Training.Graph = nil },
		"an unknown node":  func(m *reconv1.SavedLinkModel) { m.Training.Graph.Columns.Targets[0] = 99 },
		"a later method":   func(m *reconv1.SavedLinkModel) { m.Training.Method = 99 },
		"a later field":    func(m *reconv1.SavedLinkModel) { m.Training.ProtoReflect().SetUnknown([]byte{0xf8, 7, 1}) },
		"a short grouping": func(m *reconv1.SavedLinkModel) { m.Partition = []uint32{1} },
		"a ragged trace":   func(m *reconv1.SavedLinkModel) { m.Traces = []*reconv1.Trace{{Sweeps: []uint64{1}}} },
	} {
		saved := &reconv1.SavedLinkModel{}
		if err := proto.Unmarshal(must(sealed.LinkModel.Open(data)), saved); err != nil {
			t.Fatal(err)
		}
		damage(saved)
		model := must(sdk.ReadLinkModel(bytes.NewReader(must(sealed.LinkModel.Seal(saved)))))
		if _, err := client.QueryLinks(t.Context(), model); reasonOf(err) != fault.InvalidLinkModel {
			t.Errorf("%s: got %v", about, err)
		}
	}
}

// FuzzLinkModel gives each input a right checksum. What loads must answer every kind of query.
func FuzzLinkModel(f *testing.F) {
	client := servetest.Client(f, reconrpc.Service())
	for _, predictor := range sdk.AllPredictors() {
		for _, graph := range []*sdk.Graph{parse(sdk.Directed, "ab bc ca cd db"), parse(sdk.Bipartite, "ab ad cb cf ef")} {
			f.Add(must(sealed.LinkModel.Open(file(must(client.TrainLinks(f.Context(), graph, quickly(predictor)...))))))
		}
	}
	method := reconrpc.Service().Method(reconv1.ReconService_Links_FullMethodName)
	f.Fuzz(func(t *testing.T, body []byte) {
		data := binary.BigEndian.AppendUint32(append([]byte(sealed.LinkModelPrefix+"1\n"), body...), crc32.ChecksumIEEE(body))
		ctx := cost.WithRefiner(t.Context(), func(_ context.Context, e cost.Estimate) error {
			if e.Memory < 0 || e.Memory > 128<<20 || e.Nodes > 1000 {
				return fault.TooLargef(fault.MemoryLimit, "too large to try")
			}
			return nil
		})
		pairs := []*graphv1.NodePair{{Source: "a", Target: "f"}, {Source: "a", Target: "d"}}
		for _, request := range []*reconv1.LinksRequest{
			{Model: data, Overview: true}, {Model: data, PerNode: true, Added: pairs}, {Model: data, Pairs: pairs},
		} {
			work, err := method.Prepare(request)
			if err == nil {
				err = work.Run(ctx, func(proto.Message) error { return nil }, nil)
			}
			if code := rpc.Status(err).Code(); code != codes.OK && code != codes.InvalidArgument && code != codes.ResourceExhausted {
				t.Fatal(err)
			}
		}
	})
}
