//go:build linux

package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve/admission"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

var loadFor = flag.Duration("load", 0, "run TestLoad for this long")

const (
	memoryCap admission.Bytes = 2 << 30
	// restingMargin allows for code that has since been paged in, and for the runtime's tables.
	restingMargin admission.Bytes = 64 << 20

	fitMethod    = ensemblev1.EnsembleService_Fit_FullMethodName
	sampleMethod = ensemblev1.EnsembleService_Sample_FullMethodName
)

// A probe is an encoded request, and what an idle server answers to it.
type probe struct {
	name, method string
	request      []byte
	answer       answer
}

// answer is a call's status and a digest of its responses other than progress.
type answer struct {
	code   codes.Code
	reason string
	digest [sha256.Size]byte
}

// open sends the request as the unknown fields of an empty message, which encodes them as they are.
func (p *probe) open(ctx context.Context, client *sdk.Client) (grpc.ClientStream, error) {
	request := &emptypb.Empty{}
	request.ProtoReflect().SetUnknown(p.request)
	stream, err := client.Conn().NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, p.method)
	if err == nil {
		// A failure here is reported again by the first read.
		_ = stream.SendMsg(request)
	}
	return stream, err
}

func (p *probe) ask(ctx context.Context, client *sdk.Client) answer {
	const progressTag = 1<<3 | 2
	digest := sha256.New()
	stream, err := p.open(ctx, client)
	for err == nil {
		var response emptypb.Empty
		if err = stream.RecvMsg(&response); err == nil && response.ProtoReflect().GetUnknown()[0] != progressTag {
			digest.Write(response.ProtoReflect().GetUnknown())
		}
	}
	if errors.Is(err, io.EOF) {
		return answer{digest: [sha256.Size]byte(digest.Sum(nil))}
	}
	return answer{code: rpc.Status(err).Code(), reason: rpc.Reason(rpc.Status(err))}
}

func randomGraph(nodes, edges int) *sdk.Graph {
	rng := rand.New(rand.NewPCG(1, 1))
	columns := &graphv1.EdgeColumns{Sources: make([]uint32, edges), Targets: make([]uint32, edges)}
	for e := range edges {
		columns.Sources[e], columns.Targets[e] = uint32(rng.IntN(nodes)), uint32(rng.IntN(nodes))
	}
	return &sdk.Graph{Columns: columns}
}

func labelled(g *sdk.Graph) *sdk.Graph {
	edges := make([]*graphv1.Edge, len(g.GetColumns().GetSources()))
	for e := range edges {
		edges[e] = &graphv1.Edge{Source: fmt.Sprint(g.GetColumns().GetSources()[e]), Target: fmt.Sprint(g.GetColumns().GetTargets()[e])}
	}
	return &sdk.Graph{Edges: edges}
}

// workload holds what the clients of a load run send.
type workload struct {
	small, large, malformed []*probe
	// endless has an answer too long to wait for.
	endless *probe
}

