package cli

import (
	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/internal/ensemblerpc"
	"github.com/graphodds/graphodds/internal/reconrpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/sdk"
)

// connection holds the flags that say where calls run.
type connection struct{ address string }

func addConnectionFlags(cmd *cobra.Command) *connection {
	c := &connection{}
	cmd.Flags().StringVar(&c.address, "server", "", "call the server at `ADDR` instead of computing here")
	return c
}

func (c *connection) connect() (client *sdk.Client, disconnect func(), err error) {
	if c.address == "" {
		return serve.InProcess(ensemblerpc.Service(), reconrpc.Service())
	}
	client, err = sdk.Dial(c.address)
	return client, func() { _ = client.Close() }, err
}

func serveCommands(*cobra.Command) []*cobra.Command { return nil }
