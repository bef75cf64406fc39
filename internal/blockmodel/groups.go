package blockmodel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/graphodds/graphodds/internal/blockmodel/nested"
	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/parallel"
	"github.com/graphodds/graphodds/internal/progress"
)

// Consensus is the partition that overlaps most with the draws.
type Consensus struct {
	// Group gives each node's group.
	Group Partition
	// Certainty is the share of draws that put each node in its group.
	Certainty []float64
	// Levels gives each node's group at each coarser level. The last has one
	// group on each side, and there is none if Group itself has.
	Levels      []Partition
	Diagnostics Diagnostics
}

const (
	consensusDraws  = 512
	consensusPasses = 10
	// Voting starts from up to consensusStarts draws, which have about consensusNodes nodes in all.
	consensusStarts = 12
	consensusNodes  = 4000
)

// forGroups selects the nested model, whatever the settings say. The classic schedule has moves for a flat one only.
func (s Settings) forGroups() Settings {
	s.Model, s.Start = nestedDCSBM, nil
	if s.Schedule == Classic {
		s.Model = DCSBM
	}
	return s
}

// Groups finds the groups of g under the nested degree-corrected model. The error
// that ends sampling is that of the nodes' certainties.
func Groups(ctx context.Context, g *graph.Graph, s Settings, report progress.Func) (*Consensus, error) {
	if err := s.validateFor(g, Query{}); err != nil {
		return nil, err
	}
	r := newRun(ctx, g, s.forGroups(), report)
	e := &consensusEstimand{record: r.record, work: r.work}
	r.estimand = e
	if err := r.sample(ctx); err != nil {
		return nil, err
	}
	report.Report(progress.Event{Phase: "consensus"})
	_, _, err := e.measure(ctx, true)
	if err != nil {
		return nil, err
	}
	c := &Consensus{Group: e.best.group, Certainty: e.best.certainty, Diagnostics: r.Diagnostics}
	c.Levels, err = nested.Levels(ctx, nested.NewModel(g), c.Group, generator(s.Seed, -1, 0))
	return c, err
}

// GroupsTask is [Task] for [Groups].
func GroupsTask(g *graph.Graph, s Settings) parallel.TaskFunc { return Task(g, s.forGroups()) }

// EstimateGroups is [Estimate] for [Groups].
func EstimateGroups(nodes, edges int64, s Settings) cost.Estimate {
	s = s.forGroups()
	w := newWorkModel(nodes, edges, &s)
	estimate, draws := w.estimate(&s)
	estimate.Memory += 64 * nodes
	estimate.Seconds += (&consensusEstimand{work: w}).seconds(int(draws))
	return estimate
}

// consensusEstimand is the nodes' certainties.
type consensusEstimand struct {
	*record
	work workModel
	best *election
	// tried counts the references from which best was chosen, after so many rounds.
	tried, rounds int
}

func (e *consensusEstimand) starts() int {
	return min(consensusStarts, consensusNodes/int(e.work.nodes))
}

func (e *consensusEstimand) seconds(draws int) float64 {
	voting := 4e-8 * e.work.nodes * float64(min(draws, consensusDraws)*(1+e.starts()))
	groups := e.work.typicalGroups()
	if e.best != nil {
		groups = e.Diagnostics.Groups.Mean
	}
	// The levels take one pass over the graph, and some 300 sweeps of its groups.
	return voting + nestedFamily{}.sweepSeconds(e.work.nodes, e.work.edges, 300*groups)
}

// measure finds the consensus. Voting finds a local optimum, and the best single
// draw need not be a typical one, so with exact it also starts from others.
func (e *consensusEstimand) measure(ctx context.Context, exact bool) (rmsError, rmsValue float64, err error) {
	var draws []*Draw
	for _, t := range e.tracks {
		draws = append(draws, evenSample(t.draws, max(1, consensusDraws/len(e.tracks)))...)
	}
	references := []Partition{e.Diagnostics.Best}
	if exact {
		for _, d := range evenSample(draws, e.starts()) {
			references = append(references, d.Group)
		}
	}
	if e.rounds != e.Diagnostics.Rounds {
		e.best, e.tried, e.rounds = nil, 0, e.Diagnostics.Rounds
	}
	for ; e.tried < len(references); e.tried++ {
		result, err := elect(ctx, references[e.tried], draws, len(e.tracks))
		if err != nil {
			return 0, 0, err
		}
		if e.best == nil || floats.Sum(result.certainty) > floats.Sum(e.best.certainty) {
			e.best = result
		}
	}
	return e.errorScale * math.Sqrt(stat.Mean(e.best.variance, nil)), floats.Norm(e.best.certainty, 2) / math.Sqrt(e.work.nodes), nil
}

