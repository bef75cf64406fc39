package cli

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/graphodds/graphodds/internal/cli/table"
	"github.com/graphodds/graphodds/internal/cli/wholefile"
	"github.com/graphodds/graphodds/sdk"
)

// graphCommands are the commands whose result can be a graph.
var graphCommands = []string{"generate", "sample", "backbone", "project", "reconstruct", "wait"}

var (
	formatOfExtension = map[string]table.Format{".csv": table.CSV, ".tsv": table.TSV, ".json": table.JSON, ".graphml": table.GraphML}
	// foreignExtensions promise a format that no result is written in.
	foreignExtensions = []string{".xlsx", ".xls", ".gml", ".gexf", ".dot", ".gv", ".net", ".mtx", ".xml", ".html", ".parquet"}
)

// output is where one command's results, summary and progress go.
type output struct {
	cmd    *cobra.Command
	format *choice[table.Format]
	path   string
	quiet  bool
	bar    progressBar

	prepared bool
	// file is nil for standard output.
	file  *wholefile.File
	dest  io.Writer
	rows  *table.Writer
	notes []string
}

func addOutputFlags(cmd *cobra.Command) *output {
	out := &output{cmd: cmd}
	formats := map[string]table.Format{"table": table.Text, "csv": table.CSV, "tsv": table.TSV, "json": table.JSON}
	if slices.Contains(graphCommands, cmd.Name()) {
		formats["graphml"] = table.GraphML
	}
	out.format = addChoice(cmd, "format", "", "format of the result (default: by the name of --output; table on a terminal; else csv)", formats)
	cmd.Flags().StringVarP(&out.path, "output", "o", "", "write the result to `FILE`")
	cmd.Flags().BoolVarP(&out.quiet, "quiet", "q", false, "print no progress and no summary")
	out.bar.screen = func() io.Writer {
		if out.quiet {
			return nil
		}
		return cmd.ErrOrStderr()
	}
	return out
}

// prepare settles the format and checks the paths, so that a mistake shows before the work.
func (o *output) prepare() (err error) {
	if o.prepared {
		return nil
	}
	o.prepared = true
	if o.path == "-" {
		o.path = ""
	}
	if err := o.chooseFormat(); err != nil {
		return err
	}
	if o.path != "" {
		o.file, err = wholefile.Create(o.path)
	}
	return err
}

func (o *output) chooseFormat() error {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(o.path), ".gz"))
	named, known := formatOfExtension[extension]
	switch {
	case o.format.value != "":
	case known && !slices.Contains(o.format.names(), string(named)):
		return usagef("--output %s: %w", o.path, table.ErrNoGraph)
	case known:
		o.format.value = named
	case slices.Contains(foreignExtensions, extension):
		return usagef("--output %s: results are not written as %s; --format takes %s", o.path, extension, strings.Join(o.format.names(), ", "))
	case o.path == "" && isTerminal(o.cmd.OutOrStdout()):
		o.format.value = table.Text
	default:
		o.format.value = table.CSV
	}
	return nil
}

// write presents a reply, and then prints the notes.
func (o *output) write(a analysis, reply *sdk.Reply) error {
	if err := o.prepare(); err != nil {
		return err
	}
	var err error
	if o.file == nil {
		err = o.writeTo(o.cmd.OutOrStdout(), a, reply)
	} else {
		err = o.file.Fill(func(file io.Writer) error { return o.writeTo(file, a, reply) })
	}
	o.bar.clear()
	if err == nil && !o.quiet {
		for _, note := range o.notes {
			fmt.Fprintln(o.cmd.ErrOrStderr(), table.Printable(note))
		}
	}
	return err
}

func (o *output) writeTo(w io.Writer, a analysis, reply *sdk.Reply) error {
	// Rows in a pipe may reach the terminal too, so the bar stays only above a file.
	sharesScreen := o.file == nil && !isRegularFile(w)
	var zipped *gzip.Writer
	if strings.EqualFold(filepath.Ext(o.path), ".gz") {
		zipped, _ = gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		w = zipped
	}
	o.dest = writerFunc(func(p []byte) (int, error) {
		if sharesScreen {
			o.bar.clear()
		}
		if err := o.cmd.Context().Err(); err != nil {
			return 0, err
		}
		return w.Write(p)
	})
	result, err := a.present(o, reply)
	if err != nil {
		return err
	}
	summary, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(result.summary)
	if err != nil {
		return err
	}
	if err := o.rows.Close(summary); err != nil || zipped == nil {
		return err
	}
	return zipped.Close()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func isRegularFile(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// table starts the command's one table.
func (o *output) table(columns ...string) *table.Writer { return o.graphTable(nil, columns...) }

// graphTable starts a table whose rows are edges: its columns include source
// and target. nodes gives the labels, kind and sides of the graph, but no edges.
func (o *output) graphTable(nodes *sdk.Graph, columns ...string) *table.Writer {
	o.rows = table.NewGraph(o.dest, o.format.value, nodes, columns...)
	return o.rows
}

// note adds a line to the summary that follows the result on standard error.
func (o *output) note(format string, args ...any) {
	o.notes = append(o.notes, fmt.Sprintf(format, args...))
}

// noteGraph notes the size of the graph and what was merged, dropped or ignored. s may be nil.
func (o *output) noteGraph(s *sdk.GraphSummary) {
	if s == nil {
		return
	}
	size := fmt.Sprintf("%s, %s, %s", plural(uint64(s.GetNodes()), "node"), plural(s.GetEdges(), "link"), enumWord(s.GetKind()))
	weightsUsed := s.GetWeighted() && !s.GetWeightsIgnored()
	switch {
	case s.GetWeightsIgnored():
		size += "; weights ignored"
	case weightsUsed || s.GetTotalWeight() != float64(s.GetEdges()):
		weightsUsed = true
		size += fmt.Sprintf(", total weight %.12g", s.GetTotalWeight())
	}
	o.note("%s", size)
	merging := map[bool]string{true: "adding their weights", false: "counting each pair once"}
	for _, change := range []struct {
		count        uint64
		format, noun string
	}{
		{s.GetSelfLoops(), "dropped %s", "self-loop"},
		{s.GetZeroWeights(), "dropped %s of weight 0", "edge"},
		{s.GetRepeats(), "merged %s, " + merging[weightsUsed], "repeated edge"},
		{s.GetReversed(), "merged %s with the opposite edge, " + merging[s.GetReversedAdded()], "edge"},
		{s.GetSplitLabels(), "took %s found in both columns as one node on each side", "label"},
	} {
		if change.count > 0 {
			o.note(change.format, plural(change.count, change.noun))
		}
	}
}

func plural(count uint64, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
