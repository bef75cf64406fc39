package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/graphodds/graphodds/internal/cli/table"
	"github.com/graphodds/graphodds/sdk"
	commandv1 "github.com/graphodds/graphodds/sdk/gen/command/v1"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// pipeCommand is the process behind the Python package. It listens on no
// address, so only its parent can reach it, and it ends when its input does.
func pipeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "pipe", Short: "Run the commands that arrive as messages on standard input", Args: cobra.NoArgs, Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A write to a dead parent must fail, not kill, so that unfinished files are removed.
			signal.Ignore(syscall.SIGPIPE)
			p := &pipe{out: bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10), builders: builders(), clients: map[endpoint]openClient{}}
			defer p.disconnect()
			// The collector would run every other small command. This counts as heap, but is never touched.
			defer runtime.KeepAlive(make([]byte, 16<<20))
			return p.serve(cmd.Context(), cmd.InOrStdin())
		},
	}
}

// builders maps the name of each client command to a function that makes it anew.
func builders() map[string]func() *cobra.Command {
	byName := map[string]func() *cobra.Command{}
	for i, a := range analyses() {
		byName[a.command().Name()] = func() *cobra.Command { return analyses()[i].command() }
	}
	for i, cmd := range jobsCommand().Commands() {
		byName["jobs "+cmd.Name()] = func() *cobra.Command {
			parent := jobsCommand()
			child := parent.Commands()[i]
			parent.RemoveCommand(child)
			return child
		}
	}
	for name := range pipeOnly {
		byName[name] = func() *cobra.Command { return pipeOnlyCommand(name) }
	}
	return byName
}

// ClientCommands returns every command that the Python package can run, by name.
func ClientCommands() map[string]*cobra.Command {
	commands := map[string]*cobra.Command{}
	for name, build := range builders() {
		commands[name] = build()
	}
	return commands
}

// pipe runs one command at a time, and keeps what the next may use again.
type pipe struct {
	builders map[string]func() *cobra.Command
	clients  map[endpoint]openClient
	// saved is the last fit or link model that was sent.
	saved savedInput
	// command is the one running.
	command *commandv1.Command

	mu  sync.Mutex
	out *bufio.Writer
}

type openClient struct {
	client     *sdk.Client
	disconnect func()
}

type pipeKey struct{}

// pipeOf returns the pipe that runs cmd, or nil on the command line proper.
func pipeOf(cmd *cobra.Command) *pipe {
	p, _ := cmd.Context().Value(pipeKey{}).(*pipe)
	return p
}

func (p *pipe) serve(ctx context.Context, in io.Reader) error {
	ctx, stop := context.WithCancelCause(context.WithValue(ctx, pipeKey{}, p))
	defer stop(nil)
	commands := make(chan *commandv1.Command, 1)
	go func() {
		for r := bufio.NewReader(in); ; {
			command, err := readCommand(r)
			if err != nil {
				stop(err)
				return
			}
			commands <- command
		}
	}()
	for ctx.Err() == nil {
		select {
		case p.command = <-commands:
			end := p.run(ctx)
			p.command = nil
			if err := p.sendNow(&commandv1.Event{Event: &commandv1.Event_End{End: end}}); err != nil {
				stop(io.EOF)
			}
		case <-ctx.Done():
		}
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return nil
}

// readCommand reads a command, and the values of its tables, which follow it.
func readCommand(r *bufio.Reader) (*commandv1.Command, error) {
	command := &commandv1.Command{}
	if err := (protodelim.UnmarshalOptions{MaxSize: -1}).UnmarshalFrom(r, command); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(command.GetInputs())) {
		input := command.Inputs[name]
		for _, column := range cmp.Or(input.GetTable(), input.GetMatrix().GetCells()).GetColumns() {
			column.Values = make([]byte, column.GetSize())
			if _, err := io.ReadFull(r, column.Values); err != nil {
				return nil, err
			}
		}
	}
	return command, nil
}

