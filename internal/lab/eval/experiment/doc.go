// Package experiment holds the measurements of `sensed eval`. Each takes a Config and returns tables and charts.
//
// Every scene is synthesised once and played to all the settings compared, so comparisons are paired. Apart from
// timings, the same Config gives the same figures on any number of cores.
package experiment
