package worker

import (
	"strings"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/graphodds/graphodds/internal/jobs/store"
	"github.com/graphodds/graphodds/internal/rpc"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	jobsv1 "github.com/graphodds/graphodds/sdk/gen/jobs/v1"
)

// briefBytes bounds the message of a failure in the log, which every replica holds in memory.
const briefBytes = 1000

// results stores one call's responses, as size-delimited ResultResponse messages.
type results struct {
	attempt *store.Attempt
	// report is nil if the call's progress is not wanted.
	report func(progress []byte)
}

func (r *results) send(response proto.Message) error {
	if progress := response.(interface{ GetProgress() *graphv1.Progress }).GetProgress(); progress != nil {
		data, err := proto.Marshal(progress)
		if err == nil && r.report != nil {
			r.report(data)
		}
		return err
	}
	packed, err := anypb.New(response)
	if err != nil {
		return err
	}
	message := response.ProtoReflect()
	return r.write(&jobsv1.ResultResponse{
		Event: &jobsv1.ResultResponse_Response{Response: packed},
		Last:  message.Has(message.Descriptor().Fields().ByName("summary")),
	})
}

func (r *results) write(response *jobsv1.ResultResponse) error {
	_, err := protodelim.MarshalTo(r.attempt, response)
	return err
}

// end closes the call, which returned callErr.
func (r *results) end(callErr error) error {
	if callErr == nil {
		r.attempt.EndCall(nil)
		return nil
	}
	status := rpc.Status(callErr)
	failure := Failure(callErr)
	if err := r.write(&jobsv1.ResultResponse{Event: &jobsv1.ResultResponse_Failure{Failure: failure}, Last: true}); err != nil {
		return err
	}
	message := failure.GetMessage()
	message = strings.ToValidUTF8(message[:min(len(message), briefBytes)], "")
	r.attempt.EndCall(&store.Failure{Code: uint32(status.Code()), Reason: rpc.Reason(status), Message: message})
	return nil
}

// Failure returns the status of an error as a message.
func Failure(err error) *jobsv1.Failure {
	status := rpc.Status(err).Proto()
	return &jobsv1.Failure{
		Code: status.GetCode(), Message: strings.ToValidUTF8(status.GetMessage(), "\uFFFD"), Details: status.GetDetails(),
	}
}