// election is a partition with its support among the draws.
type election struct {
	group Partition
	// certainty is each node's share of the votes, and variance that share's variance between chains.
	certainty, variance []float64
}

// elect matches each draw's groups to those of a reference by their overlap, and
// gives each node its most frequent group, until nothing changes (Peixoto, 2021,
// https://doi.org/10.1103/PhysRevX.11.021003). The draws come chain after chain.
func elect(ctx context.Context, reference Partition, draws []*Draw, chains int) (*election, error) {
	e := &election{reference, make([]float64, len(reference)), make([]float64, len(reference))}
	for range consensusPasses {
		before := e.group
		if err := e.vote(ctx, draws, chains); err != nil {
			return nil, err
		}
		if slices.Equal(before, e.group) {
			break
		}
	}
	return e, nil
}

// vote replaces the partition by the one that the draws, matched to it, vote for.
func (e *election) vote(ctx context.Context, draws []*Draw, chains int) error {
	members := make([][]int32, int(slices.Max(e.group))+1)
	for node, group := range e.group {
		members[group] = append(members[group], int32(node))
	}
	matches := make([][]uint16, len(draws))
	err := parallel.For(ctx, len(draws), func(_, i int) error {
		matches[i] = match(draws[i], members)
		return nil
	})
	if err != nil {
		return err
	}
	const batch = 1024
	elected, perChain := slices.Clone(e.group), len(draws)/chains
	err = parallel.For(ctx, (len(elected)+batch-1)/batch, func(_, b int) error {
		votes, ballots, shares := make([]int32, len(members)+1), make([]uint16, len(draws)), make([]float64, chains)
		for node := b * batch; node < min(len(elected), (b+1)*batch); node++ {
			for i, draw := range draws {
				ballots[i] = matches[i][draw.Group[node]]
				votes[ballots[i]]++
			}
			for _, group := range ballots {
				if votes[group] > votes[elected[node]] && int(group) < len(members) {
					elected[node] = group
				}
			}
			e.certainty[node] = float64(votes[elected[node]]) / float64(len(draws))
			for c := range shares {
				agreeing := 0
				for _, group := range ballots[c*perChain:][:perChain] {
					if votes[group] = 0; group == elected[node] {
						agreeing++
					}
				}
				shares[c] = float64(agreeing) / float64(perChain)
			}
			e.variance[node] = stat.Variance(shares, nil)
		}
		return nil
	})
	e.group = elected
	return err
}

// match pairs the groups of d with those of a reference, given by their members,
// largest overlap first. A group left without a partner gets len(members).
func match(d *Draw, members [][]int32) []uint16 {
	type cell struct {
		group, reference uint16
		overlap          int32
	}
	var cells []cell
	overlap := make([]int32, len(d.Sizes))
	for reference, nodes := range members {
		first := len(cells)
		for _, node := range nodes {
			group := d.Group[node]
			if overlap[group]++; overlap[group] == 1 {
				cells = append(cells, cell{group: group, reference: uint16(reference)})
			}
		}
		for i := first; i < len(cells); i++ {
			cells[i].overlap, overlap[cells[i].group] = overlap[cells[i].group], 0
		}
	}
	slices.SortFunc(cells, func(a, b cell) int {
		return cmp.Or(int(b.overlap-a.overlap), int(a.reference)-int(b.reference), int(a.group)-int(b.group))
	})
	none := uint16(len(members))
	partner, taken := slices.Repeat([]uint16{none}, len(d.Sizes)), make([]bool, len(members))
	for _, c := range cells {
		if partner[c.group] == none && !taken[c.reference] {
			partner[c.group], taken[c.reference] = c.reference, true
		}
	}
	return partner
}