func (p *pipe) run(ctx context.Context) *commandv1.End {
	build := p.builders[p.command.GetName()]
	if build == nil {
		return &commandv1.End{Failure: fmt.Sprintf("there is no command %q", p.command.GetName())}
	}
	p.keepSaved()
	defer restoreCollector()
	var printed strings.Builder
	cmd := build()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{"--"}, p.command.GetArguments()...))
	cmd.SetIn(strings.NewReader(""))
	cmd.SetOut(&printed)
	cmd.SetErr(writerFunc(func(line []byte) (int, error) {
		note := Keywords(cmd, strings.ToValidUTF8(strings.TrimSuffix(string(line), "\n"), "\ufffd"))
		return len(line), p.sendNow(&commandv1.Event{Event: &commandv1.Event_Note{Note: note}})
	}))
	err := cmp.Or(os.Chdir(p.command.GetDirectory()), setFlags(cmd, p.command.GetFlags()))
	if err == nil {
		err = cmd.ExecuteContext(ctx)
	}
	if err == nil {
		return &commandv1.End{Printed: printed.String()}
	}
	end := &commandv1.End{
		Failure:    Keywords(cmd, strings.ToValidUTF8(serverFailure(cmd, err).Error(), "\ufffd")),
		ErrorClass: graphv1.ErrorClass_ERROR_CLASS_INVALID_ARGUMENT, FileMissing: errors.Is(err, fs.ErrNotExist),
	}
	if failure, ok := errors.AsType[*sdk.Error](err); ok {
		end.ErrorClass, end.Reason, end.Metadata = failure.Class(), failure.Reason, failure.Metadata
		end.Failure = strings.TrimSuffix(end.Failure, ": "+failure.Code.String()) // the exception's class says that
	} else if errors.Is(err, sdk.ErrInterrupted) {
		end.ErrorClass = graphv1.ErrorClass_ERROR_CLASS_UNAVAILABLE
	}
	return end
}

func setFlags(cmd *cobra.Command, flags []*commandv1.Flag) error {
	for _, given := range flags {
		flag := cmd.Flags().Lookup(given.GetName())
		if flag == nil {
			return fmt.Errorf("%s has no option %q", cmd.Name(), given.GetName())
		}
		var err error
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			err = list.Replace(given.GetValues())
		} else if len(given.GetValues()) == 1 {
			err = flag.Value.Set(given.GetValues()[0])
		} else {
			err = errors.New("it takes one value")
		}
		if number, ok := errors.AsType[*strconv.NumError](err); ok {
			err = fmt.Errorf("%q is no %s", number.Num, flag.Value.Type())
		}
		if flag.Changed = true; err != nil {
			return fmt.Errorf("--%s: %w", flag.Name, err)
		}
	}
	return nil
}

func (p *pipe) send(event *commandv1.Event) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := protodelim.MarshalTo(p.out, event)
	return err
}

func (p *pipe) sendNow(event *commandv1.Event) error {
	err := p.send(event)
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(err, p.out.Flush())
}

// The next methods drop a failure to send, since the next event repeats it.

func (p *pipe) progress(event *sdk.Progress) {
	_ = p.sendNow(&commandv1.Event{Event: &commandv1.Event_Progress{Progress: event}})
}

func (p *pipe) table(nodes *sdk.Graph, columns []string) *table.Writer {
	if nodes != nil {
		_ = p.send(&commandv1.Event{Event: &commandv1.Event_Nodes{Nodes: nodes}})
	}
	return table.NewColumns(p.send, columns...)
}

// connect returns the client of an endpoint, which stays open for later commands.
func (p *pipe) connect(c *connection) (_ *sdk.Client, err error) {
	open, ok := p.clients[c.endpoint]
	if !ok {
		if open.client, open.disconnect, err = c.dial(); err != nil {
			return nil, err
		}
		p.clients[c.endpoint] = open
	}
	return open.client, nil
}

func (p *pipe) disconnect() {
	for _, open := range p.clients {
		open.disconnect()
	}
}
