package rpc

import (
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

const progressInterval = 100 * time.Millisecond

// Stream is a running call's way back to its caller.
type Stream[Chunk proto.Message] struct {
	// Spread is nil unless the call runs as a job whose tasks other machines share.
	Spread parallel.Spreader
	out    *sender
}

// Send sends part of the result, waiting while the caller is behind. The chunk
// must stay under 1 MiB (see [Batches]) and must not be changed afterwards.
func (s *Stream[Chunk]) Send(chunk Chunk) error { return s.out.write(s.out.chunk, chunk) }

// Progress is a [progress.Func]. It never waits for the caller.
func (s *Stream[Chunk]) Progress(e progress.Event) { s.out.report(e) }

// envelope describes a response of the form oneof { progress, chunk, summary }.
type envelope struct {
	message                  protoreflect.MessageType
	progress, chunk, summary protoreflect.FieldDescriptor
}

func newEnvelope(response protoreflect.MessageDescriptor, chunk, summary proto.Message) envelope {
	message, err := protoregistry.GlobalTypes.FindMessageByName(response.FullName())
	if err != nil {
		panic(err)
	}
	field := func(name protoreflect.Name, holds proto.Message) protoreflect.FieldDescriptor {
		f := response.Fields().ByName(name)
		if f == nil || f.Message() != holds.ProtoReflect().Descriptor() {
			panic("rpc: wrong type for " + response.FullName().Append(name))
		}
		return f
	}
	return envelope{message, field("progress", &graphv1.Progress{}), field("chunk", chunk), field("summary", summary)}
}

func (e *envelope) wrap(field protoreflect.FieldDescriptor, event proto.Message) proto.Message {
	response := e.message.New()
	response.Set(field, protoreflect.ValueOfMessage(event.ProtoReflect()))
	return response.Interface()
}

func progressMessage(e progress.Event) *graphv1.Progress {
	return &graphv1.Progress{Phase: e.Phase, Fraction: e.Fraction, Figure: e.Figure, Value: e.Value}
}

// sender serialises the responses of one call, and thins out its progress.
type sender struct {
	envelope
	send    func(proto.Message) error
	observe progress.Func

	sending sync.Mutex
	closed  bool

	reporting sync.Mutex
	started   bool
	latest    progress.Event
	pending   *time.Timer
}

func (s *sender) write(field protoreflect.FieldDescriptor, event proto.Message) error {
	response := s.wrap(field, event)
	s.sending.Lock()
	defer s.sending.Unlock()
	if s.closed {
		return nil
	}
	s.closed = field == s.summary
	return s.send(response)
}

func (s *sender) finish(summary proto.Message) error { return s.write(s.summary, summary) }

// close makes sure that no timer sends after the call has returned.
func (s *sender) close() {
	s.reporting.Lock()
	if s.pending != nil {
		s.pending.Stop()
	}
	s.reporting.Unlock()
	s.sending.Lock()
	defer s.sending.Unlock()
	s.closed = true
}

// report sends a call's first event at once, since an empty stream cannot
// block, and later ones from a timer that takes only the latest.
func (s *sender) report(e progress.Event) {
	s.observe.Report(e)
	s.reporting.Lock()
	first := !s.started
	s.started, s.latest = true, e
	if !first && s.pending == nil {
		s.pending = time.AfterFunc(progressInterval, s.flushProgress)
	}
	s.reporting.Unlock()
	if first {
		s.writeProgress(e)
	}
}

func (s *sender) flushProgress() {
	s.reporting.Lock()
	e := s.latest
	s.reporting.Unlock()
	s.writeProgress(e)
	s.reporting.Lock()
	s.pending = nil
	s.reporting.Unlock()
}

func (s *sender) writeProgress(e progress.Event) {
	// A broken stream also fails the next chunk, and ends the context.
	_ = s.write(s.progress, progressMessage(e))
}
