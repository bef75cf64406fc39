package blockmodel

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphodds/graphodds/internal/blockmodel/exacttest"
)

var (
	long         = flag.Bool("long", false, "check small graphs on 100 seeds")
	plantedNodes = flag.Int("planted", 2000, "nodes of the planted graph; a multiple of 50")
)

// TestPlantedGraph ranks fresh edges of a planted graph against random pairs,
// and compares the AUC with that of the planted groups.
func TestPlantedGraph(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	// A fiftieth of the edges that join any two nodes also fall inside a group, which makes 80%.
	planted := exacttest.Planted{Nodes: *plantedNodes, Edges: 10 * *plantedNodes, Groups: 50, Inside: 0.796}
	var s Settings
	if planted.Nodes <= 2000 {
		s = Settings{Chains: 2, MaxRounds: 6}
	}
	p := mustSample(t, planted.Build(t), s, Query{Top: 1000})
	missing, spurious, err := p.Top(t.Context(), 1000)
	if err != nil || len(missing) != 1000 || len(spurious) != 1000 || p.Diagnostics.TopUnproven {
		t.Fatalf("%d missing and %d spurious links, unproven %v (%v)", len(missing), len(spurious), p.Diagnostics.TopUnproven, err)
	}
	random := rand.New(rand.NewPCG(9, 9))
	var scores, truth [2][]float64
	for kind, source := range []exacttest.Planted{planted, {Nodes: planted.Nodes}} {
		var pairs []Pair
		for len(pairs) < 20_000 {
			if i, j := source.Pair(random); i != j && !p.linked(Pair{int32(i), int32(j)}) {
				pairs = append(pairs, Pair{int32(i), int32(j)})
				truth[kind] = append(truth[kind], float64(1-min(1, max(i-j, j-i)%planted.Groups)))
			}
		}
		rows, err := p.Score(t.Context(), pairs)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			scores[kind] = append(scores[kind], row.Score)
		}
	}
	d, got, want := p.Diagnostics, auc(scores), auc(truth)
	t.Logf("AUC %.4f, and %.4f from the planted groups; %d sweeps, %.1f groups, stop %d", got, want, d.Sweeps, d.Groups.Mean, d.Stop)
	if got < want-0.01 {
		t.Fail()
	}
}

// auc returns the chance that a score of the first kind beats one of the second; ties count half.
func auc(scores [2][]float64) float64 {
	slices.Sort(scores[1])
	wins := 0
	for _, x := range scores[0] {
		below, _ := slices.BinarySearch(scores[1], x)
		notAbove, _ := slices.BinarySearch(scores[1], math.Nextafter(x, 2))
		wins += below + notAbove
	}
	return float64(wins) / float64(2*len(scores[0])*len(scores[1]))
}
