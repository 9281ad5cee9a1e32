package dsp

import "sensed/dsp/fft"

// MostParts is the most workers that one slice can keep busy.
const MostParts = 8

// Crew runs tasks side by side. Workers are numbered from 0, and each does one task at a time.
type Crew interface {
	Size() int
	Run(tasks int, do func(worker, task int))
}

// parts splits a job's frames into runs that are summed apart and then
// together. The split never depends on the crew, so neither does any result.
type parts struct {
	job     *fft.Job
	batches []fft.Batch
	count   int
	// sums holds a spectrum for each part.
	sums []float32
	crew Crew
	do   func(worker, part int)
}

func newParts(batch fft.Batch, job *fft.Job) *parts {
	// Handing over a part costs about as much as a transform of this many points.
	const leastPoints = 24 << 10
	frames, bins := len(job.Frames), len(job.Sum)
	count := max(1, min(frames*bins/leastPoints, MostParts))
	p := &parts{job: job, batches: []fft.Batch{batch}, count: count, sums: make([]float32, count*bins)}
	p.do = func(worker, part int) {
		p.batches[worker].RunPart(job, part*frames/count, (part+1)*frames/count, p.sums[part*bins:][:bins])
	}
	return p
}

// Share lets a crew transform the Slicer's frames. Results stay the same, bit for bit.
func (s *Slicer) Share(crew Crew) {
	p := s.parts
	for p.crew = crew; len(p.batches) < crew.Size(); {
		p.batches = append(p.batches, p.batches[0].Clone())
	}
}

func (p *parts) run() {
	if p.crew != nil {
		p.crew.Run(p.count, p.do)
	} else {
		for part := range p.count {
			p.do(0, part)
		}
	}
	p.batches[0].Gather(p.job, p.sums)
}
