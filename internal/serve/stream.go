package serve

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve/admission"
)

const (
	// headerBytes precede a gRPC message: a compression flag, and its length.
	headerBytes = 5
	// unreservedBytes of a request are read before memory is reserved for it, so
	// that a client cannot hold memory by only announcing a size.
	unreservedBytes = 64 << 10
	// pieceBytes is how much of a request is in flight, and must arrive within the stall timeout.
	pieceBytes = 1 << 20
	// planningFactor times a decoded request is room for it and for planning,
	// which indexes and copies parts of it and then drops most of that.
	planningFactor = 2
	// slowAfter is how long a call waits for its client before it lends out its slot.
	slowAfter = 50 * time.Millisecond
	// stallChecks is how often in a stall timeout a stalled call is checked. If others wait for its memory, it ends then.
	stallChecks = 20
)

var (
	errStalled = rpc.NewStatus(codes.Unavailable, fault.ClientStalled,
		"the client was too slow to send its request or to read the answer (--stall-timeout)").Err()
	errTruncated  = fault.Invalidf(fault.MalformedMessage, "the stream ended before a whole request had arrived")
	errCompressed = rpc.NewStatus(codes.Unimplemented, fault.CompressedMessage, "this server takes no compressed requests").Err()
)

// wireStream is grpc-go's transport stream. [grpc.ServerStream.RecvMsg] buffers
// a whole message before it tells its size; these methods let a request be
// admitted between its length and its bytes. grpc-go does not promise them, so
// [checkTransport] tries them when a server starts.
type wireStream interface {
	ReadMessageHeader(header []byte) error
	// Read opens the flow-control window by n bytes and waits for them.
	Read(n int) (mem.BufferSlice, error)
	// WriteStatus ends the RPC, and with it any blocked read or write.
	WriteStatus(*status.Status) error
}

// guardedStream is a stream whose memory is accounted for and whose client cannot stall it.
type guardedStream struct {
	grpc.ServerStream
	ctx     context.Context
	wire    wireStream
	config  *Config
	ticket  *admission.Ticket
	stalled atomic.Bool
}

func (s *guardedStream) Context() context.Context { return s.ctx }

func (s *guardedStream) SendMsg(response any) error {
	return s.watch(func() error { return s.ServerStream.SendMsg(response) })
}

// RecvMsg leaves the stream's ticket holding room for the message, in place of any before it.
func (s *guardedStream) RecvMsg(request any) error {
	if err := s.ticket.Resize(s.ctx, 0); err != nil {
		return err
	}
	size, err := s.readHeader()
	if err != nil {
		return err
	}
	data, err := s.readBody(size)
	if err != nil {
		return err
	}
	return Decode(s.ctx, s.ticket, data, request.(proto.Message), 0)
}

// Decode unmarshals a request once there is memory for it. It leaves ticket
// holding room for the request and its plan, on top of kept bytes.
func Decode(ctx context.Context, ticket *admission.Ticket, data []byte, request proto.Message, kept int64) error {
	decoded := rpc.DecodedSize(data, request)
	planned := kept + planningFactor*decoded
	if err := ticket.Resize(ctx, max(planned, decoded+int64(len(data)))); err != nil {
		return err
	}
	if err := rpc.UnmarshalRequest(data, request); err != nil {
		return err
	}
	return ticket.Resize(ctx, planned)
}

func (s *guardedStream) readHeader() (size int, err error) {
	var header [headerBytes]byte
	if err := s.watch(func() error { return s.wire.ReadMessageHeader(header[:]) }); errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, errTruncated
	} else if err != nil {
		return 0, err
	}
	length := admission.Bytes(binary.BigEndian.Uint32(header[1:]))
	switch {
	case header[0] != 0:
		return 0, errCompressed
	case length > s.config.MaxMessage:
		return 0, fault.TooLargef(fault.MessageLimit, "the request has %d bytes, and this server's limit is %v (--max-message)",
			length, s.config.MaxMessage).With(fault.Value, int64(length)).With(fault.Limit, int64(s.config.MaxMessage))
	}
	return int(length), admission.CheckMemory(int64(length), s.ticket.Capacity())
}

// readBody reads a message into one buffer. Flow control holds the client back while it waits for memory.
func (s *guardedStream) readBody(size int) ([]byte, error) {
	start := make([]byte, min(size, unreservedBytes))
	if err := s.fill(start); err != nil || size == len(start) {
		return start, err
	}
	// Columns of edges decode to twice their size. Asking for that now makes a
	// crowd wait before it sends, instead of being turned away after.
	if err := s.ticket.Resize(s.ctx, min(2*planningFactor*int64(size), s.ticket.Capacity())); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, s.fill(data[copy(data, start):])
}

func (s *guardedStream) fill(data []byte) error {
	for len(data) > 0 {
		err := s.watch(func() error {
			piece, err := s.wire.Read(min(len(data), pieceBytes))
			data = data[piece.CopyTo(data):]
			piece.Free()
			return err
		})
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errTruncated
		} else if err != nil {
			return err
		}
	}
	return nil
}

// watch runs a read or write that waits on the client.
func (s *guardedStream) watch(transfer func() error) error {
	done := make(chan struct{})
	defer close(done)
	defer time.AfterFunc(slowAfter, func() { s.awaitClient(done) }).Stop()
	return transfer()
}

// awaitClient lends out the call's slot until done, and ends the call if that takes too long.
func (s *guardedStream) awaitClient(done <-chan struct{}) {
	defer s.ticket.Pause()()
	ticks := time.NewTicker(s.config.StallTimeout / stallChecks)
	defer ticks.Stop()
	for range stallChecks {
		select {
		case <-done:
			return
		case <-ticks.C:
		}
		if s.ticket.Contended() {
			break
		}
	}
	s.stalled.Store(true)
	_ = s.wire.WriteStatus(status.Convert(errStalled))
}
