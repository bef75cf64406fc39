package filter

import "gonum.org/v1/gonum/floats"

// negligible is the probability below which a term is dropped. Tails above
// 1e-280 keep their relative precision.
const negligible = 1e-300

// trials is a number of independent events that have one probability.
type trials struct {
	n int
	p float64
}

// window is a law on the counts below some top, zero outside [from, to), and
// the probability of the top or more.
type window struct {
	mass     []float64
	from, to int
	beyond   float64
}

func (w *window) reset(top int) {
	if cap(w.mass) < top {
		w.mass = make([]float64, top, 2*top)
	}
	w.mass, w.from, w.to, w.beyond = w.mass[:top], 0, 0, 0
}

// poissonBinomial finds tails of the number of events that occur. It convolves
// one binomial for each probability, and only ever adds positive terms, so a
// tail of 1e-200 is as precise as one of 0.1.
type poissonBinomial struct{ sum, next, term window }

// tails returns P(X >= v) for v from 0 to top, which must be positive, in
// O(top × the sum of min(n, top)). The result lasts until the next call.
func (d *poissonBinomial) tails(groups []trials, top int) []float64 {
	d.sum.reset(top)
	d.next.reset(top)
	d.sum.mass[0], d.sum.to = 1, 1
	for _, group := range groups {
		if group.p > 0 && d.sum.from < d.sum.to {
			d.term.binomial(group, top)
			d.convolve()
		}
	}
	d.next.reset(top + 1)
	tails, tail := d.next.mass, d.sum.beyond
	for v := top; v >= 0; v-- {
		if v >= d.sum.from && v < d.sum.to {
			tail += d.sum.mass[v]
		}
		tails[v] = min(tail, 1)
	}
	return tails
}

// binomial walks out from the mode, where nothing underflows, and then normalises.
func (w *window) binomial(t trials, top int) {
	w.reset(top)
	mode, odds := min(int(float64(t.n+1)*t.p), t.n), t.p/(1-t.p)
	total := 0.0
	set := func(k int, term float64) {
		if total += term; k >= top {
			w.beyond += term
		} else {
			w.mass[k] = term
		}
	}
	set(mode, 1)
	low, high := mode, mode
	for term := 1.0; low > 0 && term > negligible; low-- {
		term *= float64(low) / (float64(t.n-low+1) * odds)
		set(low-1, term)
	}
	for term := 1.0; high < t.n && term > max(negligible, 1e-17*w.beyond); high++ {
		term *= float64(t.n-high) * odds / float64(high+1)
		set(high+1, term)
	}
	w.from, w.to = min(low, top), min(high+1, top)
	scale := 1 / total
	w.beyond *= scale
	for k := w.from; k < w.to; k++ {
		w.mass[k] *= scale
	}
}

// convolve adds term to sum.
func (d *poissonBinomial) convolve() {
	sum, next, term := &d.sum, &d.next, &d.term
	top := len(sum.mass)
	// A count of v reaches the top with the probability that the term is top - v or more.
	next.beyond = sum.beyond
	reach, k := term.beyond, term.to
	for v := sum.from; v < sum.to; v++ {
		for ; k > max(top-v, term.from); k-- {
			reach += term.mass[k-1]
		}
		next.beyond += sum.mass[v] * reach
	}
	next.from = min(sum.from+term.from, top)
	next.to = max(min(sum.to+term.to-1, top), next.from)
	clear(next.mass[next.from:next.to])
	for k := term.from; k < min(term.to, top-sum.from); k++ {
		from := sum.mass[sum.from:min(sum.to, top-k)]
		floats.AddScaled(next.mass[sum.from+k:][:len(from)], term.mass[k], from)
	}
	for next.from < next.to && next.mass[next.from] < negligible {
		next.from++
	}
	for next.from < next.to && next.mass[next.to-1] < negligible {
		next.to--
	}
	d.sum, d.next = d.next, d.sum
}
