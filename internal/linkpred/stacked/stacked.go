// Package stacked combines block models and local features through a learner
// that is trained on the observed graph (Ghasemian, Hosseinmardi, Galstyan,
// Airoldi and Clauset, 2020).
package stacked

import (
	"context"
	"fmt"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/parallel"
)

// Method is the stacked method. A round of its sampling is one learner.
type Method struct{}

// Name implements [linkpred.Method].
func (Method) Name() string { return "stacked" }

// Summary implements [linkpred.Method].
func (Method) Summary() string {
	return "block models and local features, combined by a learner; it ranks best"
}

// Uses implements [linkpred.Method].
func (Method) Uses() linkpred.Inputs {
	return linkpred.Weights | linkpred.Attributes | linkpred.Features | linkpred.Tested | linkpred.Times
}

// Check implements [linkpred.Method].
func (Method) Check(s linkpred.Settings) error {
	if rounds := s.Sampling.MaxRounds; rounds == 1 || rounds > maxLearners {
		return fault.Setting("sampling.max_rounds", rounds, fmt.Sprintf("from 2 to %d for the stacked method", maxLearners))
	}
	return linkpred.CheckNoChains(s)
}

// Task implements [linkpred.Method].
func (Method) Task(d linkpred.Data, s linkpred.Settings) parallel.TaskFunc {
	return parallel.Remote(func(ctx context.Context, task learnerTask) (learner, error) {
		t, err := newTrainer(ctx, d, s.WarmStart)
		if err != nil {
			return learner{}, err
		}
		return t.train(ctx, task, func(float64) {})
	})
}
