// Package occupancy estimates the share of time that a channel is busy, from a hopping radio's visits to it.
//
// It takes a channel's tallies in order, and gives sums that add up over any period, and an estimate
// from them. Each visit also stands for the unseen time since the one before, so its weight is settled
// before its result is known. A scheduler that returns to busy channels would otherwise inflate their
// occupancy, and so would a hold, which lengthens the gap after a busy visit.
package occupancy
