package parallel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
)

func TestForVisitsEachIndexOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 8} {
		visits := make([]int, 1000)
		busy := make([]atomic.Bool, threads)
		err := For(WithThreads(t.Context(), threads), len(visits), func(worker, i int) error {
			if busy[worker].Swap(true) {
				return errors.New("worker shared")
			}
			defer busy[worker].Store(false)
			visits[i]++
			return nil
		})
		if err != nil || slices.Min(visits) != 1 || slices.Max(visits) != 1 {
			t.Errorf("%d threads: error %v, visits from %d to %d", threads, err, slices.Min(visits), slices.Max(visits))
		}
	}
}

func TestForReturnsTheLowestFailure(t *testing.T) {
	for range 100 {
		err := For(WithThreads(t.Context(), 8), 100, func(_, i int) error {
			if i >= 40 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "task 40" {
			t.Fatalf("got %v, want task 40", err)
		}
	}
}

func square(_ context.Context, x int) (int, error) { return x * x, nil }

func TestOrderedStops(t *testing.T) {
	broken := errors.New("broken")
	isPanic := func(err error) bool { return errors.As(err, new(*PanicError)) }
	for name, c := range map[string]struct {
		fail func(cancel func()) error
		want func(error) bool
	}{
		"error":  {func(func()) error { return broken }, func(err error) bool { return errors.Is(err, broken) }},
		"panic":  {func(func()) error { panic("broken") }, isPanic},
		"cancel": {func(cancel func()) error { cancel(); return nil }, func(err error) bool { return errors.Is(err, context.Canceled) }},
	} {
		for _, inCollect := range []bool{false, true} {
			ctx, cancel := context.WithCancel(WithThreads(t.Context(), 8))
			step := func(i int, collecting bool) error {
				if i == 50 && collecting == inCollect {
					return c.fail(cancel)
				}
				return nil
			}
			err := Ordered(ctx, 1<<30,
				func(_ context.Context, i int) (int, error) { return i, step(i, false) },
				func(i, _ int) error { return step(i, true) })
			cancel()
			if !c.want(err) {
				t.Errorf("%s (in collect: %t): got %v", name, inCollect, err)
			}
		}
	}
}

func TestMapCollectsInOrderHereAndElsewhere(t *testing.T) {
	elsewhere := func(ctx context.Context, tasks [][]byte, collect func(int, []byte) error) error {
		return Map(ctx, nil, tasks, Remote(square), collect)
	}
	var tasks, want []int
	for i := range 300 {
		tasks, want = append(tasks, i), append(want, i*i)
	}
	for _, spread := range []Spreader{nil, elsewhere} {
		var got []int
		err := Map(WithThreads(t.Context(), 8), spread, tasks, square, func(_, result int) error {
			got = append(got, result)
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("spread %t: error %v, results %v", spread != nil, err, got)
		}
	}
}
