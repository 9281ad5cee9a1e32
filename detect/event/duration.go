package event

import "time"

// Duration converts the seconds in which events give their times.
func Duration(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
