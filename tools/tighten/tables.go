package main

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
)

// The layout of the runtime's function tables: see runtime/symtab.go and type _func in runtime2.go.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	// In moduledata, counted in words. Each table is a slice.
	moduleNames, moduleUnits, moduleFiles, modulePCTables, moduleFuncs, moduleIndex = 1, 4, 7, 10, 13, 16
	moduleBuckets, moduleMinPC, moduleText, moduleFuncData                          = 19, 20, 22, 40

	// In _func, counted in 32-bit fields. Then come the offsets of its PC tables and of its data.
	funcEntry, funcName, funcArgs, funcDeferReturn, funcSP, funcPCTables, funcFlags, funcFields = 0, 1, 2, 3, 4, 7, 10, 11

	firstFunctionNumber = 0x1000
	flagAssembly        = 4 << 8
	unknownArgs         = 1 << 31
	stackMapTable       = 1
	absent              = ^uint32(0)
)

// The kinds of a function's data that only stack traces read: inlining, arguments, their liveness.
var traceData = []int{3, 5, 6}

var little = binary.LittleEndian

// tables are the runtime's description of each function.
type tables struct {
	memory     []byte
	moduleData int
	records    []record
	// oldPCs has, for each renumbered function, the old value of each of its PCs.
	oldPCs map[int][]int
}

func findTables(memory []byte) *tables {
	header := bytes.Index(memory, []byte(tableMagic))
	names := header + int(little.Uint64(memory[header+32:]))
	start := little.AppendUint64(little.AppendUint64(nil, uint64(header)), uint64(names))
	t := &tables{memory: memory, moduleData: bytes.Index(memory, start), oldPCs: map[int][]int{}}
	for i := range t.word(moduleIndex+1) - 1 {
		offset := little.Uint32(memory[t.word(moduleIndex)+8*i+4:])
		t.records = append(t.records, memory[t.word(moduleFuncs)+int(offset):])
	}
	return t
}

func (t *tables) word(i int) int     { return int(little.Uint64(t.memory[t.moduleData+8*i:])) }
func (t *tables) slice(i int) []byte { return t.memory[t.word(i):][:t.word(i+1)] }

// renumber makes a function's PCs consecutive, which shortens its dispatches. Go gives a PC to every
// block and inlined call, but only return addresses are ever seen, except in assembly and around defers.
func (t *tables) renumber(f *flow, body int) {
	number := firstFunctionNumber + body
	index, found := slices.BinarySearchFunc(t.records, number-t.word(moduleText), func(r record, entry int) int { return int(r.get(funcEntry)) - entry })
	if !found || t.records[index].get(funcDeferReturn) != 0 || t.records[index].get(funcFlags)&flagAssembly != 0 {
		return
	}
	var addresses []*int64
	old := []int{0}
	for i := range f.code {
		// A frame of 8 bytes that gets a constant looks the same, but for the constant.
		if startsWith(f.code[i:], pushReturn...) && f.code[i+returnAddressIndex].n>>pcBits == int64(number) {
			address := &f.code[i+returnAddressIndex].n
			addresses, old = append(addresses, address), append(old, int(*address&pcMask))
		}
	}
	slices.Sort(old)
	old = slices.Compact(old)
	for _, address := range addresses {
		*address = *address&^pcMask | int64(slices.Index(old, int(*address&pcMask)))
	}
	resumeAt := make([]int, len(old))
	for pc, was := range old {
		resumeAt[pc] = clamped(f.resumeAt, was)
	}
	f.resumeAt, t.oldPCs[index] = resumeAt, old
}

// clamped indexes a table whose last entry stands for all later ones.
func clamped(table []int, i int) int { return table[min(i, len(table)-1)] }

