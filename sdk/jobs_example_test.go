package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/graphodds/graphodds/internal/ensemblerpc"
	durable "github.com/graphodds/graphodds/internal/jobs"
	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/sdk"
)

func ExampleJobs() {
	address, stop := startJobServer() // as by: graphodds serve --data-dir DIR
	defer stop()
	client, err := sdk.Dial(address)
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	ctx, jobs := context.Background(), client.Jobs()

	var calls []*sdk.Call
	for _, snapshot := range [][]sdk.Link{
		{{Source: "a", Target: "b"}, {Source: "b", Target: "c"}, {Source: "c", Target: "d"}, {Source: "d", Target: "a"}},
		{},
		{{Source: "a", Target: "b"}, {Source: "c", Target: "d"}},
	} {
		calls = append(calls, sdk.FitCall(sdk.NewGraph(snapshot), sdk.UBCM))
	}
	job, err := jobs.SubmitBatch(ctx, calls, sdk.JobKey("snapshots-2026"))
	if err != nil {
		log.Panic(err)
	}

	// From here on another process would do as well, starting with jobs.Get(ctx, id).
	for i, reply := range jobs.Replies(ctx, job) {
		if fit, err := reply.Fit(); errors.Is(err, sdk.ErrInvalidArgument) {
			fmt.Println("snapshot", i, "is invalid")
		} else if err != nil {
			log.Panic(err)
		} else {
			fmt.Printf("snapshot %d: node a has an expected degree of %.3f\n", i, fit.GetExpected()[0].GetValues()[0])
		}
	}
	// Output:
	// snapshot 0: node a has an expected degree of 2.000
	// snapshot 1 is invalid
	// snapshot 2: node a has an expected degree of 1.000
}

func startJobServer() (address string, stop func()) {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	extension := durable.New()
	dir, err := os.MkdirTemp("", "jobs")
	check(err)
	extension.Dir = dir
	ctx, drain := context.WithCancel(context.Background())
	server, err := serve.New(ctx, serve.Config{Services: []rpc.Service{ensemblerpc.Service()}, Extensions: []serve.Extension{extension}})
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener) }()
	return listener.Addr().String(), func() {
		drain()
		check(errors.Join(<-served, os.RemoveAll(dir)))
	}
}
