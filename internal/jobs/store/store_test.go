package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const method = "/a.Service/Call"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tryOpen(ctx context.Context, dir string) (*Store, error) {
	return Open(ctx, Config{Dir: dir, Lease: time.Minute, Limit: 1 << 30, Retention: time.Hour, Build: "b"}, slog.New(slog.DiscardHandler))
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := tryOpen(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// submit stores a job of one part, and returns the part as a worker gets it.
func submit(t *testing.T, s *Store, requests ...string) *Lease[Part] {
	t.Helper()
	var data [][]byte
	for _, request := range requests {
		data = append(data, []byte(request))
	}
	spec := Spec{Owner: "o", Method: method, Calls: len(requests), ResultBytes: 1000}
	_, err := s.Submit(t.Context(), spec, QuickLane, data, []Range{{0, len(requests)}})
	must(t, err)
	queue, err := s.Parts(t.Context(), "a.Service", QuickLane)
	must(t, err)
	lease, err := queue.Next(t.Context())
	must(t, err)
	lease.Drop()
	return lease
}

// attempt begins an attempt and gives each call a result.
func attempt(t *testing.T, s *Store, part Part, results ...string) *Attempt {
	t.Helper()
	a, err := s.Begin(t.Context(), part)
	must(t, err)
	for _, result := range results {
		_, err := a.Write([]byte(result))
		must(t, err)
		a.EndCall(nil)
	}
	return a
}

func finish(t *testing.T, a *Attempt) {
	t.Helper()
	must(t, a.Commit(t.Context()))
	a.Close()
}

func result(t *testing.T, s *Store, id string, call int) string {
	t.Helper()
	span, ok := s.Result(id, call)
	if !ok {
		return "none"
	}
	data, err := s.NewReader(t.Context()).Bytes(span)
	must(t, err)
	return string(data)
}

// subjects lists the subjects that hold a message, in any stream.
func subjects(t *testing.T, streams ...jetstream.Stream) (all []string) {
	t.Helper()
	for _, stream := range streams {
		info, err := stream.Info(t.Context(), jetstream.WithSubjectFilter(">"))
		must(t, err)
		all = append(all, slices.Sorted(maps.Keys(info.State.Subjects))...)
	}
	return all
}

func TestOverlappingAttemptsNeverMixTheirResults(t *testing.T) {
	s := open(t, t.TempDir())
	part := submit(t, s, "a", "b").Item
	long := func(letter string) string { return strings.Repeat(letter, 2*pieceBytes+1) }
	// One worker is paused with both calls done, and another has been killed.
	paused, killed := attempt(t, s, part, long("p"), long("q")), attempt(t, s, part.Split()[1], long("k"))
	must(t, killed.blob.close())
	if lost := s.Need(part.Job, Range{1, 2}).Lost; lost != 2 {
		t.Errorf("%d attempts are lost, want 2", lost)
	}
	winner := attempt(t, s, part.Split()[1], long("w"))
	loser := attempt(t, s, part.Split()[1], long("l"))
	must(t, loser.blob.close())
	finish(t, winner)
	finish(t, paused)
	finish(t, loser)

	if result(t, s, part.Job, 0) != long("p") || result(t, s, part.Job, 1) != long("w") {
		t.Error("each call should have the whole result of the first attempt to end it")
	}
	for _, name := range subjects(t, s.data) {
		if strings.Contains(name, killed.outcome.Attempt) || strings.Contains(name, loser.outcome.Attempt) {
			t.Errorf("%s is still stored", name)
		}
	}
	if job, _ := s.Job("o", part.Job); job.EndedCalls != 2 || job.Ended.IsZero() {
		t.Errorf("the job is %+v", job)
	}
}

func TestACommitThatArrivesAfterItsReleaseDoesNotCount(t *testing.T) {
	s := open(t, t.TempDir())
	part := submit(t, s, "a").Item
	a := attempt(t, s, part, "late")
	a.Close()
	_, err := s.record(t.Context(), a.outcome)
	must(t, err)
	if need := s.Need(part.Job, part.Calls); !need.Wanted || need.Lost != 0 {
		t.Errorf("the call, whose result was removed, is %+v", need)
	}
}

func TestAnItemReturnedOnStoppingIsNotLostToTheWorkersOwnPull(t *testing.T) {
	s := open(t, t.TempDir())
	queue, err := s.Parts(t.Context(), "a.Service", QuickLane)
	must(t, err)
	_, err = s.Submit(t.Context(), Spec{Owner: "o", Method: method, Calls: 1}, QuickLane, [][]byte{{1}}, []Range{{0, 1}})
	must(t, err)
	for round := range 200 {
		ctx, stop := context.WithTimeout(t.Context(), s.Lease/6)
		lease, err := queue.Next(ctx)
		if err != nil {
			t.Fatalf("after %d stops the part waits for its lease: %v", round, err)
		}
		var pull sync.WaitGroup
		pull.Go(func() {
			if lease, err := queue.Next(ctx); err == nil {
				lease.Return(0)
			}
		})
		for waiting := 0; waiting == 0; {
			info, err := queue.consumer.Info(ctx)
			must(t, err)
			waiting = info.NumWaiting
		}
		stop()
		lease.Return(0)
		pull.Wait()
	}
}

func TestSweepLeavesNothingBehind(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	part := submit(t, s, "a").Item
	zombie := attempt(t, s, part, "z")
	finish(t, attempt(t, s, part, "r"))
	must(t, s.Reply(ctx, Task{Part: part, Name: "t"}, Answer{}))
	// This submission's server died before it was accepted.
	must(t, s.fill(ctx, &Job{Spec: Spec{Owner: "o", Method: method, Calls: 1}, ID: "half"}, QuickLane, [][]byte{{1}}, []Range{{0, 1}}))
	must(t, s.sweep(ctx, time.Now()))
	if jobs := s.ledger.find(func(*entry) bool { return true }); len(jobs) != 2 || len(s.List("o", 1<<60)) != 1 {
		t.Fatalf("an early sweep left %+v", jobs)
	}

	must(t, s.sweep(ctx, time.Now().Add(2*time.Hour)))
	must(t, zombie.Commit(ctx))
	must(t, s.sweep(ctx, time.Now()))
	if left := subjects(t, s.log, s.data, s.parts, s.tasks, s.scratch); !slices.Equal(left, []string{goneSubject}) {
		t.Errorf("the store still has %v", left)
	}
	if s.ledger.used != 0 || len(s.ledger.jobs) != 0 {
		t.Errorf("the ledger still has %d jobs and %d bytes", len(s.ledger.jobs), s.ledger.used)
	}
}

func TestANearlyFullDiskRefusesJobsAndStillDeletes(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	job := submit(t, s, "a").Item.Job
	s.size.Store(1 << 60) // no disk has a third of this free
	if _, err := s.Submit(ctx, Spec{Method: method, Calls: 1}, QuickLane, [][]byte{{1}}, []Range{{0, 1}}); !errors.Is(err, ErrFull) {
		t.Errorf("submitting gave %v", err)
	}
	must(t, s.Delete(ctx, job))
	must(t, s.Check(ctx))
	submit(t, s, "b")
}

func TestADirectoryHasOneServer(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := tryOpen(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "another server") {
		t.Errorf("a second server got %v", err)
	}
}

func TestANewerStoreIsRefused(t *testing.T) {
	dir := t.TempDir()
	s, err := tryOpen(t.Context(), dir)
	must(t, err)
	config := s.log.CachedInfo().Config
	config.Metadata[versionKey] = fmt.Sprint(Version + 1)
	_, err = s.js.UpdateStream(t.Context(), config)
	must(t, errors.Join(err, s.Close()))
	if _, err := tryOpen(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("opening gave %v", err)
	}
}
