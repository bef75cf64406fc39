package graphio

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/xuri/excelize/v2"
)

// A template is the text of a file around its nodes and edges. Head is given
// the two counts, node a number, and edge two numbers and a weight.
type template struct{ head, node, middle, edge, tail string }

func (t template) file(edges int) []byte {
	nodes, random := edges/10, rand.New(rand.NewPCG(1, 2))
	var data []byte
	if t.head != "" {
		data = fmt.Appendf(data, t.head, nodes, edges)
	}
	for i := 1; i <= nodes && t.node != ""; i++ {
		data = fmt.Appendf(data, t.node, i)
	}
	data = append(data, t.middle...)
	for range edges {
		data = fmt.Appendf(data, t.edge, 1+random.IntN(nodes), 1+random.IntN(nodes), 1+random.IntN(99))
	}
	return append(data, t.tail...)
}

// matrixFile has about one cell in ten filled.
func matrixFile(edges int) (data []byte) {
	nodes, random := int(math.Sqrt(10*float64(edges))), rand.New(rand.NewPCG(1, 2))
	for range nodes {
		for range nodes {
			data = append(data, "1000000000"[random.IntN(10)], ',')
		}
		data[len(data)-1] = '\n'
	}
	return data
}

func workbookFile(edges int) []byte {
	book, random := excelize.NewFile(), rand.New(rand.NewPCG(1, 2))
	defer book.Close()
	sheet, _ := book.NewStreamWriter("Sheet1")
	for row := range edges {
		_ = sheet.SetRow(fmt.Sprint("A", row+1), []any{random.IntN(edges / 10), random.IntN(edges / 10), 1 + random.IntN(99)})
	}
	_ = sheet.Flush()
	data, _ := book.WriteToBuffer()
	return data.Bytes()
}

// BenchmarkRead reads each format at two sizes, with ten edges for each node. Equal times per edge mean linear time.
func BenchmarkRead(b *testing.B) {
	numbers := template{edge: "%[1]d\t%[2]d\n"}
	for _, format := range []struct {
		name  string
		edges int
		file  func(edges int) []byte
	}{
		{"edges/numbers", 1e7, numbers.file},
		{"edges/names", 1e7, template{edge: "n%d,n%d,%d.5\n"}.file},
		{"edges/addresses", 1e7, template{edge: "user%[1]d@example.org,user%[2]d@example.org\n"}.file},
		{"edges/gzip", 1e6, func(edges int) []byte { return []byte(gzipped(string(numbers.file(edges)))) }},
		{"adjlist", 1e6, adjacencyListFile},
		{"matrix", 1e6, matrixFile},
		{"mtx", 1e6, template{head: "%%%%MatrixMarket matrix coordinate integer general\n%[1]d %[1]d %[2]d\n", edge: "%d %d %d\n"}.file},
		{"pajek", 1e6, template{"*Vertices %[1]d\n", "%[1]d \"n%[1]d\"\n", "*Arcs\n", "%d %d %d\n", ""}.file},
		{"gml", 1e6, template{"graph [ size %[1]d\n", "node [ id %[1]d label \"n%[1]d\" ]\n", "", "edge [ source %d target %d value %d ]\n", "]"}.file},
		{"graphml", 2e5, template{`<graphml><key id="w" for="edge" attr.name="weight"/><graph id="%[1]d">`, "<node id=\"n%d\"/>\n", "",
			"<edge source=\"n%d\" target=\"n%d\"><data key=\"w\">%d</data></edge>\n", "</graph></graphml>"}.file},
		{"gexf", 2e5, template{`<gexf><graph><nodes count="%[1]d">`, "<node id=\"%[1]d\" label=\"n%[1]d\"/>\n", "</nodes><edges>",
			"<edge source=\"%d\" target=\"%d\" weight=\"%d\"/>\n", "</edges></graph></gexf>"}.file},
		{"json", 2e5, template{`{"size":%[1]d,"nodes":[{"id":0}`, ",\n{\"id\":%d}", `],"links":[{"source":0,"target":1}`,
			",\n{\"source\":%d,\"target\":%d,\"weight\":%d}", "]}"}.file},
		{"dot", 2e5, template{head: "digraph g%[1]d {\n", edge: "n%d -> n%d [weight=%d]\n", tail: "}"}.file},
		{"xlsx", 1e5, workbookFile},
	} {
		for _, edges := range []int{format.edges / 10, format.edges} {
			b.Run(fmt.Sprint(format.name, "/", edges), func(b *testing.B) {
				data := format.file(edges)
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					if _, err := Read(bytes.NewReader(data), Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(edges), "ns/edge")
			})
		}
	}
}

// adjacencyListFile gives each node ten neighbours.
func adjacencyListFile(edges int) []byte {
	text, nodes := []byte("#\n# GMT Sat Jan  2 09:00:00 2027\n#"), edges/10
	for e := range edges {
		if e%10 == 0 {
			text = fmt.Appendf(text, "\n%d", e/10)
		}
		text = fmt.Appendf(text, " %d", e*7919%nodes)
	}
	return text
}
