package cli

import (
	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/internal/ensemblerpc"
	"github.com/graphodds/graphodds/internal/envflag"
	"github.com/graphodds/graphodds/internal/reconrpc"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve/daemon"
)

func services() []rpc.Service { return []rpc.Service{ensemblerpc.Service(), reconrpc.Service()} }

// serveCommands returns `serve`, and gives root what it shares with the
// servers: --version and an environment variable for every flag.
func serveCommands(root *cobra.Command) []*cobra.Command {
	root.Version = daemon.Version()
	envflag.Bind(root)
	serve := daemon.Command(daemon.Program{
		Name:     "graphodds",
		Short:    "Serve both services over gRPC, from one process",
		Listen:   "127.0.0.1:50051",
		Services: services(),
	})
	serve.Use = "serve"
	return []*cobra.Command{serve}
}
