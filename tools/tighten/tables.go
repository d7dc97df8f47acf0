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
	moduleFuncData                                                                  = 40

	// In _func, counted in 32-bit fields. Then come the offsets of its PC tables and of its data.
	funcName, funcArgs, funcSP, funcPCTables, funcFlags, funcFields = 1, 2, 4, 7, 10, 11

	unknownArgs   = 1 << 31
	stackMapTable = 1
	absent        = ^uint32(0)
)

// The kinds of a function's data that only stack traces read: inlining, arguments, their liveness.
var traceData = []int{3, 5, 6}

var little = binary.LittleEndian

// dropTraceTables zeroes the names, files, lines and inlining records of functions. What the collector
// and the unwinder need stays: frame sizes and pointer maps.
func dropTraceTables(memory []byte) {
	header := bytes.Index(memory, []byte(tableMagic))
	names := header + int(little.Uint64(memory[header+32:]))
	moduleData := bytes.Index(memory, little.AppendUint64(little.AppendUint64(nil, uint64(header)), uint64(names)))
	if moduleData < 0 {
		panic("the runtime's function tables are not where they should be")
	}
	word := func(i int) int { return int(little.Uint64(memory[moduleData+8*i:])) }
	slice := func(i int) []byte { return memory[word(i):][:word(i+1)] }

	nameTable, pcTable := newPool(slice(moduleNames)), newPool(slice(modulePCTables))
	needed := map[int]bool{} // by offset of function data
	for i := range word(moduleIndex+1) - 1 {
		f := record(memory[word(moduleFuncs)+int(little.Uint32(memory[word(moduleIndex)+8*i+4:])):])
		f.set(funcName, nameTable.add(shortName(nameTable.old[f.get(funcName):], f.get(funcArgs))))
		tables := int(f.get(funcPCTables))
		for field := funcSP; field < funcFields+tables; field++ {
			switch {
			case field == funcSP || field == funcFields+stackMapTable:
				f.set(field, pcTable.add(pcTableAt(pcTable.old, f.get(field))))
			case field != funcPCTables && field != funcFlags:
				f.set(field, 0)
			}
		}
		for kind := range int(f.get(funcFlags) >> 24) {
			field := funcFields + tables + kind
			if offset := f.get(field); offset != absent {
				needed[int(offset)] = needed[int(offset)] || !slices.Contains(traceData, kind)
			}
			if slices.Contains(traceData, kind) {
				f.set(field, absent)
			}
		}
	}
	offsets := slices.Sorted(maps.Keys(needed))
	for i, offset := range offsets[:len(offsets)-1] {
		if !needed[offset] {
			clear(memory[word(moduleFuncData):][offset:offsets[i+1]])
		}
	}
	clear(slice(moduleFiles))
	clear(memory[word(moduleUnits):word(moduleFiles)])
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

// pcTableAt is one table: pairs of a change in value and a step in PC, up to a change of zero.
func pcTableAt(tables []byte, offset uint32) []byte {
	if offset == 0 {
		return nil
	}
	r := reader(tables[offset:])
	for first := true; r.unsigned() != 0 || first; first = false {
		r.unsigned()
	}
	return tables[offset : len(tables)-len(r)]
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
