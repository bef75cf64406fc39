package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

// embedded is a NATS server in this process, with no port.
type embedded struct {
	server *server.Server
	lock   *flock.Flock
}

func embed(ctx context.Context, dir string, logger *slog.Logger) (*embedded, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// NATS would open a directory that another server is writing to.
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another server is using the data directory %s: to share jobs, use --nats-url", dir)
	}
	ns, err := server.NewServer(&server.Options{
		ServerName: "graphodds", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: dir, SyncAlways: true,
	})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	e := &embedded{ns, lock}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	ns.SetLogger(serverLog{logger, fail}, false, false)
	ns.Start()
	for ready := false; !ready && ctx.Err() == nil; {
		ready = ns.ReadyForConnections(100 * time.Millisecond)
	}
	if err := context.Cause(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the data directory %s: %w", dir, err), e.close())
	}
	return e, nil
}

func (e *embedded) close() error {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return e.lock.Unlock()
}

// serverLog passes on the embedded server's complaints. NATS reports a failure
// to start only through Fatalf.
type serverLog struct {
	logger *slog.Logger
	fail   func(error)
}

func (l serverLog) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	l.fail(fmt.Errorf(format, args...))
}

func (l serverLog) Errorf(format string, args ...any) {
	l.logger.Error("embedded NATS", "message", fmt.Sprintf(format, args...))
}

func (l serverLog) Warnf(format string, args ...any) {
	l.logger.Warn("embedded NATS", "message", fmt.Sprintf(format, args...))
}

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}
