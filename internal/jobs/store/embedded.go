package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

const (
	// Data leaves dataReserve of the disk free, for writes in flight and so that
	// jobs can be deleted. The log may use all of that but logReserve.
	dataReserve = 2 << 20
	logReserve  = 128 << 10
)

// embedded is a NATS server in this process, with no port.
type embedded struct {
	dir    string
	server *server.Server
	lock   *flock.Flock
}

// embed starts a server, which calls fail if it can no longer write.
func embed(ctx context.Context, dir string, logger *slog.Logger, fail func(error) error) (*embedded, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, diskError(err)
	}
	// NATS would open a directory that another server is writing to.
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, diskError(err)
	} else if !locked {
		return nil, fmt.Errorf("another server is using the data directory %s: to share jobs, use --nats-url", dir)
	}
	if err := tryWriting(dir); err != nil {
		return nil, errors.Join(diskError(err), lock.Unlock())
	}
	ns, err := server.NewServer(&server.Options{
		ServerName: "graphodds", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: dir, SyncAlways: true,
		// NATS would fix its limit by the room that is free now. checkDisk follows the disk instead.
		JetStreamMaxStore: 1 << 60,
	})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	e := &embedded{dir: dir, server: ns, lock: lock}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ns.SetLogger(serverLog{logger, abort, fail}, false, false)
	ns.Start()
	for ready := false; !ready && ctx.Err() == nil; {
		ready = ns.ReadyForConnections(100 * time.Millisecond)
	}
	if err := context.Cause(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the data directory %s: %w", dir, err), e.close())
	}
	return e, nil
}

// tryWriting finds a disk that is still full, before NATS starts to recover its files on it.
func tryWriting(dir string) error {
	name := filepath.Join(dir, "probe")
	defer os.Remove(name)
	return os.WriteFile(name, make([]byte, logReserve), 0o600)
}

// diskError marks a lack of room as [ErrUnavailable], so that opening is tried again.
func diskError(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return fmt.Errorf("%w: its disk is full: %w", ErrUnavailable, err)
	}
	return err
}

// checkDisk returns [ErrFull] unless there is room to write to the stream with a
// prefix, since NATS never recovers from a write that fails. Data, now of a
// given size, takes at most three quarters of the room that it could have.
func (e *embedded) checkDisk(prefix string, bytes, size int64) error {
	reserve := max(dataReserve, size/3)
	if prefix == logPrefix {
		reserve = logReserve
	}
	// A disk that cannot say how full it is still fails on a write.
	if free, err := freeBytes(e.dir); err == nil && free < bytes+reserve {
		return fmt.Errorf("%w: the disk of --data-dir has too little space left", ErrFull)
	}
	return nil
}

func (e *embedded) close() error {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return e.lock.Unlock()
}

// serverLog passes on the embedded server's complaints. NATS reports a failure
// to start only through Fatalf, and a failure to write only through Errorf.
type serverLog struct {
	logger *slog.Logger
	abort  func(error)
	fail   func(error) error
}

func (l serverLog) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	l.abort(fmt.Errorf(format, args...))
}

func (l serverLog) Errorf(format string, args ...any) {
	l.logger.Error("embedded NATS", "message", fmt.Sprintf(format, args...))
	for _, arg := range args {
		if err, ok := arg.(error); ok && errors.As(err, new(*fs.PathError)) {
			_ = l.fail(err)
		}
	}
}

func (l serverLog) Warnf(format string, args ...any) {
	l.logger.Warn("embedded NATS", "message", fmt.Sprintf(format, args...))
}

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}
