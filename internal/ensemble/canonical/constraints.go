package canonical

import (
	"context"
	"math"

	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
)

// Constraints are the figures that an ensemble must reproduce on average.
type Constraints struct {
	Model Model
	graph.Nodes
	// Observed[c][i] is node i's value of the constraint Spec.Constraints[c].
	Observed [][]float64
	// Links is the number of links. It is a constraint where [Spec.LinkTotal] says so, and else 0.
	Links float64
}

// Need is what [graph.Build] must deliver for m.
func (m Model) Need() graph.Need {
	spec := m.Spec()
	weights := [...]graph.WeightUse{Binary: graph.IgnoreWeights, Integer: graph.IntegerWeights, Continuous: graph.RealWeights}
	need := graph.Need{Shape: graph.Undirected, Weights: weights[spec.Weights], Model: spec.Name}
	need.UndirectedModel, need.BipartiteModel = m.Counterpart(false).String(), m.Counterpart(true).String()
	if spec.Directed {
		need.Shape = graph.Directed
	} else if spec.Bipartite {
		need.Shape = graph.Bipartite
	}
	return need
}

// Observe measures the constraints of m on a graph built for m.Need().
func (m Model) Observe(g *graph.Graph) *Constraints {
	c := &Constraints{Model: m}
	c.observer(g.Nodes)(g.Rows())
	return c
}

// ObserveInput is [Model.Observe] for a graph that is not built, and need never be held whole.
func (m Model) ObserveInput(ctx context.Context, in graph.Input) (*Constraints, *graph.Outline, error) {
	c := &Constraints{Model: m}
	outline, err := graph.Scan(ctx, in, m.Need(), c.observer)
	return c, outline, err
}

// observer resets c, and returns the function that measures it from a graph's rows.
func (c *Constraints) observer(nodes graph.Nodes) func(*graph.Rows) {
	spec := c.Model.Spec()
	c.Nodes, c.Observed, c.Links = nodes, Columns[float64](len(spec.Constraints), nodes.NodeCount), 0
	part := make([][]float64, len(c.Observed))
	return func(rows *graph.Rows) {
		if spec.LinkTotal { // only directed models have it
			c.Links += float64(len(rows.Out.Neighbors))
		}
		for k, column := range c.Observed {
			part[k] = column[rows.First:][:rows.Len()]
		}
		spec.observe(rows, part)
	}
}

// Columns allocates count columns of n zeros.
func Columns[T any](count, n int) [][]T {
	columns, cells := make([][]T, count), make([]T, count*n)
	for c := range columns {
		columns[c] = cells[c*n : (c+1)*n : (c+1)*n]
	}
	return columns
}

// rowTotals observes the degrees, the strengths or both, each out and then in if directed.
func rowTotals(degrees, strengths bool) func(*graph.Rows, [][]float64) {
	return func(rows *graph.Rows, columns [][]float64) {
		directions := []*graph.Adjacency{&rows.Out, &rows.In}
		if !rows.Directed {
			directions = directions[:1]
		}
		for d, a := range directions {
			if degrees {
				for i := range columns[d] {
					columns[d][i] = float64(a.Degree(i))
				}
			}
			if strengths {
				column := columns[len(columns)-len(directions)+d]
				for i := range column {
					sum := 0.0
					for _, weight := range a.Weights[a.Offsets[i]:a.Offsets[i+1]] {
						sum += weight
					}
					column[i] = sum
				}
			}
		}
	}
}

// dyadTotals observes constraints that depend on both weights of a pair. add gives one pair's share.
func dyadTotals(add func(out, back float64, sum *[MaxColumns]float64)) func(*graph.Rows, [][]float64) {
	return func(rows *graph.Rows, columns [][]float64) {
		var sum [MaxColumns]float64
		for i := range rows.Len() {
			clear(sum[:])
			for d := range rows.Dyads(i) {
				add(d.Out, d.In, &sum)
			}
			for c := range columns {
				columns[c][i] = sum[c]
			}
		}
	}
}

// Validate checks the form of constraints that arrive in a request. Whether any
// ensemble can meet them is for the solver to say.
func (c *Constraints) Validate() error {
	if !c.Model.Valid() {
		return fault.Invalidf(fault.UnknownModel, "there is no model %d", int(c.Model))
	}
	spec := c.Model.Spec()
	switch {
	case c.NodeCount <= 0:
		return fault.Invalidf(fault.EmptyGraph, "there are no nodes")
	case spec.Bipartite && !c.Bipartite():
		return fault.Invalidf(fault.WrongGraphKind, "%s needs the side of each node", spec.Name)
	case !spec.Bipartite && c.Bipartite():
		return fault.Invalidf(fault.WrongGraphKind, "the nodes have sides, and %s would also link nodes of one side: use %s",
			spec.Name, c.Model.Counterpart(true))
	case !isAmount(c.Links):
		return fault.Invalidf(fault.InvalidConstraint, "the number of links is %v, but must be finite and not negative", c.Links)
	}
	if err := checkShape(c, "constraint", spec.Constraints, c.Observed); err != nil {
		return err
	}
	if err := c.Nodes.Validate(); err != nil {
		return err
	}
	return c.checkAmounts("", c.Observed)
}

func isAmount(value float64) bool { return value >= 0 && value <= math.MaxFloat64 }

func (c *Constraints) checkAmounts(prefix string, columns [][]float64) error {
	for column, values := range columns {
		for i, value := range values {
			if !isAmount(value) {
				return fault.Invalidf(fault.InvalidConstraint, "node %.200q has %s%s %v, which must be finite and not negative",
					c.Label(i), prefix, c.Model.Spec().Constraints[column], value)
			}
		}
	}
	return nil
}

func checkShape[T any](c *Constraints, kind string, names []string, columns [][]T) error {
	if len(columns) != len(names) {
		return fault.Invalidf(fault.ColumnLengths, "%s has the %s columns %v, but %d were given", c.Model, kind, names, len(columns))
	}
	for column, values := range columns {
		if len(values) != c.NodeCount {
			return fault.Invalidf(fault.ColumnLengths, "the %s column %s has %d values for %d nodes", kind, names[column], len(values), c.NodeCount)
		}
	}
	return nil
}
