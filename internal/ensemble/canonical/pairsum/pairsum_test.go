package pairsum

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphodds/graphodds/internal/parallel"
)

var laws = map[string]*Law{
	"Bernoulli": Bernoulli, "Geometric": Geometric, "Mixed": Mixed, "Reciprocal": Reciprocal, "Surplus": Surplus,
	"Exponential": Exponential, "Continuous": Continuous,
	"ExponentialOneWay": ExponentialOneWay, "ExponentialTwoWay": ExponentialTwoWay,
}

func hasTiers(law *Law) bool {
	return law == Bernoulli || law == Mixed || law == Exponential
}

// shape says what kind of points to draw.
type shape struct {
	points          int
	twoSided, tiers bool
	spread          float64 // of the parameters, in logarithms
}

func randomPoints(rng *rand.Rand, law *Law, s shape) (Points, []float64) {
	p := Points{Law: law}
	var t []float64
	for i := range s.points {
		p.Weight = append(p.Weight, float64(1+i%(s.points/2+1)%3))
		for _, kind := range law.Kinds {
			if kind == Odds {
				t = append(t, s.spread*(rng.Float64()-0.7))
			} else {
				t = append(t, -math.Exp(s.spread*(0.2-rng.Float64())))
			}
		}
		for range law.Given {
			p.Given = append(p.Given, s.spread*(rng.Float64()-0.7))
		}
		if s.tiers && hasTiers(law) {
			p.Tier = append(p.Tier, rng.Int32N(3)-1)
		}
	}
	if s.twoSided && !law.Mirrored {
		p.Split, p.Partner = s.points/2+1, slices.Repeat([]int32{-1}, s.points)
		for j := p.Split; j < s.points; j++ {
			p.Partner[j], p.Partner[j-p.Split] = int32(j-p.Split), int32(j)
		}
	}
	return p, t
}

// totals holds everything that Sums computes.
type totals struct {
	moments, means, product []float64
	logZ                    float64
}

func sumAll(ctx context.Context, tb testing.TB, s *Sums, t, step []float64, wide bool) totals {
	tb.Helper()
	all := totals{moments: make([]float64, s.Len()*s.Law.Moments()), means: make([]float64, len(t)), product: make([]float64, len(t))}
	s.t = t
	s.fill(wide || s.Tier != nil)
	must(tb, s.Moments(ctx, all.moments))
	must(tb, s.Product(ctx, step, all.product))
	for _, side := range s.sides {
		must(tb, s.exact(ctx, s.means(), side, all.means))
	}
	logZ, err := s.LogPartition(ctx)
	must(tb, err)
	all.logZ = logZ
	return all
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*math.Abs(want[i])+negligibleSum) {
			t.Errorf("%s[%d] = %v, want %v", what, i, got[i], want[i])
			return
		}
	}
}

func randomStep(rng *rand.Rand, n int) []float64 {
	step := make([]float64, n)
	for i := range step {
		step[i] = rng.Float64()
	}
	return step
}

