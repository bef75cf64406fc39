package store

import "github.com/nats-io/nats.go"

// Report sends a job's progress to whoever is watching. It is not stored, and may be lost.
func (s *Store) Report(id string, progress []byte) {
	_ = s.conn.Publish(subject(progressPrefix, id), progress)
}

// OnProgress passes f a job's progress until stop is called.
func (s *Store) OnProgress(id string, f func(progress []byte)) (stop func(), err error) {
	return s.subscribe(subject(progressPrefix, id), func(message *nats.Msg) { f(message.Data) })
}

func (s *Store) subscribe(filter string, f nats.MsgHandler) (stop func(), err error) {
	subscription, err := s.conn.Subscribe(filter, f)
	if err != nil {
		return nil, err
	}
	return func() { _ = subscription.Unsubscribe() }, nil
}
