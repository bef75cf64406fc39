package progress

import (
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestInterpolationLearnsThePaceAndNeverStandsStill(t *testing.T) {
	for _, guess := range []float64{40, 400, 4000} {
		synctest.Test(t, func(t *testing.T) {
			const pieces, piece = 10, 40 * time.Second
			began, changed, last := time.Now(), time.Now(), 0.0
			report, stop := Pace{Step: 1.0 / pieces, Seconds: guess}.Interpolate(func(e Event) {
				if e.Fraction < last || time.Since(changed) > time.Second {
					t.Fatalf("guessing %v: %v follows %v after %v", guess, e.Fraction, last, time.Since(changed))
				}
				if e.Fraction > last {
					changed, last = time.Now(), e.Fraction
				}
				if truth := float64(time.Since(began)) / float64(pieces*piece); truth > 0.1001 && math.Abs(e.Fraction-truth) > 0.02 {
					t.Fatalf("guessing %v: %v is shown at %v", guess, e.Fraction, truth)
				}
			})
			for done := range pieces {
				report(Event{Fraction: float64(done) / pieces})
				time.Sleep(piece)
			}
			stop()
			time.Sleep(time.Hour)
		})
	}
}

func TestInterpolationCanStartWithinAPhase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var last Event
		report, stop := Pace{Step: 0.2, Seconds: 100}.Interpolate(func(e Event) { last = e })
		report(Event{Fraction: 0.5})
		time.Sleep(10 * time.Second)
		if stop(); math.Abs(last.Fraction-0.6) > 0.01 {
			t.Errorf("a tenth of the phase after its middle shows as %v", last.Fraction)
		}
	})
}

func TestInterpolationFollowsABudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var last Event
		report, stop := Pace{Step: 0.01, Seconds: 3600, Budget: time.Minute}.Interpolate(func(e Event) { last = e })
		report(Event{})
		time.Sleep(30 * time.Second)
		if stop(); math.Abs(last.Fraction-0.5) > 0.01 {
			t.Errorf("half of the budget shows as %v", last.Fraction)
		}
	})
}
