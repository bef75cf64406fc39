package report

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The colours are Okabe and Ito's, which colour-blind readers can tell apart.
var (
	blue    = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	orange  = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}
	palette = []color.NRGBA{blue, orange, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}}

	ink   = color.NRGBA{0x5b, 0x67, 0x75, 0xff}
	grey  = color.NRGBA{0xa9, 0xb2, 0xbd, 0xff}
	faint = color.NRGBA{0xe6, 0xea, 0xee, 0xff}
)

func translucent(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

const (
	chartWidth, chartHeight vg.Length = 370, 230
	// maxLinePoints and maxDots bound the size of a chart.
	maxLinePoints = 300
	maxDots       = 1200
)

// chart is a plot that leaves out the points which its axes cannot show.
type chart struct {
	Legend []legendEntry

	plot       *plot.Plot
	logX, logY bool
	wide, low  bool
	// square charts have no axes.
	square bool
	// categories, if any, label the whole numbers of the x axis.
	categories []string
	// icons, if any, are drawn under the categories.
	icons []*triadIcon
	// plainX leaves the thousands of the x axis ungrouped, as in years.
	plainX bool
	drawn  bool
}

type legendEntry struct{ Name, Color string }

func newChart(x, y string) *chart {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
		axis.Tick.Label.Font = font.From(axis.Label.TextStyle.Font, 9)
		axis.Label.TextStyle.Color, axis.Tick.Label.Color = ink, ink
		axis.Color, axis.Tick.Color = grey, grey
		axis.Padding, axis.Label.Padding, axis.Tick.Length = 0, 4, 3
	}
	return &chart{plot: p}
}

func (c *chart) empty() bool { return !c.drawn }

func (c *chart) legend(name string, shade color.NRGBA) {
	c.Legend = append(c.Legend, legendEntry{name, fmt.Sprintf("#%02x%02x%02x%02x", shade.R, shade.G, shade.B, shade.A)})
}

// isDrawable rules out NaN, and values so large that the range of an axis could overflow.
func isDrawable(value float64) bool { return math.Abs(value) < 1e300 }

func (c *chart) visible(points plotter.XYs) plotter.XYs {
	hidden := func(value float64, log bool) bool { return !isDrawable(value) || log && value < 1e-300 }
	return slices.DeleteFunc(slices.Clone(points), func(p plotter.XY) bool { return hidden(p.X, c.logX) || hidden(p.Y, c.logY) })
}

func (c *chart) add(p plot.Plotter) {
	if !c.drawn && !c.square {
		line := draw.LineStyle{Color: faint, Width: 0.6}
		c.plot.Add(&plotter.Grid{Horizontal: line})
	}
	c.plot.Add(p)
	c.drawn = true
}

func (c *chart) line(points plotter.XYs, shade color.NRGBA, width vg.Length) {
	points = c.visible(points)
	if count := len(points); count > maxLinePoints {
		for i := range maxLinePoints {
			points[i] = points[i*(count-1)/(maxLinePoints-1)]
		}
		points = points[:maxLinePoints]
	}
	if len(points) > 0 {
		c.add(&plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: shade, Width: width}})
	}
}

func (c *chart) dots(points plotter.XYs, shade color.NRGBA) {
	if points = c.thin(c.visible(points)); len(points) > 0 {
		c.add(&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: shade, Radius: 2.2, Shape: draw.CircleGlyph{}}})
	}
}

// thin keeps one point in each cell of a grid, the finest that leaves few enough. No outlier is lost.
func (c *chart) thin(points plotter.XYs) plotter.XYs {
	left, right, bottom, top := plotter.XYRange(points)
	cell := func(value, low, high float64, log bool, cells int) int {
		if log {
			value, low, high = math.Log(value), math.Log(low), math.Log(high)
		}
		if high == low {
			return 0
		}
		return int((value - low) / (high - low) * float64(cells))
	}
	for cells := 256; ; cells = cells * 3 / 4 {
		taken := make([]bool, (cells+1)*(cells+1))
		points = slices.DeleteFunc(points, func(p plotter.XY) bool {
			i := cell(p.X, left, right, c.logX, cells)*(cells+1) + cell(p.Y, bottom, top, c.logY, cells)
			was := taken[i]
			taken[i] = true
			return was
		})
		if len(points) <= maxDots {
			return points
		}
	}
}

