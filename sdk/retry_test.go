package sdk_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

// flakyServer fails its first calls, after progress and perhaps a sample, and answers the rest with one sample.
type flakyServer struct {
	ensemblev1.UnimplementedEnsembleServiceServer
	failures    int32
	failure     error
	afterSample bool
	calls       atomic.Int32
}

func (f *flakyServer) Sample(_ *ensemblev1.SampleRequest, stream ensemblev1.EnsembleService_SampleServer) error {
	fails := f.calls.Add(1) <= f.failures
	_ = stream.Send(&ensemblev1.SampleResponse{Event: &ensemblev1.SampleResponse_Progress{Progress: &graphv1.Progress{}}})
	if !fails || f.afterSample {
		chunk := &ensemblev1.SampleChunk{Pieces: []*ensemblev1.SamplePiece{{Last: true}}}
		_ = stream.Send(&ensemblev1.SampleResponse{Event: &ensemblev1.SampleResponse_Chunk{Chunk: chunk}})
	}
	if fails {
		return f.failure
	}
	return stream.Send(&ensemblev1.SampleResponse{Event: &ensemblev1.SampleResponse_Summary{Summary: &ensemblev1.SampleSummary{}}})
}

func (f *flakyServer) listen(t *testing.T) (address string, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	ensemblev1.RegisterEnsembleServiceServer(server, f)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String(), server.Stop
}

func dialTarget(t *testing.T, target string, options ...sdk.DialOption) *sdk.Client {
	t.Helper()
	client, err := sdk.Dial(target, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func countSamples(ctx context.Context, client *sdk.Client) (samples int, _ error) {
	for _, err := range client.Sample(ctx, sdk.Null(&sdk.Graph{}, sdk.UBCM), 1).All() {
		if err != nil {
			return samples, err
		}
		samples++
	}
	return samples, nil
}

func busyFor(delay time.Duration) error {
	busy, _ := status.New(codes.ResourceExhausted, "busy").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(delay)})
	return busy.Err()
}

func TestRetriesAreSafe(t *testing.T) {
	gone := status.Error(codes.Unavailable, "gone")
	for name, test := range map[string]struct {
		server  *flakyServer
		calls   int32
		samples int
		err     error
	}{
		"unavailable":    {&flakyServer{failures: 2, failure: gone}, 3, 1, nil},
		"busy":           {&flakyServer{failures: 1, failure: busyFor(time.Millisecond)}, 2, 1, nil},
		"never back":     {&flakyServer{failures: 9, failure: gone}, 3, 0, sdk.ErrUnavailable},
		"after a result": {&flakyServer{failures: 1, failure: gone, afterSample: true}, 1, 1, sdk.ErrUnavailable},
		"past a limit":   {&flakyServer{failures: 1, failure: status.Error(codes.ResourceExhausted, "too big")}, 1, 0, sdk.ErrResourceExhausted},
		"invalid":        {&flakyServer{failures: 1, failure: status.Error(codes.InvalidArgument, "bad")}, 1, 0, sdk.ErrInvalidArgument},
		"no summary":     {&flakyServer{failures: 1}, 1, 0, sdk.ErrInterrupted},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address, _ := test.server.listen(t)
			samples, err := countSamples(t.Context(), dialTarget(t, address, sdk.WithRetries(2)))
			if calls := test.server.calls.Load(); calls != test.calls || samples != test.samples || !errors.Is(err, test.err) {
				t.Errorf("%d calls gave %d samples and %v; want %d, %d and %v", calls, samples, err, test.calls, test.samples, test.err)
			}
		})
	}
}

func TestBackoffHeedsTheContext(t *testing.T) {
	address, _ := (&flakyServer{failures: 9, failure: busyFor(time.Hour)}).listen(t)
	client := dialTarget(t, address)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Minute)
	defer cancel()
	_, err := countSamples(ctx, client)
	if failure, ok := errors.AsType[*sdk.Error](err); !ok || failure.RetryAfter != time.Hour {
		t.Errorf("with no time to wait, got %v", err)
	}
	ctx, cancel = context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := countSamples(ctx, client); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled while waiting, got %v", err)
	}
}

func TestReplicasTakeTurnsAndStandIn(t *testing.T) {
	var first, second flakyServer
	one, stopFirst := first.listen(t)
	other, _ := second.listen(t)
	client := dialTarget(t, one+", "+other)
	call := func(times int) {
		for range times {
			if _, err := countSamples(t.Context(), client); err != nil {
				t.Fatal(err)
			}
		}
	}
	for first.calls.Load() == 0 || second.calls.Load() == 0 {
		call(1)
	}
	before := first.calls.Load()
	if call(10); first.calls.Load()-before != 5 {
		t.Errorf("one of two replicas took %d of 10 calls", first.calls.Load()-before)
	}
	stopFirst()
	call(4)
}

// farConn is a loopback connection that says it leads to another machine.
type farConn struct{ net.Conn }

func (farConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func TestTokenNeverLeavesTheMachineInClear(t *testing.T) {
	var server flakyServer
	address, _ := server.listen(t)
	far := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return farConn{conn}, err
	})
	_, err := countSamples(t.Context(), dialTarget(t, address, sdk.WithToken("secret"), sdk.WithRetries(0), sdk.WithGRPC(far)))
	if err == nil || !strings.Contains(err.Error(), "only over TLS") || server.calls.Load() != 0 {
		t.Errorf("got %v after %d calls", err, server.calls.Load())
	}
	if _, err := countSamples(t.Context(), dialTarget(t, address, sdk.WithToken("secret"))); err != nil {
		t.Errorf("on loopback, got %v", err)
	}
}
