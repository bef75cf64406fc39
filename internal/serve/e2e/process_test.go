//go:build unix

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/graphodds/graphodds/internal/cli"
	"github.com/graphodds/graphodds/sdk"
	"github.com/graphodds/graphodds/sdk/graphio"
)

const (
	asProgram  = "E2E_AS_PROGRAM"
	karateFile = "../../../docs/examples/karate.tsv"
	token      = "a-token-for-the-tests"
)

// TestMain lets the test binary stand in for the graphodds program.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	// The end of input means that the test has died.
	go func() { _, _ = io.Copy(io.Discard, os.Stdin); stop() }()
	os.Exit(cli.Run(ctx, os.Args[1:], strings.NewReader(""), os.Stdout, os.Stderr))
}

// process is a running server. Its addresses come from its first log line.
type process struct {
	Address, Health, Metrics string

	cmd *exec.Cmd
	// stop sends SIGTERM, checks that the exit is clean, and returns the errors logged.
	stop func() (errorLines string)
}

func startServer(tb testing.TB, env []string, args ...string) *process {
	tb.Helper()
	cmd := exec.Command(os.Args[0], append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Env = append([]string{asProgram + "=1"}, env...)
	_, err := cmd.StdinPipe()
	check(tb, err)
	stderr, err := cmd.StderrPipe()
	check(tb, err)
	check(tb, cmd.Start())
	p, lines := &process{cmd: cmd}, bufio.NewScanner(stderr)
	var errorLines strings.Builder
	for p.Address == "" && lines.Scan() {
		if json.Unmarshal(lines.Bytes(), p) != nil {
			fmt.Fprintln(&errorLines, lines.Text())
		}
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		for lines.Scan() {
			if !strings.Contains(lines.Text(), `"level":"INFO"`) {
				fmt.Fprintln(&errorLines, lines.Text())
			}
		}
	})
	p.stop = sync.OnceValue(func() string {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		reading.Wait()
		if err := cmd.Wait(); err != nil {
			tb.Errorf("the server ended with %v:\n%s", err, &errorLines)
		}
		return errorLines.String()
	})
	tb.Cleanup(func() { p.stop() })
	if p.Address == "" {
		tb.FailNow()
	}
	return p
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func karate(tb testing.TB) *sdk.Graph {
	tb.Helper()
	file, err := graphio.ReadFile(karateFile, graphio.Options{})
	check(tb, err)
	return file.Graph
}
