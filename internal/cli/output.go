package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/graphodds/graphodds/internal/cli/table"
	"github.com/graphodds/graphodds/sdk"
)

// output is where one command's results, summary and progress go.
type output struct {
	cmd    *cobra.Command
	format *choice[table.Format]
	path   string
	quiet  bool
	bar    progressBar

	dest  io.Writer
	rows  *table.Writer
	notes []string
}

func addOutputFlags(cmd *cobra.Command) *output {
	out := &output{cmd: cmd}
	out.format = addChoice(cmd, "format", "", "format of the result (default: table on a terminal, else csv)",
		map[string]table.Format{"table": table.Text, "csv": table.CSV, "json": table.JSON})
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

// write presents a reply, and then prints the notes.
func (o *output) write(a analysis, reply *sdk.Reply) error {
	o.dest = o.cmd.OutOrStdout()
	if o.path != "" {
		file, err := os.Create(o.path)
		if err != nil {
			return err
		}
		defer file.Close()
		o.dest = file
	}
	result, err := a.present(o, reply)
	o.bar.clear()
	if err != nil {
		return err
	}
	summary, err := protojson.Marshal(result.summary)
	if err != nil {
		return err
	}
	if err := o.rows.Close(summary); err != nil {
		return err
	}
	if !o.quiet && len(o.notes) > 0 {
		fmt.Fprintln(o.cmd.ErrOrStderr(), strings.Join(o.notes, "\n"))
	}
	return nil
}

// table starts the command's one table.
func (o *output) table(columns ...string) *table.Writer {
	format := o.format.value
	if format == "" {
		if format = table.CSV; isTerminal(o.dest) {
			format = table.Text
		}
	}
	o.rows = table.New(o.dest, format, columns...)
	return o.rows
}

// graphTable starts a table whose rows are edges: its columns include source
// and target. nodes gives the labels, kind and sides of the graph, but no edges.
func (o *output) graphTable(_ *sdk.Graph, columns ...string) *table.Writer {
	return o.table(columns...)
}

// note adds a line to the summary that follows the result on standard error.
func (o *output) note(format string, args ...any) {
	o.notes = append(o.notes, fmt.Sprintf(format, args...))
}

// noteGraph notes the size of the graph and what was merged or dropped. s may be nil.
func (o *output) noteGraph(s *sdk.GraphSummary) {
	if s != nil {
		o.note("%d nodes, %d links", s.GetNodes(), s.GetEdges())
	}
}
