package cli

import (
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/sdk"
)

// An analysis is a command that makes one call and prints its reply. The two
// halves are separate because `jobs wait` prints replies that it did not ask for.
type analysis struct {
	// method is the full gRPC name of the call.
	method string
	// define sets the command's help, arguments and flags.
	define func(cmd *cobra.Command) prepareFunc
	// present writes the reply as one table of out, and notes its summary there.
	present func(out *output, reply *sdk.Reply) (outcome, error)
	// release, if set, is called when a service in this process has taken what it needs of the request.
	release func()
	// announceAbove, unless 0, is the estimated CPU time above which a run first says so, in place of [longRun].
	announceAbove time.Duration
}

// prepareFunc reads the input and returns the call, made with the given options and its own.
type prepareFunc func(args []string, options ...sdk.Option) (*sdk.Call, error)

// outcome is what is left of a reply once its rows are written.
type outcome struct {
	// summary is the call's summary message, which JSON output includes.
	summary proto.Message
	// result is the SDK's result, from which --report draws its page.
	result any
}

func (a analysis) command() *cobra.Command {
	cmd := &cobra.Command{}
	prepare := a.define(cmd)
	out := addOutputFlags(cmd)
	out.bar.announceAbove = a.announceAbove
	var (
		server *connection
		job    *detachFlags
	)
	listApart(cmd, "Flags for where it runs", groupFlags(cmd, func() { server, job = addConnectionFlags(cmd), addDetachFlags(cmd) }))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer out.bar.clear()
		if err := refuseZeros(cmd); err != nil {
			return err
		}
		if err := out.prepare(); err != nil {
			return err
		}
		if by := panelOf(cmd); by != nil {
			return by.run(a, prepare, out, server)
		}
		call, err := prepare(args, sdk.OnProgress(func(p *sdk.Progress) {
			// A call to a server may have to be sent again.
			if out.bar.update(p); a.release != nil && server.address == "" {
				a.release()
			}
		}))
		if err != nil {
			return err
		}
		if job.detach {
			return job.submit(cmd, server, call)
		}
		client, disconnect, err := server.connect()
		if err != nil {
			return err
		}
		defer disconnect()
		out.nothingSelected = call.SelectsNothing()
		return out.write(a, client.Start(cmd.Context(), call))
	}
	return cmd
}
