package pairsum

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/graphodds/graphodds/internal/parallel"
)

// The shape of the work depends on its size alone, so that the order of
// additions, and with it every bit of the result, is the same on any number of threads.
const (
	blockRows     = 8 * lanes // the rows of one task
	chunkSources  = 512       // the sources that stay in the first-level cache while a block passes over them
	slabSources   = 1 << 14   // the sources of one task, when there are too few rows to share out
	fewRows       = 2048
	parallelPairs = 1 << 19 // below this, waking a thread costs more than it saves
)

// sweep is a sum for each of the records in rows over all those in sources.
type sweep struct {
	quantity
	rows, sources   []float64
	rowSteps, steps []float64 // width values for each row and source, or nil
	out             []float64
}

// workspace holds the tiles of one thread.
type workspace struct {
	rows []tile
	sums tile
}

func (s *Sums) workspaces(threads int) []*workspace {
	for len(s.scratch) < threads {
		s.scratch = append(s.scratch, &workspace{rows: make([]tile, min(blockRows, s.Len()+lanes-1)/lanes)})
	}
	return s.scratch
}

// sweep overwrites w.out.
func (s *Sums) sweep(ctx context.Context, w sweep) error {
	stride := s.Law.stride
	rows, sources := len(w.rows)/stride, len(w.sources)/stride
	if float64(rows)*float64(sources) >= parallelPairs {
		return s.sweepInParallel(ctx, w, rows, sources)
	}
	clear(w.out)
	space := s.workspaces(1)[0]
	for start := 0; start < rows; start += blockRows {
		w.block(space, stride, Span{start, min(rows, start+blockRows)}, Span{0, sources}, w.out)
	}
	return nil
}

func (s *Sums) sweepInParallel(ctx context.Context, w sweep, rows, sources int) error {
	blocks, slabs, slabSize := (rows+blockRows-1)/blockRows, 1, sources
	if rows <= fewRows {
		slabs, slabSize = (sources+slabSources-1)/slabSources, slabSources
	}
	parts := [][]float64{w.out}
	for len(parts) < slabs {
		parts = append(parts, make([]float64, len(w.out)))
	}
	spaces := s.workspaces(min(blocks*slabs, parallel.Threads(ctx)))
	// The limit is fixed here, since GOMAXPROCS can grow while the program runs.
	err := parallel.For(parallel.WithThreads(ctx, min(len(spaces), parallel.Threads(ctx))), blocks*slabs, func(worker, task int) error {
		slab, start := task/blocks, task%blocks*blockRows
		block := Span{start, min(rows, start+blockRows)}
		clear(block.of(parts[slab], w.width))
		w.block(spaces[worker], s.Law.stride, block, Span{slab * slabSize, min(sources, (slab+1)*slabSize)}, parts[slab])
		return nil
	})
	for _, part := range parts[1:] {
		floats.Add(w.out, part)
	}
	return err
}

// block adds to out the sums of up to blockRows rows over some sources.
func (w *sweep) block(space *workspace, stride int, rows, sources Span, out []float64) {
	tiles := space.rows[:(rows.Len()+lanes-1)/lanes]
	for n := range tiles {
		span := tileSpan(rows, n)
		tiles[n].load(0, span.of(w.rows, stride), stride)
		if w.steps != nil {
			tiles[n].load(stride, span.of(w.rowSteps, w.width), w.width)
		}
	}
	for start := sources.Start; start < sources.End; start += chunkSources {
		chunk := Span{start, min(sources.End, start+chunkSources)}
		var steps []float64
		if w.steps != nil {
			steps = chunk.of(w.steps, w.width)
		}
		for n := range tiles {
			w.kernel(&tiles[n], &space.sums, chunk.of(w.sources, stride), steps)
			space.sums.addTo(tileSpan(rows, n).of(out, w.width), w.width)
		}
	}
}

// tileSpan returns the rows of the nth tile.
func tileSpan(rows Span, n int) Span {
	return Span{rows.Start + n*lanes, min(rows.End, rows.Start+(n+1)*lanes)}
}

// load transposes up to eight rows of width values into the fields from first
// on. Spare lanes repeat the last row.
func (t *tile) load(first int, rows []float64, width int) {
	fields := t[first : first+width]
	if len(rows) == lanes*width {
		for f := range fields {
			r, to := rows[f:], &fields[f]
			to[7], to[6], to[5], to[4], to[3], to[2], to[1], to[0] = r[7*width], r[6*width], r[5*width], r[4*width], r[3*width], r[2*width], r[width], r[0]
		}
		return
	}
	for lane := range lanes {
		for f, value := range rows[:len(fields)] {
			fields[f][lane] = value
		}
		if len(rows) > width {
			rows = rows[width:]
		}
	}
}

// addTo adds the first width fields to up to eight rows.
func (t *tile) addTo(rows []float64, width int) {
	fields := t[:width]
	for lane := 0; len(rows) > 0; lane++ {
		for f := range rows[:len(fields)] {
			rows[f] += fields[f][lane%lanes]
		}
		rows = rows[width:]
	}
}
