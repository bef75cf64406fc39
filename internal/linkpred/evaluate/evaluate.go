// Package evaluate measures how well each method finds errors that are planted in
// a graph, the experiment of Guimerà and Sales-Pardo (2009), or links that were held out of it.
package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/evidence"
	"github.com/graphodds/graphodds/internal/linkpred/methods"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
	"github.com/graphodds/graphodds/internal/mcmc"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Kind is a kind of error.
type Kind int

const (
	// Missing removes true links.
	Missing Kind = iota
	// Spurious adds false links.
	Spurious
)

const (
	maxFractions = 100
	maxRepeats   = 1000
	// sharedMemory is what the trials that run at once may take, unless one alone takes more.
	sharedMemory = 1 << 30
)

// Settings describes an experiment. The zero value of a field means its default.
type Settings struct {
	// Methods and Kinds default to all.
	Methods []linkpred.Method
	Kinds   []Kind
	// Fractions are the links to change, as shares of those there are. The default is 0.05, 0.15 ... 0.65.
	Fractions []float64
	// Repeats is the number of trials for each kind and fraction. The default is 5.
	Repeats int
	// K is the k of precision at k. The default, and the most, is the number of links changed.
	K int
	// Test, unless nil, replaces the planted errors. Kinds and Fractions then do not apply, and the default of Repeats is 1.
	Test *TestSet
	// HitsAt is the K of Hits@K, for a test set. The default is 50.
	HitsAt int
	Seed   uint64
	// MaxTrials and TimeBudget end the experiment early, after at least one trial.
	MaxTrials  int
	TimeBudget time.Duration
	// Spreader, if set, runs the trials elsewhere, through [Task].
	Spreader parallel.Spreader
}

// Accuracy says how well one method found one amount of one kind of error.
type Accuracy struct {
	Kind     Kind
	Fraction float64
	Method   linkpred.Method
	// Changed is the number of links removed or added, and Repeats the number of trials.
	Changed, K, Repeats int
	AUC, Precision      Spread
	// These are the means for a test set, and NaN without one. ExpectedPrecision is
	// the mean error probability of the first K, and NaN where there is none.
	AveragePrecision, Hits, ExpectedPrecision float64
	HitsAt                                    int
}

// Spread describes a figure over trials. After one trial StdDev is NaN.
type Spread struct{ Mean, StdDev float64 }

// Result is the outcome of an experiment.
type Result struct {
	// Rows are ordered by kind, fraction and method. Those without a trial are left out.
	Rows []Accuracy
	// Trials is how many of the Planned trials ended.
	Trials, Planned int
}

// Validate checks the settings that do not depend on the graph.
func (s *Settings) Validate() error {
	switch {
	case len(s.Fractions) > maxFractions:
		return fault.Setting("fractions", fmt.Sprintf("%d numbers", len(s.Fractions)), fmt.Sprintf("at most %d", maxFractions))
	case s.Repeats < 0 || s.Repeats > maxRepeats:
		return fault.Setting("repeats", s.Repeats, fmt.Sprintf("from 1 to %d", maxRepeats))
	case s.Test != nil && len(s.Fractions) > 0:
		return fault.Invalidf(fault.InvalidSetting, "`fractions` plants errors, and does not apply beside `test_links`")
	case s.Test != nil && slices.Contains(s.Kinds, Spurious):
		return fault.Invalidf(fault.InvalidSetting, "`test_links` are missing links, so `errors` cannot be spurious")
	case s.Test == nil && s.HitsAt != 0:
		return fault.Invalidf(fault.InvalidSetting, "`hits_at` needs `test_links`")
	case s.TimeBudget < 0:
		return fault.Setting("time_budget", s.TimeBudget, "positive")
	}
	for _, fraction := range s.Fractions {
		if !(fraction > 0 && fraction < 1) {
			return fault.Setting("fractions", fraction, "above 0 and below 1, such as 0.1 for 10%")
		}
	}
	return nil
}

