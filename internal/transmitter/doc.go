// Package transmitter tells each channel's ground transmitter from its aircraft, and follows that transmitter's health.
//
// A Tracker stands between a station's updates and whatever observes them. It sets the Sender of each call that ends,
// and about once a second of the stream adds an event.Health. It works in three steps:
//
//   - A roster groups a channel's calls into voices, by carrier and level. The ground is the voice that stays while
//     its partners come and go. A broadcast needs no roster.
//   - A record holds the ground's usual figures, and notes when it has left them.
//   - The radio's other ground transmitters are witnesses: what they all share is the receiver's doing.
//
// Carriers are compared as the radio measures them. The frequency calibration is no use for that, since aircraft move
// its estimate by more than a ground transmitter wanders.
package transmitter
