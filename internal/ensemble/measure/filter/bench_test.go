package filter

import (
	"fmt"
	"testing"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/ensemble/sample"
	"github.com/graphodds/graphodds/internal/ensemble/solve"
	"github.com/graphodds/graphodds/internal/graph"
)

func BenchmarkProjection(b *testing.B) {
	for _, size := range [][2]int{{200_000, 10}, {6000, 100}} {
		b.Run(fmt.Sprintf("nodes=%d/degree=%d", size[0], size[1]), func(b *testing.B) {
			recipe := sample.Recipe{Model: ensemble.BiCM, Nodes: size[0], Family: sample.HeavyTailed, MeanDegree: float64(size[1]), Seed: 1}
			in, err := recipe.Input(b.Context())
			if err != nil {
				b.Fatal(err)
			}
			g, err := graph.Build(b.Context(), in, ensemble.BiCM.Need())
			if err != nil {
				b.Fatal(err)
			}
			fit, err := solve.Graph(b.Context(), g, ensemble.BiCM, solve.Settings{}, nil)
			for err == nil && b.Loop() {
				_, err = Project(b.Context(), fit, g, false, Settings{}, nil, func([]Link) error { return nil })
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
