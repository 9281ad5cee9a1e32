package model

import (
	"encoding/json"
	"fmt"
	"math"
)

// An ANFIS has two memberships for each input, and a rule for each way to choose among them.
const (
	ANFISInputs = 4
	anfisRules  = 1 << ANFISInputs
)

// ANFIS is Jang's adaptive neuro-fuzzy inference system (1993), for inputs from 0 to 1.
type ANFIS struct {
	Premises [ANFISInputs][2]Gaussian `json:"premises"`
	// Consequents holds each rule's weights, then its constant. Bit i of a rule's place picks input i's membership.
	Consequents [anfisRules][ANFISInputs + 1]float64 `json:"consequents"`
}

// Gaussian is a membership function.
type Gaussian struct {
	Center float64 `json:"center"`
	Sigma  float64 `json:"sigma"`
}

// Output is the mean of the rules' linear functions, weighted by their strengths.
func (a *ANFIS) Output(x [ANFISInputs]float64) (sum float64) {
	for r, strength := range a.strengths(x) {
		p := &a.Consequents[r]
		sum += strength * (p[0]*x[0] + p[1]*x[1] + p[2]*x[2] + p[3]*x[3] + p[4])
	}
	return sum
}

// strengths returns the rules' normalised firing strengths. Normalising each input's pair gives the same result, and
// cannot divide by zero.
func (a *ANFIS) strengths(x [ANFISInputs]float64) (s [anfisRules]float64) {
	s[0] = 1
	for i, pair := range a.Premises {
		u, v := (x[i]-pair[0].Center)/pair[0].Sigma, (x[i]-pair[1].Center)/pair[1].Sigma
		first := 1 / (1 + math.Exp((u*u-v*v)/2))
		for r := range 1 << i {
			s[r], s[r|1<<i] = s[r]*first, s[r]*(1-first)
		}
	}
	return s
}

// ANFISFile is a tuned ANFIS, with what is needed to make it again.
type ANFISFile struct {
	ANFIS       ANFIS   `json:"anfis"`
	Optimiser   string  `json:"optimiser"`
	Seed        uint64  `json:"seed"`
	Evaluations int     `json:"evaluations"`
	Examples    int     `json:"examples"`
	RMSE        float64 `json:"rmse"`
	HeldOutRMSE float64 `json:"held_out_rmse"`
}

// EmbeddedANFIS returns the shipped ANFIS that rates cluster heads.
func EmbeddedANFIS() *ANFISFile {
	var f ANFISFile
	data, err := weights.ReadFile("weights/anfis-pswo.json")
	if err == nil {
		err = json.Unmarshal(data, &f)
	}
	if err != nil {
		panic(fmt.Sprintf("this build's ANFIS is damaged: %v", err))
	}
	return &f
}

// Save writes the file in one step. After an error, what was at path is intact.
func (f *ANFISFile) Save(path string) error {
	data, err := json.MarshalIndent(f, "", " ")
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return write(path, data)
}
