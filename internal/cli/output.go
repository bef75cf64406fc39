package cli

import (
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/cli/table"
	"github.com/graphodds/graphodds/internal/cli/wholefile"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/report"
	"github.com/graphodds/graphodds/sdk"
	"github.com/graphodds/graphodds/sdk/graphio"
)

var (
	// graphCommands can write their result as a graph, and reportCommands can draw it.
	graphCommands  = []string{"generate", "sample", "backbone", "project", "reconstruct", "wait"}
	reportCommands = []string{"fit", "compare", "stats", "backbone", "project", "links", "groups", "reconstruct", "evaluate", "wait"}

	formatOfExtension = map[string]table.Format{".csv": table.CSV, ".tsv": table.TSV, ".json": table.JSON, ".graphml": table.GraphML}
	// foreignExtensions promise a format that no result is written in.
	foreignExtensions = []string{".xlsx", ".xls", ".gml", ".gexf", ".dot", ".gv", ".net", ".mtx", ".xml", ".html", ".parquet"}
)

// output is where one command's results, summary and progress go.
type output struct {
	cmd    *cobra.Command
	format *choice[table.Format]
	path   string
	report string
	quiet  bool
	bar    progressBar

	prepared bool
	// nothingSelected says that the reply is empty, and its summary too.
	nothingSelected bool
	// file is nil for standard output, and page without --report.
	file, page *wholefile.File
	// result is what the page is drawn from.
	result any
	dest   io.Writer
	rows   *table.Writer
	notes  []string
	// recording, if set, takes the rows in place of dest.
	recording *table.Recording
}

func addOutputFlags(cmd *cobra.Command) *output {
	out := &output{cmd: cmd}
	formats := map[string]table.Format{"table": table.Text, "csv": table.CSV, "tsv": table.TSV, "json": table.JSON}
	if slices.Contains(graphCommands, cmd.Name()) {
		formats["graphml"] = table.GraphML
	}
	out.format = addChoice(cmd, "format", "", "format of the result (default: by the name of --output; table on a terminal; else csv)", formats)
	addOutputPath(cmd, &out.path, "output", "o", "write the result to `FILE`")
	if slices.Contains(reportCommands, cmd.Name()) {
		addOutputPath(cmd, &out.report, "report", "", "also draw the result as a web page in `FILE`")
	}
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
	if p := pipeOf(o.cmd); p != nil {
		o.bar.forward = p.progress
	}
	if o.path == "-" {
		o.path = ""
	}
	if err := o.chooseFormat(); err != nil {
		return err
	}
	if err := checkPaths(o.cmd); err != nil {
		return err
	}
	if o.format.value == table.GraphML {
		o.cmd.SetContext(withInputNodes(o.cmd.Context(), &sdk.Graph{}))
	}
	if o.path != "" {
		o.file, err = wholefile.Create(o.path)
	}
	if o.report != "" && err == nil {
		o.page, err = wholefile.Create(o.report)
	}
	return err
}

func (o *output) chooseFormat() error {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(o.path), ".gz"))
	named, known := formatOfExtension[extension]
	switch {
	case o.format.value != "" && (!known || o.cmd.Flags().Changed("format") || !o.cmd.Flags().Changed("output")):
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
	return o.writeWith(func() (outcome, error) { return a.present(o, reply) })
}

// writeWith runs present, which writes the table, and then prints the notes.
func (o *output) writeWith(present func() (outcome, error)) error {
	if err := o.prepare(); err != nil {
		return err
	}
	var err error
	if o.file == nil {
		err = o.writeTo(o.cmd.OutOrStdout(), present)
	} else {
		err = o.file.Fill(func(file io.Writer) error { return o.writeTo(file, present) })
	}
	o.bar.clear()
	if o.nothingSelected {
		o.notes = []string{"the selection is empty, and so is the result"}
	}
	if err == nil && o.page != nil {
		about := report.About{Notes: o.notes}
		if args := o.cmd.Flags().Args(); len(args) > 0 {
			about.Subject = filepath.Base(displayName(args[0]))
		}
		err = o.page.Fill(func(w io.Writer) error { return report.Write(w, o.result, about) })
	}
	if err == nil && !o.quiet {
		for _, note := range o.notes {
			fmt.Fprintln(o.cmd.ErrOrStderr(), table.Printable(note))
		}
	}
	return err
}

func (o *output) writeTo(w io.Writer, present func() (outcome, error)) error {
	// Rows in a pipe may reach the terminal too, so the bar stays only above a file.
	sharesScreen := o.file == nil && regularFile(w) == nil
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
	result, err := present()
	if err != nil {
		return err
	}
	o.result = result.result
	summary, err := summaryJSON(result.summary)
	if err != nil {
		return err
	}
	if err := o.rows.Close(summary); err != nil || zipped == nil {
		return err
	}
	return zipped.Close()
}

func summaryJSON(summary proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(summary)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// table starts the command's one table.
func (o *output) table(columns ...string) *table.Writer { return o.graphTable(nil, columns...) }

// graphTable starts a table whose rows are edges: its columns include source
// and target. nodes gives the labels, kind and sides of the graph, but no edges.
func (o *output) graphTable(nodes *sdk.Graph, columns ...string) *table.Writer {
	if o.recording != nil {
		return o.recording.Start(columns...)
	}
	if p := pipeOf(o.cmd); p != nil {
		o.rows = p.table(nodes, columns)
		return o.rows
	}
	if input := inputNodesOf(o.cmd.Context()); input != nil && nodes != nil {
		graphio.CopyNodeAttributes(nodes, input)
	}
	o.rows = table.New(o.dest, o.format.value, parallel.Threads(o.cmd.Context()), nodes, columns...)
	return o.rows
}
