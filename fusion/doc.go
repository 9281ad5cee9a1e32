// Package fusion combines what several stations hear, to find calls that none finds alone and to outvote faulty ones.
//
// A Reporter at each station gathers its calls and its hints (peaks too weak to declare) into Reports. A Combiner
// matches the calls, adds up the hints, aligns the stations' clocks and judges their health. It returns fused calls,
// on the time scale of the reports, and each channel's busy and observed time. A report may come at any age: the Combiner then
// revises the calls that it touches. It never sees IQ, and has no goroutines or clocks.
package fusion
