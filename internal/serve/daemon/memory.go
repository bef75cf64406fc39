package daemon

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/graphodds/graphodds/internal/serve/admission"
)

const (
	idleCheck = 5 * time.Second
	// worthReleasing is how far the heap must have grown to be collected when idle.
	worthReleasing = 32 << 20
)

// limitMemory makes the garbage collector stay within limit, or within the
// machine's memory if limit is zero, and returns the limit in force.
func limitMemory(limit admission.Bytes) admission.Bytes {
	if limit == 0 {
		limit = admission.MachineMemory()
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// The limit is soft: one large allocation can pass it before the collector has run.
		debug.SetMemoryLimit(int64(limit) / 4 * 3)
	}
	return limit
}

// allowThreads raises GOMAXPROCS to threads, since estimates of memory count on no more threads than that.
func allowThreads(threads int) {
	if threads > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads)
	}
}

// releaseWhenIdle returns memory to the system soon after a burst, which the
// runtime alone takes minutes to do, until stop is called.
func releaseWhenIdle(controller *admission.Controller) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		ticks := time.NewTicker(idleCheck)
		defer ticks.Stop()
		for resting := retained(); ; {
			select {
			case <-stopped:
				return
			case <-ticks.C:
			}
			if controller.Load().Reserved < worthReleasing/32 && retained() > resting+worthReleasing {
				// Pooled buffers survive one collection.
				runtime.GC()
				debug.FreeOSMemory()
				resting = retained()
			}
			resting = min(resting, retained())
		}
	}()
	return func() { close(stopped) }
}

// retained returns the memory that the runtime holds from the system.
func retained() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