// shrink zeroes the names, files, lines and inlining records of functions. What the collector and the
// unwinder need stays: frame sizes and pointer maps.
func (t *tables) shrink() {
	names, pcTables := newPool(t.slice(moduleNames)), newPool(t.slice(modulePCTables))
	needed := map[int]bool{} // by offset of function data
	for i, f := range t.records {
		f.set(funcName, names.add(shortName(names.old[f.get(funcName):], f.get(funcArgs))))
		firstData := funcFields + int(f.get(funcPCTables))
		for field := funcSP; field < firstData; field++ {
			switch {
			case field == funcSP || field == funcFields+stackMapTable:
				values := decodePCTable(pcTables.old, f.get(field))
				f.set(field, pcTables.add(encodePCTable(renumbered(values, t.oldPCs[i], field != funcSP))))
			case field != funcPCTables && field != funcFlags:
				f.set(field, 0)
			}
		}
		for kind := range int(f.get(funcFlags) >> 24) {
			if offset := f.get(firstData + kind); offset != absent {
				needed[int(offset)] = needed[int(offset)] || !slices.Contains(traceData, kind)
			}
			if slices.Contains(traceData, kind) {
				f.set(firstData+kind, absent)
			}
		}
	}
	offsets := slices.Sorted(maps.Keys(needed))
	for i, offset := range offsets[:len(offsets)-1] {
		if !needed[offset] {
			clear(t.memory[t.word(moduleFuncData):][offset:offsets[i+1]])
		}
	}
	t.thinBuckets()
	clear(t.slice(moduleFiles))
	clear(t.memory[t.word(moduleUnits):t.word(moduleFiles)])
}

// thinBuckets empties a megabyte of the index from PCs to records. It has many buckets for each function,
// of which findfunc reads one.
func (t *tables) thinBuckets() {
	const bucketBytes, bucketPCs = 20, 4096
	buckets, unread := t.memory[t.word(moduleBuckets):], 0
	for _, f := range t.records {
		read := (int(f.get(funcEntry))<<pcBits + t.word(moduleText) - t.word(moduleMinPC)) / bucketPCs
		clear(buckets[unread*bucketBytes : read*bucketBytes])
		unread = read + 1
	}
}

// renumbered is a table's values by new PC. A pointer map is looked up just before a return address.
func renumbered(values, oldPCs []int, before bool) (result []int) {
	if values == nil || oldPCs == nil {
		return values
	}
	for pc, old := range oldPCs {
		if before {
			old = max(clamped(oldPCs, pc+1)-1, 0)
		}
		result = append(result, clamped(values, old))
	}
	return result
}

type record []byte

func (r record) get(field int) uint32        { return little.Uint32(r[4*field:]) }
func (r record) set(field int, value uint32) { little.PutUint32(r[4*field:], value) }

// shortName keeps what the runtime reads of a name: whether it is the runtime's own, and all of it for
// the stubs of package reflect, whose arguments have no fixed size.
func shortName(name []byte, args uint32) []byte {
	switch {
	case args == unknownArgs && bytes.HasPrefix(name, []byte("reflect.")):
		return name[:bytes.IndexByte(name, 0)+1]
	case bytes.HasPrefix(name, []byte("runtime.")):
		return []byte("runtime.\x00")
	}
	return nil
}

// decodePCTable returns a value for each PC. The table is pairs of a change in value, from -1, and the
// number of PCs that have it, up to a change of zero.
func decodePCTable(tables []byte, offset uint32) (values []int) {
	r, value := reader(tables[offset:]), -1
	for first := true; offset != 0; first = false {
		change, n := binary.Varint(r)
		if r.take(n); change == 0 && !first {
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

// A pool refills a table with distinct entries. Offset zero stands for none.
type pool struct {
	table, old []byte
	offsets    map[string]uint32
	used       int
}

func newPool(table []byte) *pool {
	p := &pool{table: table, old: bytes.Clone(table), offsets: map[string]uint32{"": 0}, used: 1}
	clear(table)
	return p
}

func (p *pool) add(entry []byte) uint32 {
	offset, ok := p.offsets[string(entry)]
	if !ok {
		offset = uint32(p.used)
		p.offsets[string(entry)] = offset
		p.used += copy(p.table[p.used:], entry)
	}
	return offset
}
