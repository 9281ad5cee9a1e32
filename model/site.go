package model

// Site says which of a user's recordings a model was trained on, and what that changed.
type Site struct {
	Recordings []Recording `json:"recordings"`
	// HeldOut and TrainedOn are the two parts of the recordings. Simulated is ordinary sites that were not trained on.
	HeldOut   Comparison `json:"held_out"`
	TrainedOn Comparison `json:"trained_on"`
	Simulated Comparison `json:"simulated"`
}

// Part is one of a Site's comparisons, with its name for the user.
type Part struct {
	Name string
	Comparison
}

// Parts lists the comparisons.
func (s *Site) Parts() []Part {
	return []Part{{"your data, held out", s.HeldOut}, {"your data, trained on", s.TrainedOn}, {"simulated sites", s.Simulated}}
}

// Recording names a recording without its folder, so that the same training gives the same bytes anywhere.
type Recording struct {
	Name string `json:"name"`
	// SHA256 is the hash of the file that holds its samples, and AnnotationsSHA256 that of its annotations as they were read.
	SHA256            string `json:"sha256"`
	AnnotationsSHA256 string `json:"annotations_sha256"`
	Simulated         bool   `json:"simulated"`
	// HeldOutS holds the start and end of each stretch that was not trained on.
	HeldOutS [][2]float64 `json:"held_out_s"`
}

// Comparison sets the shipped model's mistakes beside this one's, on the same samples.
type Comparison struct {
	Seconds float64 `json:"seconds"`
	Calls   int     `json:"calls"`
	// Lost counts the calls that the shipped model finds and this one does not.
	Lost   int      `json:"lost"`
	Before Mistakes `json:"before"`
	After  Mistakes `json:"after"`
}

// Mistakes counts the calls with no report, the reports of no call, and the calls reported as another kind.
type Mistakes struct {
	Missed     int `json:"missed"`
	Phantoms   int `json:"phantoms"`
	WrongKinds int `json:"wrong_kinds"`
}
