package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/graphodds/graphodds/sdk"
)

type bench struct {
	settings
	dir    string
	client *sdk.Client
	out    io.Writer
	// failures are reported at the end, so that one does not cost the rest of the table.
	failures []error
}

func run(ctx context.Context, s settings, out io.Writer) (err error) {
	b := &bench{settings: s, out: out}
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.binary == "" {
		if err := b.build(ctx); err != nil {
			return err
		}
	}
	stop, err := b.startServer(ctx)
	if err != nil {
		return err
	}
	defer stop()
	header := slices.Concat([]string{"Feature", "Input", "Edges"}, b.routes, []string{"cli CPU", "cli MiB", "Growth", "Error"})
	for _, p := range b.peers {
		header = append(header, p.name)
	}
	b.print(header)
	b.print(slices.Repeat([]string{"---"}, len(header)))
	for _, f := range features() {
		if b.only.MatchString(f.name) {
			if err := b.timeFeature(ctx, f); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
		}
	}
	return errors.Join(b.failures...)
}

func (b *bench) timeFeature(ctx context.Context, f feature) error {
	for _, path := range b.files {
		in, err := readInput(filepath.Base(path), path)
		if err != nil {
			return err
		}
		b.timeInput(ctx, f, in, 0)
	}
	sizes := b.nodes
	if sizes == nil && b.files == nil {
		sizes = []int{100, f.medium, 10 * f.medium}
	}
	timeOfTenth := map[int]time.Duration{}
	for _, nodes := range sizes {
		in, err := b.generate(ctx, f, nodes)
		if err != nil {
			return err
		}
		timeOfTenth[10*nodes] = b.timeInput(ctx, f, in, timeOfTenth[nodes])
	}
	return ctx.Err()
}

// timeInput prints one row, and returns the time of its last route. The row's
// growth is that time over tenth, the time for a tenth of the nodes.
func (b *bench) timeInput(ctx context.Context, f feature, in input, tenth time.Duration) (last time.Duration) {
	row := []string{f.name, in.name, strconv.Itoa(len(in.graph.GetColumns().GetSources()))}
	cell := func(what string, d time.Duration, err error) string {
		if err != nil {
			b.failures = append(b.failures, fmt.Errorf("%s on %s by %s: %w", f.name, in.name, what, err))
			return "failed"
		}
		return formatDuration(d)
	}
	var cpu, memory, growth, accuracy string
	for _, route := range b.routes {
		t, err := b.time(ctx, route, f, in)
		row, last, accuracy = append(row, cell(route, t.Wall, err)), t.Wall, accuracy+t.accuracy
		if t.CPU > 0 {
			cpu, memory = formatDuration(t.CPU), strconv.FormatInt(t.PeakBytes>>20, 10)
		}
	}
	if tenth > 0 {
		growth = fmt.Sprintf("%.1fx", last.Seconds()/tenth.Seconds())
	}
	row = append(row, cpu, memory, growth, accuracy)
	for _, p := range b.peers {
		d, err := p.time(ctx, f, in)
		row = append(row, cell(p.name, d, err))
	}
	b.print(row)
	return last
}

func (b *bench) print(cells []string) { fmt.Fprintf(b.out, "| %s |\n", strings.Join(cells, " | ")) }

func formatDuration(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < 999500*time.Microsecond:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	default:
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
}
