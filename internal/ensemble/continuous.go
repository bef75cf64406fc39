package ensemble

import "math"

// The continuous models take their links from a binary model and give each an
// exponential weight whose rate is the sum of its ends' betas (Parisi,
// Squartini and Garlaschelli, 2020).

var crem = Spec{
	Name: "crem", Title: "conditional reconstruction model", Weights: Continuous,
	Parameters:  []string{"log_x", "beta"},
	Tiers:       []string{"tier"},
	Constraints: []string{"degree", "strength"},
	Hidden:      []string{"x"},
	dyad: func(a, b *Node) Dyad {
		d, rate := ubcmDyad(a, b), a.Parameters[1]+b.Parameters[1]
		d.continuous, d.twoWay = true, [2]float64{rate, rate}
		return d
	},
	observeRows: rowTotals(true, true),
	decays:      []decay{{rate: ends{1, 1}, link: ends{0, 0}}},
}

var dcrem = Spec{
	Name: "dcrem", Title: "directed conditional reconstruction model", Directed: true, Weights: Continuous,
	Parameters:  []string{"log_x", "log_y", "beta_out", "beta_in"},
	Tiers:       []string{"tier_out", "tier_in"},
	Constraints: []string{"degree_out", "degree_in", "strength_out", "strength_in"},
	Hidden:      []string{"x", "y"},
	dyad:        dcremDyad,
	observeRows: rowTotals(true, true),
	decays:      []decay{{rate: ends{2, 3}, link: ends{0, 1}}},
}

// gravity is a DCReM whose hidden variables are x = sqrt(z) s_out and
// y = sqrt(z) s_in, with one z set by the number of links.
var gravity = Spec{
	Name: "gravity", Title: "density-corrected gravity model", Directed: true, Weights: Continuous,
	Parameters:  dcrem.Parameters,
	Tiers:       dcrem.Tiers,
	Constraints: dwcm.Constraints,
	Hidden:      dcrem.Hidden,
	dyad:        dcremDyad,
	observeRows: rowTotals(false, true),
	decays:      dcrem.decays,
}

var crwcm = Spec{
	Name: "crwcm", Title: "conditionally reciprocal weighted configuration model", Directed: true, Weights: Continuous,
	Parameters: []string{
		"log_x", "log_y", "log_z", "beta_out_only", "beta_in_only", "beta_reciprocal_out", "beta_reciprocal_in",
	},
	Constraints: []string{
		"degree_out_only", "degree_in_only", "degree_reciprocal",
		"strength_out_only", "strength_in_only", "strength_reciprocal_out", "strength_reciprocal_in",
	},
	Hidden: []string{"x", "y", "z"},
	dyad: func(a, b *Node) Dyad {
		d := rbcmDyad(a, b)
		d.continuous = true
		d.oneWay = [2]float64{stateRate(d.Forward, a, b, 3), stateRate(d.Backward, b, a, 3)}
		d.twoWay = [2]float64{stateRate(d.Both, a, b, 5), stateRate(d.Both, b, a, 5)}
		return d
	},
	observeDyad: func(out, back float64, sum *[MaxColumns]float64) {
		observeReciprocity(present(out), present(back), sum)
		column := 3
		if out > 0 && back > 0 {
			column = 5
		}
		sum[column] += out
		sum[column+1] += back
	},
	decays: []decay{
		{rate: ends{3, 4}, link: ends{0, 1}, anySign: true},
		{rate: ends{5, 6}, link: ends{2, 2}, anySign: true},
	},
}

// Negligible is the probability below which a link of [CRWCM] counts as ruled out.
//
// The reciprocal degrees can forbid a link, but RBCM has no tiers to say so and
// only makes it very unlikely. The betas that fit the possible links may then
// give that one a negative rate. Its rate is therefore the sum of their
// magnitudes, which is the usual rate unless one of them is negative.
const Negligible = 1e-8

// stateRate is the rate of a weight in a link state of CRWCM, from the betas in columns out and out+1.
func stateRate(probability float64, from, to *Node, out int) float64 {
	source, target := from.Parameters[out], to.Parameters[out+1]
	if rate := source + target; probability >= Negligible && rate > minRate {
		return rate
	}
	return max(math.Abs(source)+math.Abs(target), minRate)
}

func dcremDyad(a, b *Node) Dyad {
	d := dbcmDyad(a, b)
	rates := [2]float64{a.Parameters[2] + b.Parameters[3], b.Parameters[2] + a.Parameters[3]}
	d.continuous, d.oneWay, d.twoWay = true, rates, rates
	return d
}
