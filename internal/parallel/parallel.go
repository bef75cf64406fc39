// Package parallel runs independent pieces of work on several cores or
// machines. Callers fix the pieces and the order in which results combine, so
// that no result depends on how many threads ran.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

type threadsKey struct{}

// WithThreads limits the work started under the returned context to n threads.
func WithThreads(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads returns the limit set by [WithThreads], or else GOMAXPROCS.
func Threads(ctx context.Context) int {
	if n, ok := ctx.Value(threadsKey{}).(int); ok && n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// PanicError is a panic caught so that it fails one call, not the process.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

// Recover stores a panic in *err as a [PanicError]. It must be deferred.
func Recover(err *error) {
	if value := recover(); value != nil {
		*err = &PanicError{value, debug.Stack()}
	}
}

// For calls do(worker, i) for each i in [0, n), handing the indices out in
// order. worker is below min(n, Threads(ctx)) and is never shared by two
// running calls, so it can index scratch space. For stops early when ctx ends
// or a call fails or panics, and returns the error of the lowest failed index.
func For(ctx context.Context, n int, do func(worker, i int) error) error {
	l := &loop{n: n, do: do, failedAt: n}
	for worker := 1; worker < min(n, Threads(ctx)); worker++ {
		l.helpers.Go(func() { l.work(ctx, worker) })
	}
	l.work(ctx, 0)
	l.helpers.Wait()
	return l.err
}

type loop struct {
	n       int
	do      func(worker, i int) error
	next    atomic.Int64
	helpers sync.WaitGroup

	mu       sync.Mutex
	failedAt int
	err      error
}

func (l *loop) work(ctx context.Context, worker int) {
	for {
		i := int(l.next.Add(1) - 1)
		if i >= l.n {
			return
		}
		if err := l.call(ctx, worker, i); err != nil {
			l.fail(i, err)
		}
	}
}

func (l *loop) call(ctx context.Context, worker, i int) (err error) {
	defer Recover(&err)
	if err := ctx.Err(); err != nil {
		return err
	}
	return l.do(worker, i)
}

func (l *loop) fail(i int, err error) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if i < l.failedAt {
		l.failedAt, l.err = i, err
	}
}
