package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/jobs/store"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/admission"
)

// takePart runs a part, and removes it from the queue only once its calls have ended.
func (w *Worker) takePart(lease *store.Lease[store.Part], s slot) {
	part := lease.Item
	switch {
	case w.methods[part.Method] == nil:
		w.server.Log().Warn("left a job for a newer release", "job", part.Job, "method", part.Method)
		lease.Return(w.store.Lease)
	case lease.Delivery > 1 && w.store.Held(w.ctx, part):
		lease.Drop() // the holder's renewals count for this delivery too
	case w.runPart(lease, s) != nil:
		lease.Return(0)
	default:
		lease.Done()
	}
}

// runPart returns an error if the part is still needed.
func (w *Worker) runPart(lease *store.Lease[store.Part], s slot) error {
	part := lease.Item
	var latest atomic.Value
	latest.Store([]byte{})
	unhold, err := w.store.Hold(part, func() []byte { return latest.Load().([]byte) })
	if err != nil {
		return err
	}
	defer unhold()
	need, err := w.need(part, lease.Delivery > 1)
	switch {
	case err != nil || !need.Wanted:
		return err
	case need.Lost > 0 && part.Calls.Len() > 1:
		return w.split(part)
	}
	began := time.Now()
	var report func(progress []byte)
	if need.Calls == 1 {
		report = func(progress []byte) {
			latest.Store(progress)
			w.store.Report(part.Job, progress)
		}
	}
	err = w.attempt(part, need, s, report)
	w.server.Log().Info("job", "job", part.Job, "method", part.Method, "first_call", part.Calls.From, "calls", part.Calls.Len(),
		"seconds", time.Since(began).Seconds(), "interrupted", err != nil)
	if !w.store.Need(part.Job, part.Calls).Wanted {
		return nil
	}
	return err
}

// split queues a part's calls singly, so that one which kills workers fails alone.
func (w *Worker) split(part store.Part) error {
	for _, call := range part.Split() {
		if err := w.store.Enqueue(w.ctx, call); err != nil {
			return err
		}
	}
	return nil
}

// attempt runs a part's calls and commits their results, failures included. It
// returns an error only if it was interrupted.
func (w *Worker) attempt(part store.Part, need store.Need, s slot, report func(progress []byte)) error {
	ctx, cancel := w.store.WhileWanted(w.ctx, part.Job, part.Calls)
	defer cancel()
	// The last attempt runs alone, so that no call is blamed for what another did to its worker.
	weight := int64(1)
	if need.Lost == w.attempts-1 {
		weight = wholeWorker
	}
	if err := w.occupancy.Acquire(ctx, weight); err != nil {
		return err
	}
	defer w.occupancy.Release(weight)
	if need.Lost > 0 {
		w.server.Log().Warn("a job lost its worker", "job", part.Job, "call", part.Calls.From, "times", need.Lost)
	}

	if part.Calls.Len() > 1 {
		s.settle() // these calls are quick, and the next part need not wait for this one's write to disk
	}
	attempt, err := w.store.Begin(ctx, part)
	if err != nil {
		return err
	}
	defer attempt.Close()
	requests, spread := w.store.NewReader(ctx), false
	for _, single := range part.Split() {
		out := &results{attempt: attempt, report: report}
		if need.Lost >= w.attempts {
			err = workerLost(need.Lost)
		} else if c, refusal := w.admit(ctx, single, requests); refusal != nil {
			err = refusal
		} else {
			spread = c.work.Tasks != nil && part.Calls.Len() == 1
			err = w.runCall(ctx, single, c, spread, need, s, out.send)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, admission.ErrBusy) {
			return err // the call grew, and had to give way to an older one
		}
		if err := out.end(w.explain(part, err)); err != nil {
			return err
		}
	}
	s.free()
	if err := attempt.Commit(w.ctx); err != nil {
		return err
	}
	if spread || need.Lost > 0 {
		w.store.ForgetTasks(part)
	}
	return nil
}

// runCall runs an admitted call and releases its ticket. With spread it is the root of tasks that go to the queue.
func (w *Worker) runCall(ctx context.Context, single store.Part, c *call, spread bool, need store.Need, s slot, send func(proto.Message) error) error {
	defer c.ticket.Release()
	s.settle()
	ctx = cost.WithRefiner(ctx, w.refiner(c))
	if !spread {
		return w.server.Run(ctx, c.method, c.work, send, nil)
	}
	// A root mostly waits, so the next job may start and share the workers with
	// it. The calls of a batch gain nothing by sharing with each other.
	if need.Calls == 1 && w.spareRoots.TryAcquire(1) {
		defer w.spareRoots.Release(1)
		s.free()
	}
	r, err := w.newRoot(ctx, single, c, need.Started)
	if err != nil {
		return err
	}
	defer r.close()
	return w.server.Run(ctx, c.method, c.work, send, r.spread)
}

func workerLost(times int) error {
	return rpc.NewStatus(codes.Aborted, fault.WorkerLost, fmt.Sprintf(
		"the worker running this call died or froze %d times, the last time with no other job on it: "+
			"look in its log for a crash or a lack of memory", times)).Err()
}

// explain returns the error to give the job's owner, and logs what is the operator's to fix.
func (w *Worker) explain(part store.Part, err error) error {
	if errors.Is(err, store.ErrMissing) {
		w.server.Log().Error("a job's request is missing", "job", part.Job)
		return rpc.NewStatus(codes.DataLoss, fault.DataMissing, err.Error()).Err()
	}
	if fields := serve.PanicFields(err); fields != nil {
		w.server.Log().LogAttrs(w.ctx, slog.LevelError, "a job panicked", append(fields, slog.String("job", part.Job))...)
	}
	return err
}
