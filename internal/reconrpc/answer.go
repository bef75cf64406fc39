package reconrpc

import (
	"context"
	"math"
	"slices"

	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
	"github.com/graphodds/graphodds/internal/rpc"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

// answer sends the rows of a query, and returns their summary.
func (r *resolved) answer(ctx context.Context, stream *linksStream) (*reconv1.LinksSummary, error) {
	a := &answerer{resolved: r, model: r.model, stream: stream, failures: r.failures}
	a.out.Send = func(links []*reconv1.ScoredLink) error { return stream.Send(&reconv1.LinksChunk{Links: links}) }
	a.summary = &reconv1.LinksSummary{
		Graph: r.info.GetGraph(), Seed: r.info.GetSeed(), Method: r.info.GetMethod(), Diagnostics: r.info.GetDiagnostics(),
		IgnoredChanges: uint64(r.ignoredChanges), Errors: r.info.GetErrors(), Forecast: r.data.Events != nil,
	}
	a.selection = r.errors.Select(r.selection)
	if err := a.applyChanges(ctx); err != nil {
		return nil, err
	}
	if err := a.sendNodes(); err != nil {
		return nil, err
	}
	if err := a.sendRows(ctx); err != nil {
		return nil, err
	}
	if err := a.addFailures(math.MaxInt); err != nil {
		return nil, err
	}
	return a.summary, a.out.Flush()
}

// answerer is the state of one answer.
type answerer struct {
	*resolved
	// model has the query's changes.
	model linkpred.Model
	// selection has the order of the evidence.
	selection linkpred.Selection
	stream    *linksStream
	out       rpc.RowSender[*reconv1.ScoredLink]
	summary   *reconv1.LinksSummary
	// failures are those that have not been sent.
	failures []failure
}

func (a *answerer) applyChanges(ctx context.Context) (err error) {
	if len(a.added)+len(a.removed) == 0 {
		return nil
	}
	if err := a.checkChanges(); err != nil {
		return err
	}
	a.model, err = a.model.Changed(ctx, a.added, a.removed)
	return err
}

// sendNodes sends the nodes and the overview, as far as they were asked for.
func (a *answerer) sendNodes() error {
	g := a.data.Graph
	var groups []uint32
	if a.request.GetOverview() && a.partition != nil {
		var sizes []uint32
		groups, sizes = numberGroups(g, a.partition)
		if err := a.stream.Send(&reconv1.LinksChunk{Overview: overview(g, groups, sizes, a.traces)}); err != nil {
			return err
		}
	} else if a.form != allPairs {
		return nil
	}
	for nodes := range rpc.NodeBatches(&g.Nodes) {
		taken := min(len(groups), len(nodes.GetLabels()))
		if err := a.stream.Send(&reconv1.LinksChunk{Nodes: nodes, Groups: groups[:taken]}); err != nil {
			return err
		}
		groups = groups[taken:]
	}
	return nil
}

func (a *answerer) sendRows(ctx context.Context) error {
	switch a.form {
	case topOfGraph:
		top, err := a.model.Top(ctx, a.selection)
		if err != nil {
			return err
		}
		return a.addRanking(top)
	case topOfNodes:
		return a.sendLists(ctx, len(a.nodes), func(at int) int32 { return a.nodes[at] })
	case topOfEveryNode:
		return a.sendLists(ctx, a.data.Graph.NodeCount, func(at int) int32 { return int32(at) })
	case givenPairs:
		return a.sendPairs(ctx)
	case allPairs:
		return a.sendAll(ctx)
	default:
		return nil
	}
}

func (a *answerer) add(rows ...linkpred.Row) error {
	for _, row := range rows {
		if a.otherKind(row) {
			continue
		}
		if err := a.out.Add(scoredLink(a.data.Graph, row, a.count(row)), linkBytes(a.data.Graph, row)); err != nil {
			return err
		}
	}
	return nil
}

func (a *answerer) otherKind(row linkpred.Row) bool {
	return row.Observed && a.selection.Kind == linkpred.Missing || !row.Observed && a.selection.Kind == linkpred.Spurious
}

// count adds a row to the summary, and returns its error probability or NaN.
func (a *answerer) count(row linkpred.Row) float64 {
	a.summary.Rows++
	chance, hits := a.errors.Probability(row), &a.summary.ExpectedMissingHits
	if math.IsNaN(chance) {
		return chance
	}
	if row.Observed {
		hits = &a.summary.ExpectedSpuriousHits
	}
	if *hits == nil {
		*hits = new(float64)
	}
	**hits += chance
	return chance
}

func (a *answerer) addRanking(top linkpred.Ranking) error {
	a.summary.TopIncomplete = a.summary.TopIncomplete || top.Incomplete
	return a.add(slices.Concat(top.Missing, top.Spurious)...)
}

// addFailures adds a row for each failure that the request lists before its good item number at.
func (a *answerer) addFailures(at int) error {
	for ; len(a.failures) > 0 && a.failures[0].before <= at; a.failures = a.failures[1:] {
		f := a.failures[0]
		status := rpc.Status(f.err)
		row := &reconv1.ScoredLink{
			Source: echo(f.source), Target: echo(f.target), Score: math.NaN(), StdError: math.NaN(),
			Error: &reconv1.RowError{Reason: rpc.Reason(status), Message: status.Message()},
		}
		if err := a.out.Add(row, len(row.Source)+len(row.Target)+len(row.Error.Message)+2*rowBytes); err != nil {
			return err
		}
		a.summary.Rows++
	}
	return nil
}

// echo returns a label from the request, unless it is too long for a row.
func echo(label string) string {
	if len(label) > graph.MaxLabelBytes {
		return ""
	}
	return label
}

func (a *answerer) sendPairs(ctx context.Context) error {
	rows, err := a.model.Score(ctx, a.pairs)
	for at := 0; err == nil && at < len(rows); at++ {
		if err = a.addFailures(at); err == nil {
			err = a.add(rows[at])
		}
	}
	return err
}

// sendLists sends the top list of each of count nodes, in order.
func (a *answerer) sendLists(ctx context.Context, count int, node func(at int) int32) error {
	// A task lists about a thousand rows, and the first of many nodes come soon.
	size := max(1, min(1024/a.selection.K, count/16))
	tasks := (count + size - 1) / size
	return parallel.Ordered(ctx, tasks, func(ctx context.Context, task int) (lists []linkpred.Ranking, _ error) {
		for at := task * size; at < min(count, (task+1)*size); at++ {
			top, err := a.model.TopOf(parallel.WithThreads(ctx, 1), node(at), a.selection)
			if err != nil {
				return nil, err
			}
			lists = append(lists, top)
		}
		return lists, nil
	}, func(task int, lists []linkpred.Ranking) error {
		for at, top := range lists {
			if err := a.addFailures(task*size + at); err != nil {
				return err
			}
			if err := a.addRanking(top); err != nil {
				return err
			}
		}
		if tasks > 1 {
			a.stream.Progress(progress.Event{Phase: "score", Fraction: float64(task+1) / float64(tasks)})
		}
		return nil
	})
}

func (a *answerer) sendAll(ctx context.Context) error {
	scored := 0
	return a.model.All(ctx, func(rows []linkpred.Row) error {
		if scored += len(rows); a.selection.Kind != linkpred.Both {
			rows = slices.DeleteFunc(slices.Clone(rows), a.otherKind)
		}
		for batch := range slices.Chunk(rows, rpc.ChunkBytes/rowBytes) {
			if err := a.stream.Send(&reconv1.LinksChunk{Columns: a.scoreColumns(batch)}); err != nil {
				return err
			}
		}
		a.stream.Progress(progress.Event{Phase: "score", Fraction: float64(scored) / float64(a.pairCount)})
		return nil
	})
}

func (a *answerer) scoreColumns(rows []linkpred.Row) *reconv1.ScoreColumns {
	n := len(rows)
	c := &reconv1.ScoreColumns{
		Sources: make([]uint32, n), Targets: make([]uint32, n), Observed: make([]bool, n),
		Scores: make([]float64, n), StdErrors: make([]float64, n),
	}
	for i, row := range rows {
		c.Sources[i], c.Targets[i], c.Observed[i] = uint32(row.Source), uint32(row.Target), row.Observed
		c.Scores[i], c.StdErrors[i] = row.Score, row.StdError
	}
	if !a.errors.Any() {
		a.summary.Rows += uint64(n)
		return c
	}
	c.ErrorProbabilities = make([]float64, n)
	for i, row := range rows {
		c.ErrorProbabilities[i] = a.count(row)
	}
	return c
}
