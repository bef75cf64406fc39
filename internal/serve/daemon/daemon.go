// Package daemon makes a server process: its flags, listeners, memory limit,
// telemetry and signals.
package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"
	"google.golang.org/grpc"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/graphodds/graphodds/internal/envflag"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/telemetry"
)

// flushTimeout is how long a stopping server waits for its collector.
const flushTimeout = 3 * time.Second

// Program is what sets one server apart from another.
type Program struct {
	// Name is the command's name and the default service name in telemetry.
	Name string
	// Short says in one line what the server does.
	Short string
	// Listen is the default address.
	Listen     string
	Services   []rpc.Service
	Extensions []serve.Extension
}

// Main runs the program as the whole process, and returns its exit code.
func Main(program Program) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	cmd := Command(program)
	cmd.Version, cmd.SilenceUsage = Version(), true
	cmd.SetErrPrefix(program.Name + ":")
	envflag.Bind(cmd)
	// cobra gives no type to wrong usage, so any error before the run is that.
	failure, run := 2, cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		failure = 1
		return run(cmd, args)
	}
	if cmd.ExecuteContext(ctx) != nil {
		return failure
	}
	return 0
}

// version is set by the linker in a release.
var version string

// Version returns the release's version, or else the one that the Go toolchain recorded.
func Version() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

// Command returns a command that serves until its context ends, then drains.
func Command(program Program) *cobra.Command {
	s := &settings{config: serve.Config{Services: program.Services, Extensions: program.Extensions}}
	var address *net.TCPAddr
	cmd := &cobra.Command{
		Use: program.Name, Short: program.Short, Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			if err = s.check(); err == nil {
				address, err = s.address()
			}
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			s.config.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: s.logLevel}))
			return s.run(cmd.Context(), program.Name, address)
		},
	}
	s.declare(cmd.Flags(), program.Listen)
	for _, extension := range program.Extensions {
		extension.Flags(cmd.Flags())
	}
	return cmd
}

func (s *settings) run(ctx context.Context, name string, address *net.TCPAddr) error {
	if err := s.loadCredentials(); err != nil {
		return err
	}
	s.config.Limits.Memory = limitMemory(s.config.Limits.Memory)
	allowThreads(s.config.Threads)
	ports, err := listen(address.String(), s.healthListen, s.metricsListen)
	defer ports.close()
	if err != nil {
		return err
	}
	log := s.config.Log
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("telemetry", "error", err) }))
	providers, err := telemetry.Start(ctx, name, Version(), ports.metrics != nil)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := providers.Shutdown(ctx); err != nil {
			log.Warn("telemetry", "error", err)
		}
	}()
	s.config.Traces, s.config.Metrics = providers.Traces, providers.Metrics
	server, err := serve.New(ctx, s.config)
	if err != nil {
		return err
	}
	defer serveHealth(ports.health, server)()
	defer serveMetrics(ports.metrics, providers.Prometheus)()
	defer releaseWhenIdle(server.Admission())()
	log.Info("serving", append(ports.fields(), "version", Version(), "tls", s.config.TLS != nil, "memory", s.config.Limits.Memory.String())...)
	return server.Serve(ctx, ports.calls)
}

// ports holds a server's listeners. All but calls may be nil.
type ports struct{ calls, health, metrics net.Listener }

func listen(calls, health, metrics string) (p ports, err error) {
	open := func(flag, address string) (listener net.Listener) {
		if address != "" && err == nil {
			if listener, err = net.Listen("tcp", address); err != nil {
				err = fmt.Errorf("%s: %w", flag, err)
			}
		}
		return listener
	}
	p = ports{open("--listen", calls), open("--health-listen", health), open("--metrics-listen", metrics)}
	return p, err
}

func (p ports) fields() []any {
	fields := []any{"address", p.calls.Addr().String()}
	if p.health != nil {
		fields = append(fields, "health", p.health.Addr().String())
	}
	if p.metrics != nil {
		fields = append(fields, "metrics", p.metrics.Addr().String())
	}
	return fields
}

func (p ports) close() {
	for _, listener := range []net.Listener{p.calls, p.health, p.metrics} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

// serveHealth answers probes that cannot speak TLS, as those of Kubernetes cannot.
func serveHealth(listener net.Listener, server *serve.Server) (stop func()) {
	if listener == nil {
		return func() {}
	}
	probes := grpc.NewServer(grpc.MaxRecvMsgSize(4<<10), grpc.MaxHeaderListSize(16<<10), grpc.MaxConcurrentStreams(16))
	healthpb.RegisterHealthServer(probes, server.Health())
	go func() { _ = probes.Serve(listener) }()
	return probes.Stop
}

func serveMetrics(listener net.Listener, metrics http.Handler) (stop func()) {
	if listener == nil {
		return func() {}
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics)
	scrapes := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute}
	go func() { _ = scrapes.Serve(listener) }()
	return func() { _ = scrapes.Close() }
}
