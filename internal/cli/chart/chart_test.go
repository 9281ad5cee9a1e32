package chart

import (
	"bytes"
	"encoding/xml"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"
)

func render(t *testing.T, c Chart, format Format) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := c.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return &out
}

func svgTexts(t *testing.T, c Chart) []string {
	t.Helper()
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(render(t, c, SVG).Bytes(), &svg); err != nil {
		t.Fatal(err)
	}
	return svg.Texts
}

func TestTextStaysText(t *testing.T) {
	const name = `<script>a & "b"</script>`
	texts := svgTexts(t, Chart{Title: "title", Series: []Series{{Name: name, Points: []Point{{X: 1, Y: 2}}}}})
	if !slices.Contains(texts, name) || !slices.Contains(texts, "title") {
		t.Errorf("the texts are %q", texts)
	}
}

func TestLogAxisShowsWhatItCan(t *testing.T) {
	points := []Point{{X: 0, Y: 1}, {X: 0.01, Y: 1, XBar: Bar{0, 0.1}}, {X: 1e9, Y: math.NaN()}, {X: 1000, Y: 1, YBar: Bar{math.NaN(), math.Inf(1)}}}
	texts := strings.Join(svgTexts(t, Chart{X: Axis{Log: true}, Series: []Series{{Points: points}}}), " ")
	if !strings.Contains(texts, "0.01 0.1 1 10 100 1000 ") || strings.Contains(texts, "10000") {
		t.Errorf("the texts are %q", texts)
	}
	for _, points := range [][]Point{nil, {{X: 3, Y: 3}}, {{X: -1}}} {
		c := Chart{X: Axis{Log: true}, Y: Axis{Log: true}, Series: []Series{{Points: points}}}
		if svg := render(t, c, SVG).String(); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
			t.Errorf("%v gives coordinates that are not finite", points)
		}
	}
}

func TestPNGPlacesItsLines(t *testing.T) {
	level := func(y float64) Series { return Series{Points: []Point{{X: 0, Y: y}, {X: 1, Y: y}}} }
	img, err := png.Decode(render(t, Chart{Y: Axis{Min: 0, Max: 1}, Series: []Series{level(0.9), level(0.1), level(2)}}, PNG))
	if err != nil {
		t.Fatal(err)
	}
	// Only the left half is searched, away from the legend.
	size := img.Bounds().Size()
	top := func(want color.RGBA) int {
		for y := range size.Y {
			for x := size.X / 3; x < size.X/2; x++ {
				if color.RGBAModel.Convert(img.At(x, y)) == want {
					return y
				}
			}
		}
		return -1
	}
	if high, low, beyond := top(colours[0]), top(colours[1]), top(colours[2]); high < 0 || high > size.Y/4 || low < size.Y*2/3 || beyond >= 0 {
		t.Errorf("the lines lie in rows %d, %d and %d of %d", high, low, beyond, size.Y)
	}
}
