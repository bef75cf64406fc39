package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/jobs/store"
	"github.com/graphodds/graphodds/internal/jobs/worker"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/auth"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	jobsv1 "github.com/graphodds/graphodds/sdk/gen/jobs/v1"
)

const (
	// leastTime is how long a request tries a store that has been unavailable for [store.AnswerTime] already.
	leastTime = 500 * time.Millisecond
	// progressTime is how long a request waits for a worker to say how far a job is.
	progressTime = 500 * time.Millisecond

	defaultPage, maxPage = 100, 500
)

var (
	errDisabled = rpc.NewStatus(codes.Unimplemented, fault.JobsDisabled,
		"this server keeps no jobs: start it with --data-dir or --nats-url").Err()
	errDraining = rpc.NewStatus(codes.Unavailable, fault.ShuttingDown, "the server is shutting down; the job goes on").Err()
)

// service is the Jobs API.
type service struct {
	jobsv1.UnimplementedJobsServiceServer
	server *serve.Server
	// supervisor is nil if jobs are off.
	supervisor *supervisor
	// methods are found by the name of their request type.
	methods map[protoreflect.FullName]*rpc.Method
}

func newService(server *serve.Server, supervisor *supervisor) *service {
	s := &service{server: server, supervisor: supervisor, methods: map[protoreflect.FullName]*rpc.Method{}}
	for _, served := range server.Services() {
		for _, method := range served.Methods {
			s.methods[method.NewRequest().ProtoReflect().Descriptor().FullName()] = method
		}
	}
	return s
}

// digest returns a short hash of a text that is compared, but never read back.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func owner(ctx context.Context) string { return digest(auth.Identity(ctx)) }

// session is one request's use of the store, which it keeps to even if the store is opened again.
type session struct {
	*service
	store *store.Store
	// timeout bounds each short operation.
	timeout time.Duration
}

// Reads try any store that is open. A submission waits for one that is well.
func isOpen(c condition) bool { return c.store != nil }
func isWell(c condition) bool { return !c.outage() }

// begin starts a session that sees all that any replica has acknowledged.
func (s *service) begin(ctx context.Context, enough func(condition) bool) (*session, error) {
	if s.supervisor == nil {
		return nil, errDisabled
	}
	now, err := s.supervisor.await(ctx, enough)
	if err != nil {
		return nil, storeError(ctx, err)
	}
	session := &session{s, now.store, store.AnswerTime}
	if now.outage() {
		session.timeout = max(store.AnswerTime-time.Since(now.since), leastTime)
	}
	return session, session.do(ctx, now.store.Sync)
}

// find begins a session with one of the caller's jobs.
func (s *service) find(ctx context.Context, id string) (*session, store.Job, error) {
	session, err := s.begin(ctx, isOpen)
	if err != nil {
		return nil, store.Job{}, err
	}
	job, err := session.job(ctx, id)
	return session, job, err
}

// do runs a short operation on the store, and returns its error as the caller should see it.
func (s *session) do(ctx context.Context, operation func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	return storeError(ctx, operation(limited))
}

func storeError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, store.ErrFull):
		return fault.TooLargef(fault.StoreFull, "%v: delete jobs, or give the store more room", err)
	case errors.Is(err, store.ErrUnavailable):
		return rpc.NewStatus(codes.Unavailable, fault.StoreUnavailable, err.Error()).Err()
	case errors.Is(err, store.ErrMissing):
		return rpc.NewStatus(codes.DataLoss, fault.DataMissing, err.Error()).Err()
	default:
		return err
	}
}

// job returns one of the caller's jobs. Those of others look just like none.
func (s *session) job(ctx context.Context, id string) (store.Job, error) {
	job, ok := s.store.Job(owner(ctx), id)
	if !ok && s.store.Damaged(id) {
		return job, storeError(ctx, fmt.Errorf("%w: its log is damaged, and has lost this job", store.ErrMissing))
	} else if !ok {
		message := fmt.Sprintf("you have no job %.40q: it may have expired or been deleted", id)
		return job, rpc.NewStatus(codes.NotFound, fault.JobNotFound, message).Err()
	}
	return job, nil
}

