// Package reconstruct looks for the most reliable network near an observed one
// (Guimerà and Sales-Pardo, 2009), under the plain block model.
package reconstruct

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/blockmodel"
	"github.com/graphodds/graphodds/internal/blockmodel/pairs"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

const (
	defaultErrorRate = 0.05
	// patience is the number of rejections in a row that end a pass.
	patience = 5
	// maxPasses keeps the rescoring in proportion to the sampling.
	maxPasses = 32
)

// Settings controls a reconstruction. The zero value of a field means its default.
type Settings struct {
	// ErrorRate is the share of the links assumed to be wrong. It caps the
	// swaps, since beyond it they replace a real network by its model's mode.
	ErrorRate float64
	// Sampling's Model must be [blockmodel.SBM].
	Sampling blockmodel.Settings
}

// Swap is one link exchanged for another. The rows hold the observed graph's scores.
type Swap struct {
	Removed, Added blockmodel.Row
	// LogGain is the rise in the logarithm of the network reliability.
	LogGain float64
}

// Result is a reconstructed network.
type Result struct {
	Swaps    []Swap
	MaxSwaps int
	// Before and After are the logarithms of the reliabilities of the observed and reconstructed networks.
	Before, After float64
	// Posterior is that of the observed graph.
	Posterior *blockmodel.Posterior
}

// Validate checks the settings that do not depend on the graph.
func (s *Settings) Validate() error {
	if !(s.ErrorRate >= 0 && s.ErrorRate <= 1) {
		return fault.Setting("error_rate", s.ErrorRate, "above 0 and at most 1")
	}
	return s.Sampling.Validate()
}

// MaxSwaps returns the cap on the swaps in a graph with so many links.
func (s *Settings) MaxSwaps(edges int64) int {
	return int(math.Round(cmp.Or(s.ErrorRate, defaultErrorRate) * float64(edges)))
}

// query asks for enough candidates to outlast the rejections.
func (s *Settings) query(edges int64) blockmodel.Query {
	return blockmodel.Query{Top: 2*s.MaxSwaps(edges) + 4*patience}
}

// Estimate returns the cost of [Run].
func Estimate(nodes, edges int64, s Settings) blockmodel.Cost {
	cost := blockmodel.Estimate(nodes, edges, s.Sampling, s.query(edges))
	// The search copies each draw's counts, which are under half of a draw.
	return blockmodel.Cost{Memory: cost.Memory + cost.Memory/2 + 64*edges, Work: 1.25 * cost.Work}
}

// Run swaps the least reliable link for the most reliable non-link, keeps the
// swap if the network's reliability rises, and moves on to the next two. After
// five rejections in a row it rescores the rest, until nothing changes or the
// cap is reached. No swap is undone.
func Run(ctx context.Context, g *graph.Graph, s Settings, report progress.Func) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	edges := int64(g.EdgeCount())
	query := s.query(edges)
	posterior, err := blockmodel.Sample(ctx, g, s.Sampling, query, report)
	if err != nil {
		return nil, err
	}
	report.Report(progress.Event{Phase: "swap"})
	search := &search{Result: Result{MaxSwaps: s.MaxSwaps(edges), Posterior: posterior}, report: report}
	if search.missing, search.spurious, err = posterior.Top(ctx, query.Top); err != nil {
		return nil, err
	}
	if search.network, err = newNetwork(ctx, posterior.Draws()); err != nil {
		return nil, err
	}
	search.Before = search.network.logReliability
	err = search.run(ctx)
	search.After = search.network.logReliability
	return &search.Result, err
}

// Links returns the links of the reconstruction of g, in order.
func (r *Result) Links(g *graph.Graph) []blockmodel.Pair {
	links := pairs.Links(g)
	places := make([]int, len(r.Swaps))
	for i, swap := range r.Swaps {
		places[i], _ = slices.BinarySearchFunc(links, swap.Removed.Pair, pairs.Compare)
	}
	for i, swap := range r.Swaps {
		links[places[i]] = swap.Added.Pair
	}
	slices.SortFunc(links, pairs.Compare)
	return links
}

// search holds the candidates not yet swapped, each list with its best first.
type search struct {
	Result
	network           *network
	missing, spurious []blockmodel.Row
	report            progress.Func
}

func (s *search) run(ctx context.Context) (err error) {
	for range maxPasses {
		before := len(s.Swaps)
		if err := s.pass(ctx); err != nil || len(s.Swaps) == before || len(s.Swaps) == s.MaxSwaps {
			return err
		}
		if s.missing, err = s.rescore(ctx, s.missing, -1); err != nil {
			return err
		}
		if s.spurious, err = s.rescore(ctx, s.spurious, 1); err != nil {
			return err
		}
	}
	return nil
}

// pass tries the candidates in order, and takes those that it swaps off the lists.
func (s *search) pass(ctx context.Context) error {
	tried, rejected := 0, 0
	for run := 0; tried < min(len(s.missing), len(s.spurious)) && run < patience && len(s.Swaps) < s.MaxSwaps; tried++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		removed, added := s.spurious[tried], s.missing[tried]
		if gain, kept := s.network.trySwap(removed.Pair, added.Pair); kept {
			s.Swaps, run = append(s.Swaps, Swap{removed, added, gain}), 0
			s.report.Report(progress.Event{Phase: "swap", Fraction: float64(len(s.Swaps)) / float64(s.MaxSwaps)})
			continue
		}
		s.spurious[rejected], s.missing[rejected] = removed, added
		rejected++
		run++
	}
	s.missing, s.spurious = slices.Delete(s.missing, rejected, tried), slices.Delete(s.spurious, rejected, tried)
	return nil
}

// rescore orders rows by sign times their reliability in the current network.
func (s *search) rescore(ctx context.Context, rows []blockmodel.Row, sign float64) ([]blockmodel.Row, error) {
	scores := make([]float64, len(rows))
	err := parallel.For(ctx, len(rows), func(_, i int) error {
		scores[i] = sign * s.network.linkReliability(rows[i].Pair)
		return nil
	})
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	sorted := make([]blockmodel.Row, len(rows))
	for i, from := range order {
		sorted[i] = rows[from]
	}
	return sorted, err
}
