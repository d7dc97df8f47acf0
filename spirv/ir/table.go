package ir

// A Table attaches a T to some of a module's Insts. It belongs to one pass or analysis, which keeps it from one
// module to the next. All entries start as the zero T.
//
// Each entry records the epoch in which it was set, and only those of the present epoch count. So Clear takes
// constant time, and a pass may clear a table for each function or loop of a large module.
type Table[T any] struct {
	entries []tableEntry[T]
	epoch   uint32
}

type tableEntry[T any] struct {
	epoch uint32
	value T
}

// Clear forgets all entries, and makes room for those of a module.
func (t *Table[T]) Clear(m *Module) {
	t.epoch++
	if t.epoch == 0 || len(t.entries) < len(m.insts) {
		t.entries, t.epoch = make([]tableEntry[T], cap(m.insts)), 1
	}
}

// Get is v's entry.
func (t *Table[T]) Get(v ID) (value T) {
	if int(v) < len(t.entries) && t.entries[v].epoch == t.epoch {
		value = t.entries[v].value
	}
	return value
}

// Set changes v's entry. v may have been made since Clear.
func (t *Table[T]) Set(v ID, value T) {
	for int(v) >= len(t.entries) {
		t.entries = append(t.entries, tableEntry[T]{})
	}
	t.entries[v] = tableEntry[T]{t.epoch, value}
}

// At is v's entry, for changing it in place. The pointer lasts until the next call of At or Set.
func (t *Table[T]) At(v ID) *T {
	for int(v) >= len(t.entries) {
		t.entries = append(t.entries, tableEntry[T]{})
	}
	entry := &t.entries[v]
	if entry.epoch != t.epoch {
		*entry = tableEntry[T]{epoch: t.epoch}
	}
	return &entry.value
}

// Fit returns a plain slice with at least one entry for each ID, for a user that fills all that it reads.
// It keeps the entries that were there, and new ones are zero. Pass table[:0] for one that is all zero.
func Fit[T any](m *Module, table []T) []T {
	old := len(table)
	if old >= len(m.insts) {
		return table
	}
	if cap(table) < len(m.insts) {
		table = withRoom(table, cap(m.insts))
	}
	table = table[:len(m.insts)]
	clear(table[old:])
	return table
}
