// Package rpctest holds the checks that every method must pass.
package rpctest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/rpc"
)

const (
	maxResponseBytes = 1 << 20
	runFor           = 25 * time.Millisecond
)

// Fuzz feeds method mutations of the seed requests. It fails on a panic, an
// Internal error, a cost that is negative or not a number, or a response that
// cannot be encoded or passes 1 MiB. Costly requests are planned but not run.
func Fuzz(f *testing.F, method *rpc.Method, seeds ...proto.Message) {
	f.Helper()
	f.Add([]byte{})
	for _, seed := range seeds {
		data, err := proto.Marshal(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		request := method.NewRequest()
		if rpc.DecodedSize(data, request) > 1<<20 || rpc.UnmarshalRequest(data, request) != nil {
			return
		}
		err := try(t.Context(), method, request)
		if caught, ok := errors.AsType[*parallel.PanicError](err); ok {
			t.Fatalf("%v\n%s\n%s", caught, prototext.Format(request), caught.Stack)
		}
		if code := rpc.Status(err).Code(); code == codes.Internal || code == codes.Unknown {
			t.Fatalf("%v\n%s", err, prototext.Format(request))
		}
	})
}

func try(ctx context.Context, method *rpc.Method, request proto.Message) error {
	work, err := method.Prepare(request)
	if err != nil {
		return err
	}
	cost := work.Cost
	if min(cost.Nodes, cost.Edges, cost.Samples, cost.Rows, cost.Memory) < 0 || !(cost.Seconds >= 0) {
		return fmt.Errorf("the cost has overflowed: %+v", cost)
	}
	if cost.Nodes > 10_000 || cost.Memory > 128<<20 {
		return nil
	}
	ctx, cancel := context.WithTimeout(parallel.WithThreads(ctx, 1), runFor)
	defer cancel()
	return work.Run(ctx, func(response proto.Message) error {
		data, err := proto.Marshal(response)
		switch {
		case err != nil:
			return err
		case len(data) > maxResponseBytes:
			return fmt.Errorf("a response has %d bytes", len(data))
		default:
			return ctx.Err()
		}
	}, nil)
}
