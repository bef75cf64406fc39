package graphio

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"pgregory.net/rapid"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

func TestWrittenLabelsReadBack(t *testing.T) {
	label := rapid.OneOf(rapid.StringMatching(`[-=+@'"#%,;|\t\r\n <&{}aé1.\x{a0}]{1,5}`), rapid.SampledFrom([]string{"source", "target", "-1", "'-1", "sep=;"}))
	link := rapid.Custom(func(t *rapid.T) sdk.WeightedLink {
		return sdk.WeightedLink{Source: label.Draw(t, "source"), Target: label.Draw(t, "target"), Weight: rapid.Float64Min(1e-300).Draw(t, "weight")}
	})
	rapid.Check(t, func(t *rapid.T) {
		g := sdk.NewWeightedGraph(rapid.SliceOfN(link, 1, 6).Draw(t, "links"))
		g.Kind = sdk.Directed
		for _, format := range []Format{EdgeList, GraphML} {
			var out bytes.Buffer
			if err := Write(&out, g, format); err != nil {
				t.Fatal(err)
			}
			file, err := Read(bytes.NewReader(out.Bytes()), Options{Directed: true})
			if err != nil || describe(file.Graph) != describe(g) {
				t.Fatalf("%s\ngave %v, %v", &out, file, err)
			}
		}
	})
}

func TestFormulasStayText(t *testing.T) {
	guarded := []string{"=1+1", "+49", "-a", "@x", "\t=1", " =1", "'=1"}
	for i, label := range append(guarded, "-1", "'a", "a=1") {
		want := label
		if i < len(guarded) {
			want = "'" + label
		}
		if row, err := csv.NewReader(bytes.NewReader(AppendCell(nil, label))).Read(); err != nil || row[0] != want {
			t.Errorf("%q became %q (%v), want %q", label, row, err, want)
		}
	}
}

func TestGraphMLKeepsWhatAListCannot(t *testing.T) {
	g := &sdk.Graph{Kind: sdk.Bipartite, Nodes: []string{"1'"}, Edges: []*graphv1.Edge{{Source: "1", Target: "1"}, {Source: "2", Target: "1"}}}
	var out strings.Builder
	if err := Write(&out, g, GraphML); err != nil {
		t.Fatal(err)
	}
	checkReadings(t, []reading{{name: "sides that share a label", text: out.String(), want: "bipartite 1>1^ 2>1^ 1'"}})
	if err := Write(&out, &sdk.Graph{Nodes: []string{"a\x1b"}}, GraphML); err == nil {
		t.Error("a control character was written to XML")
	}
}

func TestGonum(t *testing.T) {
	for text, want := range map[string]string{
		"a b 2\nb a 2\nb c 3\nc b 3\n":             "undirected a>b:2 b>c:3",
		"a b 2\nb a 5\nb c 1\nb c 1\nc c 9\nc d 0": "undirected a>b:7 b>c:2 d",
		"a b\nb a\nb c\nb c\n":                     "undirected a>b:1 b>c:1",
		"% asym posweighted\n1 2 2\n2 1 5\n":       "directed 1>2:2 2>1:5",
		"% bip unweighted\n1 1\n":                  "bipartite 1>1^:1",
	} {
		file, err := Read(strings.NewReader(text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if g, err := ToGonum(file.Graph); err != nil || describe(FromGonum(g)) != want {
			t.Errorf("%q gave %v, %v; want %q", text, describe(FromGonum(g)), err, want)
		}
	}
	plain := simple.NewDirectedGraph()
	plain.SetEdge(plain.NewEdge(simple.Node(90), simple.Node(4)))
	if got := describe(FromGonum(plain)); got != "directed 90>4" {
		t.Errorf("got %q", got)
	}
}
