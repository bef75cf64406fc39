package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/graphodds/graphodds/internal/cli/table"
	"github.com/graphodds/graphodds/sdk"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
)

const (
	barSteps = 1000
	// A run is long if it is expected to take over longRun. Where no bar can be
	// drawn, the time left of such a run is written as often.
	longRun = time.Minute
)

// progressBar draws progress on a terminal. Anywhere else it writes a few lines, for long runs only.
type progressBar struct {
	// screen returns where to draw, or nil for nowhere.
	screen func() io.Writer
	// forward, if set, also gets each event.
	forward func(*sdk.Progress)
	// announceAbove, unless 0, replaces longRun as the size of run that is announced.
	announceAbove time.Duration

	updates int
	cleared bool
	// announced is the estimate last given as the run's size, and logged is when its time left was last written.
	announced *graphv1.Estimate
	logged    time.Time
	latest    atomic.Pointer[sdk.Progress]
	container *mpb.Progress
	bar       *mpb.Bar
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *progressBar) update(event *sdk.Progress) {
	if p.forward != nil {
		p.forward(event)
	}
	p.latest.Store(event)
	p.announce(event)
	// Every call reports once as it starts; a second report means that it is slow enough for a bar.
	if p.updates++; p.updates == 2 {
		p.start()
	}
	if p.bar != nil {
		// A full bar would end, and the next phase needs it.
		p.bar.SetCurrent(min(int64(event.GetFraction()*barSteps), barSteps-1))
	}
}

// muchMemory is the least memory that is worth announcing.
const muchMemory = 256 << 20

// announce writes the size of a long run, again if that turns out much larger, and its time left in place of a bar.
func (p *progressBar) announce(event *sdk.Progress) {
	screen := p.screen()
	if screen == nil || p.cleared && isTerminal(screen) {
		return
	}
	lines := screen
	if p.bar != nil {
		lines = p.container // which writes above the bar
	}
	size := event.GetEstimate()
	longer := size.GetCpuSeconds() > max(cmp.Or(p.announceAbove, longRun).Seconds(), 4*p.announced.GetCpuSeconds())
	// A server learns the memory of a later step only as it gets there.
	larger := p.announced != nil && size.GetMemoryBytes() > max(muchMemory, 2*p.announced.GetMemoryBytes())
	if longer || larger {
		p.announced = size
		line := fmt.Sprintf("this run: %d nodes and up to %d edges, estimated at %s of CPU time", size.GetNodes(), size.GetEdges(), roughTime(size.GetCpuSeconds()))
		if size.GetMemoryBytes() > muchMemory {
			line += " and " + humanize.IBytes(size.GetMemoryBytes()) + " of memory"
		}
		fmt.Fprintln(lines, line)
	}
	if !isTerminal(screen) && event.GetSecondsLeft() > longRun.Seconds() && time.Since(p.logged) > longRun {
		p.logged = time.Now()
		fmt.Fprintln(screen, progressText(event))
	}
}

// progressText describes progress in a few words, or none if it is nil.
func progressText(event *sdk.Progress) string {
	text := table.Printable(event.GetPhase())
	if event.GetFraction() > 0 {
		text += fmt.Sprintf(" %d%%", int(100*event.GetFraction()))
	}
	if left := timeLeft(event); left != "" {
		text += ", " + left
	}
	return text
}

func timeLeft(event *sdk.Progress) string {
	if event.GetSecondsLeft() == 0 {
		return ""
	}
	return roughTime(event.GetSecondsLeft()) + " left"
}

// roughTime gives a time in one unit, since it is only an estimate.
func roughTime(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", math.Ceil(seconds))
	case seconds < 100*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%.1f h", seconds/3600)
	default:
		return fmt.Sprintf("%.0f days", seconds/(24*3600))
	}
}

func (p *progressBar) start() {
	screen := p.screen()
	if !isTerminal(screen) {
		return
	}
	phase := func(decor.Statistics) string { return p.latest.Load().GetPhase() }
	figure := func(decor.Statistics) string {
		if event := p.latest.Load(); event.GetFigure() != "" {
			return fmt.Sprintf("  %s %.3g", event.GetFigure(), event.GetValue())
		}
		return ""
	}
	left := func(decor.Statistics) string { return "  " + timeLeft(p.latest.Load()) }
	p.container = mpb.New(mpb.WithOutput(screen), mpb.WithWidth(40))
	p.bar = p.container.AddBar(barSteps,
		mpb.PrependDecorators(decor.Any(phase, decor.WC{W: 12, C: decor.DindentRight})),
		mpb.AppendDecorators(decor.Percentage(), decor.Any(left), decor.Any(figure)))
}

// clear removes the bar for good, so that other output can follow.
func (p *progressBar) clear() {
	p.updates, p.cleared = 2, true
	if p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
		p.bar = nil
	}
}
