package spectrogram

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"slices"
)

// series writes the files of one source. It remembers nothing about them, since other processes may evict any.
type series struct {
	dir  Dir
	name string
	// claim makes room on the disk for a write, or says why there is none.
	claim func(bytes int64) error
}

// openFile returns a tier's open file, or else the one to make.
func (s *series) openFile(tier int) (_ file, exists bool, err error) {
	// A number's low bits are random, so that a record never takes a later file for the evicted one that it was folded from.
	const randomBits = 16
	files, _, err := s.dir.list()
	var last uint64
	for _, f := range files {
		if last = max(last, f.number); f.series == s.name && f.tier == tier && f.open() {
			return f, true, nil
		}
	}
	return file{series: s.name, tier: tier, number: (last>>randomBits+1)<<randomBits | rand.Uint64N(1<<randomBits)}, false, err
}

// append adds a record to a tier, unless it is there from before a crash.
func (s *series) append(tier int, id uint64, b *recordBuilder) error {
	stored := b.bytes(id)
	if err := s.claim(int64(len(stored))); err != nil {
		return err
	}
	f, exists, err := s.openFile(tier)
	if err == nil && !exists {
		err = os.MkdirAll(s.dir.seriesPath(s.name), 0o700)
	}
	if err != nil {
		return err
	}
	to, err := s.dir.open(f, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer to.Close()
	if to.has(id) {
		return nil
	}
	if to.size > to.end {
		// A torn record would otherwise seem whole once others follow it.
		if err := to.Truncate(to.end); err != nil {
			return err
		}
	}
	if _, err = to.WriteAt(stored, to.end); err == nil {
		err = to.Sync()
	}
	if err != nil {
		_ = to.Truncate(to.end) // The next append tries again.
	}
	return err
}

// foldFull folds each open file that is full or, with all, each that there is.
func (s *series) foldFull(all bool) error {
	files, _, err := s.dir.list()
	if err != nil {
		return err
	}
	grown := false
	for tier := range tiers {
		if !grown && !slices.ContainsFunc(files, func(f file) bool { return f.series == s.name && f.tier == tier && f.open() }) {
			continue
		}
		least := tiers[tier].records
		if all {
			least = 0
		}
		if grown, err = s.fold(tier, least); err != nil {
			return err
		}
	}
	return nil
}

// fold adds a tier's open file to the next tier and seals it, if it has the least number of records.
func (s *series) fold(tier, leastRecords int) (done bool, err error) {
	f, exists, err := s.openFile(tier)
	if !exists {
		return false, err
	}
	from, err := s.dir.open(f, os.O_RDONLY)
	if err != nil {
		return false, unlessGone(err)
	}
	defer from.Close()
	if len(from.records) < leastRecords {
		return false, nil
	}
	tiles, sealed := from.tiles(), f
	if sealed.sealed = boundsOf(tiles); len(tiles) == 0 {
		return false, unlessGone(os.Remove(s.dir.path(f)))
	}
	if tier < coarsest {
		if err := s.append(tier+1, f.number, coarsen(tiles, tier+1)); err != nil {
			return false, err
		}
	}
	return true, unlessGone(os.Rename(s.dir.path(f), s.dir.path(sealed)))
}

// coarsen merges tiles into those of a coarser tier. What cannot be read is left out.
func coarsen(tiles []*tile, tier int) *recordBuilder {
	var b recordBuilder
	for _, parts := range neighbours(tiles, tier) {
		all := boundsOf(parts)
		t := &tile{header: header{Layout: parts[0].Layout.folded(tier), SinceMS: all.sinceMS, UntilMS: all.untilMS}}
		g := t.grid()
		for reduce := range Peak + 1 {
			_, _ = g.merge(context.Background(), parts, reduce, func(number int, density, observedMS []float32) error {
				t.add(reduce, row{uint16(number), uint32(slices.Max(observedMS) + 0.5)}, density, 1)
				return nil
			}) // Only the context or the function could fail.
		}
		b.add(t)
	}
	return &b
}

// neighbours groups the tiles that can share one in a tier. A long gap parts them, so that a tile's bounds say where it has rows.
func neighbours(tiles []*tile, tier int) (groups [][]*tile) {
	const gapRows = 30
	stepMS := tiers[tier].stepMS
	latest := map[layout]int{}
	for _, t := range slices.SortedFunc(slices.Values(tiles), bySince) {
		l := t.Layout.folded(tier)
		if i, found := latest[l]; found {
			if all := boundsOf(groups[i]); t.SinceMS-all.untilMS <= gapRows*stepMS && t.UntilMS-all.sinceMS <= (mostRows-2)*stepMS {
				groups[i] = append(groups[i], t)
				continue
			}
		}
		latest[l], groups = len(groups), append(groups, []*tile{t})
	}
	return groups
}

func bySince(a, b *tile) int { return cmp.Compare(a.SinceMS, b.SinceMS) }
