// Package servetest starts services for tests.
package servetest

import (
	"testing"

	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/sdk"
)

// Client returns a client of the services, which run in process until the test ends.
func Client(tb testing.TB, services ...rpc.Service) *sdk.Client {
	tb.Helper()
	client, stop, err := serve.InProcess(services...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(stop)
	return client
}
