package filter

import "gonum.org/v1/gonum/floats"

const (
	// negligible is the share of a tail that one dropped term may be. A term on the low
	// side of a law is dropped if it is below negligible itself: low counts make the
	// upper tails less likely, so their share of any of those is smaller still.
	negligible = 1e-19
	// Terms on the high side are dropped below a floor, which is first usualFloor and never below lowestFloor.
	usualFloor, lowestFloor = 1e-10 * negligible, 1e-300
)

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
type poissonBinomial struct {
	sum, next, term window
	floor           float64
}

// tails returns P(X >= v) for v from 0 to top, which must be positive, in
// O(top × the sum of min(n, top)). The result lasts until the next call.
func (d *poissonBinomial) tails(groups []trials, top int) []float64 {
	// Dropping terms only lowers a tail, so a first answer says what floor is safe.
	if d.add(groups, top, usualFloor); d.sum.beyond*negligible < usualFloor {
		d.add(groups, top, max(d.sum.beyond*negligible, lowestFloor))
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

// add makes sum the law of all the events.
func (d *poissonBinomial) add(groups []trials, top int, floor float64) {
	d.sum.reset(top)
	d.next.reset(top)
	d.sum.mass[0], d.sum.to, d.floor = 1, 1, floor
	for _, group := range groups {
		if group.p > 0 && d.sum.from < d.sum.to {
			d.term.binomial(group, top, floor)
			d.convolve()
		}
	}
}

// binomial walks out from the mode, where nothing underflows, and then normalises.
func (w *window) binomial(t trials, top int, floor float64) {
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
	for term := 1.0; high < t.n && term > floor && term > negligible*w.beyond; high++ {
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
	beyond, reach, k, v := sum.beyond, term.beyond, term.to, sum.from
	if reach == 0 {
		v = max(v, top-term.to)
	}
	for ; v < sum.to; v++ {
		for ; k > max(top-v, term.from); k-- {
			reach += term.mass[k-1]
		}
		beyond += sum.mass[v] * reach
	}
	next.beyond = beyond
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
	for next.from < next.to && next.mass[next.to-1] < d.floor {
		next.to--
	}
	d.sum, d.next = d.next, d.sum
}
