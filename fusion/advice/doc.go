// Package advice says which free channel is best to use.
//
// It takes a board's updates, and the secondary users that register. It gives a channel with its backups, and a Handoff
// when one in use turns busy. A Service does that work on its own goroutine and in stream time, so it never holds up a
// live radio, and a recording gives the same advice at any speed.
//
// Its Adviser excludes what must not be offered, sorts the rest into classes by K-means, ranks them by a fuzzy weight
// (Velmurugan et al. 2023), and probes the best by median elimination (Even-Dar et al. 2006). A Search chooses how many
// to probe. Probing is listening: nothing is transmitted.
package advice
