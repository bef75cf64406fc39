// Command ensemblesvc serves maximum-entropy null models over gRPC.
package main

import (
	"os"

	"github.com/graphodds/graphodds/internal/ensemblerpc"
	"github.com/graphodds/graphodds/internal/jobs"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/daemon"
)

func main() {
	os.Exit(daemon.Main(daemon.Program{
		Name:       "ensemblesvc",
		Short:      "Serve maximum-entropy null models over gRPC",
		Listen:     "127.0.0.1:50051",
		Services:   []rpc.Service{ensemblerpc.Service()},
		Extensions: []serve.Extension{jobs.New()},
	}))
}
