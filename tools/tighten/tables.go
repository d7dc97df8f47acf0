package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	firstFunctionNumber = 0x1000 // the linker numbers functions from here
	wordBytes           = 8
	offsetBytes         = 4
	absent              = ^uint32(0) // the offset of data that a function lacks
)

var little = binary.LittleEndian

// tables are the runtime's description of each function.
type tables struct {
	*layout
	memory      []byte
	moduleData  int
	records     []record
	firstRecord uint32 // its offset; the index comes before it
	// oldPCs has, for each renumbered function, the old value of each of its PCs.
	oldPCs map[int][]int
}

// findTables finds the tables' header by its magic number, and then the moduledata that points at it.
func findTables(memory []byte, l *layout) (*tables, error) {
	const instructionBytes = 1
	header := bytes.Index(memory, append(little.AppendUint32(nil, l.headerMagic), 0, 0, instructionBytes, wordBytes))
	if header < 0 {
		return nil, errors.New("the module has no table of functions")
	}
	names := header + int(little.Uint64(memory[header+l.headerNames:]))
	t := &tables{layout: l, memory: memory, oldPCs: map[int][]int{}}
	for t.word(l.moduleHeader) != header || t.word(l.moduleNames) != names {
		t.moduleData += wordBytes
		if t.moduleData+l.moduleFuncData >= len(memory) {
			return nil, errors.New("nothing in the module points at its table of functions")
		}
	}
	// The index ends with an entry that has no record.
	for i := range t.length(l.moduleIndex) - 1 {
		offset := t.indexEntry(i).get(l.indexRecord)
		t.records = append(t.records, memory[t.word(l.moduleRecords)+int(offset):])
	}
	t.firstRecord = t.indexEntry(0).get(l.indexRecord)
	return t, nil
}

func (t *tables) indexEntry(i int) record { return t.memory[t.word(t.moduleIndex)+i*t.indexSize:] }

// pointerMapTable is the offset of the PC table that chooses a function's pointer map, or 0.
func (t *tables) pointerMapTable(r record) uint32 {
	if int(r.get(t.recordPCTableCount)) <= t.stackMapTable {
		return 0
	}
	return r.get(t.recordSize + offsetBytes*t.stackMapTable)
}

// word, length and slice read a field of the moduledata.
func (t *tables) word(field int) int     { return int(little.Uint64(t.memory[t.moduleData+field:])) }
func (t *tables) length(field int) int   { return t.word(field + wordBytes) }
func (t *tables) slice(field int) []byte { return t.memory[t.word(field):][:t.length(field)] }

// marks is the address of a byte for each function, which says whether it waits. They take the second half of the table of names,
// which shrink empties.
func (t *tables) marks() int { return t.word(t.moduleNames) + t.length(t.moduleNames)/2 }

// recordOf is the index of the record of a function's body.
func (t *tables) recordOf(body int) (index int, found bool) {
	return slices.BinarySearchFunc(t.records, firstFunctionNumber+body-t.word(t.moduleText), func(r record, entry int) int {
		return int(r.get(t.recordEntry)) - entry
	})
}

// canRenumber reports whether the only PCs of a function that the runtime ever sees are return addresses.
// That fails for assembly and around defers.
func (t *tables) canRenumber(body int) bool {
	index, found := t.recordOf(body)
	return found && t.records[index].get(t.recordDeferReturn) == 0 && t.records[index][t.recordFlags]&t.assemblyFlag == 0
}

// renumber makes a function's PCs consecutive, which shortens its dispatches and tables: Go gives a PC to every block
// and inlined call. A function that waits is never resumed, so its calls share a PC if they have the same pointer map.
func (t *tables) renumber(f *flow, body int) {
	if !t.canRenumber(body) {
		return
	}
	index, _ := t.recordOf(body)
	order := cmp.Compare[int]
	if f.waits {
		order = t.frameOrder(t.records[index])
	}
	var addresses []*int64
	old := []int{0}
	for i := range f.code {
		// A frame of 8 bytes that gets a constant looks the same, but for the constant.
		if startsWith(f.code[i:], pushReturn...) && f.code[i+returnAddressIndex].n>>pcBits == int64(firstFunctionNumber+body) {
			address := &f.code[i+returnAddressIndex].n
			addresses = append(addresses, address)
			old = append(old, int(*address&pcMask))
		}
	}
	slices.SortStableFunc(old, order)
	old = slices.CompactFunc(old, func(a, b int) bool { return order(a, b) == 0 })
	for _, address := range addresses {
		pc, _ := slices.BinarySearchFunc(old, int(*address&pcMask), order)
		*address = *address&^pcMask | int64(pc)
	}
	t.oldPCs[index] = old
	if f.waits {
		return
	}
	resumeAt := make([]int, len(old))
	for pc, was := range old {
		resumeAt[pc] = clamped(f.resumeAt, was)
	}
	f.resumeAt = resumeAt
}

// frameOrder sorts a function's return addresses by what the runtime learns from them. The entry, PC 0, stands alone.
func (t *tables) frameOrder(r record) func(a, b int) int {
	table := func(offset uint32) []int {
		if values := decodePCTable(t.slice(t.modulePCTables), offset); values != nil {
			return values
		}
		return []int{0}
	}
	sizes, pointerMaps := table(r.get(t.recordFrameSizes)), table(t.pointerMapTable(r))
	return func(a, b int) int {
		if a == 0 || b == 0 {
			return a - b
		}
		return cmp.Or(clamped(sizes, a)-clamped(sizes, b), clamped(pointerMaps, a-1)-clamped(pointerMaps, b-1))
	}
}

// clamped indexes a table whose last entry stands for all later ones.
func clamped(table []int, i int) int { return table[min(i, len(table)-1)] }

// A record describes one function. Its fields are known by their offsets.
type record []byte

func (r record) get(field int) uint32        { return little.Uint32(r[field:]) }
func (r record) set(field int, value uint32) { little.PutUint32(r[field:], value) }

// decodePCTable returns a value for each PC. The table is pairs of a change in value, from -1, and the
// number of PCs that have it, up to a change of zero.
func decodePCTable(tables []byte, offset uint32) (values []int) {
	r, value := reader(tables[offset:]), -1
	for first := true; offset != 0; first = false {
		change, n := binary.Varint(r)
		r.take(n)
		if change == 0 && !first {
			break
		}
		value += int(change)
		values = append(values, slices.Repeat([]int{value}, r.unsigned())...)
	}
	return values
}

func encodePCTable(values []int) (table []byte) {
	if values == nil {
		return nil
	}
	for last := -1; len(values) > 0; {
		run := 1
		for run < len(values) && values[run] == values[0] {
			run++
		}
		table = appendUnsigned(binary.AppendVarint(table, int64(values[0]-last)), run)
		last, values = values[0], values[run:]
	}
	return append(table, 0)
}
