// Package occupancy estimates the share of time that a channel is busy, from a hopping radio's visits to it.
//
// It takes a channel's tallies in order, and gives sums that add up over any period, and an estimate
// from them. Each visit also stands for the unseen time nearest to it. Otherwise a scheduler that
// returns to busy channels would inflate their occupancy. Of the gap after it, a visit gets no more than
// half of the usual gap: a hold lengthens the gap after a busy visit, which must not add to its weight.
package occupancy
