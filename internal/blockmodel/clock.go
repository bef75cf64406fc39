package blockmodel

import (
	"time"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/mcmc"
)

// margin allows for error in estimates of processor time.
const margin = 1.5

// clock keeps a run within its time budget. Only the number of rounds may depend on it.
type clock struct {
	budget          time.Duration
	began, deadline time.Time // deadline is zero without a budget
	// pace is the wall time of an estimated second of processor time.
	pace float64
	// assessment is the longest that measuring the error has taken.
	assessment time.Duration
}

func newClock(budget time.Duration, threads int) clock {
	c := clock{budget: budget, began: time.Now(), pace: 1 / float64(threads)}
	if budget > 0 {
		c.deadline = c.began.Add(budget)
	}
	return c
}

// duration returns the likely wall time of so much processor time.
func (c *clock) duration(seconds float64) time.Duration {
	return time.Duration(min(seconds*c.pace, 1e9) * float64(time.Second))
}

// noteProgress learns the pace from the estimated processor time of the whole run so far.
func (c *clock) noteProgress(spent float64) { c.pace = time.Since(c.began).Seconds() / spent }

func (c *clock) noteAssessment(took time.Duration) { c.assessment = max(c.assessment, took) }

// lastAssessment returns the latest time to begin a final assessment of so much processor time, or the zero time.
func (c *clock) lastAssessment(seconds float64) time.Time {
	if c.budget == 0 {
		return time.Time{}
	}
	return c.deadline.Add(-max(c.duration(margin*seconds), c.assessment))
}

// admit refuses a budget in which the least possible run, of so much processor time, is unlikely to end.
func (c *clock) admit(seconds float64) error {
	return mcmc.Admit(c.budget, c.duration(margin*seconds), "start the chains on this graph and compute a result")
}

func (c *clock) expired() error {
	return fault.Unsolvedf(fault.TimeLimit, "the chains had no sample after %v: raise `time_budget`", c.budget)
}

// shareOfRest returns the share of the remaining budget that so much processor time takes, or 0 without a budget.
func (c *clock) shareOfRest(seconds float64) float64 {
	if c.budget == 0 {
		return 0
	}
	return float64(c.duration(seconds)) / float64(max(1, time.Until(c.deadline)))
}
