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
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/jobs/store"
	"github.com/graphodds/graphodds/internal/jobs/worker"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/auth"
	jobsv1 "github.com/graphodds/graphodds/sdk/gen/jobs/v1"
)

const (
	// storeTime is how long a request waits for NATS, which is ample for an election.
	storeTime = 20 * time.Second

	defaultPage, maxPage = 100, 500
)

var (
	errDisabled = rpc.NewStatus(codes.Unimplemented, "JOBS_DISABLED",
		"this server keeps no jobs: start it with --data-dir or --nats-url").Err()
	errDraining = rpc.NewStatus(codes.Unavailable, "SHUTTING_DOWN", "the server is shutting down; the job goes on").Err()
)

// service is the Jobs API.
type service struct {
	jobsv1.UnimplementedJobsServiceServer
	server *serve.Server
	// store is nil if jobs are off.
	store *store.Store
	// methods are found by the name of their request type.
	methods map[protoreflect.FullName]*rpc.Method

	draining context.Context
	drain    context.CancelFunc
}

func newService(server *serve.Server, jobs *store.Store) *service {
	s := &service{server: server, store: jobs, methods: map[protoreflect.FullName]*rpc.Method{}}
	s.draining, s.drain = context.WithCancel(context.Background())
	for _, served := range server.Services() {
		for _, method := range served.Methods {
			s.methods[method.NewRequest().ProtoReflect().Descriptor().FullName()] = method
		}
	}
	return s
}

// digest stands for a text that need not be read back.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func owner(ctx context.Context) string { return digest(auth.Identity(ctx)) }

// sync makes this replica see what any other has acknowledged.
func (s *service) sync(ctx context.Context) error {
	if s.store == nil {
		return errDisabled
	}
	return withStore(ctx, s.store.Sync)
}

// withStore runs a short operation on the store, and returns its error as the caller should see it.
func withStore(ctx context.Context, operation func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, storeTime)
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
		return fault.TooLargef("STORE_FULL", "%v: delete jobs, or raise --job-storage", err)
	case errors.Is(err, store.ErrUnavailable):
		return rpc.NewStatus(codes.Unavailable, "STORE_UNAVAILABLE", err.Error()).Err()
	case errors.Is(err, store.ErrMissing):
		return rpc.NewStatus(codes.DataLoss, "DATA_MISSING", err.Error()).Err()
	default:
		return err
	}
}

// job returns one of the caller's jobs. Those of others look just like none.
func (s *service) job(ctx context.Context, id string) (store.Job, error) {
	job, ok := s.store.Job(owner(ctx), id)
	if !ok {
		message := fmt.Sprintf("you have no job %.40q: it may have expired or been deleted", id)
		return job, rpc.NewStatus(codes.NotFound, "JOB_NOT_FOUND", message).Err()
	}
	return job, nil
}

// find is job at the start of a request.
func (s *service) find(ctx context.Context, id string) (store.Job, error) {
	if err := s.sync(ctx); err != nil {
		return store.Job{}, err
	}
	return s.job(ctx, id)
}

func (s *service) describe(job store.Job) *jobsv1.Job {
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

func state(job store.Job) jobsv1.State {
	switch {
	case job.Cancelled:
		return jobsv1.State_STATE_CANCELLED
	case job.Ended.IsZero() && job.Started:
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
			return nil, fault.Invalidf("INVALID_SETTING", "page_token is not the next_page_token of a page")
		}
	}
	if err := s.sync(ctx); err != nil {
		return nil, err
	}
	jobs := s.store.List(owner(ctx), before)
	response := &jobsv1.ListResponse{}
	if size := int(min(cmp.Or(request.GetPageSize(), defaultPage), maxPage)); len(jobs) > size {
		jobs = jobs[:size]
		response.NextPageToken = strconv.FormatUint(jobs[size-1].Order, 10)
	}
	for _, job := range jobs {
		response.Jobs = append(response.Jobs, s.describe(job))
	}
	return response, nil
}

func (s *service) Cancel(ctx context.Context, request *jobsv1.CancelRequest) (*jobsv1.CancelResponse, error) {
	job, err := s.find(ctx, request.GetId())
	if err == nil && job.Ended.IsZero() {
		if err = withStore(ctx, func(ctx context.Context) error { return s.store.Cancel(ctx, job.ID) }); err == nil {
			job, err = s.job(ctx, job.ID)
		}
	}
	if err != nil {
		return nil, err
	}
	return &jobsv1.CancelResponse{Job: s.describe(job)}, nil
}

func (s *service) Delete(ctx context.Context, request *jobsv1.DeleteRequest) (*jobsv1.DeleteResponse, error) {
	job, err := s.find(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	if err := withStore(ctx, func(ctx context.Context) error { return s.store.Delete(ctx, job.ID) }); err != nil {
		return nil, err
	}
	return &jobsv1.DeleteResponse{}, nil
}