func newWorkload(t *testing.T, client *sdk.Client) *workload {
	t.Helper()
	encode := func(name, method string, request proto.Message) *probe {
		data, err := proto.Marshal(request)
		check(t, err)
		return &probe{name: name, method: method, request: data}
	}
	seed, club := new(uint64), karate(t)
	fit := func(name string, g *sdk.Graph) *probe {
		return encode(name, fitMethod, &ensemblev1.FitRequest{Graph: g, Model: sdk.UBCM, Seed: seed})
	}
	emptyEdges := func(n int) *sdk.Graph { return &sdk.Graph{Edges: slices.Repeat([]*graphv1.Edge{{}}, n)} }
	smallFit := fit("small: fit", club)
	smallSample := encode("small: 20 samples", sampleMethod, &ensemblev1.SampleRequest{Graph: club, Model: sdk.UBCM, Count: 20, Seed: seed})
	smallLinks := encode("small: links", reconv1.ReconService_Links_FullMethodName, &reconv1.LinksRequest{Graph: club, Seed: seed})
	w := &workload{
		small: slices.Concat(slices.Repeat([]*probe{smallFit, smallSample}, 50), []*probe{smallLinks}),
		large: []*probe{fit("large: 3M edges in columns", randomGraph(200_000, 3_000_000)), fit("large: 500k labelled edges", labelled(randomGraph(50_000, 500_000)))},
		malformed: []*probe{
			{name: "malformed: not protobuf", method: fitMethod, request: bytes.Repeat([]byte{0xff}, 100_000)},
			fit("malformed: 1M empty edges", emptyEdges(1_000_000)),
			fit("malformed: 8M empty edges", emptyEdges(8_000_000)),
			fit("malformed: 2G nodes", &sdk.Graph{NodeCount: 1 << 31}),
		},
		endless: encode("endless", sampleMethod, &ensemblev1.SampleRequest{Graph: club, Model: sdk.UBCM, Count: 5_000_000, Seed: seed}),
	}
	for _, p := range slices.Concat(w.small, w.large, w.malformed) {
		p.answer = p.ask(t.Context(), client)
		if refused := p.answer.code != codes.OK; refused != slices.Contains(w.malformed, p) {
			t.Fatalf("%s: an idle server answers %v %s", p.name, p.answer.code, p.answer.reason)
		}
	}
	return w
}

// crowd is the clients of a load run, and the times that they have seen.
type crowd struct {
	t       *testing.T
	ctx     context.Context
	address string
	*workload

	mu    sync.Mutex
	times map[string][]time.Duration
}

func (c *crowd) record(outcome string, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.times[outcome] = append(c.times[outcome], time.Since(began))
}

// call accepts the idle server's answer, a refusal that asks for a retry, or the end of ctx.
func (c *crowd) call(ctx context.Context, client *sdk.Client, choices []*probe) {
	p, began := choices[rand.N(len(choices))], time.Now()
	switch got := p.ask(ctx, client); {
	case got == p.answer:
		c.record(p.name, began)
	case got.code == codes.Canceled && ctx.Err() != nil:
		c.record("cancelled", began)
	case got.reason == "SERVER_BUSY" || got.reason == "CLIENT_STALLED":
		c.record(p.name+", "+got.reason, began)
	default:
		c.t.Errorf("%s: got %+v, want %+v", p.name, got, p.answer)
	}
}

func (c *crowd) cancel(client *sdk.Client) {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer time.AfterFunc(rand.N(500*time.Millisecond), cancel).Stop()
	c.call(ctx, client, []*probe{c.large[0], c.endless})
}

func (c *crowd) stallSending(*sdk.Client) {
	request, began := c.large[0].request, time.Now()
	body := servetest.Stalled(append(servetest.Frame(len(request)), request[:rand.N(1<<20)]...))
	if code, err := servetest.Post(c.ctx, c.address, fitMethod, body); c.ctx.Err() == nil && code != codes.Unavailable && code != codes.ResourceExhausted {
		c.t.Errorf("a stalled sender got %v, %v", code, err)
	}
	c.record("stalled sending", began)
}

func (c *crowd) stallReading(client *sdk.Client) {
	ctx, cancel := context.WithTimeout(c.ctx, 90*time.Second)
	defer cancel()
	defer c.record("stalled reading", time.Now())
	if _, err := c.endless.open(ctx, client); err != nil && ctx.Err() == nil {
		c.t.Error(err)
	}
	<-ctx.Done()
}

// run gives each client its own connection, and a random pause before each call.
func (c *crowd) run() {
	var clients sync.WaitGroup
	for _, group := range []struct {
		size      int
		meanPause time.Duration
		act       func(*sdk.Client)
	}{
		{120, 100 * time.Millisecond, func(client *sdk.Client) { c.call(c.ctx, client, c.small) }},
		{20, time.Second, func(client *sdk.Client) { c.call(c.ctx, client, c.large) }},
		{20, time.Second, func(client *sdk.Client) { c.call(c.ctx, client, c.malformed) }},
		{20, 2 * time.Second, c.cancel},
		{10, time.Second, c.stallSending},
		{10, time.Second, c.stallReading},
	} {
		for range group.size {
			client := servetest.Dial(c.t, c.address)
			clients.Go(func() {
				defer client.Close()
				for time.Sleep(rand.N(2 * group.meanPause)); c.ctx.Err() == nil; time.Sleep(rand.N(2 * group.meanPause)) {
					group.act(client)
				}
			})
		}
	}
	clients.Wait()
}

