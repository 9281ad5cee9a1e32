package station

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
)

func TestAStuckPipelineDoesNotRespond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var jammed atomic.Bool
		r := start(t, Config{Speed: 1}, scene(t, 20))
		r.onEvent.Store(new(func(event.Event) {
			for jammed.Load() {
				time.Sleep(time.Second)
			}
		}))
		defer r.stop()
		for _, jam := range []bool{false, true, false} {
			jammed.Store(jam)
			time.Sleep(2 * time.Second)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if r.Responds(ctx) == jam {
				t.Errorf("it responds %v while jammed is %[1]v", jam)
			}
			cancel()
		}
	})
}
