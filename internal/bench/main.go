// Command bench times every feature as users call it: through the SDK, through
// raw gRPC with labelled edges, from Python and on the command line. It prints a
// Markdown table. Run it from the repository's root:
//
//	go run ./internal/bench [-only REGEXP] [-peer NAME=COMMAND] ...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"time"
)

type settings struct {
	only    *regexp.Regexp
	routes  []string
	nodes   []int
	files   []string
	dense   bool
	seed    uint64
	threads int
	repeat  time.Duration
	binary  string
	python  string
	peers   []peer
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == launchFlag {
		os.Exit(launch(os.Args[2:]))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, parseFlags(), os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() settings {
	s := settings{only: regexp.MustCompile(""), routes: allRoutes}
	flag.Func("only", "time the features whose names match `REGEXP`", func(value string) (err error) {
		s.only, err = regexp.Compile(value)
		return err
	})
	flag.Func("routes", "the `LIST` of routes to time (default "+strings.Join(allRoutes, ",")+")", func(value string) error {
		s.routes = strings.Split(value, ",")
		return nil
	})
	flag.Func("nodes", "the `LIST` of graph sizes (default: three for each feature)", func(value string) error {
		for field := range strings.SplitSeq(value, ",") {
			nodes, err := strconv.Atoi(field)
			if err != nil || nodes < 2 {
				return errors.New("sizes are whole numbers from 2")
			}
			s.nodes = append(s.nodes, nodes)
		}
		return nil
	})
	flag.Func("file", "time the graph in `FILE` instead of generated ones; repeatable", func(value string) error {
		s.files = append(s.files, value)
		return nil
	})
	flag.Func("peer", "also time a peer, `NAME=COMMAND`: COMMAND FEATURE FILE prints CPU seconds, or nothing; repeatable", func(value string) error {
		name, command, _ := strings.Cut(value, "=")
		if strings.TrimSpace(command) == "" {
			return errors.New("the form is NAME=COMMAND")
		}
		s.peers = append(s.peers, peer{name, strings.Fields(command)})
		return nil
	})
	flag.BoolVar(&s.dense, "dense", false, "generate dense graphs with hidden variables from Beta(5, 1), not sparse ones")
	flag.Uint64Var(&s.seed, "seed", 2027, "seed of the generated graphs and of the calls")
	flag.IntVar(&s.threads, "threads", 0, "threads of the server and the command line (default: all cores)")
	flag.DurationVar(&s.repeat, "repeat", 300*time.Millisecond, "repeat each measurement for this long, and keep the best")
	flag.StringVar(&s.binary, "binary", "", "the graphodds program (default: built from this checkout)")
	flag.StringVar(&s.python, "python", "", "a Python `PROGRAM` that has the graphodds package, for the route python")
	flag.Parse()
	return s
}
