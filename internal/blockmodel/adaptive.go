package blockmodel

import (
	"context"
	"errors"

	"github.com/graphodds/graphodds/internal/blockmodel/chain"
	"github.com/graphodds/graphodds/internal/mcmc"
)

const (
	// burnInShare is the share of each chain that is discarded, however long it gets.
	burnInShare = 0.15
	// roundGrowth is the length of a round relative to all before it.
	roundGrowth = 0.25
	// maxRoundSeconds limits one chain's work in a round, which a lost worker has to repeat.
	maxRoundSeconds = 30
	// Up to tinyGraph nodes, plain chains visit every mode.
	tinyGraph = 16
	// giveUpShare is the share of the horizon that is spent before a goal may be given up.
	giveUpShare = 0.25
)

// adaptiveRun is the state of the adaptive schedule between rounds.
type adaptiveRun struct {
	*run
	plan roundTask
	// groups is the chains' mean number of groups.
	groups float64
	// nextTest is the sweeps at which to assess the run again, or 0 before the first time.
	nextTest int
	// needed is the sweeps at which the run is likely to end.
	needed float64
	// mayGiveUp says that giveUpShare has been spent.
	mayGiveUp bool
}

// adaptive runs ever longer rounds until the chains agree and the error meets its target, or a budget ends.
func (r *run) adaptive(ctx context.Context) error {
	a, d := &adaptiveRun{run: r, plan: roundTask{Stride: 1}, groups: r.work.typicalGroups() / 2}, &r.Diagnostics
	length := r.work.firstSweeps()
	if err := r.clock.admit(a.roundSeconds(length) + r.estimand.seconds(r.work.firstDraws())); err != nil {
		return err
	}
	r.event.Phase = "sample"
	for {
		if err := a.extend(ctx, length); errors.Is(err, errOutOfTime) {
			break
		} else if err != nil {
			return err
		}
		if a.nextTest == 0 {
			a.tuneLadder()
		}
		length = max(r.work.firstSweeps()/a.replicas(), int(roundGrowth*float64(d.Sweeps)))
		length = max(1, min(length, int(maxRoundSeconds*r.work.chains/a.sweepSeconds())))
		next := a.roundSeconds(length)
		if d.Stop != 0 || r.outOfBudget(0, next) {
			break
		}
		if r.spent+next > r.work.budget() {
			d.Stop = StopWork
			break
		}
		if done, err := a.test(ctx); done || err != nil {
			return err
		}
	}
	// A budget has ended, but the goals may have been met just in time.
	stop, err := a.decide(ctx, true)
	if stop != 0 && (stop != StopStalled || d.Stop == StopWork) {
		d.Stop = stop
	}
	return err
}

// extend runs the next round, of so many sweeps.
func (a *adaptiveRun) extend(ctx context.Context, length int) error {
	plan, seconds := &a.plan, a.roundSeconds(length)
	plan.Done, plan.Until = plan.Until, plan.Until+length
	plan.KeepAfter = int(burnInShare * float64(plan.Until))
	for (plan.Until-plan.KeepAfter)/plan.Stride > a.work.draws(plan.Until, a.groups) {
		plan.Stride *= 2
	}
	err := a.step(seconds, a.shareOfRest(seconds), func() error { return a.advance(ctx, *plan) })
	if err != nil {
		return err
	}
	a.Diagnostics.Sweeps, a.groups = plan.Until, a.meanFinalGroups()
	a.spent, a.event.Steps = a.spent+seconds, a.Diagnostics.Rounds
	a.clock.noteProgress(a.spent)
	return nil
}

// tuneLadder spaces the inverse temperatures by the spread of H, and starts tempering if that pays.
func (a *adaptiveRun) tuneLadder() {
	if ratio := a.work.ladderRatio(a.graph.NodeCount, a.energySpread()); ratio > 0 && a.graph.NodeCount > tinyGraph {
		a.plan.Ratio = ratio
	}
}

func (a *adaptiveRun) replicas() int {
	if a.plan.Ratio > 0 {
		return chain.Replicas
	}
	return 1
}

// sweepSeconds estimates the processor time of one sweep of every chain.
func (a *adaptiveRun) sweepSeconds() float64 {
	return float64(a.replicas()) * a.work.allSweepSeconds(a.groups)
}

