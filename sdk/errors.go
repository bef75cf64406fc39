package sdk

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The classes of failure, for errors.Is.
var (
	// ErrInvalidArgument means that the request is wrong and will never succeed.
	ErrInvalidArgument = errors.New("invalid argument")
	// ErrNotConverged means that a fit missed its tolerance.
	ErrNotConverged = errors.New("not converged")
	// ErrResourceExhausted means that the request is past a limit, or the server is full.
	ErrResourceExhausted = errors.New("resource exhausted")
	// ErrUnauthenticated means that the token is missing or wrong.
	ErrUnauthenticated = errors.New("unauthenticated")
	// ErrUnavailable means that no server could be reached, or the connection was lost.
	ErrUnavailable = errors.New("unavailable")
	// ErrNotFound means that the caller has no such job.
	ErrNotFound = errors.New("not found")
	// ErrInterrupted means that a stream ended before its summary.
	ErrInterrupted = errors.New("the stream ended before its summary")
)

var errorClasses = map[codes.Code]error{
	codes.InvalidArgument:    ErrInvalidArgument,
	codes.FailedPrecondition: ErrNotConverged,
	codes.ResourceExhausted:  ErrResourceExhausted,
	codes.Unauthenticated:    ErrUnauthenticated,
	codes.Unavailable:        ErrUnavailable,
	codes.NotFound:           ErrNotFound,
	codes.Canceled:           context.Canceled,
	codes.DeadlineExceeded:   context.DeadlineExceeded,
}

// Error is a failed call.
type Error struct {
	Code codes.Code
	// Reason is a stable name for the cause, such as "FRACTIONAL_WEIGHT".
	Reason string
	// Message names the field, node or edge at fault.
	Message string
	// RetryAfter is how long a full server asks callers to wait. It is zero for a request past a limit.
	RetryAfter time.Duration

	status *status.Status
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Message, e.Code) }

// Unwrap returns the class of the failure, if it has one.
func (e *Error) Unwrap() error { return errorClasses[e.Code] }

// GRPCStatus returns the status as it arrived.
func (e *Error) GRPCStatus() *status.Status { return e.status }

func wrapError(err error) error {
	s := status.Convert(err)
	wrapped := &Error{Code: s.Code(), Message: s.Message(), status: s}
	// A TLS server hangs up on plain text without a word.
	if s.Code() == codes.Unavailable && strings.Contains(s.Message(), "reading server preface") && !strings.Contains(s.Message(), "tls:") {
		wrapped.Message += " (the server may need TLS)"
	}
	for _, detail := range s.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			wrapped.Reason = detail.GetReason()
		case *errdetails.RetryInfo:
			wrapped.RetryAfter = detail.GetRetryDelay().AsDuration()
		}
	}
	return wrapped
}
