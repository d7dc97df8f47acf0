package main

import (
	"bytes"
	"slices"
)

// The linker describes every type that any other type mentions, with the names of all fields and methods. Without
// reflection, the runtime reads little of that: sizes and pointer masks, hashes and comparisons, the parts of maps and
// channels, and the methods that some interface asks for.

// typeReaders start the names of the functions that read more.
var typeReaders = []string{
	"reflect.", "internal_reflectlite.Swapper", "internal_reflectlite.implements",
	"runtime.typehash", "runtime.SetFinalizer", "runtime.AddCleanup",
}

// A typeTrimmer erases all descriptors from a started module's memory, and then puts back what can be read.
type typeTrimmer struct {
	descriptors        // reads a copy of the memory as it was
	trimmed     []byte // the module's memory
	kept        map[int]bool
}

// trimTypes returns the methodCodes of what is left.
func (m *module) trimTypes(t *tables) (methods []int, err error) {
	area := span{t.word(t.moduleTypes), t.word(t.moduleTypesEnd)}
	r := typeTrimmer{descriptors{&t.types, bytes.Clone(m.memory), area}, m.memory, map[int]bool{}}
	all, err := r.all()
	if err != nil {
		return nil, err
	}
	if m.hasCode(typeReaders) {
		return r.methodCodes(all), nil
	}

	for _, typ := range all {
		r.erase(r.extent(typ))
		r.erase(r.comparison(typ))
		for _, name := range r.names(typ) {
			r.erase(r.nameExtent(name))
		}
	}
	mentioned := m.mentionedAddresses()
	isMentioned := func(s span) bool { return slices.Contains(mentioned[s.start:s.end], true) }
	for _, typ := range all {
		if isMentioned(r.extent(typ)) {
			r.keep(typ)
		}
		if isMentioned(r.comparison(typ)) {
			r.restore(r.comparison(typ))
		}
	}
	kept := slices.DeleteFunc(all, func(typ int) bool { return !r.kept[typ] })
	r.keepMethods(kept)

	r.memory = m.memory
	return r.methodCodes(kept), nil
}

func (r *typeTrimmer) erase(s span)   { clear(r.trimmed[s.start:s.end]) }
func (r *typeTrimmer) restore(s span) { copy(r.trimmed[s.start:s.end], r.memory[s.start:]) }

func (r *typeTrimmer) restoreName(name int) { r.restore(r.nameExtent(name)) }

// comparison covers the word that holds the address of a type's function for ==. Several types may share it.
func (r *typeTrimmer) comparison(t int) span {
	closure := r.word(t + r.equal)
	if closure == 0 || closure >= r.area.end {
		return span{}
	}
	return span{closure, closure + wordBytes}
}

// keep puts back a type without its name and its methods.
func (r *typeTrimmer) keep(t int) {
	if r.kept[t] {
		return
	}
	r.kept[t] = true
	r.restore(span{t, t + r.name})
	r.restore(r.comparison(t))
	r.trimmed[t+r.flags] &^= r.starFlag // it says to skip the first letter of the name

	// The runtime builds the pointer mask of a very large type from those of its parts.
	kind := r.memory[t+r.kind]
	if kind != r.mapKind && kind != r.chanKind && kind != r.interfaceKind && r.memory[t+r.flags]&r.lateMaskFlag == 0 {
		return
	}
	r.restore(span{t + r.headerSize, r.fixedEnd(t)})
	for _, field := range r.structFields(t) {
		r.restore(span{field + r.fieldType, field + r.fieldSize})
	}
	for _, part := range r.parts(t) {
		r.keep(part)
	}
}

// keepMethods puts back the methods of interfaces, and those of other types that have the same name and signature.
func (r *typeTrimmer) keepMethods(types []int) {
	type signature struct {
		name string
		typ  int
	}
	wanted := map[signature]bool{}
	for _, t := range types {
		for _, method := range r.wantedMethods(t) {
			name := r.target(method + r.wantedName)
			wanted[signature{r.nameText(name), r.target(method + r.wantedType)}] = true
			r.restore(span{method, method + r.wantedSize})
			r.restoreName(name)
		}
	}
	for _, t := range types {
		methods, count := r.methods(t), 0
		for _, method := range methods {
			name := r.target(method + r.methodName)
			if wanted[signature{r.nameText(name), r.target(method + r.methodType)}] {
				copy(r.trimmed[methods[count]:], r.memory[method:method+r.methodCall]) // only reflection reads methodCall
				r.restoreName(name)
				count++
			}
		}
		if count > 0 {
			uncommon := r.fixedEnd(t)
			r.restore(span{uncommon, uncommon + r.uncommonSize})
			little.PutUint16(r.trimmed[uncommon+r.methodCount:], uint16(count))
		}
	}
}

// methodCodes lists the functions of the types' methods, as offsets from the first function.
func (d *descriptors) methodCodes(types []int) (codes []int) {
	for _, t := range types {
		for _, method := range d.methods(t) {
			codes = append(codes, d.offset(method+d.methodCode), d.offset(method+d.methodCall))
		}
	}
	return codes
}

// mentionedAddresses marks the numbers that stand in the code or in the memory.
func (m *module) mentionedAddresses() []bool {
	mentioned := make([]bool, len(m.memory))
	mention := func(address int64) {
		if 0 <= address && address < int64(len(mentioned)) {
			mentioned[address] = true
		}
	}
	for _, body := range m.bodies {
		for _, in := range decodeFunction(body).code {
			if in.op == opI32Const || in.op == opI64Const || isLoad(in.op) {
				mention(in.n)
			}
		}
	}
	for word := range m.words() {
		mention(word)
	}
	return mentioned
}
