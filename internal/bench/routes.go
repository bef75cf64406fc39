package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/sdk"
)

// The routes by which a feature is timed.
const (
	solverRoute = "solver" // a fit alone, on a graph already built
	sdkRoute    = "sdk"
	grpcRoute   = "grpc"
	pythonRoute = "python"
	cliRoute    = "cli"
)

var allRoutes = []string{solverRoute, sdkRoute, grpcRoute, pythonRoute, cliRoute}

// timing is the cost of one run. Only the command line reports CPU time and
// memory, and only the SDK accuracy.
type timing struct {
	Wall, CPU time.Duration
	PeakBytes int64
	accuracy  string
}

// time measures a feature by one route. A route that does not apply gives a zero timing.
func (b *bench) time(ctx context.Context, route string, f feature, in input) (timing, error) {
	var options []sdk.Option
	args := slices.Clone(f.args)
	if f.seeded {
		options, args = append(options, sdk.Seed(b.seed)), append(args, "--seed", strconv.FormatUint(b.seed, 10))
	}
	switch route {
	case solverRoute:
		return b.timeSolver(ctx, f, in)
	case sdkRoute:
		return b.best(clocked(func() (string, error) { return f.read(b.client.Start(ctx, f.call(in.graph, options...))) }))
	case grpcRoute:
		call := f.call(labelled(in.graph), options...)
		return b.best(clocked(func() (string, error) { return "", rawCall(ctx, b.client.Conn(), call) }))
	case pythonRoute:
		return b.timePython(ctx, in, args)
	case cliRoute:
		return b.best(func() (timing, error) { return b.runCommand(ctx, slices.Concat(args, []string{in.path, "--quiet"})) })
	}
	return timing{}, fmt.Errorf("unknown route %q: choose from %s", route, strings.Join(allRoutes, ", "))
}

// best repeats a measurement for a while, and keeps the quickest.
func (b *bench) best(measure func() (timing, error)) (timing, error) {
	best := timing{Wall: math.MaxInt64}
	for start := time.Now(); ; {
		t, err := measure()
		if t.Wall < best.Wall {
			best = t
		}
		if err != nil || time.Since(start) >= b.repeat {
			return best, err
		}
	}
}

func clocked(run func() (accuracy string, err error)) func() (timing, error) {
	return func() (timing, error) {
		start := time.Now()
		accuracy, err := run()
		return timing{Wall: time.Since(start), accuracy: accuracy}, err
	}
}

func (b *bench) timeSolver(ctx context.Context, f feature, in input) (timing, error) {
	model, known := canonical.ParseModel(sdk.ModelName(f.model))
	if !f.fitOnly || !known {
		return timing{}, nil
	}
	edges, err := rpc.GraphInput(in.graph)
	if err != nil {
		return timing{}, err
	}
	g, err := graph.Build(ctx, edges, model.Need())
	if err != nil {
		return timing{}, err
	}
	return b.best(clocked(func() (string, error) {
		_, err := solve.Graph(parallel.WithThreads(ctx, b.threads), g, model, solve.Settings{}, nil)
		return "", err
	}))
}

//go:embed route.py
var pythonScript string

// timePython times a command as a call of the Python package that -python has installed.
func (b *bench) timePython(ctx context.Context, in input, args []string) (timing, error) {
	if b.python == "" {
		return timing{}, nil
	}
	path, err := b.write("frame.csv", in.graph)
	if err != nil {
		return timing{}, err
	}
	wall, err := printedSeconds(b.command(ctx, b.python, append([]string{"-c", pythonScript, fmt.Sprint(b.repeat.Seconds()), path}, args...)...))
	return timing{Wall: wall}, err
}

// rawCall does what a generated stub does: it sends the request and decodes every response.
func rawCall(ctx context.Context, conn grpc.ClientConnInterface, call *sdk.Call) error {
	request := call.Request().ProtoReflect().Descriptor().FullName()
	response, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(strings.TrimSuffix(string(request), "Request") + "Response"))
	if err != nil {
		return err
	}
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, call.Method())
	if err != nil {
		return err
	}
	// An io.EOF from sending means that the status waits in the stream.
	for err = stream.SendMsg(call.Request()); err == nil || errors.Is(err, io.EOF); {
		if err = stream.RecvMsg(response.New().Interface()); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}
