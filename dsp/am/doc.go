// Package am turns one signal's narrowband IQ into sound.
//
// Detection is synchronous. The carrier c is the signal z, moved to zero frequency and smoothed over about 20 ms, and
// the sound is Re((z − c)·c̄)/|c|². The smoothing looks both ways, so there is no loop to lock and the first syllable
// is as good as the rest. Dividing by the carrier is the level control: the sound is the depth of modulation, whatever
// the call's strength and however it fades.
//
// The two sidebands of AM mirror each other, so a line on one side alone is another emitter's. Such whistles are
// notched out before detection, on their own side only. A tone that was transmitted is left alone.
package am
