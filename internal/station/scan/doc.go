// Package scan makes the decisions that flow back from detection to the radio. From noise levels, calls
// and samples, it chooses the gain, the hops, the order of visits and the time to discard after a retune.
// It touches no radio and no clock, so a scene gives the same decisions at any speed.
package scan
