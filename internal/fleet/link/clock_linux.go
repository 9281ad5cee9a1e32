package link

import "golang.org/x/sys/unix"

// upClock goes on while the machine sleeps.
const upClock = unix.CLOCK_BOOTTIME
