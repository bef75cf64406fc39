package sdk

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	jobsv1 "github.com/graphodds/graphodds/sdk/gen/jobs/v1"
)

// outageRetries lets a stream that follows a job outlast about ten minutes without a server.
const outageRetries = 60

// JobEvent is news of a job: one of GetJob and GetProgress returns it.
type JobEvent = jobsv1.WatchResponse

// Watch yields a job as it is now, then its changes and progress until it ends.
// If the connection breaks it reconnects, for up to about ten minutes, and
// yields the job again. An error comes last.
func (j *Jobs) Watch(ctx context.Context, id string) iter.Seq2[*JobEvent, error] {
	return follow[JobEvent](ctx, j.client, jobsv1.JobsService_Watch_FullMethodName, &jobsv1.WatchRequest{Id: id}, false)
}

// Get returns a job as it is now.
func (j *Jobs) Get(ctx context.Context, id string) (*Job, error) {
	for event, err := range j.Watch(ctx, id) {
		return event.GetJob(), err
	}
	return nil, ErrInterrupted
}

// Wait returns a job once it has ended, in whatever state. Unless onProgress is
// nil, it is passed the progress of a lone call, or the share of a batch that has ended.
func (j *Jobs) Wait(ctx context.Context, id string, onProgress func(*Progress)) (*Job, error) {
	for event, err := range j.Watch(ctx, id) {
		job, progress := event.GetJob(), event.GetProgress()
		switch {
		case err != nil || job.GetEndTime() != nil:
			return job, err
		case job.GetState() == JobQueued:
			progress = &Progress{Phase: "queued"}
		case job.GetCalls() > 1:
			progress = &Progress{Phase: "batch", Fraction: float64(job.GetEndedCalls()) / float64(job.GetCalls())}
		}
		if progress != nil && onProgress != nil {
			onProgress(progress)
		}
	}
	return nil, ErrInterrupted
}

// Reply returns the reply to a job's first, or only, call. Reading it waits for
// the call to end, reconnects as [Jobs.Watch] does, and gives what the direct
// call would have given. ctx governs the reading.
func (j *Jobs) Reply(ctx context.Context, job *Job) *Reply { return j.ReplyTo(ctx, job, 0) }

// ReplyTo is [Jobs.Reply] for the call of a batch that has an index.
func (j *Jobs) ReplyTo(ctx context.Context, job *Job, call uint32) *Reply {
	return jobReply(job, call, j.results(ctx, job, call, 1))
}

// Replies yields the index and reply of each call of a batch. Replies that are
// read within the loop share one stream, which is much faster for small results.
func (j *Jobs) Replies(ctx context.Context, job *Job) iter.Seq2[int, *Reply] {
	return func(yield func(int, *Reply) bool) {
		shared := &sharedResults{}
		shared.next, shared.stop = iter.Pull2(j.results(ctx, job, 0, 0))
		defer shared.close()
		for call := range job.GetCalls() {
			if !yield(int(call), jobReply(job, call, shared.of(call, j.results(ctx, job, call, 1)))) {
				return
			}
		}
	}
}

type jobResults = iter.Seq2[*jobsv1.ResultResponse, error]

// results yields the responses to some calls, each once, however often the stream breaks.
func (j *Jobs) results(ctx context.Context, job *Job, first, calls uint32) jobResults {
	return func(yield func(*jobsv1.ResultResponse, error) bool) {
		request := &jobsv1.ResultRequest{Id: job.GetId(), FirstCall: first, Calls: calls}
		for response, err := range follow[jobsv1.ResultResponse](ctx, j.client, jobsv1.JobsService_Result_FullMethodName, request, true) {
			if request.Skip++; response.GetLast() {
				request.FirstCall, request.Skip = response.GetCall()+1, 0
			}
			if !yield(response, err) {
				return
			}
		}
	}
}

// jobReply reads one call's responses from results, which may start with those of earlier calls.
func jobReply(job *Job, call uint32, results jobResults) *Reply {
	receive := func(newResponse func() proto.Message, each func(proto.Message) error) error {
		for result, err := range results {
			if err != nil {
				return err
			}
			if result.GetCall() != call {
				continue
			}
			if failure := result.GetFailure(); failure != nil {
				return failureError(failure)
			}
			response := newResponse()
			if err := result.GetResponse().UnmarshalTo(response); err != nil {
				return err
			}
			if err := each(response); err != nil || result.GetLast() {
				return err
			}
		}
		return nil
	}
	return &Reply{method: job.GetMethod(), receive: receive}
}

// JobError returns the [*Error], in brief, of the first of a job's calls to fail, or nil if none has.
func JobError(job *Job) error {
	if job.GetFailure() == nil {
		return nil
	}
	return failureError(job.GetFailure())
}

func failureError(failure *jobsv1.Failure) error {
	return wrapError(status.ErrorProto(&spb.Status{Code: failure.GetCode(), Message: failure.GetMessage(), Details: failure.GetDetails()}))
}

// sharedResults lends one stream of results to each call in turn.
type sharedResults struct {
	mu   sync.Mutex
	next func() (*jobsv1.ResultResponse, error, bool)
	stop func()
	// unread is the first call of which nothing has been read.
	unread uint32
	// err is why the stream broke for good.
	err    error
	closed bool
}

// of returns the stream for a call, or own if the stream has passed it.
func (s *sharedResults) of(call uint32, own jobResults) jobResults {
	return func(yield func(*jobsv1.ResultResponse, error) bool) {
		if !s.lend(call, yield) {
			own(yield)
		}
	}
}

func (s *sharedResults) lend(call uint32, yield func(*jobsv1.ResultResponse, error) bool) bool {
	if !s.mu.TryLock() {
		return false
	}
	defer s.mu.Unlock()
	if s.closed || call < s.unread {
		return false
	}
	s.unread = call + 1
	for s.err == nil {
		response, err, more := s.next()
		if s.err = err; err == nil && (!more || !yield(response, nil)) {
			return true
		}
	}
	yield(nil, s.err)
	return true
}

func (s *sharedResults) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.stop()
}

// follow yields the responses of a stream, and opens it again with request, as
// that then stands, if it breaks. Once the server is known to have been there,
// it is waited for much longer than a direct call would wait.
func follow[R any, P interface {
	*R
	proto.Message
}](ctx context.Context, c *Client, method string, request proto.Message, known bool) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		retry, known := c.retrier(), known
		deliver := func(response proto.Message) error {
			known = true
			if retry.reset(); !yield(response.(P), nil) {
				return errStopped
			}
			return nil
		}
		for {
			began := time.Now()
			err := c.attempt(ctx, method, proto.Clone(request), func() proto.Message { return P(new(R)) }, deliver)
			if known && c.retries > 0 {
				retry.allowed = max(c.retries, outageRetries)
			}
			if time.Since(began) > time.Minute {
				retry.reset()
			}
			if err = retry.after(ctx, err); !errors.Is(err, errRetry) {
				if err != nil && !errors.Is(err, errStopped) {
					yield(nil, err)
				}
				return
			}
		}
	}
}
