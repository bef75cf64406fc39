package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A pull whose server misses two heartbeats is made anew.
	heartbeat  = 500 * time.Millisecond
	pullExpiry = 30 * time.Second
	// maxPulls bounds the workers of one service.
	maxPulls = 4096
)

// A message of a queue, and an answer, is a line of JSON and then raw bytes.
func frame(head any, tail []byte) ([]byte, error) {
	line, err := json.Marshal(head)
	return append(append(line, '\n'), tail...), err
}

func unframe(data []byte, head any) (tail []byte, err error) {
	line, tail, _ := bytes.Cut(data, []byte{'\n'})
	return tail, json.Unmarshal(line, head)
}

// Queue hands the parts or the tasks of one service to its workers, one at a time.
type Queue[Item any] struct {
	store    *Store
	consumer jetstream.Consumer
	decode   func([]byte) (Item, error)
	// pulling is held while NATS may have a pull of this replica waiting.
	pulling sync.Mutex
}

// openQueue opens a queue, which NATS forgets after no worker has read it for unusedFor, unless that is zero.
func openQueue[Item any](
	ctx context.Context, s *Store, stream jetstream.Stream, filter, name string, unusedFor time.Duration,
	decode func([]byte) (Item, error),
) (*Queue[Item], error) {
	q := &Queue[Item]{store: s, decode: decode}
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		if s.embedded != nil {
			// Any lease is held by a process that is gone. Without them its work resumes at once.
			if err := stream.DeleteConsumer(ctx, name); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
				return err
			}
		}
		q.consumer, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: subject(filter, name, ">"),
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: s.Lease, MaxAckPending: -1, MaxWaiting: maxPulls,
			InactiveThreshold: unusedFor,
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the queue %s: %w", subject(filter, name), err)
	}
	return q, nil
}

// Next waits for an item and takes its lease. It fails only when ctx or the store's
// lifetime ends. A queue has one reader, which passes the same ctx each time.
func (q *Queue[Item]) Next(ctx context.Context) (*Lease[Item], error) {
	q.pulling.Lock()
	defer q.pulling.Unlock()
	for ctx.Err() == nil && q.store.lifetime.Err() == nil {
		message, err := q.consumer.Next(jetstream.FetchContext(ctx), jetstream.FetchHeartbeat(heartbeat))
		if err != nil {
			if !errors.Is(err, nats.ErrTimeout) {
				q.checkExists(ctx)
				sleep(ctx, lastPause/5)
			}
			continue
		}
		item, err := q.decode(message.Data())
		about, aboutErr := message.Metadata()
		if err := errors.Join(err, aboutErr); err != nil {
			q.store.logger.Error("dropped a malformed message from a job queue", "subject", message.Subject(), "error", err)
			_ = message.Term()
			continue
		}
		lease := &Lease[Item]{Item: item, Delivery: about.NumDelivered, queue: q, stopping: ctx.Done(), message: message, over: make(chan struct{})}
		// The last worker to start sets the lease for all, so renewal does not rely on this one's being long.
		go lease.renew(min(q.store.Lease/4, time.Second))
		return lease, nil
	}
	return nil, cmp.Or(ctx.Err(), context.Cause(q.store.lifetime))
}

// checkExists fails the store if NATS has lost the queue's consumer, which opening it makes again.
func (q *Queue[Item]) checkExists(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, firstTimeout)
	defer cancel()
	if _, err := q.consumer.Info(ctx); errors.Is(err, jetstream.ErrConsumerNotFound) {
		_ = q.store.fail(errors.New("NATS has lost a queue of the job store"))
	}
}

// Lease is a worker's hold on an item, renewed until Done, Return or Drop is
// called. It is not exclusive: a worker that was paused may wake to find that
// another has the item too. If a message to NATS is lost, the item comes again.
type Lease[Item any] struct {
	Item Item
	// Delivery counts the times that the item has been handed out.
	Delivery uint64

	queue *Queue[Item]
	// stopping is closed when the context of [Queue.Next] ends.
	stopping <-chan struct{}
	message  jetstream.Msg
	over     chan struct{}
}

func (l *Lease[Item]) renew(period time.Duration) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-l.over:
			return
		case <-ticker.C:
			_ = l.message.InProgress()
		}
	}
}

// Drop stops renewing the lease.
func (l *Lease[Item]) Drop() { close(l.over) }

// Done removes the item from the queue.
func (l *Lease[Item]) Done() {
	l.Drop()
	_ = l.message.Ack()
}

// Return offers the item to any worker, after a delay.
func (l *Lease[Item]) Return(delay time.Duration) {
	l.Drop()
	select {
	case <-l.stopping:
		// NATS could hand the item to a pull that is being cancelled, which drops it, and it would wait
		// out a lease. Next returns only after unsubscribing, and NATS reads a connection in order.
		l.queue.pulling.Lock()
		defer l.queue.pulling.Unlock()
	default:
	}
	_ = l.message.NakWithDelay(delay)
}
