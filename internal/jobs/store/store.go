// Package store keeps jobs in NATS JetStream, and is all that knows NATS.
//
// What happens to a job is appended to one log. Every replica follows the log
// into a ledger in memory, so the log's order settles each race (which of two
// runs counts, which submission owns a key, who gets the last room) in the
// same way everywhere. Requests and results are immutable blobs that the log
// points to. Two work queues hand out parts of jobs and tasks of calls.
//
// Operations try again until their context ends, since NATS is briefly away
// whenever it elects a leader. A write error of the embedded NATS, or a log that
// has gone back, ends the store's lifetime instead: it must be opened again.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Config says where a store is. Either Dir or URL is set.
type Config struct {
	// Dir holds the files of a NATS server in this process.
	Dir string
	// URL lists NATS servers, separated by commas.
	URL string
	// Credentials, CA, Cert and Key name files for connecting to URL.
	Credentials, CA, Cert, Key string
	// Replicas is the number of copies in a new store. Zero means three in a cluster, else one.
	Replicas int
	// Lease is how long a silent worker keeps its work.
	Lease time.Duration
	// Limit is the storage, in bytes, beyond which jobs are refused.
	Limit int64
	// Retention is how long a job is kept after it ends.
	Retention time.Duration
	// Build names the code that runs tasks. It must be safe in a subject.
	Build string
}

// Store is one replica's connection to the jobs. It is safe for concurrent use.
type Store struct {
	Config
	streams
	logger   *slog.Logger
	embedded *embedded
	conn     *nats.Conn
	js       jetstream.JetStream
	ledger   *ledger
	lifetime context.Context
	end      context.CancelCauseFunc
	// clustered says that NATS is a cluster.
	clustered bool
	// size is what all streams but the log took at the last [Store.Check], plus what was written here since.
	size atomic.Int64
	// running has the goroutines that follow the log and sweep.
	running sync.WaitGroup
	// attempts maps the id of each attempt that is open here to its first event.
	attempts sync.Map
	// unrecorded has the ids of the jobs that were deleted here while the log had no room to say so.
	unrecorded sync.Map
	// unanswered is the prefix of a stream that did not take a write, until it is checked.
	unanswered atomic.Pointer[string]
}

// Open connects to a store, making it if there is none, and reads its log.
// An error other than [ErrUnavailable] means that trying again will not help.
func Open(ctx context.Context, config Config, logger *slog.Logger) (_ *Store, err error) {
	s := &Store{Config: config, logger: logger, ledger: newLedger()}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	s.clustered = s.conn.ConnectedClusterName() != ""
	replicas := config.Replicas
	if replicas == 0 {
		if replicas = 1; s.clustered {
			replicas = 3
		}
	}
	if err := s.openStreams(ctx, replicas); err != nil {
		return nil, err
	}
	s.running.Go(func() { s.followLog(s.lifetime) })
	if err := s.readAndAudit(ctx); err != nil {
		return nil, err
	}
	s.running.Go(func() { s.sweepRegularly(s.lifetime) })
	return s, nil
}

func (s *Store) connect(ctx context.Context) (err error) {
	options := []nats.Option{
		nats.Name("graphodds"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		// A server that hangs is left within a lease or so.
		nats.PingInterval(s.Lease / 2),
		// Writes fail while there is no connection, instead of arriving long after they were given up.
		nats.ReconnectBufSize(-1),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { s.logger.Warn("lost the connection to NATS", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { s.logger.Info("reconnected to NATS") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			s.logger.Warn("NATS reports an error", "error", err)
		}),
	}
	if s.Credentials != "" {
		options = append(options, nats.UserCredentials(s.Credentials))
	}
	if s.CA != "" {
		options = append(options, nats.RootCAs(s.CA))
	}
	if s.Cert != "" || s.Key != "" {
		options = append(options, nats.ClientCert(s.Cert, s.Key))
	}
	if s.Dir != "" {
		if s.embedded, err = embed(ctx, s.Dir, s.logger, s.fail); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(s.embedded.server))
	}
	s.conn, err = nats.Connect(s.URL, options...)
	if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		return errors.New("the NATS URL is malformed") // the parser's message would show a password
	} else if unreachable(err) {
		return fmt.Errorf("%w: connect to NATS: %w", ErrUnavailable, err)
	} else if err != nil {
		return fmt.Errorf("connect to NATS: %w", err)
	}
	if limit := s.conn.MaxPayload(); limit < 2*pieceBytes {
		return fmt.Errorf("NATS has max_payload %d, and jobs need at least %d", limit, 2*pieceBytes)
	}
	s.js, err = jetstream.New(s.conn)
	return err
}

// unreachable tells a NATS that is not up yet from one that refuses this client.
// A proxy in front of the first accepts the connection, and then closes it.
func unreachable(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok && (failure.Op == "dial" || failure.Timeout()) {
		return true
	}
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
	return errors.Is(err, nats.ErrNoServers) || hungUp && !errors.Is(err, nats.ErrTLS)
}

// Close disconnects, and stops an embedded server.
func (s *Store) Close() error {
	_ = s.fail(errClosed)
	s.running.Wait()
	if s.conn != nil {
		s.conn.Close()
	}
	if s.embedded != nil {
		return s.embedded.close()
	}
	return nil
}
