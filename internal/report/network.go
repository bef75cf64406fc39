package report

import (
	"cmp"
	"image/color"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/graphodds/graphodds/sdk"
)

// These bound the size of a drawing of a network.
const maxDrawnLinks, maxDrawnNodes, maxDrawnLabels = 1500, 400, 60

// network is a small graph to draw.
type network struct {
	nodes []vertex
	links []segment
}

type vertex struct {
	label  string
	second bool
	degree int
	at     complex128
}

type segment struct {
	source, target int
	lighter        bool
}

// newNetwork takes links in order, for as long as there is room for their nodes.
func newNetwork(links []*sdk.TestedLink, bipartite bool) *network {
	n, index := &network{}, map[vertex]int{}
	node := func(v vertex) int {
		i, known := index[v]
		if !known {
			i, index[v], n.nodes = len(n.nodes), len(n.nodes), append(n.nodes, v)
		}
		n.nodes[i].degree++
		return i
	}
	for _, l := range links {
		if len(n.nodes) < maxDrawnNodes {
			n.links = append(n.links, segment{node(vertex{label: l.GetSource()}), node(vertex{label: l.GetTarget(), second: bipartite}), l.GetLighter()})
		}
	}
	return n
}

// arrange places the nodes by the forces of Fruchterman and Reingold (1991): at a distance d,
// linked nodes attract by d² and all repel by 1/d. A pull to the centre holds the components together.
func (n *network) arrange() {
	const steps, goldenAngle, pull = 300, 2.399963229728653, 0.5
	for i := range n.nodes {
		n.nodes[i].at = cmplx.Rect(math.Sqrt(float64(i)+0.5), goldenAngle*float64(i))
	}
	forces := make([]complex128, len(n.nodes))
	for step := range steps {
		for i, v := range n.nodes {
			forces[i] = -pull * v.at
			for j, other := range n.nodes[:i] {
				d := v.at - other.at
				push := d * complex(1/(real(d)*real(d)+imag(d)*imag(d)+1e-4), 0)
				forces[i], forces[j] = forces[i]+push, forces[j]-push
			}
		}
		for _, l := range n.links {
			// Dividing by the degree keeps dense groups from collapsing.
			d := n.nodes[l.source].at - n.nodes[l.target].at
			d *= complex(cmplx.Abs(d)/float64(min(n.nodes[l.source].degree, n.nodes[l.target].degree)), 0)
			forces[l.source], forces[l.target] = forces[l.source]-d, forces[l.target]+d
		}
		longest := 0.3 * math.Sqrt(float64(len(n.nodes))) * math.Pow(1-float64(step)/steps, 3)
		for i, force := range forces {
			n.nodes[i].at += force * complex(longest/max(cmplx.Abs(force), 1), 0)
		}
	}
}

func (n *network) draw() *chart {
	c := newChart("", "")
	if len(n.links) == 0 {
		return c
	}
	c.square = true
	n.arrange()
	c.add(n)
	if slices.ContainsFunc(n.links, func(l segment) bool { return l.lighter }) {
		c.legend("heavier than expected", ink)
		c.legend("lighter, or missing", orange)
	}
	return c
}

// DataRange leaves a margin for the labels.
func (n *network) DataRange() (left, right, bottom, top float64) {
	points := make(plotter.XYs, len(n.nodes))
	for i, v := range n.nodes {
		points[i] = plotter.XY{X: real(v.at), Y: imag(v.at)}
	}
	left, right, bottom, top = plotter.XYRange(points)
	margin := 0.06 * max(right-left, top-bottom)
	return left - margin, right + margin, bottom - margin, top + margin
}

// Plot draws the links and the nodes, and labels the largest nodes where there is room.
func (n *network) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	point := func(v vertex) vg.Point { return vg.Point{X: x(real(v.at)), Y: y(imag(v.at))} }
	radius := func(v vertex) vg.Length { return vg.Length(1.4 + 0.35*math.Sqrt(float64(min(v.degree, 150)))) }
	for _, l := range n.links {
		style := draw.LineStyle{Color: translucent(ink, 0x58), Width: 0.5}
		if l.lighter {
			style.Color = translucent(orange, 0x90)
		}
		canvas.StrokeLines(style, []vg.Point{point(n.nodes[l.source]), point(n.nodes[l.target])})
	}
	for _, v := range n.nodes {
		style := draw.GlyphStyle{Color: blue, Radius: radius(v), Shape: draw.CircleGlyph{}}
		if v.second {
			style.Color = palette[2]
		}
		canvas.DrawGlyph(style, point(v))
	}
	style := p.X.Tick.Label
	style.Font, style.Color, style.XAlign, style.YAlign = font.From(style.Font, 7), color.Black, draw.XCenter, draw.YBottom
	var taken []vg.Rectangle
	for _, v := range slices.SortedStableFunc(slices.Values(n.nodes), func(a, b vertex) int { return cmp.Compare(b.degree, a.degree) }) {
		label, at := oneLine(v.label, 24), point(v).Add(vg.Point{Y: radius(v)})
		box := style.Rectangle(label).Add(at)
		overlaps := func(other vg.Rectangle) bool {
			return box.Min.X < other.Max.X && other.Min.X < box.Max.X && box.Min.Y < other.Max.Y && other.Min.Y < box.Max.Y
		}
		if len(taken) < maxDrawnLabels && canvas.Contains(box.Min) && canvas.Contains(box.Max) && !slices.ContainsFunc(taken, overlaps) {
			canvas.FillText(style, at, label)
			taken = append(taken, box)
		}
	}
}