func TestVectorKernelsMatchTheirTwins(t *testing.T) {
	if len(available) == 0 {
		t.Skip("there are no vector kernels in this build or on this processor")
	}
	for name, law := range laws {
		rng := rand.New(rand.NewPCG(1, 2))
		for n, s := range []shape{{2, false, false, 1}, {9, true, true, 30}, {23, false, true, 8}, {70, true, false, 20}, {31, false, false, 3}} {
			points, at := randomPoints(rng, law, s)
			if n == 4 && law.Kinds[0] != Rate {
				at[len(at)-1] = math.Inf(-1)
			}
			if n == 1 && law == Bernoulli {
				at[0], at[8] = 900, -905 // beyond the range of exp
			}
			step, sums := randomStep(rng, len(at)), New(points, 1e-9)
			for _, wide := range []bool{false, true} {
				sums.kernels = law.twins
				want := sumAll(t.Context(), t, sums, at, step, wide)
				for _, set := range available {
					sums.kernels = set.kernels[law]
					got, what := sumAll(t.Context(), t, sums, at, step, wide), fmt.Sprint(set.name, " ", name, s, wide)
					wantClose(t, what+" moments", got.moments, want.moments, 1e-12)
					wantClose(t, what+" means", got.means, want.means, 1e-12)
					wantClose(t, what+" product", got.product, want.product, 1e-9) // its terms have both signs
					wantClose(t, what+" log Z", []float64{got.logZ}, []float64{want.logZ}, 1e-12)
				}
			}
		}
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	const h = 1e-6
	for name, law := range laws {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, s := range []shape{{11, false, false, 2}, {12, true, true, 2}} {
			points, at := randomPoints(rng, law, s)
			sums, step, free := New(points, 1e-9), randomStep(rng, len(at)), len(law.Kinds)
			moved := func(by float64) totals {
				shifted := slices.Clone(at)
				for i := range shifted {
					shifted[i] += by * step[i]
				}
				return sumAll(t.Context(), t, sums, shifted, step, false)
			}
			here, ahead, behind := moved(0), moved(h), moved(-h)
			slope, change := 0.0, make([]float64, len(at))
			for i := range at {
				mean := i/free*law.Moments() + i%free
				slope += points.Weight[i/free] * here.means[i] * step[i]
				change[i] = (ahead.moments[mean] - behind.moments[mean]) / (2 * h)
			}
			wantClose(t, name+" Hessian product", here.product, change, 1e-6)
			wantClose(t, name+" slope", []float64{slope}, []float64{(ahead.logZ - behind.logZ) / (2 * h)}, 1e-7)
		}
	}
}

// outcomes lists the statistics of every state of a pair, with weights up to a limit.
func outcomes(law *Law) (list [][]float64) {
	const limit = 120
	switch law {
	case Bernoulli:
		return [][]float64{{0}, {1}}
	case Reciprocal:
		return [][]float64{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	}
	list = [][]float64{make([]float64, len(law.Kinds))}
	for w := 1.0; w < limit; w++ {
		switch law {
		case Geometric:
			list = append(list, []float64{w})
		case Mixed:
			list = append(list, []float64{1, w - 1})
		case Surplus:
			list = append(list, []float64{w, 0}, []float64{0, w})
		}
	}
	return list
}

func TestMomentsMatchEnumeration(t *testing.T) {
	for name, law := range laws {
		rng := rand.New(rand.NewPCG(5, 6))
		if law.Kinds[0] == Rate { // real weights cannot be listed
			continue
		}
		points, at := randomPoints(rng, law, shape{points: 2, spread: 1})
		points.Weight = []float64{1, 1}
		free, z := len(law.Kinds), 0.0
		want := make([]float64, law.Moments())
		for _, statistics := range outcomes(law) {
			logWeight := 0.0
			for c, statistic := range statistics {
				logWeight += statistic * (at[c] + at[free+law.mirror(c)])
			}
			z += math.Exp(logWeight)
			for a := range free {
				want[a] += math.Exp(logWeight) * statistics[a]
				for b := range a + 1 {
					want[free+a*(a+1)/2+b] += math.Exp(logWeight) * statistics[a] * statistics[b]
				}
			}
		}
		for a := range free {
			want[a] /= z
			for b := range a + 1 {
				want[free+a*(a+1)/2+b] = want[free+a*(a+1)/2+b]/z - want[a]*want[b]
			}
		}
		for _, wide := range []bool{false, true} {
			got := sumAll(t.Context(), t, New(points, 1e-9), at, at, wide)
			wantClose(t, name, append(got.moments[:len(want)], got.logZ), append(want, math.Log(z)), 1e-12)
		}
	}
}

// One hub has y > 1, and its pair with the next has 1 - y y' = 1e-12.
func TestPairAtTheEdgeOfTheDomain(t *testing.T) {
	at := []float64{1e-3, -1e-3 - 1e-12}
	s, moments := New(Points{Law: Geometric, Weight: []float64{1, 1}}, 1e-9), make([]float64, 4)
	s.Load(at, s.Slack(at))
	must(t, s.Moments(t.Context(), moments))
	mean := 1 / math.Expm1(-at[0]-at[1])
	wantClose(t, "moments", moments, []float64{mean, mean * (1 + mean), mean, mean * (1 + mean)}, 1e-14)
}

func TestSlackMatchesEveryPair(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for trial := range 300 {
		law := []*Law{Mixed, Surplus, Exponential}[trial%3]
		points, at := randomPoints(rng, law, shape{2 + 2*rng.IntN(5), trial%2 == 0, trial%5 > 1, 3})
		want, free := math.Inf(1), len(law.Kinds)
		for _, side := range points.Sides() {
			for i := side.Rows.Start; i < side.Rows.End; i++ {
				for j := side.Sources.Start; j < side.Sources.End; j++ {
					if points.PartnerOf(i) == j && points.Weight[j] == 1 || points.Tier != nil && points.Tier[i]+points.Tier[j] < 0 {
						continue
					}
					want = min(want, -at[(i+1)*free-1]-at[j*free+law.mirror(free-1)])
				}
			}
		}
		if got := New(points, 1e-9).Slack(at); got != want {
			t.Fatalf("%+v at %v: the slack is %v, want %v", points, at, got, want)
		}
	}
}

func TestSkeletonMatchesExactSums(t *testing.T) {
	rng, count := rand.New(rand.NewPCG(9, 10)), 2000
	if testing.Short() {
		count = 600
	}
	for name, law := range laws {
		points, at := randomPoints(rng, law, shape{count, true, law == Bernoulli, 3})
		s := New(points, 1e-12)
		want := sumAll(t.Context(), t, s, at, at, false)
		s.Load(at, s.Slack(at))
		cells, err := s.Cluster(t.Context(), at, 300, nil)
		must(t, err)
		skeleton, err := s.Skeleton(t.Context(), cells, 1e-9, 0)
		must(t, err)
		got := make([]float64, len(want.moments))
		must(t, skeleton.Moments(t.Context(), got))
		for i := 0; i < len(got); i += law.Moments() {
			wantClose(t, fmt.Sprint(name, i), got[i:], want.moments[i:i+len(law.Kinds)], 1e-7)
		}
		logZ, err := skeleton.LogPartition(t.Context())
		must(t, err)
		wantClose(t, name+" log Z", []float64{logZ}, []float64{want.logZ}, 1e-8)
	}
}

func TestSameBitsOnAnyNumberOfThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	points, at := randomPoints(rng, Geometric, shape{points: 3 * slabSources, spread: 5})
	s := New(points, 1e-9)
	s.Load(at, s.Slack(at))
	rows := make([]int32, blockRows+3)
	for i := range rows {
		rows[i] = int32(7 * i)
	}
	var first []float64
	for _, threads := range []int{1, 2, 8} {
		moments := make([]float64, 2*s.Len())
		must(t, s.MomentsOf(parallel.WithThreads(t.Context(), threads), rows, moments))
		if first == nil {
			first = moments
		}
		if !slices.Equal(moments, first) || moments[0] == 0 {
			t.Errorf("the sums differ on %d threads", threads)
		}
	}
}

// BenchmarkKernels reports the time for one pair.
func BenchmarkKernels(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(laws)) {
		law := laws[name]
		points, at := randomPoints(rand.New(rand.NewPCG(1, 1)), law, shape{points: 512, spread: 3})
		s, out := New(points, 1e-9), make([]float64, 512*law.Moments())
		s.t = at
		for _, set := range append([]instructionSet{{"Go", map[*Law]kernelSet{law: law.twins}}}, available...) {
			for _, form := range []string{"plain", "wide"} {
				b.Run(name+"/"+form+"/"+set.name, func(b *testing.B) {
					s.kernels = set.kernels[law]
					s.fill(form == "wide")
					for b.Loop() {
						must(b, s.Moments(b.Context(), out))
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/s.Pairs(), "ns/pair")
				})
			}
		}
	}
}
