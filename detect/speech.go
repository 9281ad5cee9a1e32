package detect

import "sync"

// SpeechLog remembers which channels have carried speech. A long bare carrier
// stays a call there. The zero value is ready, and it is safe for concurrent use.
type SpeechLog struct{ channels sync.Map }

// Add notes speech on the channel that is centred on frequencyHz.
func (l *SpeechLog) Add(frequencyHz float64) { l.channels.Store(frequencyHz, struct{}{}) }

// Has reports whether the channel that is centred on frequencyHz has carried speech.
func (l *SpeechLog) Has(frequencyHz float64) bool {
	_, found := l.channels.Load(frequencyHz)
	return found
}
