package serve

import (
	"context"
	"math"
	"net"
	"strconv"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve/admission"
	"github.com/graphodds/graphodds/sdk"
)

const (
	pipeBytes        = 64 << 10
	waitingResponses = 8
	// surelyFits spares most calls the look-up of the machine's memory.
	surelyFits   = 64 << 20
	handoffIDKey = "graphodds-handoff"
)

// InProcess serves the services on an in-memory listener, and returns a client
// of them and a function that stops both. Messages are handed over by
// reference, the only limit is the machine's memory, and a call uses the
// threads that [parallel.WithThreads] allows its client.
func InProcess(services ...rpc.Service) (client *sdk.Client, stop func(), err error) {
	requests := &handoff{}
	server := grpc.NewServer(grpc.WaitForHandlers(true), grpc.StaticStreamWindowSize(pipeBytes))
	for _, service := range services {
		server.RegisterService(describe(service, requests.handle), nil)
	}
	listener := bufconn.Listen(pipeBytes)
	go func() { _ = server.Serve(listener) }()
	client, err = sdk.Dial("passthrough:///localhost", sdk.WithRetries(0), sdk.WithGRPC(
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithStreamInterceptor(requests.intercept),
		// No pings: there is no peer to lose, and a suspended process would miss their answers.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: math.MaxInt64}),
	))
	if err != nil {
		server.Stop()
		return nil, nil, err
	}
	return client, func() { _ = client.Close(); server.Stop() }, nil
}

// handoff carries messages between client and handler, so that neither a graph nor a result is encoded or copied.
type handoff struct {
	ids atomic.Uint64
	// pending maps an id to its *handedCall.
	pending sync.Map
}

// handedCall is the client's stream, on which an empty message stands for each real one.
type handedCall struct {
	grpc.ClientStream
	threads int
	request atomic.Value
	// responses holds back a handler whose client is behind, as flow control would.
	responses chan proto.Message
}

func (c *handedCall) RecvMsg(response any) error {
	if err := c.ClientStream.RecvMsg(&emptypb.Empty{}); err != nil {
		return err
	}
	share(response.(proto.Message), <-c.responses)
	return nil
}

// share sets the fields of a message to those of another, without copying lists or submessages.
func share(to, from proto.Message) {
	for field, value := range from.ProtoReflect().Range {
		to.ProtoReflect().Set(field, value)
	}
}

func (c *handedCall) SendMsg(request any) error {
	c.request.Store(request)
	return c.ClientStream.SendMsg(&emptypb.Empty{})
}

func (h *handoff) intercept(
	ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption,
) (_ grpc.ClientStream, err error) {
	id := strconv.FormatUint(h.ids.Add(1), 10)
	call := &handedCall{threads: parallel.Threads(ctx), responses: make(chan proto.Message, waitingResponses)}
	h.pending.Store(id, call)
	options = append(options, grpc.OnFinish(func(error) { h.pending.Delete(id) }))
	call.ClientStream, err = open(metadata.AppendToOutgoingContext(ctx, handoffIDKey, id), desc, conn, method, options...)
	return call, err
}

func (h *handoff) handle(method *rpc.Method, stream grpc.ServerStream) error {
	if err := stream.RecvMsg(&emptypb.Empty{}); err != nil {
		return err
	}
	pending, ok := h.pending.Load(metadata.ValueFromIncomingContext(stream.Context(), handoffIDKey)[0])
	if !ok {
		return context.Canceled
	}
	call := pending.(*handedCall)
	// Prepare may set the seed, which the caller's request must not keep.
	request := method.NewRequest()
	share(request, call.request.Load().(proto.Message))
	work, err := method.Prepare(request)
	ctx := cost.WithRefiner(parallel.WithThreads(stream.Context(), call.threads), fitsMachine)
	if err == nil {
		err = fitsMachine(ctx, work.Cost)
	}
	if err == nil {
		err = work.Run(ctx, func(response proto.Message) error {
			select {
			case call.responses <- response:
				return stream.SendMsg(&emptypb.Empty{})
			case <-ctx.Done():
				return ctx.Err()
			}
		}, nil)
	}
	return rpc.Status(err).Err()
}

func fitsMachine(_ context.Context, estimate cost.Estimate) error {
	if admission.CheckMemory(estimate.Memory, surelyFits) == nil {
		return nil
	}
	return admission.CheckMemory(estimate.Memory, int64(admission.MachineMemory()))
}
