// Package fusion joins what stations hear into one picture.
//
// In go the Reports that a Reporter gathers at each station. A Combiner matches
// the calls in them, pools their hints, aligns their clocks and judges the
// stations. Out come fused calls, whose times are in Unix seconds, and each
// channel's time. It never sees IQ, and has no goroutines or clocks.
package fusion
