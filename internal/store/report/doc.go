// Package report works out occupancy, after ITU-R SM.1880. It reads a history's minutes, and gives
// figures for each channel and for the band, as values or as one self-contained HTML page.
package report
