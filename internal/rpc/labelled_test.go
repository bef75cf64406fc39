package rpc_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// Requests are whole, merged from two, or damaged in one byte.
func TestEdgesMeanTheSameAsColumns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	label := func() string { return []string{"a", "b", "7", "é", "a label of some length"}[random.IntN(5)] }
	encode := func() []byte {
		g := &graphv1.Graph{Kind: graphv1.Kind(random.IntN(4))}
		for range random.IntN(3) {
			g.Nodes, g.SecondSide = append(g.Nodes, label()), append(g.SecondSide, random.IntN(2) == 0)
		}
		for range random.IntN(5) {
			g.Edges = append(g.Edges, &graphv1.Edge{Source: label(), Target: label(), Weight: []*float64{nil, nil, new(0.0), new(2.5)}[random.IntN(4)]})
		}
		if random.IntN(10) == 0 {
			g.Columns = &graphv1.EdgeColumns{Sources: make([]uint32, random.IntN(2))}
		}
		data, err := proto.Marshal(&ensemblev1.FitRequest{Graph: g, Model: ensemblev1.Model_MODEL_UBCM})
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	meaning := func(unmarshal func([]byte, proto.Message) error, data []byte) (text string, edges int) {
		request := &ensemblev1.FitRequest{}
		if err := unmarshal(data, request); err != nil {
			return err.Error(), 0
		}
		in, err := rpc.GraphInput(request.GetGraph())
		edges, request.Graph = len(request.GetGraph().GetEdges()), nil
		return fmt.Sprintf("%#v %v %v", in, err, request), edges
	}
	converted := 0
	for range 20_000 {
		data := encode()
		switch random.IntN(4) {
		case 0:
			data = append(data, encode()...)
		case 1:
			data = append([]byte{0x10, 0x02}, data...) // the model, before the graph
		case 2:
			data[random.IntN(len(data))] = byte(random.IntN(1 << random.IntN(9)))
		}
		want, given := meaning(rpc.Unmarshal, data)
		got, left := meaning(rpc.UnmarshalRequest, data)
		if got != want {
			t.Fatalf("%q is %s, want %s", data, got, want)
		}
		if left < given {
			converted++
		}
	}
	if converted < 5000 {
		t.Errorf("only %d requests became columns", converted)
	}
}
