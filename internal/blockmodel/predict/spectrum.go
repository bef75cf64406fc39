package predict

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/graphodds/graphodds/internal/blockmodel/predict/net"
	"github.com/graphodds/graphodds/internal/graph"
)

type spectrum struct {
	Vectors []net.Row
	Values  net.Row
	Degrees []float32
}

func newSpectrum(g *graph.Graph, random *rand.Rand) spectrum {
	n := g.NodeCount
	tau := float32(len(g.Out.Neighbors))/float32(n)/2 + 0.1
	scale := make([]float32, n)
	s := spectrum{Degrees: make([]float32, n)}
	x, y := make([]net.Row, n), make([]net.Row, n)
	for i := range n {
		s.Degrees[i] = float32(g.Out.Degree(i))
		scale[i] = float32(1 / math.Sqrt(float64(s.Degrees[i]+tau)))
		for u := range net.Width {
			x[i][u] = float32(random.NormFloat64())
		}
	}
	multiply := func() {
		for i := range n {
			var sum net.Row
			for _, j := range g.Out.Row(i) {
				f := [1]float32{scale[i] * scale[j]}
				net.Combine(&sum, x[j:j+1], f[:], 0)
			}
			y[i] = sum
		}
	}
	// rotate diagonalises x' other.
	rotate := func(other []net.Row, normalise bool) (values net.Row) {
		gram := mat.NewSymDense(net.Width, nil)
		col := make([]float32, n)
		for u := range net.Width {
			var sum net.Row
			for i := range col {
				col[i] = x[i][u]
			}
			net.Combine(&sum, other, col, 1)
			for v := u; v < net.Width; v++ {
				gram.SetSym(u, v, float64(sum[v]))
			}
		}
		var eig mat.EigenSym
		eig.Factorize(gram, true)
		var vectors mat.Dense
		eig.VectorsTo(&vectors)
		ev := eig.Values(nil)
		turn := make([]net.Row, net.Width)
		for u := range net.Width {
			values[u] = float32(ev[u])
			f := 1.0
			if normalise {
				if f = 0; ev[u] > 1e-6*ev[net.Width-1] {
					f = 1 / math.Sqrt(ev[u])
				}
			}
			for v := range net.Width {
				turn[v][u] = float32(f * vectors.At(v, u))
			}
		}
		for i := range x {
			var sum net.Row
			net.Combine(&sum, turn, x[i][:], 1)
			x[i] = sum
		}
		return values
	}
	for range 5 {
		for range 3 {
			multiply()
			x, y = y, x
		}
		rotate(x, true)
	}
	multiply()
	s.Values = rotate(y, false)
	s.Vectors = x
	return s
}

func (s *spectrum) describe(p Pair, row []float32) {
	a, b := &s.Vectors[p.Source], &s.Vectors[p.Target]
	top := s.Values[net.Width-1]
	var one, two, far, aa, bb, fa, fb, five float32
	for u, l := range &s.Values {
		l /= top
		ab := a[u] * b[u]
		one += l * ab
		two += l * l * ab
		five += l * l * l * l * l * ab
		aa += l * l * a[u] * a[u]
		bb += l * l * b[u] * b[u]
		w := l * l * l * l / (1.1 - l)
		far += w * ab
		fa += w * a[u] * a[u]
		fb += w * b[u] * b[u]
	}
	norm := float32(1 / math.Sqrt(float64(aa*bb)+1e-20))
	n := float32(len(s.Vectors))
	row[0], row[1] = one*norm, two*norm
	row[2] = far / float32(math.Sqrt(float64(fa*fb)+1e-20))
	row[3] = float32(math.Asinh(float64(one * n)))
	row[4] = float32(math.Asinh(float64(five * n * 3)))
	row[5] = float32(math.Asinh(float64(far * n)))
}
