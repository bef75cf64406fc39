package store

import (
	"cmp"
	"context"
	"slices"
)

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
// the worker. The caller must close the attempt.
func (s *Store) Begin(ctx context.Context, part Part) (*Attempt, error) {
	id := newID()
	a := &Attempt{store: s, blob: s.newBlob(ctx, attemptBlob(part.Job, id))}
	a.outcome = event{Kind: ended, Job: part.Job, Attempt: id, Calls: part.Calls}
	s.attempts.Store(id, a.outcome)
	if _, err := s.record(ctx, event{Kind: started, Job: part.Job, Attempt: id, Calls: part.Calls}); err != nil {
		a.Close() // the event may have been stored all the same
		return nil, err
	}
	return a, nil
}

// Write adds to the result of the current call.
func (a *Attempt) Write(data []byte) (int, error) { return a.blob.Write(data) }

// EndCall moves on to the next call. failure is nil if this one succeeded.
func (a *Attempt) EndCall(failure *Failure) {
	o := &a.outcome
	if failure != nil {
		o.Failed, o.Failure = append(o.Failed, o.Calls.From+len(o.Sizes)), cmp.Or(o.Failure, failure)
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
func (a *Attempt) Close() {
	ctx, cancel := a.store.cleanupContext()
	defer cancel()
	_ = a.blob.pending.Wait()
	// An attempt whose start was not confirmed may be in the log, and not yet in the ledger.
	_ = a.store.closeAttempt(ctx, a.outcome, len(a.outcome.Sizes) == 0)
}

// ReleaseAttempts closes the attempts that this process could not close before
// the store failed, so that they do not count as losses of their worker.
func (s *Store) ReleaseAttempts(ctx context.Context, failed *Store) error {
	for _, o := range failed.attempts.Range {
		if err := s.closeAttempt(ctx, o.(event), false); err != nil {
			return err
		}
	}
	return nil
}

// closeAttempt logs the release of an attempt that the ledger shows as started, or in any
// case if open is set, and purges the blobs that no result can point to.
func (s *Store) closeAttempt(ctx context.Context, o event, open bool) error {
	s.ledger.view(o.Job, func(e *entry) {
		_, started := e.attempts[o.Attempt]
		open = open || started
	})
	if open {
		// A commit that timed out may yet arrive. After this event it has no effect.
		if _, err := s.record(ctx, event{Kind: released, Job: o.Job, Attempt: o.Attempt}); err != nil {
			return err
		}
	}
	s.attempts.Delete(o.Attempt)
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
		_ = s.purge(ctx, s.data, subject(blob, "*"))
	}
	return nil
}
