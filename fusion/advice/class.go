package advice

import "sensed/model"

// Class says how the local decision on a channel compares with the reference.
type Class uint8

// Only TrueIdle and FalseAlarm channels are offered.
const (
	TrueIdle Class = iota
	FalseAlarm
	Missed
	TrueBusy
	classCount
)

func (c Class) String() string {
	return [...]string{"true_idle", "false_alarm", "missed", "true_busy"}[c]
}

// classify labels points of (local, reference) busy rates with their Class.
func classify(labels []int, rates []model.Point) {
	centroids := [classCount]model.Point{TrueIdle: {0, 0}, FalseAlarm: {1, 0}, Missed: {0, 1}, TrueBusy: {1, 1}}
	model.KMeans(labels, rates, centroids[:])
}
