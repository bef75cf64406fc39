package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/graph/graphtest"
	"github.com/graphodds/graphodds/internal/progress"
)

func TestEveryMethodFromEveryStart(t *testing.T) {
	in := heavyTailed(40, 300, 1)
	for e, weight := range in.Weights {
		in.Weights[e] = math.Ceil(math.Log(1 + weight/1000))
	}
	for _, model := range canonical.Models() {
		g := build(t, in, model)
		for method := Newton; method <= LBFGS; method++ {
			for start := StartAuto; start <= StartScaled && (start == StartAuto || !testing.Short()); start++ {
				name := fmt.Sprintf("%s, method %d, start %d", model, method, start)
				fit, err := Graph(t.Context(), g, model, Settings{Method: method, Start: start, Seed: 7}, nil)
				if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				check(t, name, fit)
			}
		}
	}
}

func TestStartsAreWhatTheyClaim(t *testing.T) {
	g := build(t, graphtest.Input(t, uneven), canonical.UWCM)
	hidden := func(start Start, seed uint64) []float64 {
		_, err := Graph(t.Context(), g, canonical.UWCM, Settings{Start: start, Seed: seed, TimeBudget: time.Nanosecond}, nil)
		wantFault(t, err, "TIME_LIMIT")
		unsolved, _ := errors.AsType[*UnsolvedError](err)
		return unsolved.Best.Hidden(0, unsolved.Best.NodeCount)[0]
	}
	strengths := canonical.UWCM.Observe(g).Observed[0]
	for i, strength := range strengths {
		if x := hidden(StartConstant, 0)[i]; !near(x, 0.9, 1e-15) {
			t.Errorf("node %d starts at %v, want 0.9", i, x)
		}
		if x := hidden(StartScaled, 0)[i]; !near(x, strength/slices.Max(strengths), 1e-15) {
			t.Errorf("node %d of strength %v starts at %v", i, strength, x)
		}
	}
	if first := hidden(StartRandom, 1); !slices.Equal(first, hidden(StartRandom, 1)) || slices.Equal(first, hidden(StartRandom, 2)) {
		t.Error("the random start does not follow its seed")
	}
}

func TestWarmStart(t *testing.T) {
	for _, model := range canonical.Models() {
		earlier := fitEdges(t, uneven, model)
		refit := func(edges string) *canonical.Fit {
			fit, err := Graph(t.Context(), build(t, graphtest.Input(t, edges), model), model, Settings{WarmStart: earlier}, nil)
			if err != nil {
				t.Fatalf("%s: %v", model, err)
			}
			check(t, model.String(), fit)
			return fit
		}
		// The nodes come in another order. A tied part has one unknown, and takes no start.
		if same := refit("g, e, c, " + uneven); same.Iterations*2 > earlier.Iterations && !model.Spec().Parts[0].Tied {
			t.Errorf("%s: %d iterations from the answer, and %d from nothing", model, same.Iterations, earlier.Iterations)
		}
		refit("new a 40, c new 1, d f 1000, " + uneven)
		for _, column := range earlier.Parameters { // a start that leads nowhere
			for i := range column {
				column[i] = -1e40 * float64(i+1)
			}
		}
		refit(uneven)
	}
}

func TestIterationLimitCarriesTheBestPoint(t *testing.T) {
	for _, model := range canonical.Models() {
		g := build(t, graphtest.Input(t, uneven), model)
		_, err := Graph(t.Context(), g, model, Settings{MaxIterations: 1}, nil)
		wantFault(t, err, "ITERATION_LIMIT", "the error reached is")
		unsolved, _ := errors.AsType[*UnsolvedError](err)
		if best := unsolved.Best; best.Stop != canonical.IterationLimit || best.Validate() != nil || !near(errorByDyads(best), best.Error, 1e-9) {
			t.Errorf("%s: stopped by %v with the error %v, and claims %v", model, best.Stop, errorByDyads(best), best.Error)
		}
	}
}

func TestBadSettings(t *testing.T) {
	g := build(t, graphtest.Input(t, uneven), canonical.UBCM)
	for name, settings := range map[string]Settings{
		"tolerance": {Tolerance: math.NaN()}, "method": {Method: 9}, "start": {Start: -1}, "max_iterations": {MaxIterations: -1},
		"time_budget": {TimeBudget: -1}, "warm_start": {WarmStart: fitEdges(t, uneven, canonical.UWCM)},
	} {
		_, err := Graph(t.Context(), g, canonical.UBCM, settings, nil)
		wantFault(t, err, "INVALID_SETTING", name)
	}
}

func TestProgressAndCancellation(t *testing.T) {
	g := build(t, graphtest.Input(t, uneven), canonical.DCReM)
	var errs, fractions []float64
	fit, err := Graph(t.Context(), g, canonical.DCReM, Settings{}, func(e progress.Event) {
		errs, fractions = append(errs, e.Value), append(fractions, e.Fraction)
	})
	if err != nil || !slices.Equal(errs, fit.History) || !slices.IsSorted(fractions) || fractions[len(fractions)-1] != 1 {
		t.Errorf("errors %v at fractions %v (%v)", errs, fractions, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	events := 0
	_, err = Graph(ctx, g, canonical.DCReM, Settings{}, func(progress.Event) {
		events++
		cancel()
	})
	if !errors.Is(err, context.Canceled) || events != 1 {
		t.Errorf("got %v after %d events, want a cancellation after 1", err, events)
	}
}
