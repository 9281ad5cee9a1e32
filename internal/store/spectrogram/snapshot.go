package spectrogram

import (
	"os"
	"strings"
)

// snapshot is the files as one reader finds them. It keeps open those that it has looked into, so a writer may rename or evict them.
type snapshot struct {
	dir    Dir
	files  []file
	exists map[fileID]bool
	held   map[fileID]*opened
	// unwritten are a daemon's batches, which belong to the series own.
	unwritten []record
	own       string
	// unreadable counts the series that could not be listed.
	unreadable int
	// err is the first failure to open a file.
	err error
}

// snapshot hides the series that are unfinished. If own is one, it stands in for the earlier result of its recording.
func (d Dir) snapshot(own string, unwritten []record) *snapshot {
	s := &snapshot{dir: d, exists: map[fileID]bool{}, held: map[fileID]*opened{}, unwritten: unwritten, own: own}
	var all []file
	all, s.unreadable, s.err = d.list()
	for _, f := range all {
		if f.series == own || !strings.HasSuffix(f.series, unfinished) && f.series+unfinished != own {
			s.files, s.exists[f.id()] = append(s.files, f), true
		}
	}
	return s
}

func (s *snapshot) close() {
	for _, f := range s.held {
		f.Close()
	}
}

func (s *snapshot) contents(f file) *contents {
	if s.held[f.id()] == nil {
		held, err := s.dir.open(f, os.O_RDONLY)
		if err != nil {
			if s.err == nil {
				s.err = err
			}
			return &contents{}
		}
		s.held[f.id()] = held
	}
	return &s.held[f.id()].contents
}

// bounds returns those of everything.
func (s *snapshot) bounds() (all bounds) {
	for _, f := range s.files {
		if all = all.join(f.sealed); f.open() {
			all = all.join(boundsOf(s.contents(f).tiles()))
		}
	}
	for _, r := range s.unwritten {
		all = all.join(boundsOf(r.tiles))
	}
	return all
}

// selection is the tiles that show a part of the spectrogram at one tier.
type selection struct {
	tiles []*tile
	cells int64
	// evicted says that the next finer tier has lost some of that part.
	evicted bool
	// skipped counts the damaged stretches in their files.
	skipped int
}

// choose goes from the coarsest tier towards the finest that is wanted, while the next holds all of a part, and in
// no more than mostCells. Zero allows any number.
func (s *snapshot) choose(part bounds, finest int, mostCells int64) selection {
	chosen := s.at(coarsest, part)
	for tier := coarsest - 1; tier >= finest && !chosen.evicted; tier-- {
		finer := s.at(tier, part)
		// What is not yet folded is read at every tier, so a coarser one may save nothing.
		if mostCells > 0 && finer.cells > max(mostCells, 2*chosen.cells) {
			break
		}
		chosen = finer
	}
	return chosen
}

// at selects a tier's tiles, and the finer ones that have not been folded into it yet.
func (s *snapshot) at(tier int, part bounds) (found selection) {
	take := func(r record) (any bool) {
		for _, t := range r.tiles {
			if t.bounds().overlaps(part) {
				found.tiles, found.cells, any = append(found.tiles, t), found.cells+int64(t.Planes[Mean].Rows)*int64(t.Layout.Bins), true
			}
		}
		return any
	}
	// Between a fold and the sealing that follows it, or a write and its leaving the queue, the same rows are in two places.
	seen := map[fileID]bool{}
	for from := tier; from >= 0; from-- {
		for _, f := range s.files {
			if f.tier != from || seen[f.id()] || !f.open() && (from < tier || !f.sealed.overlaps(part)) {
				continue
			}
			c := s.contents(f)
			found.skipped += c.skipped
			if held := s.held[f.id()]; held != nil && !f.open() && c.end < held.size {
				found.skipped++
			}
			for _, r := range c.records {
				source := fileID{f.series, r.id}
				if seen[source] = true; take(r) && from == tier && !s.exists[source] {
					found.evicted = true
				}
			}
		}
	}
	for _, r := range s.unwritten {
		if !seen[fileID{s.own, r.id}] {
			take(r)
		}
	}
	return found
}
