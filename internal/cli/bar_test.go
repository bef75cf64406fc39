package cli

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

func TestOnlyALongRunIsAnnouncedOffATerminal(t *testing.T) {
	for seconds, want := range map[float64]string{
		50: "",
		150: "this run: 30000 nodes and up to 90000 edges, estimated at 2 min of CPU time and 1.0 GiB of memory\n" +
			"trials, 2 min left\n" + "trials 40%, 89 s left\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			bar := &progressBar{screen: func() io.Writer { return &screen }}
			size := &graphv1.Estimate{Nodes: 30_000, Edges: 90_000, CpuSeconds: seconds, MemoryBytes: 1 << 30}
			for done := 0.0; done < seconds; done++ {
				bar.update(&sdk.Progress{Phase: "trials", Fraction: done / seconds, SecondsLeft: new(seconds - done), Estimate: size})
				time.Sleep(time.Second)
			}
			if screen.String() != want {
				t.Errorf("a run of %v s wrote %q, want %q", seconds, &screen, want)
			}
		})
	}
}

func TestMemoryIsAnnouncedOnceItIsKnown(t *testing.T) {
	var screen strings.Builder
	bar := &progressBar{screen: func() io.Writer { return &screen }}
	for _, bytes := range []uint64{36 << 10, 1 << 20, 1 << 30, 3 << 29} {
		bar.announce(&sdk.Progress{Estimate: &graphv1.Estimate{Nodes: 7, Edges: 9, CpuSeconds: 120, MemoryBytes: bytes}})
	}
	const line = "this run: 7 nodes and up to 9 edges, estimated at 2 min of CPU time"
	if want := line + "\n" + line + " and 1.0 GiB of memory\n"; screen.String() != want {
		t.Errorf("it wrote %q, want %q", &screen, want)
	}
}