func (s *session) describe(job store.Job) *jobsv1.Job {
	message := &jobsv1.Job{
		Id: job.ID, Label: job.Label, Method: job.Method, State: state(job),
		Calls: uint32(job.Calls), EndedCalls: uint32(job.EndedCalls), FailedCalls: uint32(job.Failed),
		SubmitTime: timestamppb.New(job.Submitted), StorageBytes: uint64(job.Storage()),
	}
	if f := job.Failure; f != nil {
		message.Failure = worker.Failure(rpc.NewStatus(codes.Code(f.Code), f.Reason, f.Message).Err())
	}
	if !job.Ended.IsZero() {
		message.EndTime, message.ExpireTime = timestamppb.New(job.Ended), timestamppb.New(job.Ended.Add(s.store.Retention))
	}
	return message
}

// progress returns how far a running job is, or nil.
func (s *session) progress(ctx context.Context, job store.Job) *graphv1.Progress {
	if state(job) != jobsv1.State_STATE_RUNNING {
		return nil
	}
	if job.Calls > 1 {
		fraction := float64(job.EndedCalls) / float64(job.Calls)
		return &graphv1.Progress{Phase: "batch", Fraction: fraction, SecondsLeft: rpc.SecondsLeft(time.Since(job.Started), fraction)}
	}
	ctx, cancel := context.WithTimeout(ctx, progressTime)
	defer cancel()
	data, _ := s.store.Holder(ctx, job.ID, store.Range{To: 1})
	if progress := new(graphv1.Progress); len(data) > 0 && proto.Unmarshal(data, progress) == nil {
		return progress
	}
	return nil
}

func state(job store.Job) jobsv1.State {
	switch {
	case job.Cancelled:
		return jobsv1.State_STATE_CANCELLED
	case job.Ended.IsZero() && !job.Started.IsZero():
		return jobsv1.State_STATE_RUNNING
	case job.Ended.IsZero():
		return jobsv1.State_STATE_QUEUED
	case job.Failed > 0:
		return jobsv1.State_STATE_FAILED
	default:
		return jobsv1.State_STATE_SUCCEEDED
	}
}

func (s *service) List(ctx context.Context, request *jobsv1.ListRequest) (*jobsv1.ListResponse, error) {
	before := uint64(math.MaxUint64)
	if token := request.GetPageToken(); token != "" {
		var err error
		if before, err = strconv.ParseUint(token, 10, 64); err != nil {
			return nil, fault.Invalidf(fault.InvalidSetting, "`page_token` is not the next_page_token of a page")
		}
	}
	session, err := s.begin(ctx, isOpen)
	if err != nil {
		return nil, err
	}
	jobs := session.store.List(owner(ctx), before)
	response := &jobsv1.ListResponse{}
	if size := int(min(cmp.Or(request.GetPageSize(), defaultPage), maxPage)); len(jobs) > size {
		jobs = jobs[:size]
		response.NextPageToken = strconv.FormatUint(jobs[size-1].Order, 10)
	}
	var asking sync.WaitGroup
	for _, job := range jobs {
		message := session.describe(job)
		response.Jobs = append(response.Jobs, message)
		asking.Go(func() { message.Progress = session.progress(ctx, job) })
	}
	asking.Wait()
	return response, nil
}

func (s *service) Cancel(ctx context.Context, request *jobsv1.CancelRequest) (*jobsv1.CancelResponse, error) {
	session, job, err := s.find(ctx, request.GetId())
	if err == nil && job.Ended.IsZero() {
		if err = session.do(ctx, func(ctx context.Context) error { return session.store.Cancel(ctx, job.ID) }); err == nil {
			job, err = session.job(ctx, job.ID)
		}
	}
	if err != nil {
		return nil, err
	}
	return &jobsv1.CancelResponse{Job: session.describe(job)}, nil
}

func (s *service) Delete(ctx context.Context, request *jobsv1.DeleteRequest) (*jobsv1.DeleteResponse, error) {
	session, job, err := s.find(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	if err := session.do(ctx, func(ctx context.Context) error { return session.store.Delete(ctx, job.ID) }); err != nil {
		return nil, err
	}
	return &jobsv1.DeleteResponse{}, nil
}
