package store

import (
	"context"
	"fmt"
	"slices"
)

// Part is consecutive calls of a job, which one worker runs in turn.
type Part struct {
	Job    string `json:"job"`
	Method string `json:"method"`
	Calls  Range  `json:"calls"`
	// The requests lie end to end in Blob, from Offset.
	Blob   string  `json:"blob"`
	Offset int64   `json:"offset,omitempty"`
	Sizes  []int64 `json:"sizes"`
}

// Split returns a part for each call.
func (p Part) Split() []Part {
	parts := make([]Part, len(p.Sizes))
	for i, size := range p.Sizes {
		call := p.Calls.From + i
		parts[i] = Part{p.Job, p.Method, Range{call, call + 1}, p.Blob, p.Offset, []int64{size}}
		p.Offset += size
	}
	return parts
}

// Request returns where the request of the part's first call is.
func (p Part) Request() Span { return Span{p.Blob, p.Offset, p.Sizes[0]} }

// Enqueue queues a part, unless it is queued already.
func (s *Store) Enqueue(ctx context.Context, part Part) error {
	data, err := frame(part, nil)
	if err != nil {
		return err
	}
	calls := fmt.Sprintf("%d-%d", part.Calls.From, part.Calls.To)
	_, err = s.publish(ctx, subject(partsPrefix, serviceToken(part.Method), part.Job, calls), data)
	return err
}

// Parts returns the queue of a service's parts.
func (s *Store) Parts(ctx context.Context, service string) (*Queue[Part], error) {
	return openQueue(ctx, s, s.parts, partsPrefix, serviceToken(service), func(data []byte) (part Part, err error) {
		if _, err = unframe(data, &part); err == nil && (len(part.Sizes) == 0 || len(part.Sizes) != part.Calls.Len()) {
			err = fmt.Errorf("%d requests for %d calls", len(part.Sizes), part.Calls.Len())
		}
		return part, err
	})
}

// Need is what the ledger knows of some calls of a job.
type Need struct {
	// Wanted says that one of them has yet to end, and that the job is going on.
	Wanted bool
	// Calls is the size of the whole job.
	Calls int
	// Started says that the job has had an attempt.
	Started bool
	// Lost counts attempts at these calls that have not been heard of since they started.
	Lost int

	changed <-chan struct{}
}

// Need looks some calls up in the ledger. Only after [Store.Sync] is it sure
// that a job which is not wanted is not simply new.
func (s *Store) Need(id string, calls Range) (need Need) {
	s.ledger.view(id, func(e *entry) {
		need = Need{Wanted: e.wants(calls), Calls: e.Calls, Started: e.Started, changed: e.Changed}
		for _, other := range e.attempts {
			if other.overlaps(calls) {
				need.Lost++
			}
		}
	})
	return need
}

func (r Range) overlaps(other Range) bool { return r.From < other.To && other.From < r.To }

// WhileWanted returns a context that ends once none of the calls is wanted.
func (s *Store) WhileWanted(ctx context.Context, id string, calls Range) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for need := s.Need(id, calls); need.Wanted; need = s.Need(id, calls) {
			select {
			case <-need.changed:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

// Attempt is one run of a part. It writes to a blob of its own, so runs that
// overlap cannot mix their results, and the log decides whose count.
type Attempt struct {
	store *Store
	blob  *blobWriter
	// outcome is the ended event so far, and written the bytes that it covers.
	outcome event
	written int64
}

func attemptBlob(job, attempt string) string { return subject(dataPrefix, job, "results-"+attempt) }

// Begin records that an attempt starts, so that the record remains if it kills
// the worker. The caller must call Close, even if Begin fails.
func (s *Store) Begin(ctx context.Context, part Part) (*Attempt, error) {
	id := newID()
	a := &Attempt{store: s, blob: s.newBlob(ctx, attemptBlob(part.Job, id))}
	a.outcome = event{Kind: ended, Job: part.Job, Attempt: id, Calls: part.Calls}
	_, err := s.record(ctx, event{Kind: started, Job: part.Job, Attempt: id, Calls: part.Calls})
	return a, err
}

// Write adds to the result of the current call.
func (a *Attempt) Write(data []byte) (int, error) { return a.blob.Write(data) }

// EndCall moves on to the next call. failure is nil if this one succeeded.
func (a *Attempt) EndCall(failure *Failure) {
	o := &a.outcome
	if failure != nil {
		if o.Failed = append(o.Failed, o.Calls.From+len(o.Sizes)); o.Failure == nil {
			o.Failure = failure
		}
	}
	o.Sizes, a.written = append(o.Sizes, a.blob.written.Size-a.written), a.blob.written.Size
}

// Commit stores the results, and makes them those of the calls that have none yet.
func (a *Attempt) Commit(ctx context.Context) error {
	if err := a.blob.close(); err != nil {
		return err
	}
	_, err := a.store.record(ctx, a.outcome)
	return err
}

// Close releases the attempt unless it was committed, and removes results that
// can no longer count: its own, and those of lost attempts at the same calls.
// Whatever it fails to remove goes when the job is deleted.
func (a *Attempt) Close(ctx context.Context) {
	ctx, cancel := tidying(ctx)
	defer cancel()
	s, o := a.store, a.outcome
	_ = a.blob.pending.Wait()
	open := true
	s.ledger.view(o.Job, func(e *entry) {
		_, open = e.attempts[o.Attempt]
		open = open || len(o.Sizes) == 0
	})
	if open {
		// A commit that timed out may yet arrive. After this event it has no effect.
		if _, err := s.record(ctx, event{Kind: released, Job: o.Job, Attempt: o.Attempt}); err != nil {
			return
		}
	}
	var useless []string
	s.ledger.view(o.Job, func(e *entry) {
		own := attemptBlob(o.Job, o.Attempt)
		if !e.has(o.Calls) || !slices.ContainsFunc(e.results[o.Calls.From:o.Calls.To], func(r Span) bool { return r.Blob == own }) {
			useless = append(useless, own)
		}
		for attempt, calls := range e.attempts {
			if calls.overlaps(o.Calls) && !e.wants(calls) {
				useless = append(useless, attemptBlob(o.Job, attempt))
			}
		}
	})
	for _, blob := range useless {
		_ = purge(ctx, s.data, subject(blob, "*"))
	}
}
