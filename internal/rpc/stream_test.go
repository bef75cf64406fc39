package rpc_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func TestProgressIsThinnedAndEndsWithTheSummary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := func(_ context.Context, stream *rpc.Stream[*ensemblev1.FitChunk]) (*ensemblev1.FitSummary, error) {
			for step := range 1000 {
				stream.Progress(progress.Event{Phase: "solve", Steps: step})
				time.Sleep(time.Millisecond)
			}
			return &ensemblev1.FitSummary{}, nil
		}
		type plan = rpc.Plan[*ensemblev1.FitChunk, *ensemblev1.FitSummary]
		method := rpc.Define(ensemblev1.EnsembleService_Fit_FullMethodName, func(*ensemblev1.FitRequest) (plan, error) { return plan{Run: run}, nil })
		work, err := method.Prepare(method.NewRequest())
		if err != nil {
			t.Fatal(err)
		}
		observed := 0
		work.Observe = func(progress.Event) { observed++ }
		var sent []*ensemblev1.FitResponse
		err = work.Run(t.Context(), func(m proto.Message) error {
			sent = append(sent, m.(*ensemblev1.FitResponse))
			return nil
		}, nil)
		time.Sleep(time.Second)
		if err != nil || observed != 1000 || len(sent) < 10 || len(sent) > 12 || sent[len(sent)-1].GetSummary() == nil {
			t.Errorf("error %v, %d events observed, and sent %v", err, observed, sent)
		}
	})
}
