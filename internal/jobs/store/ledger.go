package store

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// Range is the calls of a job from From up to, but not including, To.
type Range struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Len returns the number of calls.
func (r Range) Len() int { return r.To - r.From }

// Spec is what a submission fixes of a job.
type Spec struct {
	// Owner and Key are opaque. No two of an owner's jobs have the same Key, unless it is empty.
	Owner string `json:"owner"`
	Key   string `json:"key,omitempty"`
	// Digest identifies the requests as they were sent.
	Digest string `json:"digest,omitempty"`
	Label  string `json:"label,omitempty"`
	Method string `json:"method"`
	Calls  int    `json:"calls"`
	// RequestBytes is the size of the requests, and ResultBytes the room kept for results.
	RequestBytes int64 `json:"request_bytes"`
	ResultBytes  int64 `json:"result_bytes"`
}

// Failure says in brief why a call failed.
type Failure struct {
	Code    uint32 `json:"code"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message"`
}

// Job is the state of a job at one moment.
type Job struct {
	Spec
	ID string
	// Order is greater for a later job.
	Order uint64
	// Started and Ended are zero until then.
	Submitted, Started, Ended time.Time
	Cancelled                 bool
	EndedCalls, Failed        int
	Failure                   *Failure
	// Changed is closed once this state is out of date.
	Changed <-chan struct{}

	resultBytes int64
}

// What the log, the queue and the subjects take beside requests and results.
const jobOverhead, callOverhead = 2048, 64

// Storage returns what the job counts against the limit.
func (j *Job) Storage() int64 {
	results := j.resultBytes
	if j.Ended.IsZero() {
		results = max(results, j.ResultBytes)
	}
	return jobOverhead + callOverhead*int64(j.Calls) + j.RequestBytes + results
}

// entry is a job in the ledger.
type entry struct {
	Job
	accepted, deleting bool
	// damaged says that the log has lost events of the job, which is hidden.
	damaged bool
	// purged says that this replica has deleted the job, and has yet to log that.
	purged bool
	// usedBefore is the storage that other jobs took when this one was opened.
	usedBefore int64
	// results has a zero Span for each call that has not ended.
	results []Span
	// attempts have started, and neither ended nor been released.
	attempts map[string]Range
	changed  chan struct{}
}

func (e *entry) visible() bool { return e.accepted && !e.deleting && !e.purged }

// wants reports whether any of the calls has yet to end.
func (e *entry) wants(calls Range) bool {
	return !e.deleting && e.Ended.IsZero() && e.has(calls) && slices.Contains(e.results[calls.From:calls.To], Span{})
}

func (e *entry) has(calls Range) bool {
	return 0 <= calls.From && calls.From < calls.To && calls.To <= len(e.results)
}

// end takes the results of those calls that no earlier attempt has ended.
func (e *entry) end(ev event, at time.Time) {
	if !e.wants(ev.Calls) || len(ev.Sizes) != ev.Calls.Len() {
		return
	}
	span := Span{Blob: attemptBlob(e.ID, ev.Attempt)}
	for i, size := range ev.Sizes {
		span.Offset, span.Size = span.Offset+span.Size, size
		e.resultBytes += size
		call := ev.Calls.From + i
		if e.results[call] != (Span{}) {
			continue
		}
		e.results[call] = span
		e.EndedCalls++
		if slices.Contains(ev.Failed, call) {
			e.Failed, e.Failure = e.Failed+1, cmp.Or(e.Failure, ev.Failure)
		}
	}
	if e.EndedCalls == e.Calls {
		e.Ended = at
	}
}

type ownedKey struct{ owner, key string }

// ledger is the state that the log adds up to.
type ledger struct {
	mu       sync.Mutex
	sequence uint64
	at       time.Time
	advanced chan struct{}
	jobs     map[string]*entry
	keys     map[ownedKey]*entry
	used     int64
	// removed has the jobs that are gone, until the log has been audited.
	removed map[string]bool
}

func newLedger() *ledger {
	return &ledger{advanced: make(chan struct{}), jobs: map[string]*entry{}, keys: map[ownedKey]*entry{}, removed: map[string]bool{}}
}

func (l *ledger) apply(ev event, sequence uint64, at time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sequence, l.at = sequence, at
	close(l.advanced)
	l.advanced = make(chan struct{})

	e := l.jobs[ev.Job]
	switch {
	case e != nil:
		l.used -= e.Storage()
		close(e.changed)
		l.update(e, ev, at)
	case ev.Kind == opened && ev.Spec != nil && ev.Spec.Calls > 0:
		e = &entry{Job: Job{Spec: *ev.Spec, ID: ev.Job, Order: sequence, Submitted: at}, usedBefore: l.used}
		e.results, e.attempts = make([]Span, e.Calls), map[string]Range{}
	case ev.Job != "":
		// A worker wrote after its job was removed. The next sweep removes that too.
		e = &entry{Job: Job{ID: ev.Job}, deleting: true}
	default:
		return
	}
	if ev.Kind == gone {
		if delete(l.jobs, e.ID); l.removed != nil {
			l.removed[e.ID] = true
		}
		return
	}
	e.changed = make(chan struct{})
	e.Changed = e.changed
	l.jobs[e.ID] = e
	l.used += e.Storage()
}

func (l *ledger) update(e *entry, ev event, at time.Time) {
	if e.deleting || e.damaged {
		return
	}
	key := ownedKey{e.Owner, e.Key}
	switch ev.Kind {
	case accepted:
		if holder := l.keys[key]; holder != nil && holder != e {
			e.deleting = true // the same submission came twice, and the other was first
			return
		}
		if e.accepted = true; e.Key != "" {
			l.keys[key] = e
		}
	case started:
		if e.attempts[ev.Attempt] = ev.Calls; e.Started.IsZero() {
			e.Started = at
		}
	case released:
		delete(e.attempts, ev.Attempt)
	case ended:
		if _, open := e.attempts[ev.Attempt]; open {
			delete(e.attempts, ev.Attempt)
			e.end(ev, at)
		}
	case cancelled:
		if e.Ended.IsZero() {
			e.Cancelled, e.Ended = true, at
		}
	case deleting, gone:
		if e.deleting = true; l.keys[key] == e {
			delete(l.keys, key)
		}
	}
}

// position returns the sequence number and the time of the last event applied.
func (l *ledger) position() (uint64, time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sequence, l.at
}

// view calls f with a job's entry, if there is one.
func (l *ledger) view(id string, f func(*entry)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.jobs[id]; e != nil {
		f(e)
	}
}

// find returns the jobs whose entries match.
func (l *ledger) find(match func(*entry) bool) (jobs []Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.jobs {
		if match(e) {
			jobs = append(jobs, e.Job)
		}
	}
	return jobs
}
