package carve

import (
	"cmp"
	"os"
	"slices"
)

// The first byte of a b-tree page gives its kind.
const indexInterior, indexLeaf, tableLeaf = 2, 10, 13

// file is a database as its log has left it.
type file struct {
	*os.File
	wal
	pageBytes int
}

// Records passes entry the values of each entry of any index, and then row each row of any table, roughly in the order of
// their IDs. Values are nil, int64, float64, string or []byte. Deleted records are left out.
//
// Closing a file drops the process's locks on it, so SQLite must not have it open in this process.
func Records(path string, pageBytes int, entry func(values []any), row func(id int64, values []any) error) error {
	main, err := os.Open(path)
	if err != nil {
		return err
	}
	defer main.Close()
	stat, err := main.Stat()
	if err != nil {
		return err
	}
	log, _ := os.ReadFile(path + "-wal") // There may be none, or it may be readable only in part.
	f := &file{main, parseWAL(log, pageBytes), pageBytes}
	f.count = cmp.Or(f.count, uint32(stat.Size()/int64(pageBytes)))

	type leaf struct {
		number uint32
		id     int64
	}
	var leaves []leaf
	for _, number := range f.pagesInUse() {
		switch page := f.page(number); page[0] {
		case tableLeaf:
			if cells, _ := f.cells(page); len(cells) > 0 {
				leaves = append(leaves, leaf{number, cells[len(cells)/2].id})
			}
		case indexInterior, indexLeaf:
			if cells, whole := f.cells(page); whole {
				for _, c := range cells {
					entry(c.values)
				}
			}
		}
	}
	slices.SortFunc(leaves, func(a, b leaf) int { return cmp.Compare(a.id, b.id) })
	for _, l := range leaves {
		cells, _ := f.cells(f.page(l.number))
		for _, c := range cells {
			if err := row(c.id, c.values); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *file) page(number uint32) []byte {
	if page := f.pages[number]; page != nil {
		return page
	}
	return f.unlogged(number)
}

// unlogged returns a page as it was before the log, or zeros if it is missing or lies on a bad sector.
func (f *file) unlogged(number uint32) []byte {
	page := make([]byte, f.pageBytes)
	if _, err := f.ReadAt(page, (int64(number)-1)*int64(f.pageBytes)); err != nil {
		clear(page)
	}
	return page
}

// pagesInUse leaves out the free pages, which still hold deleted records. The pointer map says
// which they are. Where that is damaged, the free list does, whose trunk pages are found by their shape.
func (f *file) pagesInUse() (numbers []uint32) {
	const entryBytes, root, free, child = 5, 1, 2, 5
	var pointerMap, unloggedMap []byte
	mapped, listed := map[uint32]bool{}, map[uint32]bool{}
	for number := uint32(2); number <= f.count; number++ {
		page, i := f.page(number), int(number-2)%(f.pageBytes/entryBytes+1)
		if i == 0 {
			pointerMap, unloggedMap = page, f.unlogged(number)
			continue
		}
		at := (i - 1) * entryBytes
		switch kind, parent := pointerMap[at], be32(pointerMap[at+1:]); {
		case f.pages[number] == nil && unloggedMap[at] == free && be32(unloggedMap[at+1:]) == 0:
			// If the page has been used since, the log has lost that.
			listed[number] = true
		case kind == root && parent == 0, kind == child && parent > 0 && parent <= f.count:
			mapped[number] = true
		case kind == free && parent == 0:
			listed[number] = true
		}
		for _, other := range f.freeLeaves(page) {
			listed[other] = true
		}
		numbers = append(numbers, number)
	}
	return slices.DeleteFunc(numbers, func(number uint32) bool { return listed[number] && !mapped[number] })
}

// freeLeaves returns the pages that a trunk of the free list names, or nil for any other page.
func (f *file) freeLeaves(page []byte) (numbers []uint32) {
	next, n := be32(page), be32(page[4:])
	if next > f.count || n > uint32(len(page)/4-2) {
		return nil
	}
	for i := range n {
		if numbers = append(numbers, be32(page[8+4*i:])); numbers[i] > f.count {
			return nil
		}
	}
	return numbers
}
