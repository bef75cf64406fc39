package graphio

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/graphodds/graphodds/sdk"
)

const team = "Ada>Bo:2 Ada>Cy Li:3 Bo>Cy Li:1.5 Cy Li>Zoë:1200"

// describe writes a graph as its kind if it has one, its sorted edges, and its nodes without edges.
// A node of the second side has a ^.
func describe(g *sdk.Graph) string {
	name := func(node uint32) string {
		if g.SecondSide != nil && g.SecondSide[node] {
			return g.Nodes[node] + "^"
		}
		return g.Nodes[node]
	}
	var parts []string
	c, linked := g.Columns, make([]bool, len(g.Nodes))
	for e, source := range c.Sources {
		edge := name(source) + ">" + name(c.Targets[e])
		if c.Weights != nil {
			edge += fmt.Sprint(":", c.Weights[e])
		}
		parts, linked[source], linked[c.Targets[e]] = append(parts, edge), true, true
	}
	slices.Sort(parts)
	for node, isLinked := range linked {
		if !isLinked {
			parts = append(parts, name(uint32(node)))
		}
	}
	if g.Kind != 0 {
		parts = slices.Insert(parts, 0, strings.ToLower(strings.TrimPrefix(g.Kind.String(), "KIND_")))
	}
	return strings.Join(parts, " ")
}

// A reading is a file and what it should give: a description, or "! " and part of an
// error, or "? " and part of an [ErrAmbiguous], or "+ " and part of an [ErrTooLarge].
type reading struct {
	name, text, want string
	options          Options
}

func checkReadings(t *testing.T, readings []reading) {
	t.Helper()
	for _, r := range readings {
		file, err := Read(strings.NewReader(r.text), r.options)
		sentinel, fails := map[string]error{"! ": nil, "? ": ErrAmbiguous, "+ ": ErrTooLarge}[r.want[:min(len(r.want), 2)]]
		switch {
		case err == nil && describe(file.Graph) != r.want:
			t.Errorf("%s: got %.200q, want %q", r.name, describe(file.Graph), r.want)
		case err != nil && (!fails || !strings.Contains(err.Error(), r.want[2:]) || sentinel != nil && !errors.Is(err, sentinel)):
			t.Errorf("%s: got the error %q, want %q", r.name, err, r.want)
		}
	}
}

