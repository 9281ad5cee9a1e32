// Package cluster groups the stations whose weak evidence is worth pooling.
//
// In go Nodes: each station's place, and the channels that are free there. Out
// come Clusters of near stations with channels in common, each with a head that
// a pretrained ANFIS picks.
package cluster
