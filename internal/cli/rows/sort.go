package rows

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
)

// runLength is how many values a Sorter keeps in memory.
const runLength = 8192

// Sorter puts any number of values in order. What does not fit in memory goes
// to a temporary file in sorted runs, so T must suit encoding/json. Unlike gob,
// that tells a pointer to zero from nil.
type Sorter[T any] struct {
	compare func(a, b T) int
	held    []T
	file    *os.File
	// ends holds the offset after each run in the file.
	ends []int64
}

// NewSorter returns an empty Sorter. The caller closes it.
func NewSorter[T any](compare func(a, b T) int) *Sorter[T] { return &Sorter[T]{compare: compare} }

func (s *Sorter[T]) Add(v T) error {
	if s.held = append(s.held, v); len(s.held) < runLength {
		return nil
	}
	return s.spill()
}

func (s *Sorter[T]) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "sensed-sort-"); err != nil {
			return spillError(err)
		}
		// Without a name, the file goes when the process does.
		if err := os.Remove(s.file.Name()); err != nil {
			return spillError(err)
		}
	}
	slices.SortFunc(s.held, s.compare)
	run := json.NewEncoder(s.file)
	for _, v := range s.held {
		if err := run.Encode(v); err != nil {
			return spillError(err)
		}
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return spillError(err)
	}
	s.ends, s.held = append(s.ends, end), s.held[:0]
	return nil
}

func spillError(err error) error {
	return fmt.Errorf("cannot sort the rows: %w: set TMPDIR to a writable directory with free space", err)
}

// Each gives every value to use, in order.
func (s *Sorter[T]) Each(use func(T) error) error {
	type head struct {
		value T
		rest  *json.Decoder
	}
	// heads holds the next value of each run, in order.
	var heads []head
	advance := func(run *json.Decoder) error {
		next := head{rest: run}
		if err := run.Decode(&next.value); err == io.EOF {
			return nil
		} else if err != nil {
			return spillError(err)
		}
		i, _ := slices.BinarySearchFunc(heads, next, func(a, b head) int { return s.compare(a.value, b.value) })
		heads = slices.Insert(heads, i, next)
		return nil
	}
	var start int64
	for _, end := range s.ends {
		if err := advance(json.NewDecoder(io.NewSectionReader(s.file, start, end-start))); err != nil {
			return err
		}
		start = end
	}
	slices.SortFunc(s.held, s.compare)
	for held := s.held; len(held)+len(heads) > 0; {
		var v T
		if len(heads) == 0 || len(held) > 0 && s.compare(held[0], heads[0].value) < 0 {
			v, held = held[0], held[1:]
		} else {
			first := heads[0]
			v, heads = first.value, slices.Delete(heads, 0, 1)
			if err := advance(first.rest); err != nil {
				return err
			}
		}
		if err := use(v); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the temporary file.
func (s *Sorter[T]) Close() {
	if s.file != nil {
		s.file.Close()
	}
}
