// Package model holds sensed's learned models, their JSON files and the weights
// that ship with it. Each takes a vector of features and knows nothing of
// radios, so detection, fusion and training share one implementation.
//
// A Network gives one bounded logit, and a Classifier a probability for each
// class. A File names their features, so that weights trained on others are
// refused. ANFIS, FuzzyWeight and KMeans serve clustering and channel advice.
package model
