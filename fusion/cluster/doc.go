// Package cluster groups the stations that are near enough to hear the same calls, since only their hints add up.
//
// It takes each station's position and free channels as a Node. It returns Clusters with channels in common, each with
// a head that is picked by a pretrained ANFIS (adaptive neuro-fuzzy inference system).
package cluster
