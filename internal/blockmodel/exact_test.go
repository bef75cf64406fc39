package blockmodel

import (
	"fmt"
	"math"
	"testing"

	"github.com/graphodds/graphodds/internal/blockmodel/exacttest"
	"github.com/graphodds/graphodds/internal/graph"
)

func mustSample(tb testing.TB, g *graph.Graph, s Settings, q Query) *Posterior {
	tb.Helper()
	p, err := Sample(tb.Context(), g, s, q, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func allRows(tb testing.TB, p *Posterior) (all []Row) {
	tb.Helper()
	err := p.All(tb.Context(), func(rows []Row) error {
		all = append(all, rows...)
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

func exactPosterior(g *graph.Graph, model Model) exacttest.Posterior {
	return exacttest.Posterior{Graph: g, Corrected: model == DCSBM, Penalised: model == DCSBM}
}

func maxError(rows []Row, exact [][]float64) (worst float64) {
	for _, row := range rows {
		worst = max(worst, math.Abs(row.Score-exact[row.Source][row.Target]))
	}
	return worst
}

func TestScoresMatchEnumeration(t *testing.T) {
	for kind, g := range exacttest.Graphs(t) {
		for _, model := range []Model{SBM, DCSBM} {
			exact := exactPosterior(g, model).Scores()
			for _, schedule := range []Schedule{Adaptive, Classic} {
				t.Run(fmt.Sprint(kind, model, schedule), func(t *testing.T) {
					rows := allRows(t, mustSample(t, g, Settings{Model: model, Schedule: schedule, Seed: 1}, Query{}))
					if worst := maxError(rows, exact); !(worst < 0.01) || int64(len(rows)) != g.PairCount() {
						t.Errorf("%d rows, off by up to %v", len(rows), worst)
					}
				})
			}
		}
	}
}
