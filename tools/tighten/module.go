package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
)

const (
	sectionCustom   = 0
	sectionType     = 1
	sectionImport   = 2
	sectionFunction = 3
	sectionMemory   = 5
	sectionGlobal   = 6
	sectionExport   = 7
	sectionElement  = 9
	sectionCode     = 10
	sectionData     = 11

	wasmHeader = "\x00asm\x01\x00\x00\x00"
)

type section struct {
	id      byte
	content []byte
}

// A module is what Go's linker writes: its imports are all functions, and its data is all active.
type module struct {
	release    string    // of Go
	sections   []section // without the custom ones
	imports    int
	bodies     [][]byte
	types      [][]byte // still encoded
	signatures []int    // by body: the index of its type
	memory     []byte   // its initial contents
	names      map[int]string
	indices    map[string]int
}

// A reader takes values off the front of its bytes.
type reader []byte

func (r *reader) take(n int) []byte {
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) unsigned() int {
	value, n := binary.Uvarint(*r)
	r.take(n)
	return int(value)
}

func (r *reader) signed() (value int64) {
	for shift := 0; ; shift += 7 {
		b := r.byte()
		value |= int64(b&0x7f) << shift
		if b < 0x80 {
			unused := max(64-shift-7, 0)
			return value << unused >> unused
		}
	}
}

func (r *reader) vector() []byte { return r.take(r.unsigned()) }

func appendUnsigned(data []byte, value int) []byte { return binary.AppendUvarint(data, uint64(value)) }

func appendSigned(data []byte, value int64) []byte {
	for ; value < -64 || value >= 64; value >>= 7 {
		data = append(data, byte(value)|0x80)
	}
	return append(data, byte(value)&0x7f)
}

func appendVector(data, content []byte) []byte {
	return append(appendUnsigned(data, len(content)), content...)
}

func parseModule(data []byte) *module {
	r := reader(data[len(wasmHeader):])
	m := &module{names: map[int]string{}, indices: map[string]int{}}
	for len(r) > 0 {
		s := section{r.byte(), r.vector()}
		switch content := reader(s.content); s.id {
		case sectionCustom:
			switch string(content.vector()) {
			case "name":
				m.parseNames(content)
			case "producers":
				m.parseProducers(content)
			}
			continue
		case sectionType:
			m.parseTypes(content)
		case sectionFunction:
			for range content.unsigned() {
				m.signatures = append(m.signatures, content.unsigned())
			}
		case sectionImport:
			m.imports = content.unsigned()
		case sectionCode:
			for range content.unsigned() {
				m.bodies = append(m.bodies, content.vector())
			}
		case sectionData:
			m.parseData(content)
		}
		m.sections = append(m.sections, s)
	}
	return m
}

func (m *module) parseTypes(r reader) {
	for range r.unsigned() {
		start := r
		r.byte()   // it is a function's
		r.vector() // the parameters
		r.vector() // the results
		m.types = append(m.types, start[:len(start)-len(r)])
	}
}

// signature is the index of the type that takes and returns so many i32s.
func (m *module) signature(parameters, results int) int {
	const functionType = 0x60
	wanted := appendVector([]byte{functionType}, bytes.Repeat([]byte{typeI32}, parameters))
	wanted = appendVector(wanted, bytes.Repeat([]byte{typeI32}, results))
	index := slices.IndexFunc(m.types, func(typ []byte) bool { return bytes.Equal(typ, wanted) })
	if index < 0 {
		index, m.types = len(m.types), append(m.types, wanted)
	}
	return index
}

func (m *module) parseProducers(r reader) {
	for range r.unsigned() {
		r.vector() // the kind of producer
		for range r.unsigned() {
			name, version := r.vector(), r.vector()
			if string(name) == "Go" {
				m.release = string(version)
			}
		}
	}
}

func (m *module) parseNames(r reader) {
	r.byte() // the only subsection is that of functions
	r = r.vector()
	for range r.unsigned() {
		index, name := r.unsigned(), string(r.vector())
		m.names[index], m.indices[name] = name, index
	}
}

func (m *module) parseData(r reader) {
	for range r.unsigned() {
		r.take(2) // memory 0, i32.const
		address := int(r.signed())
		r.byte() // end
		content := r.vector()
		m.memory = append(m.memory, make([]byte, max(address+len(content)-len(m.memory), 0))...)
		copy(m.memory[address:], content)
	}
}

func (m *module) requireFunctions(names ...string) error {
	for _, name := range names {
		if _, ok := m.indices[name]; !ok {
			return fmt.Errorf("the module has no function %s", name)
		}
	}
	return nil
}

// words yields each aligned word of the memory.
func (m *module) words() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for address := 0; address+wordBytes <= len(m.memory); address += wordBytes {
			if !yield(int64(little.Uint64(m.memory[address:]))) {
				return
			}
		}
	}
}

func (m *module) section(id byte) *section {
	return &m.sections[slices.IndexFunc(m.sections, func(s section) bool { return s.id == id })]
}

func (m *module) setFunctions(functions []function) {
	m.bodies = nil
	for _, f := range functions {
		m.bodies = append(m.bodies, f.encode())
	}
}

func (m *module) encode() []byte {
	data := []byte(wasmHeader)
	for _, s := range m.sections {
		switch s.id {
		case sectionType:
			s.content = append(appendUnsigned(nil, len(m.types)), slices.Concat(m.types...)...)
		case sectionFunction:
			s.content = appendUnsigned(nil, len(m.signatures))
			for _, signature := range m.signatures {
				s.content = appendUnsigned(s.content, signature)
			}
		case sectionCode:
			s.content = appendUnsigned(nil, len(m.bodies))
			for _, body := range m.bodies {
				s.content = appendVector(s.content, body)
			}
		case sectionData:
			s.content = m.encodeData()
		}
		data = appendVector(append(data, s.id), s.content)
	}
	return data
}

// encodeData skips only long runs of zeros. The linker skips short ones too, and its tens of thousands
// of segments compress worse than the zeros would.
func (m *module) encodeData() []byte {
	gap := make([]byte, 256)
	var segments []byte
	count := 0
	for rest := bytes.TrimLeft(m.memory, "\x00"); len(rest) > 0; count++ {
		content, after, _ := bytes.Cut(rest, gap)
		segments = appendSigned(append(segments, 0, opI32Const), int64(len(m.memory)-len(rest)))
		segments = appendVector(append(segments, opEnd), content)
		rest = bytes.TrimLeft(after, "\x00")
	}
	return append(appendUnsigned(nil, count), segments...)
}
