// Package eval scores detection against known truth. It matches reported events to true ones, turns the counts into
// shares and rates with 95% intervals, and gives the textbook energy detector to compare them with.
package eval
