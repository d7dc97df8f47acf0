package write

import "github.com/shaderopt/shaderopt/spirv/ir"

// A valueTable has a value for each ID. Values are large, and most of a module's IDs belong to code that a sweep
// has replaced. Those lie together, so the table is in pages, which are made only when they are used.
type valueTable struct {
	pages []*valuePage // nil for those that are not in use
	made  []*valuePage // all that there are; the first used of them are in use
	used  int
}

const pageSize = 128

type valuePage [pageSize]value

// reset makes all values zero.
func (t *valueTable) reset(m *ir.Module) {
	t.pages, t.used = t.pages[:0], 0
	t.fit(m)
}

// fit makes room for the IDs that are new since reset.
func (t *valueTable) fit(m *ir.Module) {
	for len(t.pages)*pageSize < m.Len() {
		t.pages = append(t.pages, nil)
	}
}

func (t *valueTable) at(v ir.ID) *value {
	page := t.pages[v/pageSize]
	if page == nil {
		page = t.open(v)
	}
	return &page[v%pageSize]
}

// open gives v a page of zeros.
func (t *valueTable) open(v ir.ID) *valuePage {
	if t.used == len(t.made) {
		t.made = append(t.made, new(valuePage))
	}
	page := t.made[t.used]
	*page = valuePage{}
	t.pages[v/pageSize] = page
	t.used++
	return page
}
