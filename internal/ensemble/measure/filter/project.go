package filter

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// maxClasses limits the classes on either side of a projection. A graph needs
// over 8 million links to have more distinct degrees on one side.
const maxClasses = 4096

// maxPValues limits the distinct p-values that the projection of so many links
// holds. Only a dense graph with very many distinct degrees comes near it.
func maxPValues(links int64) int64 { return min(1<<20+4*links, 1<<24) }

// CheckProjection refuses a model that has no sides, or no chance of a link.
func CheckProjection(model canonical.Model) error {
	if !model.Spec().Bipartite {
		return fault.Invalidf(fault.WrongModel, "a projection needs a model of bipartite graphs, which %s is not: use bicm", model)
	}
	if model.Spec().Complete() {
		return fault.Invalidf(fault.WrongModel, "%s links every pair, so common neighbours tell nothing: use bicm", model)
	}
	return nil
}

// Project links the nodes of one side that have significantly many neighbours in
// common (Saracco et al., 2017). Every pair on that side counts as a test. The graph
// must have the fit's nodes, in order.
//
// A p-value depends only on the two classes and the count. So one pass over the
// wedges tallies those, and a second lists the pairs that pass: no pair is stored.
func Project(fit *canonical.Fit, g *graph.Graph, secondSide bool, s Settings) (Filter, error) {
	return newProjection(fit, g, secondSide, s)
}

func (p *projection) Run(ctx context.Context, report progress.Func, emit func([]Link) error) (Result, error) {
	v, err := p.test(ctx, report)
	if err != nil {
		return Result{}, err
	}
	return v.Result, p.list(ctx, v, report, emit)
}

func (p *projection) Estimate() cost.Estimate {
	own, other, members := int64(len(p.own)), int64(len(p.other)), float64(len(p.order))
	var wedges float64
	for i := range p.g.NodeCount {
		if p.g.OnSecond(i) != p.secondSide {
			wedges += p.wedgesAt(int32(i))
		}
	}
	pairs := min(wedges, members*(members-1)/2)
	// Two classes have a p-value for each count up to the smaller degree, and at most one for each pair.
	degrees, pValues := make([]int, own), 0.0
	for rank, i := range p.order {
		degrees[p.rankClass[rank]] = max(degrees[p.rankClass[rank]], p.g.Out.Degree(int(i)))
	}
	for a := range degrees {
		for b := range a + 1 {
			pValues += min(float64(min(degrees[a], degrees[b])), float64(p.starts[a+1]-p.starts[a])*float64(p.starts[b+1]-p.starts[b]))
		}
	}
	// A thread holds two blocks of links, and the copy that one of them is growing into.
	nodes := int64(p.g.NodeCount)
	perThread := 16*nodes + 168*int64(min(pairs, blockWedges+members))
	// A p-value is an outcome and a tie.
	const perReach, perCell, perPValue = 16, 32, 54
	return cost.Estimate{
		Rows: int64(pairs),
		Memory: perReach*own*other + perCell*own*own/2 + perPValue*min(int64(min(pairs, pValues)), p.room) +
			64*nodes + 8*int64(p.g.EdgeCount()) + int64(runtime.GOMAXPROCS(0))*perThread,
		Seconds: 5e-9*p.work + 1e-7*min(float64(own*own/2), pairs)*float64(other),
	}
}

// projection numbers the classes of the projected side from 0.
type projection struct {
	Settings
	hubs
	fit        *canonical.Fit
	g          *graph.Graph
	secondSide bool
	// own and other list a node and the size of each class, on this side and on the other.
	own, other []class
	// work counts the wedges that are left to tally beside the hubs.
	work float64
	// order lists the side's nodes class by class, and class a starts at starts[a].
	order  []int32
	starts []int
	// class gives the class of each node of the side, and rankClass that of each place in order.
	class, rankClass []int32
	// reach[a][c] holds the size of class c of the other side, and the probability of a link to it.
	reach [][]trials
	// cells[a][b-a] holds the p-values of classes a and b >= a.
	cells [][]cell
	// held counts the outcomes in all the cells, which may not pass room.
	held atomic.Int64
	room int64
	// least is the fewest common neighbours with which a pair that has a node of each class is listed.
	least []int32
}

type class struct{ node, size int }

// matters reports whether a p-value could be listed, or change one that is.
func (p *projection) matters(value float64) bool { return p.All || value <= p.alpha() }

// cell holds the outcomes that were seen and matter, by rising count.
type cell struct {
	outcomes []outcome
	expected float64
}

// outcome is a count of common neighbours, its p-value, and how many pairs have it.
type outcome struct {
	shared int32
	p      float64
	pairs  int64
}

