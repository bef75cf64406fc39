//go:build unix

package jobs_test

import (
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

func reliabilityRun() workload {
	call := sdk.LinksCall(planted(1500, 9000, 1), sdk.Seed(1), sdk.TargetError(1e-9), sdk.MaxRounds(13))
	return workload{[]*sdk.Call{call}, func(reply *sdk.Reply) error { _, err := reply.Links(); return err }}
}

func fits(nodes int, model sdk.Model) workload {
	w := workload{read: func(reply *sdk.Reply) error { _, err := reply.Fit(); return err }}
	for seed := range uint64(1000) {
		w.calls = append(w.calls, sdk.FitCall(planted(nodes, 4*nodes, seed), model))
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
	for _, c := range []struct {
		name string
		make func() workload
	}{
		{"reliability", reliabilityRun},
		{"fits", func() workload { return fits(300, sdk.UMCM) }},
		{"tiny-fits", func() workload { return fits(34, sdk.UBCM) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := c.make()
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
		})
	}
}

func BenchmarkJobOverhead(b *testing.B) {
	for _, c := range []struct {
		name string
		make func() workload
	}{
		{"reliability", reliabilityRun},
		{"fits", func() workload { return fits(300, sdk.UMCM) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := c.make()
			for b.Loop() {
				plain, plainCPU := measure(b, w.direct, spawn(b, "real"))
				job, jobCPU := measure(b, w.asJob, spawn(b, "real", "--data-dir", b.TempDir()))
				b.ReportMetric(plain, "direct-s")
				b.ReportMetric(job, "job-s")
				b.ReportMetric(100*(job/plain-1), "overhead-%")
				b.ReportMetric(plainCPU, "direct-cpu-s")
				b.ReportMetric(jobCPU, "job-cpu-s")
			}
		})
	}
}

// BenchmarkRound times a round of four tasks that do nothing.
func BenchmarkRound(b *testing.B) {
	r := start(b, embedded(b.TempDir()), serve.Config{})
	b.ResetTimer()
	wait(b, r.Jobs, submit(b, r.Jobs, script{Rounds: b.N, Tasks: 4, Words: 1}.call(1)))
}
