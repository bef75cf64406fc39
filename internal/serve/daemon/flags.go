package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/admission"
	"github.com/graphodds/graphodds/internal/serve/auth"
)

// settings holds a server's flags.
type settings struct {
	config                              serve.Config
	listen, healthListen, metricsListen string
	tls                                 auth.TLSFiles
	token, tokensFile                   string
	insecure                            bool
	logLevel                            slog.Level
}

func (s *settings) declare(flags *pflag.FlagSet, listen string) {
	flags.SortFlags = false
	flags.StringVar(&s.listen, "listen", listen, "take calls at `ADDR`")
	flags.StringVar(&s.healthListen, "health-listen", "", "also answer health checks, and nothing else, without TLS at `ADDR`")
	flags.StringVar(&s.metricsListen, "metrics-listen", "", "serve Prometheus metrics at http://`ADDR`/metrics")

	flags.StringVar(&s.tls.Cert, "tls-cert", "", "serve TLS with the certificate chain in `FILE`")
	flags.StringVar(&s.tls.Key, "tls-key", "", "private key `FILE` of --tls-cert")
	flags.StringVar(&s.tls.CA, "client-ca", "", "demand a client certificate signed by an authority in `FILE`")
	flags.StringVar(&s.token, "token", "", "demand this bearer `TOKEN`; set it in the environment, where other users cannot see it")
	flags.StringVar(&s.tokensFile, "tokens-file", "", "demand one of the tokens in `FILE`, which has a name and a token on each line")
	flags.BoolVar(&s.insecure, "insecure", false, "listen beyond loopback even without TLS and authentication")

	c, limits := &s.config, &s.config.Limits
	*limits, c.MaxMessage = admission.DefaultLimits(runtime.GOMAXPROCS(0), 0), serve.DefaultMaxMessage
	flags.Var(&limits.Memory, "memory", "memory that the process may use (default: the container's limit, or the machine's memory)")
	flags.Lookup("memory").DefValue = "0"
	flags.IntVar(&c.Threads, "threads", runtime.GOMAXPROCS(0), "most threads for one call")
	flags.IntVar(&limits.Slots, "slots", limits.Slots, "calls that run at once in each of the four lanes")
	flags.IntVar(&limits.Queue, "queue", limits.Queue, "calls that may wait in each queue")
	flags.IntVar(&c.MaxCalls, "max-calls", serve.DefaultMaxCalls, "most calls open at once")
	flags.Var(&c.MaxMessage, "max-message", "largest request")
	flags.Int64Var(&limits.Nodes, "max-nodes", limits.Nodes, "most nodes in a graph")
	flags.Int64Var(&limits.Edges, "max-edges", limits.Edges, "most edges in a graph")
	flags.Int64Var(&limits.Samples, "max-samples", limits.Samples, "most samples for one request")
	flags.Int64Var(&limits.Rows, "max-rows", limits.Rows, "most rows or edges in one answer")
	flags.DurationVar(&limits.CPUTime, "max-cpu-time", 0, "most estimated CPU time for one request (default: no limit)")
	flags.DurationVar(&c.StallTimeout, "stall-timeout", serve.DefaultStallTimeout, "end a call whose client sends or reads nothing for this long")
	flags.DurationVar(&c.DrainTimeout, "drain-timeout", serve.DefaultDrainTimeout, "how long calls may go on after SIGTERM")
	flags.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "least `LEVEL` to log: debug, info, warn or error")
}

// check finds the faults that the flags alone show.
func (s *settings) check() error {
	c, limits := &s.config, &s.config.Limits
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{(s.tls.Cert == "") != (s.tls.Key == ""), "--tls-cert and --tls-key go together"},
		{s.tls.CA != "" && s.tls.Cert == "", "--client-ca needs --tls-cert and --tls-key"},
		{min(c.Threads, limits.Slots, c.MaxCalls) < 1, "--threads, --slots and --max-calls must be at least 1"},
		{max(c.Threads, limits.Slots) > 4096, "--threads and --slots must be at most 4096"},
		{min(limits.Nodes, limits.Edges, limits.Samples, limits.Rows, int64(c.MaxMessage)) < 1, "every --max limit must be at least 1"},
		{limits.Queue < 0 || limits.CPUTime < 0, "--queue and --max-cpu-time cannot be negative"},
		{limits.Memory != 0 && limits.Memory < 64<<20, "--memory must be at least 64MiB"},
		{min(c.StallTimeout, c.DrainTimeout) < time.Millisecond, "--stall-timeout and --drain-timeout must be at least 1ms"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	return nil
}

// address resolves --listen once, so that the address checked is the one bound.
func (s *settings) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", s.listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	authenticated := s.token != "" || s.tokensFile != "" || s.tls.CA != ""
	if protected := s.tls.Cert != "" && authenticated; !protected && !s.insecure && !address.IP.IsLoopback() {
		return nil, fmt.Errorf("other machines can reach %q: give --tls-cert and --tls-key with --tokens-file, --token or --client-ca, "+
			"or else --insecure", s.listen)
	}
	return address, nil
}

// loadCredentials reads the certificates and tokens into the configuration.
func (s *settings) loadCredentials() (err error) {
	if s.tls.Cert != "" {
		if s.config.TLS, err = s.tls.Server(); err != nil {
			return err
		}
	}
	if s.token != "" {
		if err := s.config.Tokens.Add("default", strings.TrimSpace(s.token)); err != nil {
			return fmt.Errorf("--token: %w", err)
		}
	}
	if s.tokensFile == "" {
		return nil
	}
	text, err := os.ReadFile(s.tokensFile)
	if err == nil {
		err = s.config.Tokens.AddLines(string(text))
	}
	if err != nil {
		return fmt.Errorf("--tokens-file: %w", err)
	}
	return nil
}
