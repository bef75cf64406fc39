package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/graphodds/graphodds/sdk"
	"github.com/graphodds/graphodds/sdk/graphio"
)

func TestFormats(t *testing.T) {
	for format, want := range map[Format]string{
		CSV: "node,x,n,ok\n'=1+1,0.1,3,true\n\"a\x1b[2J\n\",-Inf,,false\n日本,1e+300,-1,\n",
		TSV: "node\tx\tn\tok\n'=1+1\t0.1\t3\ttrue\n\"a\x1b[2J\n\"\t-Inf\t\tfalse\n日本\t1e+300\t-1\t\n",
		Text: `node        x       n   ok
=1+1        0.1     3   true
a\x1b[2J\n  -Inf        false
日本        1e+300  -1
`,
		JSON: `{"rows":[
{"node":"=1+1","x":0.1,"n":3,"ok":true},
{"node":"a\u001b[2J\n","x":"-Inf","n":null,"ok":false},
{"node":"日本","x":1e+300,"n":-1,"ok":null}
],"summary":{"seed":"1","n":2}}
`,
	} {
		var out bytes.Buffer
		w := New(&out, format, 2, nil, "node", "x", "n", "ok")
		err := errors.Join(
			w.Text("=1+1").Float(0.1).Int(3).Bool(true).EndRow(),
			w.Text("a\x1b[2J\n").Float(math.Inf(-1)).Blank().Bool(false).EndRow(),
			w.Text("日本").Float(1e300).Float(-1).EndRow())
		if out.Len() > 0 {
			t.Errorf("%s: wrote %q before the end of a short table", format, &out)
		}
		if err := errors.Join(err, w.Close([]byte(`{"seed":"1",  "n": 2}`))); err != nil || out.String() != want {
			t.Errorf("%s: got %v and\n%s\nwant\n%s", format, err, &out, want)
		}
	}
}

func TestLongTablesStream(t *testing.T) {
	const rows = 50_000
	for _, format := range []Format{Text, CSV, JSON} {
		var out bytes.Buffer
		w := New(&out, format, 2, nil, "node", "n")
		for i := range int64(rows) {
			if err := w.Text("some node").Int(i).EndRow(); err != nil {
				t.Fatal(err)
			}
		}
		early := out.Len()
		if err := w.Close(nil); err != nil || 2*early < out.Len() || strings.Count(out.String(), "some node") != rows {
			t.Errorf("%s: %v; %d of %d bytes came before the end", format, err, early, out.Len())
		}
		if format == JSON && !json.Valid(out.Bytes()) {
			t.Error("the JSON is not valid")
		}
		for i, number := range regexp.MustCompile(`\d+`).FindAllString(out.String(), -1) {
			if number != strconv.Itoa(i) {
				t.Fatalf("%s: row %d holds %s", format, i, number)
			}
		}
	}
}

func TestGraphMLKeepsNodesSidesAndScores(t *testing.T) {
	nodes := &sdk.Graph{Nodes: []string{"a", "<b>", "a", "alone"}, SecondSide: []bool{false, false, true, true}}
	var out bytes.Buffer
	w := New(&out, GraphML, 2, nodes, "sample", "source", "target", "score", "p")
	if err := errors.Join(
		w.Int(0).Text("a").Text("a").Float(1).Float(math.Inf(1)).EndRow(),
		w.Int(0).Text("<b>").Text("a").Float(0.25).Blank().EndRow(), w.Close(nil)); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), `attr.name="score" attr.type="double"`) || !strings.Contains(out.String(), ">Infinity<") {
		t.Errorf("got %s", &out)
	}
	file, err := graphio.Read(&out, graphio.Options{Weight: "score"})
	if err != nil {
		t.Fatal(err)
	}
	g, c := file.Graph, file.Graph.Columns
	if !slices.Equal(g.Nodes, nodes.Nodes) || !slices.Equal(g.SecondSide, nodes.SecondSide) ||
		!slices.Equal(c.Targets, []uint32{2, 2}) || !slices.Equal(c.Weights, []float64{1, 0.25}) {
		t.Errorf("read back %v", g)
	}
	if err := New(&out, GraphML, 2, nil, "node").Text("a").EndRow(); !errors.Is(err, ErrNoGraph) {
		t.Errorf("a table of nodes gave %v", err)
	}
}

func BenchmarkRow(b *testing.B) {
	nodes := &sdk.Graph{}
	for i := range 1000 {
		nodes.Nodes = append(nodes.Nodes, "node"+strconv.Itoa(i))
	}
	for _, format := range []Format{CSV, JSON, Text, GraphML} {
		b.Run(string(format), func(b *testing.B) {
			w := New(io.Discard, format, 2, nodes, "source", "target", "observed", "score", "std_error")
			for i := 0; b.Loop(); i++ {
				score := 1 / float64(i+3)
				if err := w.Text(nodes.Nodes[i%1000]).Text(nodes.Nodes[i%997]).Bool(i%2 == 0).Float(score).Float(score / 7).EndRow(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestOnlyTheTerminalsTableIsRounded(t *testing.T) {
	for value, want := range map[float64]string{
		2.0 / 3: "0.6667", -1053.6789: "-1053.7", 1.2345678e-54: "1.235e-54", 0.99999: "1.0", 999.97: "1000.0", 123456789: "123456789", 0.002: "0.002",
	} {
		for format, want := range map[Format]string{Text: want, CSV: string(graphio.AppendNumber(nil, value))} {
			var out bytes.Buffer
			w := New(&out, format, 2, nil, "x")
			if err := errors.Join(w.Float(value).EndRow(), w.Close(nil)); err != nil || out.String() != "x\n"+want+"\n" {
				t.Errorf("%v as %s: got %q and %v, want %s", value, format, &out, err, want)
			}
		}
	}
}
