package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
)

// input holds the flags that say how to read a graph file.
type input struct{ cmd *cobra.Command }

func addInputFlags(cmd *cobra.Command) *input { return &input{cmd} }

// open opens a file, or standard input for "-".
func (in *input) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(in.cmd.InOrStdin()), nil
	}
	return os.Open(path)
}

// readGraph reads the graph in a file.
func (in *input) readGraph(path string) (*sdk.Graph, error) {
	file, err := in.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return in.decodeGraph(path, file)
}

// decodeGraph reads the graph in an opened file.
func (in *input) decodeGraph(string, io.Reader) (*sdk.Graph, error) {
	return nil, errors.ErrUnsupported
}
