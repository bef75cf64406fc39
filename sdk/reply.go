package sdk

import (
	"errors"
	"fmt"
	"iter"
	"path"

	"google.golang.org/protobuf/proto"
)

// Reply is the answer to a [Call], from a direct call or a job. Read it once,
// with the method named after the call, such as [Reply.Fit]. A reply that is
// never read holds nothing open.
type Reply struct {
	method     string
	onProgress func(*Progress)
	// receive decodes each response into a new message and passes it to each.
	receive func(newResponse func() proto.Message, each func(proto.Message) error) error
}

// Method returns the full gRPC name of the call.
func (r *Reply) Method() string { return r.method }

// response is the form that every streamed response has.
type response[R, Chunk, Summary any] interface {
	*R
	proto.Message
	GetProgress() *Progress
	GetChunk() *Chunk
	GetSummary() *Summary
}

// read passes the chunks of a reply to onChunk and returns its summary.
func read[R any, P response[R, Chunk, Summary], Chunk, Summary any](
	reply *Reply, method string, onChunk func(*Chunk) error,
) (summary *Summary, err error) {
	if reply.method != method {
		return nil, fmt.Errorf("%w: the reply is to %s, not %s", ErrInvalidArgument, path.Base(reply.method), path.Base(method))
	}
	err = reply.receive(func() proto.Message { return P(new(R)) }, func(message proto.Message) error {
		switch event := message.(P); {
		case event.GetChunk() != nil:
			return onChunk(event.GetChunk())
		case event.GetSummary() != nil:
			summary = event.GetSummary()
		case event.GetProgress() != nil && reply.onProgress != nil:
			reply.onProgress(event.GetProgress())
		}
		return nil
	})
	if err == nil && summary == nil {
		err = ErrInterrupted
	}
	return summary, err
}

// Sequence is a result too long to assemble: its items, then its summary.
type Sequence[Item, Summary any] struct {
	read    func(each func(Item) error) (*Summary, error)
	summary *Summary
}

var errStopped = errors.New("the loop was left")

// All yields the items as they arrive, and then any error. Leaving the loop
// early cancels the call.
func (s *Sequence[Item, Summary]) All() iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		summary, err := s.read(func(item Item) error {
			if !yield(item, nil) {
				return errStopped
			}
			return nil
		})
		s.summary = summary
		if err != nil && !errors.Is(err, errStopped) {
			var none Item
			yield(none, err)
		}
	}
}

// Summary returns the summary once [Sequence.All] has run to its end, and nil before.
func (s *Sequence[Item, Summary]) Summary() *Summary { return s.summary }
