package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/rpc"
)

func TestStatusCodesAndReasons(t *testing.T) {
	for _, test := range []struct {
		err    error
		code   codes.Code
		reason string
	}{
		{nil, codes.OK, ""},
		{fmt.Errorf("member 3: %w", fault.Invalidf("BAD", "bad")), codes.InvalidArgument, "BAD"},
		{fault.TooLargef("BIG", "big"), codes.ResourceExhausted, "BIG"},
		{&fault.Error{Kind: fault.Unsolved, Reason: "STALLED", Message: "stalled"}, codes.FailedPrecondition, "STALLED"},
		{fmt.Errorf("solve: %w", context.DeadlineExceeded), codes.DeadlineExceeded, ""},
		{errors.New("surprise"), codes.Internal, "INTERNAL"},
	} {
		if s := rpc.Status(test.err); s.Code() != test.code || rpc.Reason(s) != test.reason {
			t.Errorf("%v: got %v %q, want %v %q", test.err, s.Code(), rpc.Reason(s), test.code, test.reason)
		}
	}
}

func TestLongMessageKeepsItsEnds(t *testing.T) {
	got := rpc.Status(fault.Invalidf("BAD", "the node %s needs a side", strings.Repeat("é", 50_000))).Message()
	if len(got) > 1500 || !utf8.ValidString(got) || !strings.HasPrefix(got, "the node é") || !strings.HasSuffix(got, "é needs a side") {
		t.Errorf("got %q", got)
	}
}
