// Package track is detection's last stage: it turns verdicts on signals into
// transmissions, artefacts and each channel's time. It is the only place that
// changes a Track, by this state machine:
//
//	             likely a call              proved, or ends as a call
//	Candidate ──────────────────▶ Provisional ──────────────────────▶ Call
//	    │                          ▲       │
//	    │ explained, or      speech│       │ explained, unlikely, or bare for 20 s:
//	    │ unlikely                 │       │ its start is withdrawn
//	    └────────────────────▶ Artefact ◀──┘
//
// A Provisional track has had its start reported, and its channel is busy, but
// none of its time is counted until the verdict. A Call stays one until its
// carrier drops, through any pause. An Artefact becomes part of the background,
// and is listened to again now and then, since a silent broadcast looks like a spur.
//
// Artefacts that have gone are remembered for a while, since interference comes
// back to the same place at the same strength.
//
// A channel carries one transmission at a time. The carriers of an
// offset-carrier network share one, and any other second carrier marks it blocked.
package track
