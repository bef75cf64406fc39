package ensemblerpc

import (
	"strings"
	"testing"

	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func TestAGraphBesideAFitIsMatchedByLabel(t *testing.T) {
	fit := must(servetest.Client(t, Service()).Fit(t.Context(), edgeList(t, "a b 2, b c 3, c d 1, d a 5"), sdk.DWCM))
	load := func(g *sdk.Graph) (*loaded, error) {
		src, err := planSource(&ensemblev1.PairsRequest{Fit: fit.FittedModel, Graph: g}, withGraph)
		if err != nil {
			return nil, err
		}
		return src.load(t.Context(), nil)
	}
	g := must(load(edgeList(t, "d b 7, b a 1, b a 3, a a"))).graph
	if g.NodeCount != 4 || g.EdgeCount() != 2 || g.Out.Weight(3, 1) != 7 || g.Out.Weight(1, 0) != 4 || g.Summary.SelfLoops != 1 {
		t.Errorf("got %+v", g)
	}
	for want, g := range map[string]*sdk.Graph{`node "z"`: edgeList(t, "a z"), "no observed graph": nil} {
		if _, err := load(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
