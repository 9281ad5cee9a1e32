package front

import (
	"math/cmplx"
	"testing"
)

func TestTheOffsetForgetsACarrierThatProvesToBeFM(t *testing.T) {
	const offset, carrier = 1 + 2i, 100
	var d DC
	for range 20 {
		d.follow(offset, Nothing)
	}
	for range 3 {
		d.follow(offset+carrier, Beside)
	}
	if got := d.follow(offset+carrier, Across); cmplx.Abs(got-offset) > 1e-9 {
		t.Errorf("the offset is %v, want %v", got, offset)
	}
}
