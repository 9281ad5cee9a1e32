// Package classify is detection's fifth stage: it says what a signal is.
//
// It answers two questions. Noise asks how often noise alone would give a
// finding's evidence. Theory gives that tail, which is far too rare to train
// on, and a small network corrects it by what else the finding shows. The answer
// is set against the user's budget of false alarms.
//
// Judge then takes the measurements of a signal that is not noise, with those of
// its neighbours, and gives a Verdict: the chance that it is a call, which kind
// of call, and otherwise which kind of interference. A pretrained network gives
// it. A chance that is near neither 0 nor 1 means wait, and the signal is judged
// again when more of it has been heard.
//
// The classical detectors have no such network. To them, whatever passes the
// threshold is a call, if it was seen to come up or is heard to be modulated.
package classify
