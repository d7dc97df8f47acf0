package main

import (
	"bytes"
	"errors"
	"maps"
	"slices"
)

// shrink drops the names, files, lines and inlining records of functions, and packs what the collector and the
// unwinder need: frame sizes and pointer maps. It keeps nothing about a function whose frame is never seen.
func (t *tables) shrink(isSeen func(body int) bool) error {
	first := firstFunctionNumber - t.word(t.moduleText)
	bodyOf := func(r record) int { return int(r.get(t.recordEntry)) - first }
	isNeeded := func(r record) bool { return isSeen(bodyOf(r)) }
	t.clearBuckets()
	names, pcTables := newPool(t.slice(t.moduleNames)), newPool(t.slice(t.modulePCTables))
	dataOffsets := t.packFunctionData(isNeeded)
	for i, old := range t.records {
		t.indexEntry(i).set(t.indexRecord, 0)
		if !isNeeded(old) {
			continue
		}
		r := record(bytes.Clone(old[:t.recordSize]))
		r.set(t.recordName, names.add(t.shortName(names.old[r.get(t.recordName):], r.get(t.recordArgs))))
		for _, field := range t.recordSource {
			r.set(field, 0)
		}
		r.set(t.recordEntry, 0) // see findFunction

		rewriteTable := func(offset uint32, before bool) uint32 {
			return pcTables.add(encodePCTable(renumbered(decodePCTable(pcTables.old, offset), t.oldPCs[i], before)))
		}
		r.set(t.recordFrameSizes, rewriteTable(r.get(t.recordFrameSizes), false))
		r.set(t.recordPCTableCount, 0)
		if offset := t.pointerMapTable(old); offset != 0 {
			r.set(t.recordPCTableCount, uint32(t.stackMapTable+1))
			r = append(r, make([]byte, offsetBytes*t.stackMapTable)...)
			r = little.AppendUint32(r, rewriteTable(offset, true))
		}

		data := t.neededData(old)
		r[t.recordDataCount] = byte(len(data))
		for _, offset := range data {
			r = little.AppendUint32(r, dataOffsets[offset])
		}
		if copy(t.slot(bodyOf(old)), r) < len(r) {
			return errors.New("a function has data of an unknown kind")
		}
	}
	clear(t.slice(t.moduleRecords)[t.firstRecord:])
	t.records = nil // they have moved

	clear(t.slice(t.moduleFiles))
	clear(t.memory[t.word(t.moduleUnits):t.word(t.moduleFiles)])
	return nil
}

// functionData lists the offsets of each kind of a function's data.
func (t *tables) functionData(r record) (offsets []uint32) {
	first := t.recordSize + offsetBytes*int(r.get(t.recordPCTableCount))
	for kind := range int(r[t.recordDataCount]) {
		offsets = append(offsets, r.get(first+offsetBytes*kind))
	}
	return offsets
}

// neededData is functionData without what only stack traces read.
func (t *tables) neededData(r record) []uint32 {
	offsets := t.functionData(r)
	count := 0
	for kind := range offsets {
		if slices.Contains(t.traceData, kind) {
			offsets[kind] = absent
		} else if offsets[kind] != absent {
			count = kind + 1
		}
	}
	return offsets[:count]
}

// packFunctionData moves the needed data to the front of its table, and returns its new offsets by the old ones.
func (t *tables) packFunctionData(isNeeded func(record) bool) map[uint32]uint32 {
	needed := map[uint32]bool{}
	for _, r := range t.records {
		for _, offset := range t.functionData(r) {
			needed[offset] = false
		}
	}
	for _, r := range t.records {
		for _, offset := range t.neededData(r) {
			needed[offset] = needed[offset] || isNeeded(r)
		}
	}
	delete(needed, absent)

	// Each item ends where the next starts. The length of the last is unknown, so it stays where it is.
	offsets := slices.Sorted(maps.Keys(needed))
	last := offsets[len(offsets)-1]
	moved := map[uint32]uint32{absent: absent, last: last}
	table := t.memory[t.word(t.moduleFuncData):][:last]
	var packed []byte
	for i, offset := range offsets[:len(offsets)-1] {
		if !needed[offset] {
			continue
		}
		for len(packed)%offsetBytes != int(offset%offsetBytes) { // keep its alignment
			packed = append(packed, 0)
		}
		moved[offset] = uint32(len(packed))
		packed = append(packed, table[offset:offsets[i+1]]...)
	}
	clear(table)
	copy(table, packed)
	return moved
}

// clearBuckets empties the larger index, which has a megabyte. It leaves the last bucket, which is shorter than the others.
func (t *tables) clearBuckets() {
	last := t.records[len(t.records)-1]
	count := (int(last.get(t.recordEntry))<<pcBits + t.word(t.moduleText) - t.word(t.moduleMinPC)) / t.bucketPCs
	clear(t.memory[t.word(t.moduleBuckets):][:count*t.bucketSize])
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

// shortName keeps what the runtime reads of a name: whether it is the runtime's own, and all of it for
// the stubs of package reflect, whose arguments have no fixed size.
func (l *layout) shortName(name []byte, args uint32) []byte {
	switch {
	case args == l.unknownArgs && bytes.HasPrefix(name, []byte("reflect.")):
		return name[:bytes.IndexByte(name, 0)+1]
	case bytes.HasPrefix(name, []byte("runtime.")):
		return []byte("runtime.\x00")
	}
	return nil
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
