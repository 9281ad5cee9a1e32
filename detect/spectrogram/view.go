package spectrogram

// View is the mean spectrum over some slices, computed cell by cell on demand.
type View struct {
	Slices Slices
	// Looks is the number of independent noise powers in each bin.
	Looks float64

	gram *Spectrogram
	mean []float32
	// stamps marks the cells that are up to date.
	stamps []uint64
	stamp  uint64
}

// NewView returns a View that shows nothing yet.
func NewView(g *Spectrogram) *View {
	return &View{gram: g, mean: make([]float32, g.Bins), stamps: make([]uint64, g.Bins/CellBins), Slices: Slices{-1, -1}}
}

// Show chooses the slices.
func (v *View) Show(slices Slices) {
	if slices != v.Slices {
		v.Slices, v.Looks = slices, v.gram.Looks(slices)
		v.stamp++
	}
}

// At returns a bin's mean power over the floor.
func (v *View) At(bin int) float64 {
	if cell := bin / CellBins; v.stamps[cell] != v.stamp {
		v.fill(cell)
	}
	return float64(v.mean[bin])
}

func (v *View) fill(cell int) {
	v.stamps[cell] = v.stamp
	var sums [CellBins]float32
	for t := v.Slices.Lo; t <= v.Slices.Hi; t++ {
		for k, z := range (*[CellBins]float32)(v.gram.Row(t).Power[cell*CellBins:]) {
			sums[k] += z
		}
	}
	for k, sum := range sums {
		v.mean[cell*CellBins+k] = sum / float32(v.Slices.Len())
	}
}

// Over returns the mean over bins.
func (v *View) Over(bins Bins) float64 {
	sum := 0.0
	for k := bins.Lo; k <= bins.Hi; k++ {
		sum += v.At(k)
	}
	return sum / float64(bins.Len())
}
