//go:build unix

package jobs_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/graphodds/graphodds/internal/jobs"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/daemon"
)

// roleVariable makes the test binary a server: "nats", "puppet" or "real".
const roleVariable = "JOBS_TEST_ROLE"

func TestMain(m *testing.M) {
	role := os.Getenv(roleVariable)
	if role == "" {
		os.Exit(m.Run())
	}
	go func() { // however the test ends, this process does too
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	services := []rpc.Service{puppet()}
	switch role {
	case "nats":
		panic(runNATS(os.Args[1]))
	case "real":
		services = realServices()
	}
	os.Exit(daemon.Main(daemon.Program{Name: role, Listen: "127.0.0.1:0", Services: services, Extensions: []serve.Extension{jobs.New()}}))
}

func runNATS(config string) error {
	options := &server.Options{}
	if err := options.ProcessConfigString(config); err != nil {
		return err
	}
	ns, err := server.NewServer(options)
	if err != nil {
		return err
	}
	ns.Start()
	if !ns.ReadyForConnections(patience) {
		return os.ErrDeadlineExceeded
	}
	fmt.Fprintf(os.Stderr, "{\"address\":%q}\n", ns.ClientURL())
	select {}
}

// process is the test binary running as a server on one core.
type process struct {
	*exec.Cmd
	// address waits until the server is up, and is empty if it died first.
	address func() string
	exited  chan struct{}
}

func spawn(tb testing.TB, role string, args ...string) *process {
	tb.Helper()
	p := &process{Cmd: exec.Command(os.Args[0], args...), exited: make(chan struct{})}
	p.Env = append(os.Environ(), roleVariable+"="+role, "GOMAXPROCS=1")
	_, err := p.StdinPipe()
	must(tb, err)
	stderr, err := p.StderrPipe()
	must(tb, err)
	must(tb, p.Start())
	announced := make(chan string, 1)
	p.address = sync.OnceValue(func() string { return <-announced })
	var log strings.Builder
	go func() {
		defer close(p.exited)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			fmt.Fprintln(&log, lines.Text())
			var entry struct{ Address string }
			if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Address != "" {
				announced <- entry.Address
			}
		}
		close(announced)
		_ = p.Wait()
	}()
	tb.Cleanup(func() {
		if p.kill(); strings.Contains(log.String(), "DATA RACE") {
			tb.Fail()
		}
		if tb.Failed() {
			tb.Logf("%s %d:\n%s", role, p.Process.Pid, &log)
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.exited
}

func (p *process) dead() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func spawnNATS(tb testing.TB, config string) *process {
	tb.Helper()
	return spawn(tb, "nats", fmt.Sprintf("listen: \"127.0.0.1:-1\"\njetstream { store_dir: %q }\n%s", tb.TempDir(), config))
}

// spawnCluster starts three NATS nodes, which are named by their index.
func spawnCluster(tb testing.TB) (nodes []*process, urls string) {
	tb.Helper()
	// JetStream needs the routes before any node starts, so ports are found and then let go.
	listeners, routes := make([]net.Listener, 3), make([]string, 3)
	for i := range listeners {
		var err error
		listeners[i], err = net.Listen("tcp", "127.0.0.1:0")
		must(tb, err)
		routes[i] = fmt.Sprintf(`"nats://%s"`, listeners[i].Addr())
	}
	for i, listener := range listeners {
		must(tb, listener.Close())
		nodes = append(nodes, spawnNATS(tb, fmt.Sprintf("server_name: \"%d\"\ncluster { name: test, listen: %q, routes: [%s] }",
			i, listener.Addr(), strings.Join(routes, ","))))
	}
	return nodes, nodes[0].address() + "," + nodes[1].address() + "," + nodes[2].address()
}
