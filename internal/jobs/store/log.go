package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// kind says what happened to a job. Applying an event twice changes nothing,
// since a write that timed out may have been stored all the same.
type kind string

const (
	opened    kind = "opened"    // room is reserved, and the requests are on their way
	accepted  kind = "accepted"  // every part is queued: the job is visible
	started   kind = "started"   // an attempt at some calls begins
	released  kind = "released"  // the attempt is over, and did not kill its worker
	ended     kind = "ended"     // the attempt has stored its calls' results
	cancelled kind = "cancelled" // calls that have not ended never will
	deleting  kind = "deleting"  // the job is hidden, and its data is being removed
	gone      kind = "gone"      // its data has been removed
)

const goneSubject = logPrefix + ".gone"

// event is an entry of the log.
type event struct {
	Kind kind   `json:"kind"`
	Job  string `json:"job"`
	// Spec is set for opened.
	Spec *Spec `json:"spec,omitempty"`
	// Attempt and Calls are set for started, released and ended.
	Attempt string `json:"attempt,omitempty"`
	Calls   Range  `json:"calls,omitzero"`
	// Sizes gives the length of each call's result in the attempt's blob.
	Sizes []int64 `json:"sizes,omitempty"`
	// Failed lists the calls that failed, and Failure is why the first of them did.
	Failed  []int    `json:"failed,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// record appends an event to the log, and returns once the ledger has it.
func (s *Store) record(ctx context.Context, e event) (sequence uint64, err error) {
	data, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	name := subject(logPrefix, e.Job)
	if e.Kind == gone {
		name = goneSubject
	}
	if sequence, err = s.publish(ctx, name, data); err != nil {
		return 0, err
	}
	return sequence, s.ledger.await(ctx, sequence)
}

// Sync returns once this replica knows all that any replica had stored before the call.
func (s *Store) Sync(ctx context.Context) error {
	var last uint64
	err := retry(ctx, func(ctx context.Context) error {
		info, err := s.log.Info(ctx)
		if err != nil {
			return err
		}
		if info.Cluster != nil && info.Cluster.Leader == "" {
			return errNoLeader
		}
		// The log's last message is never removed, so the ledger will reach it.
		last = info.State.LastSeq
		return nil
	})
	if err != nil {
		return err
	}
	return s.ledger.await(ctx, last)
}

var errNoLeader = errors.New("NATS has no leader")

// followLog feeds the ledger until ctx ends. It does what an ordered consumer
// does, but one of those stalls for over ten seconds if it is placed on a node
// that has just died, and every job would stall with it.
func (s *Store) followLog(ctx context.Context) {
	for ok := true; ok; ok = sleep(ctx, firstPause) {
		var consumer jetstream.Consumer
		err := retry(ctx, func(ctx context.Context) (err error) {
			consumer, err = s.log.CreateConsumer(ctx, jetstream.ConsumerConfig{
				DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: s.ledger.position() + 1,
				AckPolicy: jetstream.AckNonePolicy, Replicas: 1, MemoryStorage: true, InactiveThreshold: time.Minute,
			})
			return err
		})
		if err == nil {
			err = s.readLog(ctx, consumer)
		}
		s.logger.Debug("stopped reading the job log", "error", err)
	}
}

// readLog applies a consumer's messages until one is lost or its server falls silent.
func (s *Store) readLog(ctx context.Context, consumer jetstream.Consumer) error {
	messages, err := consumer.Messages(jetstream.PullHeartbeat(heartbeat), jetstream.PullExpiry(pullExpiry))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for expected := uint64(1); ; expected++ {
		message, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		about, err := message.Metadata()
		if err != nil {
			return err
		}
		if about.Sequence.Consumer != expected {
			return errors.New("a message was lost")
		}
		var e event
		if err := json.Unmarshal(message.Data(), &e); err != nil {
			s.logger.Error("skipped a malformed entry of the job log", "sequence", about.Sequence.Stream, "error", err)
		}
		s.ledger.apply(e, about.Sequence.Stream, about.Timestamp)
	}
}
