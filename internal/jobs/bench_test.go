//go:build unix

package jobs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
)

// Each server below is a process limited to one core. Run with -benchtime 1x.

// workload is calls to one method, and the way to read a reply to its end.
type workload struct {
	calls []*sdk.Call
	read  func(*sdk.Reply) error
}

// reliabilityRun takes about ten seconds on one core.
func reliabilityRun() workload {
	call := sdk.LinksCall(planted(3000, 18000, 1), sdk.Seed(1), sdk.TargetError(1e-9), sdk.MaxRounds(20))
	return workload{[]*sdk.Call{call}, func(reply *sdk.Reply) error { _, err := reply.Links(); return err }}
}

// fits returns 1,000 fits of directed graphs whose weights span three orders of magnitude.
func fits(nodes int) workload {
	w := workload{read: func(reply *sdk.Reply) error { _, err := reply.Fit(); return err }}
	for seed := range uint64(1000) {
		graph, random := planted(nodes, 5*nodes, seed), rand.New(rand.NewPCG(seed, 1))
		for e := range graph.GetColumns().GetWeights() {
			graph.Columns.Weights[e] = math.Ceil(math.Exp(7 * random.Float64()))
		}
		w.calls = append(w.calls, sdk.FitCall(graph, sdk.DECM))
	}
	return w
}

func (w workload) direct(b *testing.B, client *sdk.Client) {
	b.Helper()
	for _, call := range w.calls {
		must(b, w.read(client.Start(b.Context(), call)))
	}
}

func (w workload) asJob(b *testing.B, client *sdk.Client) {
	b.Helper()
	for _, reply := range client.Jobs().Replies(b.Context(), submit(b, client.Jobs(), w.calls...)) {
		must(b, w.read(reply))
	}
}

// measure returns the seconds from submission to the last result, and the CPU
// seconds of all the processes. It calls the last process, and ends them all.
func measure(b *testing.B, run func(*testing.B, *sdk.Client), processes ...*process) (wall, cpu float64) {
	b.Helper()
	var address string
	for _, p := range processes {
		address = p.address()
	}
	client, began := servetest.Dial(b, address), time.Now()
	run(b, client)
	wall = time.Since(began).Seconds()
	for _, p := range processes {
		p.kill()
		cpu += (p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds()
	}
	return wall, cpu
}

func BenchmarkTwoWorkers(b *testing.B) {
	b.Run("reliability", func(b *testing.B) { twoWorkers(b, reliabilityRun()) })
	for _, nodes := range []int{40, 200, 500} {
		b.Run(fmt.Sprintf("fits-of-%d-nodes", nodes), func(b *testing.B) { twoWorkers(b, fits(nodes)) })
	}
}

func twoWorkers(b *testing.B, w workload) {
	b.Helper()
	on := func(workers int) (wall, cpu float64) {
		processes := []*process{spawnNATS(b, "")}
		for range workers {
			processes = append(processes, spawn(b, "real", "--nats-url", processes[0].address()))
		}
		return measure(b, w.asJob, processes...)
	}
	for b.Loop() {
		one, oneCPU := on(1)
		two, twoCPU := on(2)
		b.ReportMetric(one, "one-s")
		b.ReportMetric(two, "two-s")
		b.ReportMetric(one/two, "speed-up")
		b.ReportMetric(oneCPU, "one-cpu-s")
		b.ReportMetric(twoCPU, "two-cpu-s")
	}
}

func BenchmarkJobOverhead(b *testing.B) {
	b.Run("reliability", func(b *testing.B) { overhead(b, reliabilityRun()) })
	b.Run("fits-of-500-nodes", func(b *testing.B) { overhead(b, fits(500)) })
}

func overhead(b *testing.B, w workload) {
	b.Helper()
	for b.Loop() {
		plain, plainCPU := measure(b, w.direct, spawn(b, "real"))
		job, jobCPU := measure(b, w.asJob, spawn(b, "real", "--data-dir", b.TempDir()))
		b.ReportMetric(plain, "direct-s")
		b.ReportMetric(job, "job-s")
		b.ReportMetric(100*(job/plain-1), "overhead-%")
		b.ReportMetric(plainCPU, "direct-cpu-s")
		b.ReportMetric(jobCPU, "job-cpu-s")
	}
}

// BenchmarkRound times a round of four tasks that do nothing.
func BenchmarkRound(b *testing.B) {
	r := start(b, embedded(b.TempDir()), serve.Config{})
	b.ResetTimer()
	wait(b, r.Jobs, submit(b, r.Jobs, script{Rounds: b.N, Tasks: 4, Words: 1}.call(1)))
}
