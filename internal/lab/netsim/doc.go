// Package netsim simulates a cognitive radio network of about a hundred nodes, as channels and packets, not signals.
// From a seed and a clustering scheme or channel-selection policy, it gives lifetimes, delays and delivery rates. It
// also makes the examples that train the hub's ANFIS.
package netsim
