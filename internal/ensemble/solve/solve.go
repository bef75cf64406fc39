package solve

import (
	"context"
	"errors"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/progress"
)

// Graph fits a model to a graph built for model.Need().
func Graph(ctx context.Context, g *graph.Graph, model ensemble.Model, settings Settings, report progress.Func) (*ensemble.Fit, error) {
	return Sequences(ctx, model.Observe(g), settings, report)
}

// Sequences fits a model to constraints alone, which may be fractional.
func Sequences(_ context.Context, _ *ensemble.Constraints, _ Settings, _ progress.Func) (*ensemble.Fit, error) {
	return nil, errors.ErrUnsupported
}
