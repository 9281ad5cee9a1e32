// Package chart draws series of points as a line chart, in PNG or SVG. Series differ in colour, dash
// and marker at once, so they stay apart in grey and to colour-blind readers. It also draws a grid of values as a waterfall.
//
// It uses gonum/plot's canvases but not its root package, which parses twelve
// fonts in every process that links it, the daemon included.
package chart
