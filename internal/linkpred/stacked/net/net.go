// Package net fits a log odds with a small neural network: one hidden layer of
// rectified units beside a linear term, under a Gaussian prior on the weights.
// It is smooth in its inputs, so unlike trees it cannot recognise a node by its
// exact degree, and with little data it stays near the offset it is given.
package net

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/graphodds/graphodds/internal/linkpred/stacked/vec"
)

// Row holds one number for each hidden unit. Unit 0 is linear, and the others are rectified.
type Row = vec.Row

// Net maps features to a log odds.
type Net struct {
	// Rows holds the weights of each feature, then the biases, then the output weights.
	Rows []Row
}

var floors = Row{0: -math.MaxFloat32}

// RowCount returns the rows of a net with so many features.
func RowCount(columns int) int { return columns + 2 }

// Columns returns the number of features.
func (n Net) Columns() int { return len(n.Rows) - 2 }

// Start returns the hidden units' input before any feature is added.
func (n Net) Start() Row { return n.Rows[n.Columns()] }

// Add adds to the hidden units' input the features that begin at a column.
func (n Net) Add(hidden *Row, column int, features []float32) {
	vec.Combine(hidden, n.Rows[column:column+len(features)], features, 1)
}

// Finish rectifies one row of input, and returns the log odds apart from its offset.
func (n Net) Finish(hidden []Row) float32 {
	vec.Rectify(&hidden[0], &floors)
	return vec.Dot(hidden[:1], n.Rows[len(n.Rows)-1:])
}

// Examples is a training set.
type Examples struct {
	// Features holds the examples one after another, each with Columns numbers.
	Features []float32
	Columns  int
	// Offsets are added to the net's log odds.
	Offsets  []float32
	Positive []bool
	// Folds gives each example's fold, for cross-fitting.
	Folds []int
	// Thinning, if above 1, says that each example stands for so many, beside the prior.
	Thinning int
}

const (
	// The priors' precisions, on standardised features. Biases are nearly free.
	weightPrecision, linearPrecision, biasPrecision = 10, 60, 1.5
	// crossFitPrecision replaces weightPrecision for cross-fitted nets, which have few examples.
	crossFitPrecision = 25

	batchSize = 128
	// A single net holds out one example in heldOutPart.
	heldOutPart = 8
	// Training passes over the examples so many times, within bounds on its steps.
	// Cross-fitted nets take half as many each.
	epochs, minSteps, maxSteps = 20, 500, 4000
	// firstRate is Adam's step size, which then falls steadily to 0.
	firstRate = 0.01
	// A net that is already trained takes only this part of the steps, at this part of the rate.
	warmPart = 10
)

// Train returns a net for each of starts, which have no rows unless they are
// trained already. Several nets are cross-fitted: net k holds out the examples
// of fold k. Train overwrites the features.
func Train(ctx context.Context, data Examples, starts []Net, random *rand.Rand) ([]Net, error) {
	means, scales := data.standardise()
	nets := make([]Net, len(starts))
	for k, start := range starts {
		var kept, heldOut []int
		for at := range data.Positive {
			if len(starts) == 1 && random.IntN(heldOutPart) == 0 || len(starts) > 1 && data.Folds[at] == k {
				heldOut = append(heldOut, at)
			} else {
				kept = append(kept, at)
			}
		}
		steps := min(max(epochs*len(kept)/batchSize, minSteps), maxSteps) / min(len(starts), 2)
		t := newTrainer(data, random)
		if len(starts) > 1 {
			t.precision = crossFitPrecision
		}
		var err error
		if nets[k], err = t.train(ctx, start, kept, heldOut, steps, means, scales); err != nil {
			return nil, err
		}
	}
	return nets, nil
}

