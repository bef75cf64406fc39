package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/graphodds/graphodds/sdk"
)

// launchFlag makes this program a launcher. A child's peak memory starts from
// its parent's, so commands are measured from a parent that holds no graphs.
const launchFlag = "-launch"

// launch runs a command, discards its output and prints its timing.
func launch(command []string) (exitCode int) {
	cmd := exec.CommandContext(context.Background(), command[0], command[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	if cmd.Run() != nil {
		return 1
	}
	state := cmd.ProcessState
	t := timing{Wall: time.Since(start), CPU: state.UserTime() + state.SystemTime(), PeakBytes: peakBytes(state)}
	if json.NewEncoder(os.Stdout).Encode(t) != nil {
		return 1
	}
	return 0
}

func (b *bench) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	if b.threads > 0 {
		cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(b.threads))
	}
	return cmd
}

// output returns what a command prints, or an error that holds its complaint.
func output(cmd *exec.Cmd) ([]byte, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return printed, nil
}

func (b *bench) runCommand(ctx context.Context, args []string) (t timing, err error) {
	self, err := os.Executable()
	if err != nil {
		return t, err
	}
	printed, err := output(b.command(ctx, self, append([]string{launchFlag, b.binary}, args...)...))
	if err != nil {
		return t, err
	}
	return t, json.Unmarshal(printed, &t)
}

func (b *bench) build(ctx context.Context) error {
	b.binary = filepath.Join(b.dir, "graphodds")
	_, err := output(exec.CommandContext(ctx, "go", "build", "-o", b.binary, "github.com/graphodds/graphodds/services/graphodds"))
	return err
}

// startServer runs `graphodds serve` on a free loopback port, and connects to it.
func (b *bench) startServer(ctx context.Context) (stop func(), err error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	if err := free.Close(); err != nil {
		return nil, err
	}
	if b.client, err = sdk.Dial(address); err != nil {
		return nil, err
	}
	server := b.command(ctx, b.binary, "serve", "--listen", address)
	if err := server.Start(); err != nil {
		return nil, err
	}
	stop = func() { _, _, _ = b.client.Close(), server.Process.Kill(), server.Wait() }
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	health := grpc_health_v1.NewHealthClient(b.client.Conn())
	if _, err := health.Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(true)); err != nil {
		stop()
		return nil, fmt.Errorf("start the server: %w", err)
	}
	return stop, nil
}

// peer is another tool, wrapped by a command from outside the project.
type peer struct {
	name    string
	command []string
}

// time returns the CPU time that the peer reports, or 0 if it lacks the feature.
func (p peer) time(ctx context.Context, f feature, in input) (time.Duration, error) {
	cmd := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	cmd.Args = append(cmd.Args, f.name, in.path)
	return printedSeconds(cmd)
}

// printedSeconds returns the time that a command prints, or 0 if it prints nothing.
func printedSeconds(cmd *exec.Cmd) (time.Duration, error) {
	printed, err := output(cmd)
	if seconds := strings.TrimSpace(string(printed)); seconds != "" {
		value, err := strconv.ParseFloat(seconds, 64)
		return time.Duration(value * float64(time.Second)), err
	}
	return 0, err
}