func (c *crowd) report() {
	for _, outcome := range slices.Sorted(maps.Keys(c.times)) {
		times := slices.Sorted(slices.Values(c.times[outcome]))
		c.t.Logf("%-48s %6d calls %7.1f/s  median %-8v p99 %v", outcome, len(times), float64(len(times))/loadFor.Seconds(),
			times[len(times)/2].Round(time.Millisecond), times[len(times)*99/100].Round(time.Millisecond))
	}
	for _, p := range slices.Concat(c.small, c.large) {
		if len(c.times[p.name]) == 0 {
			c.t.Errorf("%s was never answered", p.name)
		}
	}
}

// usage is what the kernel and the runtime say that a server holds.
type usage struct {
	resident, peak admission.Bytes
	goroutines     int
}

func (u usage) String() string {
	return fmt.Sprintf("%v resident, %v at peak, %d goroutines", u.resident, u.peak, u.goroutines)
}

func (p *process) usage(t *testing.T) usage {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	check(t, err)
	text := string(status) + scrape(t, p)
	figure := func(name string) int {
		value, err := strconv.Atoi(regexp.MustCompile(`(?m)^` + name + `\s+(\d+)`).FindStringSubmatch(text)[1])
		check(t, err)
		return value
	}
	return usage{admission.Bytes(figure("VmRSS:")) << 10, admission.Bytes(figure("VmHWM:")) << 10, figure("go_goroutines")}
}

// TestLoad runs 200 mixed clients against one server on loopback. The cap is
// checked against the peak resident size that the kernel recorded.
//
//	go test ./internal/serve/e2e -run TestLoad -v -load 2m
func TestLoad(t *testing.T) {
	if *loadFor == 0 {
		t.Skip("give -load a duration")
	}
	server := startServer(t, nil, "--memory", memoryCap.String(), "--metrics-listen", "127.0.0.1:0")
	resting := server.usage(t)
	client := servetest.Dial(t, server.Address)
	c := &crowd{t: t, address: server.Address, workload: newWorkload(t, client), times: map[string][]time.Duration{}}
	check(t, client.Close())
	ctx, cancel := context.WithCancel(t.Context())
	c.ctx = ctx
	time.AfterFunc(*loadFor, cancel)
	c.run()
	c.report()

	settled := func(u usage) bool {
		return u.resident <= resting.resident+restingMargin && u.goroutines <= resting.goroutines+2
	}
	after := server.usage(t)
	for deadline := time.Now().Add(time.Minute); !settled(after) && time.Now().Before(deadline); after = server.usage(t) {
		time.Sleep(time.Second)
	}
	t.Logf("before: %v", resting)
	t.Logf("after:  %v", after)
	if !settled(after) || after.peak > memoryCap {
		t.Error("the server passed its cap, or did not come back to rest")
	}
	if logged := server.stop(); logged != "" {
		t.Error(logged)
	}
}

// TestLoadOfHugeGraphs sends several graphs at once, of which 4 GiB has room for only one.
func TestLoadOfHugeGraphs(t *testing.T) {
	if *loadFor == 0 {
		t.Skip("give -load a duration")
	}
	const memoryCap = 2 * memoryCap
	server := startServer(t, nil, "--memory", memoryCap.String(), "--metrics-listen", "127.0.0.1:0")
	huge := randomGraph(1_000_000, 20_000_000)
	var clients sync.WaitGroup
	for range 3 {
		client := servetest.Dial(t, server.Address)
		clients.Go(func() {
			if _, err := client.Fit(t.Context(), huge, sdk.UBCM); err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
	after := server.usage(t)
	if t.Log(after); after.peak > memoryCap {
		t.Error("the server passed its cap")
	}
}
