package chain

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/graphodds/graphodds/internal/blockmodel/exacttest"
)

// eachPosterior runs test on every kind of graph, likelihood and prior.
func eachPosterior(t *testing.T, test func(*testing.T, exacttest.Posterior, *Model)) {
	t.Helper()
	for kind, g := range exacttest.Graphs(t) {
		for _, p := range []exacttest.Posterior{{}, {Penalised: true}, {Corrected: true, Penalised: true}} {
			p.Graph = g
			t.Run(fmt.Sprintf("%s/corrected=%v/penalised=%v", kind, p.Corrected, p.Penalised), func(t *testing.T) {
				test(t, p, NewModel(g, p.Corrected, p.Penalised))
			})
		}
	}
}

// key names a partition of up to 16 nodes whatever its labels.
func key(labels []uint16) (key uint64) {
	var number [64]uint64
	count := uint64(0)
	for _, label := range labels {
		if number[label] == 0 {
			count++
			number[label] = count
		}
		key = key<<4 | (number[label] - 1)
	}
	return key
}

func TestEnergyMatchesDefinition(t *testing.T) {
	eachPosterior(t, func(t *testing.T, p exacttest.Posterior, m *Model) {
		t.Helper()
		for groups := range p.Partitions() {
			if got, want := New(m, groups, nil).Energy(), p.Energy(groups); math.Abs(got-want) > 1e-9 {
				t.Fatalf("H(%v) = %v, want %v", groups, got, want)
			}
		}
	})
}

// TestEachMoveKeepsThePosterior starts from exact draws, so that the states after
// a few moves are independent and a chi-squared test applies, even to a move
// that cannot reach every partition by itself.
func TestEachMoveKeepsThePosterior(t *testing.T) {
	trials := 6000
	if testing.Short() {
		trials = 500
	}
	moves := map[string]func(*Chain){
		"gibbs":      func(c *Chain) { c.gibbs(c.random.IntN(len(c.slot))) },
		"regroup":    (*Chain).regroup,
		"metropolis": func(c *Chain) { _ = c.Metropolis(t.Context(), 2) },
		"densities":  func(c *Chain) { _ = c.sweepGivenDensities(t.Context()) },
	}
	eachPosterior(t, func(t *testing.T, p exacttest.Posterior, m *Model) {
		t.Helper()
		var partitions []Partition
		var cumulative []float64
		total := 0.0
		for groups := range p.Partitions() {
			total += math.Exp(-p.Energy(groups))
			partitions, cumulative = append(partitions, groups), append(cumulative, total)
		}
		for name, move := range moves {
			random := rand.New(rand.NewPCG(1, 2))
			seen, moved, next := map[uint64]float64{}, 0, 0
			for trial := range trials {
				for cumulative[next] < total*(float64(trial)+0.5)/float64(trials) {
					next++
				}
				c := New(m, partitions[next], random)
				for range 8 {
					move(c)
				}
				seen[key(c.slot)]++
				if key(c.slot) != key(partitions[next]) {
					moved++
				}
			}
			chiSquared, cells, expected, observed := 0.0, 0.0, 0.0, 0.0
			for _, groups := range partitions {
				expected += float64(trials) * math.Exp(-p.Energy(groups)) / total
				if observed += seen[key(groups)]; expected >= 10 {
					chiSquared += (observed - expected) * (observed - expected) / expected
					cells, expected, observed = cells+1, 0, 0
				}
			}
			if chiSquared > cells+4*math.Sqrt(2*cells) || moved < trials/20 {
				t.Errorf("%s: chi-squared %.0f over %v cells; %d of %d trials moved", name, chiSquared, cells, moved, trials)
			}
		}
	})
}