func sample(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestEveryFormatAsSavedAnywhere(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	changes := map[string]func(string) string{
		"as is":        func(text string) string { return text },
		"BOM":          func(text string) string { return "\ufeff" + text },
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
		"CRLF":         strings.NewReplacer("\n", "\r\n").Replace,
		"CR CR LF":     strings.NewReplacer("\n", "\r\r\n").Replace,
		"CR":           strings.NewReplacer("\n", "\r").Replace,
		"blank lines":  strings.NewReplacer("\n", "\n \n\n").Replace,
		"no last line": strings.TrimSpace,
		"loose accent": strings.NewReplacer("ë", "e\u0308").Replace,
		"gzip":         gzipped,
	}
	for name, want := range map[string]string{
		"team.txt": "Ada>Bo Ada>Cy Bo>Cy Cy>Zoë", "team.csv": team, "team-matrix.csv": team, "numbered.mtx": "undirected 2>1:2 3>1:3 3>2:1.5 4>3:1200",
		"team.graphml": "undirected " + team, "team.gexf": "undirected " + team, "team.gml": "undirected " + team,
		"team.net": "undirected " + team, "team.dot": "undirected " + team, "team.json": "undirected " + team,
	} {
		text := sample(t, name)
		for change, apply := range changes {
			checkReadings(t, []reading{{name: name + ", " + change, text: apply(text), want: want}})
		}
		// The padding puts each byte of the file in turn on the edge of a buffer.
		for padding := 32<<10 - len(text); padding < 32<<10 && name == "team.csv"; padding++ {
			checkReadings(t, []reading{{name: fmt.Sprint("padding ", padding), text: strings.Repeat(" ", padding) + text, want: want}})
		}
		if file, err := Read(iotest.OneByteReader(strings.NewReader(text)), Options{}); err != nil || describe(file.Graph) != want {
			t.Errorf("%s, a byte at a time: %v, %v", name, file, err)
		}
	}
}

func TestBytesThatAreNotText(t *testing.T) {
	long := strings.Repeat("a b\n", 100_000)
	zipped := gzipped(long)
	checkReadings(t, []reading{
		{name: "empty", want: "! the file is empty"},
		{name: "only a BOM", text: "\ufeff\r\n", want: "! the file is empty"},
		{name: "only comments", text: "# nothing\n", want: "! empty"},
		{name: "Latin-1", text: "a,b\nb,Zo\xeb\n", want: "! line 2: the text is not UTF-8"},
		{name: "Latin-1 after a BOM", text: "\ufeffa,b\rb,Zo\xeb\r", want: "! line 2: the text is not UTF-8"},
		{name: "Latin-1 far down", text: long + "Zo\xeb b\n", want: "! line 100001: the text is not UTF-8"},
		{name: "UTF-16 without a BOM", text: "a\x00,\x00b\x00", want: "! line 1: there is a NUL"},
		{name: "gzip cut short", text: zipped[:len(zipped)-20], want: "! cut short"},
		{name: "old Excel", text: "\xd0\xcf\x11\xe0\xa1\xb1", want: "! save it as plain xlsx"},
	})
	failure := errors.New("the disk failed")
	if _, err := Read(iotest.ErrReader(failure), Options{Name: "g.csv"}); !errors.Is(err, failure) || err.Error() != "g.csv: the disk failed" {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	nodes := strings.Join(numbered("n", 2000), " ")
	var attributes strings.Builder
	for _, name := range numbered("k", maxAttributes+1) {
		fmt.Fprintf(&attributes, "node [ id %s %s 1 ] ", name, name)
	}
	checkReadings(t, []reading{
		{name: "label", text: "a b\nb " + strings.Repeat("x", maxLabelBytes+1), want: "+ line 2: the label"},
		{name: "columns", text: "a,b\n" + strings.Repeat(",", maxColumns), options: Options{Delimiter: ','}, want: "+ line 2: the row has more than"},
		{name: "Pajek nodes", text: "*Vertices 2000000000\n", want: "+ line 1: 2000000000 nodes"},
		{name: "matrix nodes", text: "%%MatrixMarket matrix coordinate pattern general\n900000000 900000000 0\n", want: "+ line 2: 900000000 nodes"},
		{name: "XML depth", text: "<graphml>" + strings.Repeat("<a>", 100), want: "+ nested"},
		{name: "GML depth", text: "graph [ " + strings.Repeat("a [ ", 100), want: "+ nested"},
		{name: "DOT depth", text: "graph {" + strings.Repeat("{", 100) + strings.Repeat("}", 101), want: "+ nested"},
		{name: "DOT steps", text: "graph {" + strings.Repeat("{", maxDOTSteps), want: "+ subgraphs"},
		{name: "DOT product", text: "graph { {" + nodes + "} -- {" + nodes + "} }", want: "+ may imply"},
		{name: "JSON depth", text: `{"a":` + strings.Repeat("[", 20_000), want: "! depth"},
		{name: "attributes", text: "graph [ " + attributes.String() + "]", want: "+ attributes"},
		{name: "entities", text: `<!DOCTYPE g [<!ENTITY e "x">]><graphml><graph><node id="&e;"/></graph></graphml>`, want: "! entity"},
	})
	if testing.Short() {
		return
	}
	checkReadings(t, []reading{
		{name: "line", text: "a b\n" + strings.Repeat("x", maxLineBytes), want: "+ line 2: the line is longer"},
		{name: "DOT bomb", text: gzipped("graph {" + strings.Repeat("a;", freeExpansion)), want: "+ expands more than 20 times"},
		{name: "full matrix", text: gzipped(strings.Repeat(strings.Repeat("1,", 2000)+"\n", 2000)), want: "+ expands"},
		{name: "sparse matrix", text: gzipped(strings.Repeat(strings.Repeat("0,", 2000)+"\n", 2000)), want: strings.Join(numbered("", 2000), " ")},
		{name: "gzip bomb", text: strings.Repeat(gzipped("a b"+strings.Repeat(" ", 1<<20)+"\n"), 100), want: "+ expands"},
	})
}
