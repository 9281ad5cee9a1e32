//go:build !linux

package link

import "golang.org/x/sys/unix"

const upClock = unix.CLOCK_MONOTONIC
