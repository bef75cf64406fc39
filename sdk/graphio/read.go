package graphio

import (
	"fmt"
	"io"
	"os"

	"github.com/graphodds/graphodds/sdk"
)

// File is a graph as it was read.
type File struct {
	// Graph has every edge of the file, repeats and self-loops included, and the kind that the file declares.
	Graph *sdk.Graph
	// Format is the format that was read.
	Format Format
	// Notes say what the reader chose or left out, such as the column that gave the weights.
	Notes []string
}

// ReadFile reads the graph in the file at path.
func ReadFile(path string, o Options) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if o.Name == "" {
		o.Name = path
	}
	return Read(file, o)
}

// Read reads a graph in any format, compressed with gzip or not. Its error is an [*Error].
func Read(r io.Reader, o Options) (*File, error) {
	file, err := read(r, &o)
	return file, inFile(o.Name, err)
}

func read(r io.Reader, o *Options) (*File, error) {
	s, err := open(r)
	if err != nil {
		return nil, err
	}
	var notes notes
	g, err := openGrid(s, o, &notes)
	if err != nil {
		return nil, err
	}
	graph, err := readEdgeList(g, o, nil, &notes)
	if err != nil {
		return nil, err
	}
	if o.Directed {
		graph.Kind = sdk.Directed
	}
	if o.Bipartite {
		graph.Kind = sdk.Bipartite
	}
	return &File{Graph: graph, Format: EdgeList, Notes: notes}, nil
}

func openSheet(*source, *Options, *notes) (rowReader, error) {
	return nil, invalid(0, "workbooks cannot be read")
}

// notes collects [File.Notes].
type notes []string

func (n *notes) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// count returns a number with its noun, in the plural if need be.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
