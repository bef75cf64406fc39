package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
)

// graphSource reads a FILE that is a graph, a saved fit or a link model.
type graphSource struct {
	*input
	layout flagGroup
	// slice, if set, is read in place of the file. See [panel].
	slice *sdk.Graph
}

func addGraphSource(cmd *cobra.Command) *graphSource {
	s := &graphSource{}
	s.layout = groupFlags(cmd, func() { s.input = addInputFlags(cmd) })
	return s
}

// content is what a FILE holds: a graph, a saved fit with its graph if it has one, or a link model.
type content struct {
	graph *sdk.Graph
	fit   *sdk.Fit
	model *sdk.LinkModel
}

func (s *graphSource) readContent(path string) (content, error) {
	if s.slice != nil {
		return content{graph: s.slice}, nil
	}
	held := pipeOf(s.cmd).held(path)
	if held != nil && held.model != nil && s.layout.given() == "" {
		return content{model: held.model}, nil
	}
	file, err := s.open(path)
	if err != nil {
		return content{}, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	c, err := interruptible(s.cmd.Context(), func() (c content, err error) {
		switch head, _ := buffered.Peek(len(sdk.LinkModelPrefix)); {
		case string(head) == sdk.LinkModelPrefix:
			c.model, err = sdk.ReadLinkModel(buffered)
		case bytes.HasPrefix(head, []byte(sdk.FitFilePrefix)):
			c.fit, err = sdk.ReadFit(buffered)
		}
		return c, err
	})
	switch {
	case err != nil:
		return c, fmt.Errorf("%s: %w", displayName(path), err)
	case c == content{}:
		c.graph, err = s.decodeGraph(path, buffered)
	case s.layout.given() != "":
		return c, usagef("%s says how to read a graph file, but %s is a saved fit or link model", s.layout.given(), displayName(path))
	case c.fit != nil:
		c.graph = c.fit.Graph
	case held != nil:
		held.model = c.model
	}
	collectSooner(c.graph)
	return c, err
}

// readEither returns the graph in a file, and the fit if it is a fit file, whose graph may be nil.
func (s *graphSource) readEither(path string) (*sdk.Graph, *sdk.Fit, error) {
	c, err := s.readContent(path)
	if err == nil && c.model != nil {
		c.graph, err = c.model.Graph()
	}
	return c.graph, c.fit, err
}

// collectsSooner says that [collectSooner] has changed the collector's pace.
var collectsSooner atomic.Bool

// collectSooner keeps the peak memory for a large graph near what is in use,
// instead of twice that. Its arrays hold no pointers, so collecting costs little.
func collectSooner(graph *sdk.Graph) {
	edges, percent := len(graph.GetColumns().GetSources()), 30
	if edges > 1<<25 { // touching new memory now takes longer than collecting
		percent = 10
	}
	if edges > 1<<21 && os.Getenv("GOGC") == "" {
		collectsSooner.Store(true)
		debug.SetGCPercent(percent)
	}
}

// restoreCollector undoes [collectSooner], for a process that goes on to other commands.
func restoreCollector() {
	if collectsSooner.Swap(false) {
		debug.SetGCPercent(100)
	}
}

// readObserved returns the graph in a graph file, a saved fit or a link model.
func (s *graphSource) readObserved(path string) (*sdk.Graph, error) {
	graph, _, err := s.readEither(path)
	if err == nil && graph == nil {
		err = errNoGraph(path)
	}
	return graph, err
}

func errNoGraph(path string) error {
	return fmt.Errorf("%s holds no graph, since it was fitted to a table of nodes or by a job", displayName(path))
}

// readFit reads a file that must be a saved fit.
func (in *input) readFit(path string) (*sdk.Fit, error) { return readSaved(in, path, sdk.ReadFit) }

// readSaved reads a file that must be a saved fit or link model.
func readSaved[T any](in *input, path string, read func(io.Reader) (*T, error)) (*T, error) {
	file, err := in.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := interruptible(in.cmd.Context(), func() (*T, error) { return read(file) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(path), err)
	}
	return saved, nil
}