func (s Settings) withDefaults() Settings {
	asked := s.Methods
	s.Methods = slices.DeleteFunc(methods.All(), func(m linkpred.Method) bool { return len(asked) > 0 && !slices.Contains(asked, m) })
	if s.Test != nil {
		s.Kinds, s.Fractions, s.Repeats, s.HitsAt = []Kind{Missing}, []float64{0}, cmp.Or(s.Repeats, 1), cmp.Or(s.HitsAt, 50)
	}
	s.Kinds = distinct(s.Kinds, Missing, Spurious)
	s.Fractions = distinct(s.Fractions, 0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65)
	s.Repeats = cmp.Or(s.Repeats, 5)
	return s
}

// distinct returns the values in order and without repeats, or the defaults if there are none.
func distinct[T cmp.Ordered](values []T, defaults ...T) []T {
	if len(values) == 0 {
		return defaults
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// cells returns the number of combinations of kind and fraction.
func (s *Settings) cells() int { return len(s.Kinds) * len(s.Fractions) }

// Trials returns how many trials will run if time allows.
func (s Settings) Trials() int {
	s = s.withDefaults()
	return min(s.cells()*s.Repeats, cmp.Or(s.MaxTrials, math.MaxInt))
}

// trial returns trial i. Each cell gets its first before any gets a second.
func (s *Settings) trial(i int) trial {
	cell := i % s.cells()
	t := trial{
		Kind: s.Kinds[cell%len(s.Kinds)], Fraction: s.Fractions[cell/len(s.Kinds)], Repeat: i / s.cells(),
		K: s.K, HitsAt: s.HitsAt, Seed: s.Seed,
	}
	for _, method := range s.Methods {
		t.Methods = append(t.Methods, method.Name())
	}
	return t
}

// Estimate returns the cost of [Run] without a spreader, when the trials that run at once share the threads.
func Estimate(size linkpred.Size, s Settings) cost.Estimate {
	s = s.withDefaults()
	threads := runtime.GOMAXPROCS(0)
	atOnce := s.trialsAtOnce(size, threads)
	one := s.estimateTrial(size, threads/atOnce)
	work := one.Seconds * float64(s.Trials())
	if s.TimeBudget > 0 {
		work = min(work, one.Seconds+s.TimeBudget.Seconds()*float64(threads))
	}
	return cost.Estimate{Memory: one.Memory*int64(atOnce) + 512*int64(s.Trials()), Seconds: work}
}

// ReserveForTasks asks for the memory beyond [Estimate] that trials take as tasks, of which each may use every thread.
func ReserveForTasks(ctx context.Context, size linkpred.Size, s Settings) error {
	s = s.withDefaults()
	threads := runtime.GOMAXPROCS(0)
	atOnce := s.trialsAtOnce(size, threads)
	more := s.estimateTrial(size, threads).Memory - s.estimateTrial(size, threads/atOnce).Memory
	return cost.Scratch(ctx, "tasks", more*int64(atOnce))
}

// estimateTrial returns the cost of the largest trial on so many threads.
func (s *Settings) estimateTrial(size linkpred.Size, threads int) (total cost.Estimate) {
	top := 1 + int64(slices.Max(s.Fractions)*float64(size.Edges))
	scored := min(min(size.Edges, aucSample)+aucSample, size.Nodes*size.Nodes)
	if s.Test == nil {
		size.Edges += top
	} else if scored = int64(len(s.Test.Links) + len(s.Test.NonLinks)); len(s.Test.NonLinks) == 0 {
		top = min(s.Test.listed(s.HitsAt), size.Nodes*size.Nodes)
		scored += top + min(testSample, size.Nodes*size.Nodes)
	}
	training := rankingSettings(0)
	training.Threads = threads
	for _, method := range s.Methods {
		fit := method.Cost(size, training, linkpred.Query{Top: int(top)})
		total.Memory, total.Seconds = max(total.Memory, fit.Memory), total.Seconds+fit.Seconds
	}
	calibration := evidence.CalibrationCost(size)
	total.Memory += graph.BuildMemory(size.Nodes, size.Edges) + 96*size.Edges + max(128*scored, calibration.Memory)
	if size.Inputs.Has(linkpred.Times) {
		total.Memory += 128 * size.Edges
	}
	total.Seconds += calibration.Seconds
	return total
}

func (s *Settings) trialsAtOnce(size linkpred.Size, threads int) int {
	return min(threads, s.Trials(), int(max(1, sharedMemory/s.estimateTrial(size, runtime.GOMAXPROCS(0)).Memory)))
}

// Task returns the remote side of [Settings.Spreader].
func Task(e *evidence.Evidence, test *TestSet) parallel.TaskFunc {
	return parallel.Remote(func(ctx context.Context, t trial) (outcome, error) { return t.run(ctx, e, test) })
}

// Run takes the graph as the truth, damages it, and asks each method to find the
// damage. With a test set it asks them to find its links instead. size bounds the evidence.
func Run(ctx context.Context, e *evidence.Evidence, size linkpred.Size, s Settings, report progress.Func) (*Result, error) {
	g := e.Graph
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if g.EdgeCount() == 0 || pairs.NonLinkCount(g) == 0 {
		return nil, fault.Invalidf(fault.NothingToEvaluate,
			"an evaluation needs both links and unlinked pairs, but %d of the graph's %d pairs are linked", g.EdgeCount(), g.PairCount())
	}
	s = s.withDefaults()
	trials := make([]trial, s.Trials())
	for i := range trials {
		trials[i] = s.trial(i)
	}
	threads := parallel.Threads(ctx)
	one, atOnce := s.estimateTrial(size, threads), s.trialsAtOnce(size, threads)
	report, stop := progress.Pace{
		Step: float64(atOnce) / float64(len(trials)), Seconds: one.Seconds * float64(len(trials)) / float64(threads), Budget: s.TimeBudget,
	}.Interpolate(report)
	defer stop()
	report.Report(progress.Event{Phase: "evaluate"})
	outcomes, err := mcmc.Map(parallel.WithThreads(ctx, atOnce), s.Spreader, mcmc.After(s.TimeBudget, 1), trials,
		func(ctx context.Context, t trial) (outcome, error) {
			return t.run(parallel.WithThreads(ctx, threads/atOnce), e, s.Test)
		},
		func(done int) {
			report.Report(progress.Event{Phase: "evaluate", Fraction: float64(done) / float64(len(trials)), Steps: done})
		})
	if err != nil {
		return nil, err
	}
	rows := s.summarise(outcomes)
	if s.Test != nil {
		for at := range rows {
			rows[at].Fraction = float64(len(s.Test.Links)) / float64(len(s.Test.Links)+g.EdgeCount())
		}
	}
	return &Result{Rows: rows, Trials: len(outcomes), Planned: s.cells() * s.Repeats}, nil
}

func (s *Settings) summarise(outcomes []outcome) (rows []Accuracy) {
	for cell, first := range outcomes[:min(s.cells(), len(outcomes))] {
		t := s.trial(cell)
		for m, method := range s.Methods {
			spread := func(figure func(figures) float64) (over Spread) {
				var values []float64
				for i := cell; i < len(outcomes); i += s.cells() {
					values = append(values, figure(outcomes[i].Figures[m]))
				}
				over.Mean, over.StdDev = stat.MeanStdDev(values, nil)
				return over
			}
			row := Accuracy{
				Kind: t.Kind, Fraction: t.Fraction, Method: method, Changed: first.Changed, K: first.K, HitsAt: s.HitsAt,
				Repeats:           (len(outcomes) - cell + s.cells() - 1) / s.cells(),
				AUC:               spread(func(f figures) float64 { return f.AUC }),
				Precision:         spread(func(f figures) float64 { return f.Precision }),
				AveragePrecision:  spread(func(f figures) float64 { return f.AveragePrecision }).Mean,
				Hits:              spread(func(f figures) float64 { return f.Hits }).Mean,
				ExpectedPrecision: spread(func(f figures) float64 { return f.Expected }).Mean,
			}
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Accuracy) int { return cmp.Compare(a.Kind, b.Kind) })
	return rows
}
