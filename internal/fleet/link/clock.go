package link

import (
	"hash/fnv"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Reading is what a machine's two clocks said at one moment.
type Reading struct {
	// Boot names the machine's present boot, and is never 0. UpS counts from that, and never steps.
	Boot uint64
	UpS  float64
	// BootS is the Unix time of the boot according to the wall clock, so it steps with that.
	BootS float64
}

// ReadClock reads this machine's clocks.
func ReadClock() Reading {
	var up unix.Timespec
	_ = unix.ClockGettime(upClock, &up) // It fails only for a clock that the system lacks.
	upS := float64(up.Nano()) / 1e9
	return Reading{boot(), upS, float64(time.Now().UnixMicro())/1e6 - upS}
}

// Where the system does not name its boot, each process counts as one.
var boot = sync.OnceValue(func() uint64 {
	name, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return rand.Uint64N(1<<48) + 1
	}
	hash := fnv.New64a()
	hash.Write(name)
	return hash.Sum64()>>16 + 1
})