// train returns the net of highest posterior density that Adam finds (Kingma
// and Ba, 2015). The examples held out then scale its output, so that noise
// that it fitted does not pass for knowledge.
func (t *trainer) train(ctx context.Context, start Net, order, heldOut []int, steps int, means, scales []float32) (Net, error) {
	data, random, count := &t.data, t.random, len(order)
	if count == 0 {
		return Net{make([]Row, RowCount(data.Columns))}, nil
	}
	rate, rows, bias := firstRate, t.parameters, &t.parameters[data.Columns]
	if start.Rows != nil {
		steps, rate = steps/warmPart, rate/warmPart
		copy(rows, start.Rows)
		for k := range data.Columns {
			for u := range vec.Width {
				bias[u] += rows[k][u] * means[k]
				rows[k][u] /= scales[k]
			}
		}
	}
	next := count
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return Net{}, err
		}
		size := min(batchSize, count)
		if next+size > count {
			random.Shuffle(count, func(a, b int) { order[a], order[b] = order[b], order[a] })
			next = 0
		}
		t.differentiate(order[next : next+size])
		t.descend(step+1, rate*(1-float64(step)/float64(steps)))
		next += size
	}
	t.calibrate(heldOut, order)
	for k := range data.Columns { // fold the standardisation into the first layer
		for u := range vec.Width {
			rows[k][u] *= scales[k]
			bias[u] -= rows[k][u] * means[k]
		}
	}
	return Net{rows}, nil
}

// standardise replaces each feature x by (x - mean) * scale. The scale stops
// short of one over the deviation, so that a nearly constant feature stays small.
func (e *Examples) standardise() (means, scales []float32) {
	const varianceFloor = 0.01
	sums, squares := make([]float64, e.Columns), make([]float64, e.Columns)
	for row := range e.Positive {
		for k, x := range e.row(row) {
			sums[k] += float64(x)
			squares[k] += float64(x) * float64(x)
		}
	}
	means, scales = make([]float32, e.Columns), make([]float32, e.Columns)
	count := float64(max(len(e.Positive), 1))
	for k := range means {
		mean := sums[k] / count
		means[k], scales[k] = float32(mean), float32(1/math.Sqrt(squares[k]/count-mean*mean+varianceFloor))
	}
	for row := range e.Positive {
		features := e.row(row)
		for k := range features {
			features[k] = (features[k] - means[k]) * scales[k]
		}
	}
	return means, scales
}

func (e *Examples) row(i int) []float32 { return e.Features[i*e.Columns : (i+1)*e.Columns] }

// trainer holds the parameters as rows: the weights, then the bias, then the output.
type trainer struct {
	data                      Examples
	random                    *rand.Rand
	parameters, gradient      []Row
	firstMoment, secondMoment []Row
	precision                 float32
	inputs                    []float32
	hidden, deltas            [batchSize]Row
}

func newTrainer(data Examples, random *rand.Rand) *trainer {
	rows := RowCount(data.Columns)
	t := &trainer{
		data: data, precision: weightPrecision, random: random, parameters: make([]Row, rows), gradient: make([]Row, rows),
		firstMoment: make([]Row, rows), secondMoment: make([]Row, rows), inputs: make([]float32, batchSize*data.Columns),
	}
	for k := range t.parameters {
		for u := 1; u < vec.Width; u++ {
			t.parameters[k][u] = float32(random.NormFloat64() / math.Sqrt(float64(rows)))
		}
	}
	t.parameters[rows-1][0] = 1
	return t
}

// differentiate sets the gradient of the mean logistic loss of a batch.
func (t *trainer) differentiate(batch []int) {
	n, columns := Net{t.parameters}, t.data.Columns
	output := &t.parameters[columns+1]
	var errors [batchSize]float32
	for b, example := range batch {
		features := t.inputs[b*columns : (b+1)*columns]
		copy(features, t.data.row(example))
		hidden, delta := &t.hidden[b], &t.deltas[b]
		*hidden = n.Start()
		n.Add(hidden, 0, features)
		miss := float32(Logistic(float64(n.Finish(t.hidden[b:]) + t.data.Offsets[example])))
		if t.data.Positive[example] {
			miss--
		}
		errors[b] = miss / float32(len(batch))
		for u := range vec.Width {
			// All ones for a positive input and else 0: the rectifier's derivative, without a branch.
			active := uint32(-int32(math.Float32bits(hidden[u])) >> 31)
			delta[u] = math.Float32frombits(math.Float32bits(errors[b]*output[u]) & active)
		}
		delta[0] = errors[b] * output[0]
	}
	clear(t.gradient)
	deltas := t.deltas[:len(batch)]
	for k := range columns {
		vec.Combine(&t.gradient[k], deltas, t.inputs[k:], columns)
	}
	vec.Combine(&t.gradient[columns], deltas, []float32{1}, 0)
	vec.Combine(&t.gradient[columns+1], t.hidden[:len(batch)], errors[:], 1)
}

