package jobs_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/admission"
	"github.com/graphodds/graphodds/sdk"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
	jobsv1 "github.com/graphodds/graphodds/sdk/gen/jobs/v1"
)

// FuzzRequests sends any bytes to each RPC of the Jobs API, on a server with a
// worker. None may crash it, give an internal error, or harm a stored job.
func FuzzRequests(f *testing.F) {
	extension := shared(startNATS(f, &server.Options{}).ClientURL())
	extension.Limit = 64 << 20
	limits := admission.DefaultLimits(1, 256<<20)
	limits.CPUTime = time.Second
	r := start(f, extension, serve.Config{Services: realServices(), Limits: limits})
	ctx, graph := f.Context(), planted(6, 9, 1)
	known, err := r.SubmitBatch(ctx, []*sdk.Call{sdk.FitCall(graph, sdk.UBCM), sdk.FitCall(nil, sdk.UBCM)})
	must(f, err)
	id := known.GetId()

	sample, _ := anypb.New(&ensemblev1.SampleRequest{Graph: graph, Model: sdk.UWCM, Count: 2})
	methods := []string{"Submit", "Watch", "Result", "List", "Cancel", "Delete"}
	const placeholder = "KNOWN_JOB_ID_GOES_IN" // ids differ between runs, so inputs stand in for this one
	for method, request := range []proto.Message{
		&jobsv1.SubmitRequest{Requests: []*anypb.Any{sample, sample}, IdempotencyKey: "k", Label: "l"},
		&jobsv1.WatchRequest{Id: placeholder},
		&jobsv1.ResultRequest{Id: placeholder, FirstCall: 1, Calls: 1, Skip: 1},
		&jobsv1.ListRequest{PageSize: 1, PageToken: "9"},
		&jobsv1.CancelRequest{Id: placeholder},
		&jobsv1.DeleteRequest{Id: "*.>"},
	} {
		data, _ := proto.Marshal(request)
		f.Add(uint8(method), data)
	}
	wait(f, r.Jobs, known)

	f.Fuzz(func(t *testing.T, choice uint8, data []byte) {
		method := methods[int(choice)%len(methods)]
		if method != "Delete" {
			data = bytes.ReplaceAll(data, []byte(placeholder), []byte(id))
		}
		last, err := callRaw(t.Context(), r.client, "/"+jobsv1.JobsService_ServiceDesc.ServiceName+"/"+method, data)
		if code := status.Code(err); code == codes.Internal || code == codes.Unknown || code == codes.Unavailable || code == codes.DataLoss {
			t.Fatal(err)
		}
		if accepted := new(jobsv1.SubmitResponse); method == "Submit" && err == nil {
			must(t, proto.Unmarshal(last, accepted))
			brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			if job, _ := r.Wait(brief, accepted.GetJob().GetId(), nil); codes.Code(job.GetFailure().GetCode()) == codes.Internal {
				t.Fatal(job.GetFailure())
			}
			must(t, r.Delete(t.Context(), accepted.GetJob().GetId()))
		}
		if err == nil {
			_, err = r.Reply(t.Context(), known).Fit()
			must(t, err)
		}
	})
}

// callRaw sends bytes as a request, and returns those of the last response.
func callRaw(ctx context.Context, client *sdk.Client, method string, data []byte) (last []byte, err error) {
	stream, err := client.Conn().NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return nil, err
	}
	message := &emptypb.Empty{}
	message.ProtoReflect().SetUnknown(data)
	for err = stream.SendMsg(message); err == nil; {
		response := &emptypb.Empty{}
		if err = stream.RecvMsg(response); err == nil {
			last = response.ProtoReflect().GetUnknown()
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return last, err
}
