//go:build eval

package train

import (
	"testing"

	"sensed/model/optimise"
)

func TestEveryOptimiserLearns(t *testing.T) {
	for _, name := range optimise.Names() {
		checkLearns(t, name)
	}
}
