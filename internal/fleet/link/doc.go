// Package link is what stations and hubs agree on: names, NATS subjects, credentials and the message.
//
// Reports are encoded as compact bytes, for slow links, and checked against bounds when decoded.
// They are split into parts of 5 MHz, each with its own subject, so that hubs can share the band.
package link