func (a *adaptiveRun) roundSeconds(length int) float64 {
	seconds := float64(length) * a.sweepSeconds()
	if a.tracks[0].state == nil {
		seconds += a.work.allStartSeconds()
	}
	return seconds
}

// minSweeps is how long the chains run before they can be found good enough. Hot replicas' sweeps count.
func (a *adaptiveRun) minSweeps() int { return a.work.leastSweeps() / a.replicas() }

// shareOfRest returns the share of the likely remaining work that a round is.
func (a *adaptiveRun) shareOfRest(seconds float64) float64 {
	rest := seconds + max(0, max(a.needed, 1.5*float64(a.minSweeps()))-float64(a.plan.Until))*a.sweepSeconds()
	if a.nextTest == 0 { // a large graph usually ends at the first test that may give up
		rest = min(rest, max(2*seconds, giveUpShare*a.work.horizon()-a.spent))
	}
	share := seconds / max(seconds, min(rest, a.work.budget()-a.spent))
	if a.MaxRounds > 0 {
		share = max(share, 1/float64(a.MaxRounds-a.Diagnostics.Rounds))
	}
	return max(share, a.clock.shareOfRest(seconds))
}

// test assesses the run if that is due, and reports whether it has ended.
func (a *adaptiveRun) test(ctx context.Context) (done bool, err error) {
	d := &a.Diagnostics
	// The first round after which a goal may be given up is always tested.
	mayGiveUp := a.spent >= giveUpShare*a.work.horizon()
	if mayGiveUp == a.mayGiveUp && (d.Sweeps < a.nextTest || d.Sweeps < a.minSweeps() && !mayGiveUp) {
		return false, nil
	}
	a.mayGiveUp = mayGiveUp
	stop, err := a.decide(ctx, false)
	if stop != 0 && err == nil {
		stop, err = a.decide(ctx, true)
	}
	// Both goals come nearer as 1 / sweeps at best, so a test much before then is wasted.
	d.Stop, a.nextTest = stop, max(1, int(min(2*float64(d.Sweeps), 0.7*a.needed)))
	a.event.Figure, a.event.Value = "error", d.Error
	return stop != 0, err
}

// decide assesses the run, and returns why it should stop, or 0.
func (a *adaptiveRun) decide(ctx context.Context, exact bool) (Stop, error) {
	d := &a.Diagnostics
	defaultTarget, err := a.assess(ctx, exact)
	if err != nil {
		return 0, err
	}
	// These are the multiples of the run so far that should meet each goal.
	forError, forAgreement := d.Error*d.Error/(d.TargetError*d.TargetError), d.workToAgree()
	// Tempered chains often agree suddenly, so their R-hat predicts little at first.
	outOfReach := d.Disagree && a.spent*forAgreement > 2*a.work.horizon() && (a.plan.Ratio == 0 || a.mayGiveUp)
	// A caller who asks for less than the default accuracy has chosen speed.
	wait := d.Disagree && !outOfReach && d.TargetError <= defaultTarget &&
		float64(d.Sweeps) < a.work.goals().patience*float64(a.minSweeps())
	if a.needed = float64(d.Sweeps) * forError; wait {
		a.needed = float64(d.Sweeps) * max(forError, forAgreement)
	}
	stuck := outOfReach && a.mayGiveUp
	// An error that comes from differing modes hardly falls. A run still pursues the
	// caller's own target if the budget, which may be the caller's too, might meet it.
	pursue := a.work.chosenTarget && a.spent*forError <= a.work.budget()
	switch {
	case d.Error <= d.TargetError && (d.Sweeps >= a.minSweeps() || stuck) && !wait:
		return StopTargetError, nil
	case stuck && !pursue:
		return StopStalled, nil
	}
	return 0, nil
}

// workToAgree returns the multiple of the run so far at which the chains should
// agree. R-hat squared is about 1 plus the inverse of a chain's effective sample size.
func (d *Diagnostics) workToAgree() float64 {
	rHat := d.worstRHat()
	return (rHat*rHat - 1) / (mcmc.MaxRHat*mcmc.MaxRHat - 1)
}