// band fills the area between two lines.
func (c *chart) band(low, high plotter.XYs, shade color.NRGBA) {
	outline := c.visible(high)
	slices.Reverse(outline)
	if outline = append(outline, c.visible(low)...); len(outline) > 2 {
		c.add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: shade})
	}
}

// box fills a rectangle.
func (c *chart) box(left, right, bottom, top float64, shade color.NRGBA) {
	c.band(plotter.XYs{{X: left, Y: bottom}, {X: right, Y: bottom}}, plotter.XYs{{X: left, Y: top}, {X: right, Y: top}}, shade)
}

// SVG draws the chart. It is safe to embed, since vgsvg escapes all text.
func (c *chart) SVG() (template.HTML, error) {
	width, height := chartWidth, chartHeight
	if c.low {
		height = 0.68 * chartHeight
	}
	switch {
	case c.square:
		height = width
		c.plot.HideAxes()
	case c.wide:
		width = 2*chartWidth + 40
		fallthrough
	default:
		frame(&c.plot.X, c.logX)
		frame(&c.plot.Y, c.logY)
	}
	if c.plainX {
		ticks := linearTicks(c.plot.X.Min, c.plot.X.Max)
		for i := range ticks {
			ticks[i].Label = strings.ReplaceAll(ticks[i].Label, ",", "")
		}
		c.plot.X.Tick.Marker = plot.ConstantTicks(ticks)
	}
	if c.categories != nil {
		var ticks plot.ConstantTicks
		for i, name := range c.categories {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
		}
		c.plot.X.Tick.Marker, c.plot.X.Min, c.plot.X.Max = ticks, -0.6, float64(len(ticks))-0.4
	}
	var below vg.Length
	if c.icons != nil {
		below = iconSize + 4
	}
	canvas := vgsvg.New(width, height+below)
	area := draw.Crop(draw.New(canvas), 1, -2, 2+below, -2)
	c.plot.Draw(area)
	data := c.plot.DataCanvas(area)
	for i, icon := range c.icons {
		icon.draw(area, vg.Point{X: data.X(c.plot.X.Norm(float64(i))), Y: iconSize/2 + 1})
	}
	return svgElement(canvas)
}

func svgElement(canvas *vgsvg.Canvas) (template.HTML, error) {
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", err
	}
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil
}

// frame leaves a margin around the data, and sets the ticks.
func frame(axis *plot.Axis, log bool) {
	if log {
		margin := math.Exp(max(0.04*(math.Log(axis.Max)-math.Log(axis.Min)), 0.1))
		axis.Min, axis.Max = max(axis.Min/margin, 1e-305), min(axis.Max*margin, 1e305)
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
		return
	}
	margin := 0.04 * (axis.Max - axis.Min)
	if margin <= 1e-9*math.Abs(axis.Max) || margin < 1e-300 {
		margin = max(0.05*math.Abs(axis.Max), 0.5)
	}
	axis.Min, axis.Max, axis.Tick.Marker = axis.Min-margin, axis.Max+margin, plot.TickerFunc(linearTicks)
}

// linearTicks marks up to seven multiples of 1, 2 or 5 times a power of ten.
func linearTicks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 7 {
			step *= factor
		}
	}
	// Ticks that are close together for their size, such as dates like 20240131, need more digits to differ.
	digits := max(6, int(math.Floor(math.Log10(max(-low, high)))-math.Floor(math.Log10(step)))+1)
	for k := math.Ceil(low / step); k*step <= high; k++ {
		label := fmt.Sprintf("%.*g", digits, k*step)
		if k == 0 || step >= 1 && max(-low, high) < 1e7 {
			label = number(k * step)
		}
		ticks = append(ticks, plot.Tick{Value: k * step, Label: label})
	}
	return ticks
}

// logTicks marks up to seven powers of ten, or if there are few their doubles and halves too.
func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high) - math.Log10(low)
	if decades < 0.8 {
		return linearTicks(low, high)
	}
	stride, factors := math.Ceil(decades/7), []float64{1}
	if decades < 2.6 {
		factors = []float64{1, 2, 5}
	}
	for power := stride * math.Floor(math.Log10(low)/stride); power <= math.Log10(high); power += stride {
		for _, factor := range factors {
			value, label := factor*math.Pow(10, power), fmt.Sprintf("%ge%d", factor, int(power))
			if low > 1e-4 && high < 1e7 || power == 0 {
				label = number(value)
			}
			if value >= low && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: label})
			}
		}
	}
	return ticks
}
