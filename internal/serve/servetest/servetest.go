// Package servetest starts services for tests.
package servetest

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/sdk"
)

// Client returns a client of the services, which run with default limits until the test ends.
func Client(tb testing.TB, services ...rpc.Service) *sdk.Client {
	tb.Helper()
	return Dial(tb, Start(tb, serve.Config{Services: services}))
}

// Start runs a server on loopback until the test ends, and returns its address.
func Start(tb testing.TB, config serve.Config) string {
	tb.Helper()
	return Run(tb, config).Address
}

// Server is a running server.
type Server struct {
	*serve.Server
	Address string
	// Stop drains the server, and returns when it has stopped.
	Stop func()
}

// Run is [Start] for tests that look inside the server or stop it early.
func Run(tb testing.TB, config serve.Config) *Server {
	tb.Helper()
	server, err := serve.New(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	ctx, drain := context.WithCancel(context.WithoutCancel(tb.Context()))
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	stop := sync.OnceFunc(func() {
		drain()
		if err := <-served; err != nil {
			tb.Error(err)
		}
	})
	tb.Cleanup(stop)
	return &Server{server, listener.Addr().String(), stop}
}

// Dial returns a client that is closed when the test ends.
func Dial(tb testing.TB, address string, options ...sdk.DialOption) *sdk.Client {
	tb.Helper()
	client, err := sdk.Dial(address, options...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = client.Close() })
	return client
}
