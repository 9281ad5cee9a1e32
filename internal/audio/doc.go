// Package audio lets people listen to calls as they happen. It stores nothing, and does nothing while nobody listens.
//
// Each radio has an Input. On the radio's goroutine, it takes the narrowband IQ of every signal on a wanted channel from
// the frames that detection has already made, and keeps the last second or two of it as an excerpt. That begins when
// the signal is found, so the first syllable is there by the time that it is declared a call.
//
// A Listener chooses among the excerpts of calls, and demodulates on its own goroutine. Nothing is queued for it: one
// that stops reading costs nothing, and goes on from the present when it comes back.
package audio
