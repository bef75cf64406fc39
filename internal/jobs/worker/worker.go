// Package worker runs the jobs in a store.
//
// A worker takes parts of jobs from one queue, and runs each call just as a
// direct call runs. A call that spreads its work is the root of its tasks: it
// offers them on a second queue, to every worker of its service and build, and
// gets their answers in order. A root that is run again after a crash finds most
// answers already stored, unless another build gave them. A task is tried
// elsewhere only once: if it fails or loses its worker, the root runs it, so
// errors and crashes are all dealt with at the root.
package worker

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/graphodds/graphodds/internal/jobs/store"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
)

// wholeWorker is the weight with which a call takes the whole worker.
const wholeWorker = 1 << 30

// spareRoots is how many jobs a worker runs beyond its threads, as roots of tasks.
const spareRoots = 8

// Worker runs jobs within the limits of its server.
type Worker struct {
	server   *serve.Server
	store    *store.Store
	attempts int
	methods  map[string]*rpc.Method

	// ctx ends when the worker stops.
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// occupancy has one unit held by each running part or task. A call's last attempt holds all of it.
	occupancy  *semaphore.Weighted
	spareRoots *semaphore.Weighted

	mu    sync.Mutex
	hosts map[partKey]*host
}

type partKey struct {
	job   string
	calls store.Range
}

func keyOf(part store.Part) partKey { return partKey{part.Job, part.Calls} }

// Start starts a worker for the server's services. A call fails once its worker
// has been lost the given number of times, which is at least two. ctx covers
// start-up. The worker runs while until and the store's lifetime last.
func Start(ctx, until context.Context, server *serve.Server, jobs *store.Store, attempts int) (*Worker, error) {
	w := &Worker{
		server: server, store: jobs, attempts: attempts, methods: map[string]*rpc.Method{},
		occupancy: semaphore.NewWeighted(wholeWorker), spareRoots: semaphore.NewWeighted(spareRoots), hosts: map[partKey]*host{},
	}
	var loops []func()
	for _, service := range server.Services() {
		for _, method := range service.Methods {
			w.methods[method.Name] = method
		}
		// Each queue has its own slots: a root that waits must not keep out its tasks, nor a long job a short one.
		for _, lane := range append([]store.Lane{store.LaneOfRelease1}, store.Lanes...) {
			parts, err := jobs.Parts(ctx, service.Name, lane)
			if err != nil {
				return nil, err
			}
			loops = append(loops, func() { pull(w, parts, w.takePart) })
		}
		for _, lane := range store.Lanes {
			tasks, err := jobs.Tasks(ctx, service.Name, lane)
			if err != nil {
				return nil, err
			}
			loops = append(loops, func() { pull(w, tasks, w.takeTask) })
		}
	}
	w.ctx, w.stop = context.WithCancel(jobs.Lifetime())
	unlink := context.AfterFunc(until, w.stop)
	context.AfterFunc(w.ctx, func() { unlink() })
	for _, loop := range loops {
		w.running.Go(loop)
	}
	return w, nil
}

// Stop interrupts the worker's work, and waits until ctx ends for it to be
// handed back to the queues.
func (w *Worker) Stop(ctx context.Context) {
	w.stop()
	stopped := make(chan struct{})
	go func() {
		w.running.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-ctx.Done():
	}
}

// A slot is the thread for which an item was taken. Its functions may be called more than once.
type slot struct {
	// settle says that the item is not waiting for room, so another may be taken.
	settle func()
	// free says that the item has done its computing.
	free func()
}

// pull takes an item only when there is room for it, so that few wait here
// while another worker is idle.
func pull[Item any](w *Worker, queue *store.Queue[Item], take func(*store.Lease[Item], slot)) {
	threads := semaphore.NewWeighted(int64(w.server.Threads()))
	for threads.Acquire(w.ctx, 1) == nil {
		lease, err := queue.Next(w.ctx)
		if err != nil {
			return
		}
		settled := make(chan struct{})
		s := slot{sync.OnceFunc(func() { close(settled) }), sync.OnceFunc(func() { threads.Release(1) })}
		w.running.Go(func() {
			defer s.settle()
			defer s.free()
			take(lease, s)
		})
		<-settled
	}
}

// need looks a part up in the ledger, which may not have heard of its job yet.
func (w *Worker) need(part store.Part, redelivered bool) (store.Need, error) {
	if need := w.store.Need(part.Job, part.Calls); need.Wanted && !redelivered {
		return need, nil
	}
	err := w.store.Sync(w.ctx)
	return w.store.Need(part.Job, part.Calls), err
}
