package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve/admission"
	"github.com/graphodds/graphodds/internal/serve/auth"
)

// RegisterService adds a gRPC service behind the guard. Its handlers may return
// any error that [rpc.Status] knows.
func (s *Server) RegisterService(service *grpc.ServiceDesc, implementation any) {
	guarded := &grpc.ServiceDesc{ServiceName: service.ServiceName, HandlerType: service.HandlerType, Metadata: service.Metadata}
	for _, stream := range service.Streams {
		stream.Handler = s.guard(stream.Handler)
		guarded.Streams = append(guarded.Streams, stream)
	}
	// gRPC would read a unary request before any interceptor could refuse it.
	for _, unary := range service.Methods {
		guarded.Streams = append(guarded.Streams, grpc.StreamDesc{StreamName: unary.MethodName, Handler: s.guard(asStream(unary.Handler))})
	}
	s.grpc.RegisterService(guarded, implementation)
	s.SetServing(service.ServiceName, true)
}

func asStream(unary grpc.MethodHandler) grpc.StreamHandler {
	return func(implementation any, stream grpc.ServerStream) error {
		response, err := unary(implementation, stream.Context(), stream.RecvMsg, nil)
		if err != nil {
			return err
		}
		return stream.SendMsg(response)
	}
}

func (s *Server) guard(handler grpc.StreamHandler) grpc.StreamHandler {
	return func(implementation any, stream grpc.ServerStream) error {
		began := time.Now()
		ctx, err := s.config.Tokens.Authenticate(stream.Context())
		if err == nil {
			err = s.call(ctx, stream, func(guarded grpc.ServerStream) error { return handler(implementation, guarded) })
		}
		outcome := rpc.Status(err)
		s.observer.finished(ctx, time.Since(began), outcome, err)
		return outcome.Err()
	}
}

func (s *Server) call(ctx context.Context, stream grpc.ServerStream, handler func(grpc.ServerStream) error) (err error) {
	defer parallel.Recover(&err)
	defer s.calls.Add(-1)
	if s.calls.Add(1) > int64(s.config.MaxCalls) {
		return admission.ErrBusy
	}
	wire := grpc.ServerTransportStreamFromContext(ctx).(wireStream)
	ticket := s.admission.Ticket()
	defer ticket.Release()
	guarded := &guardedStream{ServerStream: stream, ctx: admission.NewContext(ctx, ticket), wire: wire, config: &s.config, ticket: ticket}
	switch err = handler(guarded); {
	case err == nil || errors.As(err, new(*parallel.PanicError)):
		return err
	case guarded.stalled.Load():
		return errStalled
	case ctx.Err() != nil:
		// The transport has errors of its own for a client that has gone.
		return ctx.Err()
	case err == io.EOF: //nolint:errorlint // Only RecvMsg's own EOF means this.
		return errTruncated
	default:
		return err
	}
}

// unknownMethod tells a caller that it has dialled the wrong service.
func (s *Server) unknownMethod(_ any, stream grpc.ServerStream) error {
	var names []string
	for _, service := range s.config.Services {
		names = append(names, service.Name)
	}
	method, _ := grpc.MethodFromServerStream(stream)
	message := fmt.Sprintf("this server runs %s, and has no method %.200s", strings.Join(names, " and "), method)
	return rpc.NewStatus(codes.Unimplemented, fault.WrongService, message).Err()
}

// describe returns the gRPC form of a service, with handle behind every method.
func describe(service rpc.Service, handle func(*rpc.Method, grpc.ServerStream) error) *grpc.ServiceDesc {
	description := &grpc.ServiceDesc{ServiceName: service.Name}
	for _, method := range service.Methods {
		description.Streams = append(description.Streams, grpc.StreamDesc{
			StreamName: path.Base(method.Name), ServerStreams: true,
			Handler: func(_ any, stream grpc.ServerStream) error { return handle(method, stream) },
		})
	}
	return description
}

// handle takes a call from its first byte to its summary.
func (s *Server) handle(method *rpc.Method, stream grpc.ServerStream) error {
	ctx := stream.Context()
	ticket, queue := admission.FromContext(ctx), s.observer.phases(ctx, method)
	defer queue.end()
	ticket.Report = func(e progress.Event) {
		queue.observe(e)
		// A broken stream ends the context, and so the wait.
		_ = stream.SendMsg(method.ProgressResponse(e))
	}
	request := method.NewRequest()
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	work, err := Plan(ctx, ticket, method, request)
	if err != nil {
		return err
	}
	began := time.Now()
	err = ticket.Start(ctx, work.Cost)
	queue.end()
	// From here the work alone sends.
	ticket.Report = nil
	if err != nil {
		return err
	}
	s.observer.admitted(ctx, method, work.Cost, time.Since(began))
	ctx = rpc.WithCache(ctx, s.cache.Of(auth.Identity(ctx)))
	return s.Run(cost.WithRefiner(ctx, ticket.Refine), method, work, func(response proto.Message) error { return stream.SendMsg(response) }, nil)
}

// Plan prepares a request, for which alone ticket holds room, and gives back the room for planning.
func Plan(ctx context.Context, ticket *admission.Ticket, method *rpc.Method, request proto.Message) (*rpc.Work, error) {
	work, err := method.Prepare(request)
	if err != nil {
		return nil, err
	}
	return work, ticket.Resize(ctx, ticket.Held()/planningFactor)
}

// Run runs admitted work on the server's threads, with a span for each phase.
func (s *Server) Run(ctx context.Context, method *rpc.Method, work *rpc.Work, send func(proto.Message) error, spread parallel.Spreader) error {
	phases := s.observer.phases(ctx, method)
	defer phases.end()
	observed := *work
	observed.Observe = phases.observe
	return observed.Run(parallel.WithThreads(ctx, s.config.Threads), send, spread)
}