func newProjection(fit *canonical.Fit, g *graph.Graph, secondSide bool, s Settings) (*projection, error) {
	p := &projection{Settings: s, fit: fit, g: g, secondSide: secondSide, starts: []int{0}, room: maxPValues(int64(g.EdgeCount()))}
	classes := fit.Classes()
	number := make([]int32, len(classes.First))
	for k, first := range classes.First {
		if c := (class{int(first), int(classes.Size[k])}); fit.OnSecond(c.node) == secondSide {
			number[k], p.starts, p.own = int32(len(p.own)), append(p.starts, p.starts[len(p.own)]+c.size), append(p.own, c)
		} else {
			p.other = append(p.other, c)
		}
	}
	if most := max(len(p.own), len(p.other)); most > maxClasses {
		return nil, fault.TooLargef(fault.TooManyClasses,
			"one side has %d distinct degrees or parameters; the limit for a projection is %d, and bicm has the fewest", most, maxClasses).
			With(fault.Value, most).With(fault.Limit, maxClasses)
	}
	members := p.starts[len(p.own)]
	p.class, p.order, p.rankClass = make([]int32, g.NodeCount), make([]int32, members), make([]int32, members)
	next, others := slices.Clone(p.starts), make([]int32, 0, g.NodeCount-members)
	for i, k := range classes.Of {
		if a := number[k]; g.OnSecond(i) == secondSide {
			p.class[i], p.order[next[a]], p.rankClass[next[a]] = a, int32(i), a
			next[a]++
		} else {
			others = append(others, int32(i))
		}
	}
	p.work = p.chooseHubs(others)
	return p, nil
}

// tester is one thread's memory.
type tester struct {
	*overlap
	// seen[b][v] counts the pairs with v common neighbours between the current class and class b.
	seen       [][]int64
	law        poissonBinomial
	common     []trials
	outcomes   []outcome
	candidates int64
}

// add counts pairs of the current class and class b that have so many common neighbours.
func (t *tester) add(b int32, shared int, pairs int64) {
	seen := &t.seen[b]
	if shared >= len(*seen) {
		*seen = append(*seen, make([]int64, shared+1-len(*seen))...)
	}
	(*seen)[shared] += pairs
	t.candidates += pairs
}

// test finds the p-values of every class, and corrects them.
func (p *projection) test(ctx context.Context, report progress.Func) (*adjustment, error) {
	p.reach, p.cells = canonical.Columns[trials](len(p.own), len(p.other)), make([][]cell, len(p.own))
	if err := parallel.For(ctx, len(p.own), func(_, a int) error {
		for c, other := range p.other {
			p.reach[a][c] = trials{other.size, p.fit.Dyad(p.own[a].node, other.node).Linked()}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	members := rankMembers(p.g, p.order)
	testers := make([]tester, min(parallel.Threads(ctx), len(p.cells)))
	var done atomic.Int64
	if err := parallel.For(ctx, len(p.cells), func(worker, a int) error {
		t := &testers[worker]
		if t.overlap == nil {
			t.overlap, t.seen = newOverlap(len(p.order)), make([][]int64, len(p.cells))
		}
		left := 1 - float64(done.Add(1)-1)/float64(len(p.cells))
		report.Report(progress.Event{Phase: "test", Fraction: 1 - left*left})
		return cmp.Or(p.tally(ctx, t, a, members), p.testClass(ctx, t, a))
	}); err != nil {
		return nil, err
	}
	var candidates int64
	for _, t := range testers {
		candidates += t.candidates
	}
	n, alphas := int64(len(p.order)), p.alphas(p.alpha())
	if p.All {
		alphas = p.alphas(1)
	}
	return p.correct(p.ties(), n*(n-1)/2, candidates, alphas, false), nil
}

func (p *projection) ties() []tie {
	ties := make([]tie, 0, p.held.Load())
	for _, row := range p.cells {
		for _, c := range row {
			for _, o := range c.outcomes {
				ties = append(ties, tie{p: o.p, count: o.pairs})
			}
		}
	}
	return ties
}

func (p *projection) tally(ctx context.Context, t *tester, a int, members *graph.Adjacency) error {
	p.tallyHubs(t, a)
	for rank := p.starts[a]; rank < p.starts[a+1] && ctx.Err() == nil; rank++ {
		i := p.order[rank]
		for _, j := range t.count(int32(rank), p.withoutHubs(i, &t.rows), members) {
			shared := int(t.shared[j])
			if p.masks[i] != 0 {
				// The pair shares more than hubs, so it moves from where they put it.
				if hubs := p.sharedHubs(i, p.order[j]); hubs > 0 {
					t.add(p.rankClass[j], hubs, -1)
					shared += hubs
				}
			}
			t.add(p.rankClass[j], shared, 1)
		}
	}
	return ctx.Err()
}

// testClass turns the tally of class a into p-values, and empties it.
func (p *projection) testClass(ctx context.Context, t *tester, a int) error {
	p.cells[a] = make([]cell, len(p.cells)-a)
	for b := a; b < len(p.cells) && ctx.Err() == nil; b++ {
		seen, c := t.seen[b], &p.cells[a][b-a]
		if len(seen) == 0 {
			continue
		}
		t.seen[b], t.common = seen[:0], append(t.common[:0], p.reach[a]...)
		for k, other := range p.reach[b] {
			t.common[k].p *= other.p
			c.expected += float64(other.n) * t.common[k].p
		}
		tails := t.law.tails(t.common, len(seen)-1)
		t.outcomes = t.outcomes[:0]
		for v, pairs := range seen {
			if pairs > 0 && p.matters(tails[v]) {
				t.outcomes = append(t.outcomes, outcome{int32(v), tails[v], pairs})
			}
		}
		c.outcomes = append(c.outcomes, t.outcomes...)
		if p.held.Add(int64(len(c.outcomes))) > p.room {
			return fault.TooLargef(fault.TooManyPValues,
				"the projection has more than %d distinct p-values to correct: lower alpha, or list only the significant links", p.room)
		}
	}
	return ctx.Err()
}
