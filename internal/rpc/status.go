package rpc

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	"github.com/graphodds/graphodds/internal/fault"
)

const (
	errorDomain = "graphodds"
	// maxMessageBytes keeps a status, which travels twice over and escaped, within
	// the 8 KiB of trailers that stock clients accept.
	maxMessageBytes = 1400
)

var faultCodes = map[fault.Kind]codes.Code{
	fault.Invalid:  codes.InvalidArgument,
	fault.TooLarge: codes.ResourceExhausted,
	fault.Unsolved: codes.FailedPrecondition,
}

// Status turns any error into the status that a caller sees.
func Status(err error) *status.Status {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return NewStatus(faultCodes[known.Kind], known.Reason, err.Error())
	}
	if s, ok := status.FromError(err); ok {
		return s
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return status.FromContextError(err)
	}
	return NewStatus(codes.Internal, "INTERNAL", err.Error())
}

// NewStatus returns a status with an ErrorInfo reason and any further details.
func NewStatus(code codes.Code, reason, message string, details ...protoadapt.MessageV1) *status.Status {
	if len(message) > maxMessageBytes {
		// The cause comes first and the way out last, so long labels are in between.
		message = message[:maxMessageBytes/2] + "..." + message[len(message)-maxMessageBytes/2:]
	}
	plain := status.New(code, strings.ToValidUTF8(message, "?"))
	info := &errdetails.ErrorInfo{Reason: reason, Domain: errorDomain}
	detailed, err := plain.WithDetails(append([]protoadapt.MessageV1{info}, details...)...)
	if err != nil {
		return plain
	}
	return detailed
}

// Reason returns the reason in a status's ErrorInfo, or "" if it has none.
func Reason(s *status.Status) string {
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}