// descend adds the prior's gradient and takes one step of Adam.
func (t *trainer) descend(step int, rate float64) {
	const firstDecay, secondDecay, epsilon, negligible = 0.9, 0.99, 1e-8, 1e-12
	size := float32(rate * math.Sqrt(1-math.Pow(secondDecay, float64(step))) / (1 - math.Pow(firstDecay, float64(step))))
	share := 1 / float32(len(t.data.Positive)*max(t.data.Thinning, 1)) // of the prior that falls to one example
	linear := t.parameters[t.data.Columns+1][0]
	for k := range t.parameters {
		shrink := t.precision
		if k == t.data.Columns {
			shrink = biasPrecision
		} else {
			t.gradient[k][0] += (linearPrecision - shrink) * share * t.parameters[k][0]
		}
		parameters, first, second := &t.parameters[k], &t.firstMoment[k], &t.secondMoment[k]
		for u, gradient := range &t.gradient[k] {
			gradient += shrink * share * parameters[u]
			// The small addition keeps the moments of a dead unit from becoming subnormal, which is slow.
			gradient += negligible
			first[u] = firstDecay*first[u] + (1-firstDecay)*gradient
			second[u] = secondDecay*second[u] + (1-secondDecay)*gradient*gradient
			parameters[u] -= size * first[u] / (float32(math.Sqrt(float64(second[u]))) + epsilon)
		}
	}
	t.parameters[t.data.Columns+1][0] = linear // the linear unit needs no second weight
}

// calibrate multiplies the output by the factor of highest posterior density on
// some examples, under a Gaussian prior around 1 (after Platt, 1999). The
// output's level is left to the examples kept, which fix it better.
func (t *trainer) calibrate(heldOut, kept []int) {
	const factorPrecision, leastFactor, newtonSteps = 10, 0.01, 8
	n, data, hidden := Net{t.parameters}, &t.data, make([]Row, 1)
	outputs := make([]float64, len(data.Positive))
	for at := range outputs {
		hidden[0] = n.Start()
		n.Add(&hidden[0], 0, data.row(at))
		outputs[at] = float64(n.Finish(hidden))
	}
	factor, level := 1.0, 0.0
	// derivatives adds up the logistic likelihood's, in the level (0) and the factor (1).
	derivatives := func(examples []int) (g0, g1, h00, h01, h11 float64) {
		for _, at := range examples {
			x := outputs[at]
			p := Logistic(level + factor*x + float64(data.Offsets[at]))
			miss, weight := -p, p*(1-p)
			if data.Positive[at] {
				miss++
			}
			g0, g1, h00, h01, h11 = g0+miss, g1+miss*x, h00+weight, h01+weight*x, h11+weight*x*x
		}
		return g0 - biasPrecision*level, g1 - factorPrecision*(factor-1), h00 + biasPrecision, h01, h11 + factorPrecision
	}
	for range newtonSteps {
		g0, g1, h00, h01, h11 := derivatives(heldOut)
		change := max(leastFactor, min(1, factor+(h00*g1-h01*g0)/(h00*h11-h01*h01))) - factor
		factor, level = factor+change, level+max(-1, min(1, (g0-h01*change)/h00))
	}
	for range newtonSteps {
		g0, _, h00, _, _ := derivatives(kept)
		level += max(-1, min(1, g0/h00))
	}
	output := &t.parameters[data.Columns+1]
	for u := range output {
		output[u] *= float32(factor)
	}
	t.parameters[data.Columns][0] += float32(level) / output[0]
}

// Logistic turns a log odds into a probability.
func Logistic(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }
