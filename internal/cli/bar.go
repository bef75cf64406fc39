package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/graphodds/graphodds/sdk"
)

const barSteps = 1000

// progressBar draws progress on a terminal, and is silent anywhere else.
type progressBar struct {
	// screen returns where to draw, or nil for nowhere.
	screen func() io.Writer

	updates   int
	latest    atomic.Pointer[sdk.Progress]
	container *mpb.Progress
	bar       *mpb.Bar
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (p *progressBar) update(event *sdk.Progress) {
	p.latest.Store(event)
	// Every call reports once as it starts; a second report means that it is slow enough for a bar.
	if p.updates++; p.updates == 2 {
		p.start()
	}
	if p.bar != nil {
		// A full bar would end, and the next phase needs it.
		p.bar.SetCurrent(min(int64(event.GetFraction()*barSteps), barSteps-1))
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
	p.container = mpb.New(mpb.WithOutput(screen), mpb.WithWidth(40))
	p.bar = p.container.AddBar(barSteps,
		mpb.PrependDecorators(decor.Any(phase, decor.WC{W: 12, C: decor.DindentRight})),
		mpb.AppendDecorators(decor.Percentage(), decor.Any(figure)))
}

// clear removes the bar for good, so that other output can follow.
func (p *progressBar) clear() {
	p.updates = 2
	if p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
		p.bar = nil
	}
}
