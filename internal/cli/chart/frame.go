package chart

import (
	"image/color"
	"math"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

// rule is the line of an axis.
var rule = draw.LineStyle{Color: color.Black, Width: 0.6}

// typesetter reads the font when the first chart is drawn.
var typesetter = sync.OnceValue(func() text.Handler {
	face, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err) // The font is compiled in.
	}
	return text.Plain{Fonts: font.NewCache(font.Collection{{Font: sans, Face: face}})}
})

func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: color.Black, Font: font.From(sans, size), XAlign: x, YAlign: y, Handler: typesetter()}
}

// frame is the area between two fitted axes.
type frame struct {
	draw.Canvas
	x, y Axis
}

// newFrame draws the axes, their labels and the grid into area.
func newFrame(area draw.Canvas, x, y Axis) frame {
	below, beside := textStyle(tickSize, draw.XCenter, draw.YTop), textStyle(tickSize, draw.XRight, draw.YCenter)
	widest := vg.Length(0)
	for _, t := range y.ticks() {
		widest = max(widest, beside.Width(t.label))
	}
	f := frame{draw.Crop(area, labelSize+widest+3*gap, 0, labelSize+tickSize+3*gap, 0), x, y}
	grid := func(t tick) draw.LineStyle {
		if t.label == "" {
			return draw.LineStyle{Color: color.Gray{240}, Width: 0.5}
		}
		return draw.LineStyle{Color: color.Gray{210}, Width: 0.5}
	}
	for _, t := range x.ticks() {
		at := f.at(t.value, y.Min)
		f.StrokeLine2(grid(t), at.X, f.Min.Y, at.X, f.Max.Y)
		f.FillText(below, vg.Point{X: at.X, Y: at.Y - gap}, t.label)
	}
	for _, t := range y.ticks() {
		at := f.at(x.Min, t.value)
		f.StrokeLine2(grid(t), f.Min.X, at.Y, f.Max.X, at.Y)
		f.FillText(beside, vg.Point{X: at.X - gap, Y: at.Y}, t.label)
	}
	f.StrokeLines(rule, []vg.Point{f.at(x.Min, y.Max), f.Min, f.at(x.Max, y.Min)})
	f.FillText(textStyle(labelSize, draw.XCenter, draw.YBottom), vg.Point{X: f.Center().X, Y: area.Min.Y}, x.Label)
	upright := textStyle(labelSize, draw.XCenter, draw.YTop)
	upright.Rotation = math.Pi / 2
	f.FillText(upright, vg.Point{X: area.Min.X, Y: f.Center().Y}, y.Label)
	return f
}

func (f frame) at(x, y float64) vg.Point {
	return vg.Point{X: f.X(f.x.fraction(x)), Y: f.Y(f.y.fraction(y))}
}

// within is like at, but stops at the edges.
func (f frame) within(x, y float64) vg.Point {
	return f.at(max(f.x.Min, min(x, f.x.Max)), max(f.y.Min, min(y, f.y.Max)))
}
