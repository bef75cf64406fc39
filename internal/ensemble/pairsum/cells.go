package pairsum

import (
	"context"
	"math"
	"slices"
)

const (
	// hubsApart is how many of the largest values of each parameter get cells of their own.
	hubsApart = 8
	// finestCell is the first width tried for a cell, in logarithms, and coarsestCell the last.
	finestCell, coarsestCell = 0.04, 8
)

// Cells group the points whose parameters are close. The cells of the first side come first.
type Cells struct {
	// Of is the cell of each point.
	Of []int32
	// Points has one point for each cell. Its partners are kept only between cells of one point.
	Points Points
	// apart lists the hubs, alone in their cells: the law is too sharp near them to interpolate.
	apart []int32
	// width is that of a cell, and where the search starts next time.
	width float64
	fine  *Points
	given []float32 // the coordinates of the given parameters
}

// Cluster groups the points into at most limit cells a side, on the finest grid
// that allows it, and returns nil if none does. It reuses the memory of
// previous, which may be nil.
func (s *Sums) Cluster(ctx context.Context, t []float64, limit int, previous *Cells) (*Cells, error) {
	c := previous
	if c == nil {
		c = &Cells{Of: make([]int32, s.Len()), width: finestCell, fine: &s.Points, given: locateGiven(&s.Points)}
	}
	position, err := c.locate(ctx, s, t)
	if err != nil {
		return nil, err
	}
	for c.width = max(finestCell, c.width/1.25); c.width < coarsestCell; c.width *= 1.25 {
		if split, count, ok := c.assign(position, limit); ok {
			c.merge(split, count)
			return c, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// locate finds the hubs, and gives each free parameter a coordinate in which
// the law is smooth: itself if unbounded, or else the logarithm of its slack.
func (c *Cells) locate(ctx context.Context, s *Sums, t []float64) ([]float32, error) {
	free := len(s.Law.Kinds)
	position := make([]float32, len(t))
	for at, value := range t {
		position[at] = float32(value)
	}
	c.apart = c.apart[:0]
	s.EachEdge(t, func(e Edge) {
		position[e.At] = float32(math.Log(e.Slack))
		if s.Law.Kinds[e.At%free] == Ratio {
			position[e.At] += float32(e.Slack) // far from the edge, the weight falls as exp(-slack)
		}
		if e.Hub {
			c.apart = append(c.apart, int32(e.At/free))
		}
	})
	for _, side := range s.sides {
		for p := range free {
			c.apart = append(c.apart, Largest(side.Rows, hubsApart, func(i int) float64 { return t[i*free+p] })...)
		}
	}
	for _, i := range c.apart {
		if partner := s.PartnerOf(int(i)); partner >= 0 {
			c.apart = append(c.apart, int32(partner))
		}
	}
	slices.Sort(c.apart)
	c.apart = slices.Compact(c.apart)
	return position, ctx.Err()
}

// locateGiven gives coordinates to the given log-odds. A link that is unlikely
// even with the largest hub has a probability proportional to x, which only
// scales the point's sums, so all such points get nearly the same coordinate.
func locateGiven(p *Points) []float32 {
	position, top := make([]float32, len(p.Given)), math.Inf(-1)
	for _, logOdds := range p.Given {
		top = greater(logOdds, top)
	}
	for at, logOdds := range p.Given {
		if position[at] = float32(logOdds); !math.IsInf(logOdds, -1) {
			sum := logOdds + top
			position[at] = float32(max(sum, 0) + math.Log1p(math.Exp(-math.Abs(sum))))
		}
	}
	return position
}

// meanGiven returns the logarithm of each cell's mean odds, so that unlikely links keep their total probability.
func (c *Cells) meanGiven() []float64 {
	given := c.fine.Law.Given
	top, mean := slices.Repeat([]float64{math.Inf(-1)}, c.Points.Len()*given), make([]float64, c.Points.Len()*given)
	for at, logOdds := range c.fine.Given {
		cell := int(c.Of[at/given])*given + at%given
		top[cell] = greater(logOdds, top[cell])
	}
	for at, logOdds := range c.fine.Given {
		if cell := int(c.Of[at/given])*given + at%given; !math.IsInf(logOdds, -1) {
			mean[cell] += c.fine.Weight[at/given] * math.Exp(logOdds-top[cell])
		}
	}
	for cell, sum := range mean {
		mean[cell] = top[cell] + math.Log(sum/c.Points.Weight[cell/given])
	}
	return mean
}

// Largest returns the count points of a span with the largest values above -Inf, largest first.
func Largest(span Span, count int, value func(i int) float64) []int32 {
	points, values := make([]int32, 0, count+1), make([]float64, 0, count+1)
	floor := math.Inf(-1)
	for i := span.Start; i < span.End; i++ {
		v := value(i)
		if !(v > floor) {
			continue
		}
		at := len(values)
		for at > 0 && values[at-1] < v {
			at--
		}
		points, values = slices.Insert(points, at, int32(i)), slices.Insert(values, at, v)
		if len(values) >= count {
			points, values, floor = points[:count], values[:count], values[count-1]
		}
	}
	return points
}

// assign numbers the occupied cells of the grid, unless a side has more than limit.
func (c *Cells) assign(position []float32, limit int) (split, count int, ok bool) {
	p, apart, perWidth := c.fine, c.apart, 1/c.width
	free, given := len(p.Law.Kinds), p.Law.Given
	mix := func(key uint64, coordinate float64) uint64 {
		key = (key ^ math.Float64bits(math.Floor(coordinate*perWidth))) * 0x9e3779b97f4a7c15
		return key ^ key>>32
	}
	for _, side := range p.Sides() {
		split = count
		cells := make(map[uint64]int32, limit)
		for i := side.Rows.Start; i < side.Rows.End; i++ {
			key := uint64(0)
			if p.Tier != nil {
				key = uint64(uint32(p.Tier[i])) << 1
			}
			if len(apart) > 0 && int(apart[0]) == i {
				key, apart = uint64(i)<<1|1, apart[1:]
			}
			for _, coordinate := range position[i*free : (i+1)*free] {
				key = mix(key, float64(coordinate))
			}
			for _, coordinate := range c.given[i*given : (i+1)*given] {
				key = mix(key, float64(coordinate))
			}
			cell, found := cells[key]
			if !found {
				if len(cells) == limit {
					return 0, 0, false
				}
				cell, cells[key] = int32(count), int32(count)
				count++
			}
			c.Of[i] = cell
		}
	}
	return split, count, true
}

// merge makes a point of each cell.
func (c *Cells) merge(split, count int) {
	fine := c.fine
	c.Points = Points{Law: fine.Law, Split: split, Weight: make([]float64, count)}
	for i, cell := range c.Of {
		c.Points.Weight[cell] += fine.Weight[i]
	}
	c.Points.Given = c.meanGiven()
	if fine.Tier != nil {
		c.Points.Tier = make([]int32, count)
		for i, cell := range c.Of {
			c.Points.Tier[cell] = fine.Tier[i]
		}
	}
	if split == 0 {
		return
	}
	c.Points.Partner = slices.Repeat([]int32{-1}, count)
	alone := func(i int32) bool { return i >= 0 && c.Points.Weight[c.Of[i]] == fine.Weight[i] }
	for i, partner := range fine.Partner {
		if alone(int32(i)) && alone(partner) {
			c.Points.Partner[c.Of[i]] = c.Of[partner]
		}
	}
}

// Mean averages a vector with width values per point over the nodes of each cell.
func (c *Cells) Mean(vector []float64, width int) []float64 {
	mean := make([]float64, c.Points.Len()*width)
	for i, cell := range c.Of {
		share := c.fine.Weight[i] / c.Points.Weight[cell]
		for p, value := range vector[i*width : (i+1)*width] {
			mean[int(cell)*width+p] += share * value
		}
	}
	return mean
}

// sample returns up to perCell members of each cell in the span, hubs aside,
// and the number of nodes that each stands for. The scan starts at the given
// fraction of the span, so that different starts give different members.
func (c *Cells) sample(span Span, perCell int, start float64) (points []int32, weights []float64) {
	taken := make([]int, c.Points.Len())
	for _, i := range c.apart {
		taken[c.Of[i]] = perCell
	}
	for n, i := 0, span.Start+int(start*float64(span.Len())); n < span.Len(); n, i = n+1, i+1 {
		if i == span.End {
			i = span.Start
		}
		if taken[c.Of[i]] < perCell {
			taken[c.Of[i]]++
			points = append(points, int32(i))
		}
	}
	for _, i := range points {
		weights = append(weights, c.Points.Weight[c.Of[i]]/float64(taken[c.Of[i]]))
	}
	return points, weights
}
