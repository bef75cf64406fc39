//go:build unix

package e2e

import (
	"context"
	"io"
	"log/slog"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/solve"
	"github.com/graphodds/graphodds/internal/ensemblerpc"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
)

// BenchmarkOverhead sets a small fit through the SDK, logged as a server logs
// it, beside its two parts: a call to a bare gRPC server, and the solve.
func BenchmarkOverhead(b *testing.B) {
	club := karate(b)
	run := func(name string, call func(context.Context) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := call(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(b, err)
	bare := grpc.NewServer()
	healthpb.RegisterHealthServer(bare, health.NewServer())
	go func() { _ = bare.Serve(listener) }()
	defer bare.Stop()
	pinger := healthpb.NewHealthClient(servetest.Dial(b, listener.Addr().String()).Conn())
	run("empty", func(ctx context.Context) error {
		_, err := pinger.Check(ctx, &healthpb.HealthCheckRequest{})
		return err
	})

	input, err := rpc.GraphInput(club)
	check(b, err)
	g, err := graph.Build(b.Context(), input, ensemble.UBCM.Need())
	check(b, err)
	run("solve", func(ctx context.Context) error {
		_, err := solve.Graph(ctx, g, ensemble.UBCM, solve.Settings{}, nil)
		return err
	})

	config := serve.Config{Services: []rpc.Service{ensemblerpc.Service()}, Log: slog.New(slog.NewJSONHandler(io.Discard, nil))}
	client := servetest.Dial(b, servetest.Start(b, config))
	run("fit", func(ctx context.Context) error {
		_, err := client.Fit(ctx, club, sdk.UBCM)
		return err
	})
}
