package chart

import (
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Chart is a set of lines over two axes.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Series is one line. Its place in the chart picks its style.
type Series struct {
	Name   string
	Points []Point
	// Plain leaves out the markers, for a formula or a dense trace.
	Plain bool
}

// Point is left out if an axis cannot show it: NaN, infinite, or not above zero on a log axis.
type Point struct {
	X, Y float64
	// XBar and YBar are error bars. One that leaves its axis is cut there.
	XBar, YBar Bar
}

// Bar runs from Low to High. The zero value is no bar.
type Bar struct{ Low, High float64 }

// Format is an image format, named by its file extension.
type Format string

const (
	PNG Format = "png"
	SVG Format = "svg"
)

const (
	pngDPI = 144
	// Lengths are in points.
	width, height                  = 560, 320
	margin, gap, sampleWidth       = 10, 5, 32
	titleSize, labelSize, tickSize = 12, 10, 9
)

// colours are Okabe and Ito's, without the yellow that fades on white.
var colours = []color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{0, 0, 0, 255}, {230, 159, 0, 255}, {86, 180, 233, 255},
}

var dashes = [][]vg.Length{
	nil, {6, 3}, {1.5, 2.5}, {7, 2, 1.5, 2}, {12, 3}, {3, 3}, {7, 2, 1.5, 2, 1.5, 2}, {3, 6}, {12, 2, 4, 2},
}

var markers = []draw.GlyphDrawer{
	draw.CircleGlyph{}, draw.SquareGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{},
	draw.RingGlyph{}, draw.BoxGlyph{}, draw.TriangleGlyph{}, draw.PlusGlyph{},
}

func (c Chart) Write(w io.Writer, format Format) error {
	var canvas vg.CanvasWriterTo
	switch format {
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	case SVG:
		canvas = vgsvg.New(width, height)
	default:
		return fmt.Errorf("a chart cannot be drawn as %q: use png or svg", format)
	}
	c.draw(draw.New(canvas))
	_, err := canvas.WriteTo(w)
	return err
}

func (c Chart) draw(page draw.Canvas) {
	var lines []line
	var xs, ys []float64
	legendWidth := vg.Length(0)
	for i, s := range c.Series {
		l := c.newLine(i, s)
		for _, p := range l.points {
			xs, ys = append(xs, p.XBar.around(p.X)...), append(ys, p.YBar.around(p.Y)...)
		}
		lines, legendWidth = append(lines, l), max(legendWidth, sampleWidth+gap+textStyle(labelSize, 0, 0).Width(s.Name))
	}
	x, y := c.X.fit(xs), c.Y.fit(ys)

	page.SetColor(color.White)
	page.Fill(page.Rectangle.Path())
	page = draw.Crop(page, margin, -margin, margin, -margin)
	page.FillText(textStyle(titleSize, draw.XCenter, draw.YTop), vg.Point{X: page.Center().X, Y: page.Max.Y}, c.Title)
	// The legend stands beside the plot, where it hides no line.
	f := newFrame(draw.Crop(page, 0, -min(legendWidth, width/3)-margin, 0, -titleSize-margin), x, y)
	for i, l := range lines {
		l.draw(f)
		at := vg.Point{X: f.Max.X + margin, Y: f.Max.Y - (labelSize+gap)*(vg.Length(i)+0.5)}
		page.StrokeLine2(l.style, at.X, at.Y, at.X+sampleWidth, at.Y)
		page.DrawGlyph(l.marker, vg.Point{X: at.X + sampleWidth/2, Y: at.Y})
		page.FillText(textStyle(labelSize, draw.XLeft, draw.YCenter), vg.Point{X: at.X + sampleWidth + gap, Y: at.Y}, c.Series[i].Name)
	}
}

func (b Bar) drawn() bool { return b != Bar{} && !math.IsNaN(b.Low) && !math.IsNaN(b.High) }

func (b Bar) around(v float64) []float64 {
	if !b.drawn() {
		return []float64{v}
	}
	return []float64{v, b.Low, b.High}
}

// line is a Series as it is drawn.
type line struct {
	points []Point
	style  draw.LineStyle
	marker draw.GlyphStyle
}

func (c Chart) newLine(i int, s Series) line {
	colour := colours[i%len(colours)]
	l := line{
		points: slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !c.X.shows(p.X) || !c.Y.shows(p.Y) }),
		style:  draw.LineStyle{Color: colour, Width: 1.3, Dashes: dashes[i%len(dashes)]},
	}
	if !s.Plain {
		l.marker = draw.GlyphStyle{Color: colour, Radius: 2.3, Shape: markers[i%len(markers)]}
	}
	return l
}

func (l line) draw(f frame) {
	thin := draw.LineStyle{Color: l.style.Color, Width: 0.5}
	var path []vg.Point
	for _, p := range l.points {
		here := f.at(p.X, p.Y)
		path = append(path, here)
		if !f.Contains(here) {
			continue
		}
		if p.XBar.drawn() {
			f.StrokeLines(thin, []vg.Point{f.within(p.XBar.Low, p.Y), f.within(p.XBar.High, p.Y)})
		}
		if p.YBar.drawn() {
			f.StrokeLines(thin, []vg.Point{f.within(p.X, p.YBar.Low), f.within(p.X, p.YBar.High)})
		}
		f.DrawGlyph(l.marker, here)
	}
	f.StrokeLines(l.style, f.ClipLinesXY(path)...)
}
