package progress

import (
	"sync"
	"time"
)

const tick = 250 * time.Millisecond

// Pace describes a phase whose pieces say nothing until they end, as when they run on other machines.
type Pace struct {
	// Step is the largest share of the phase that is under way at once.
	Step float64
	// Seconds is a guess at the wall time of the whole phase, which serves until a piece has ended.
	Seconds float64
	// Budget, unless 0, ends the phase early.
	Budget time.Duration
}

// Interpolate returns a Func that passes on the events of one phase, and between
// them advances the fraction by the clock, at the pace since the first event. It stays
// within a step of the last event, and never goes back. stop must be called after the last.
func (p Pace) Interpolate(report Func) (_ Func, stop func()) {
	if report == nil {
		return nil, func() {}
	}
	i := &interpolation{Pace: p, report: report}
	return i.observe, i.stop
}

type interpolation struct {
	Pace
	report Func

	mu sync.Mutex
	// The first event sets timer, and came at the time began with the fraction first.
	timer *time.Timer
	began time.Time
	first float64
	// shown is the last event passed on. At the time since, it was at from and could go up to limit.
	shown       Event
	since       time.Time
	from, limit float64
	stopped     bool
}

func (i *interpolation) observe(e Event) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.since = time.Now()
	if i.timer == nil {
		i.timer, i.began, i.first = time.AfterFunc(tick, i.advance), i.since, e.Fraction
	} else if e.Fraction > i.first {
		i.Seconds = i.since.Sub(i.began).Seconds() / (e.Fraction - i.first)
	}
	i.limit = min(e.Fraction+i.Step, 1)
	e.Fraction = max(e.Fraction, i.shown.Fraction)
	i.shown, i.from = e, e.Fraction
	i.report(e)
}

func (i *interpolation) advance() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.stopped {
		return
	}
	if room := i.limit - i.from; room > 0 {
		fraction := i.from + room*approach(time.Since(i.since), time.Duration(min(room*i.Seconds, 1e9)*float64(time.Second)))
		i.shown.Fraction = max(i.shown.Fraction, fraction)
	}
	if i.Budget > 0 {
		i.shown.Fraction = max(i.shown.Fraction, approach(time.Since(i.began), i.Budget))
	}
	i.report(i.shown)
	i.timer.Reset(tick)
}

func (i *interpolation) stop() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.stopped = true; i.timer != nil {
		i.timer.Stop()
	}
}

// approach guesses the share done of work that should take about so long. It
// follows the clock at first, and then slows so that it never reaches 1.
func approach(elapsed, expected time.Duration) float64 {
	x := float64(elapsed) / float64(expected+tick)
	return x / max(1, x+0.2)
}
