package main

import (
	"fmt"
	"slices"
)

// typeLayout says how the runtime describes a type, after the declarations of package internal/abi.
type typeLayout struct {
	// Every descriptor starts with a Type.
	size, pointerBytes, flags, align, fieldAlign, kind, equal, name, pointerToThis int
	headerSize                                                                     int

	hasMethodsFlag, starFlag, lateMaskFlag byte
	lastKind                               byte

	arrayKind, chanKind, funcKind, interfaceKind, mapKind, structKind byte
	sizeByKind                                                        map[byte]int // for the kinds that add to the Type

	element                            int // of arrays, channels, pointers and slices
	mapParts                           []int
	inputCount, outputCount            int
	fields, fieldSize                  int // an interface has its methods where a structure has its fields
	fieldName, fieldType               int
	wantedSize, wantedName, wantedType int // a method of an interface

	// An UncommonType follows, if the type has a name or methods.
	uncommonSize, methodCount, firstMethod                     int
	methodSize, methodName, methodType, methodCode, methodCall int
}

func (s *runtimeSource) typeLayout() typeLayout {
	kind := func(name string) byte { return byte(s.constant(name)) }
	l := typeLayout{
		size:          s.offset("abi.Type", "Size_"),
		pointerBytes:  s.offset("abi.Type", "PtrBytes"),
		flags:         s.offset("abi.Type", "TFlag"),
		align:         s.offset("abi.Type", "Align_"),
		fieldAlign:    s.offset("abi.Type", "FieldAlign_"),
		kind:          s.offset("abi.Type", "Kind_"),
		equal:         s.offset("abi.Type", "Equal"),
		name:          s.offset("abi.Type", "Str"),
		pointerToThis: s.offset("abi.Type", "PtrToThis"),
		headerSize:    s.size("abi.Type"),

		hasMethodsFlag: byte(s.constant("TFlagUncommon")),
		starFlag:       byte(s.constant("TFlagExtraStar")),
		lateMaskFlag:   byte(s.constant("TFlagGCMaskOnDemand")),
		lastKind:       kind("UnsafePointer"),

		arrayKind:     kind("Array"),
		chanKind:      kind("Chan"),
		funcKind:      kind("Func"),
		interfaceKind: kind("Interface"),
		mapKind:       kind("Map"),
		structKind:    kind("Struct"),
		sizeByKind:    map[byte]int{kind("Pointer"): s.size("abi.PtrType")},

		element:     s.offset("abi.ArrayType", "Elem"),
		inputCount:  s.offset("abi.FuncType", "InCount"),
		outputCount: s.offset("abi.FuncType", "OutCount"),
		fields:      s.offset("abi.StructType", "Fields"),
		fieldSize:   s.size("abi.StructField"),
		fieldName:   s.offset("abi.StructField", "Name"),
		fieldType:   s.offset("abi.StructField", "Typ"),
		wantedSize:  s.size("abi.Imethod"),
		wantedName:  s.offset("abi.Imethod", "Name"),
		wantedType:  s.offset("abi.Imethod", "Typ"),

		uncommonSize: s.size("abi.UncommonType"),
		methodCount:  s.offset("abi.UncommonType", "Mcount"),
		firstMethod:  s.offset("abi.UncommonType", "Moff"),
		methodSize:   s.size("abi.Method"),
		methodName:   s.offset("abi.Method", "Name"),
		methodType:   s.offset("abi.Method", "Mtyp"),
		methodCode:   s.offset("abi.Method", "Ifn"),
		methodCall:   s.offset("abi.Method", "Tfn"),
	}
	for _, name := range []string{"Array", "Chan", "Func", "Interface", "Map", "Slice", "Struct"} {
		l.sizeByKind[kind(name)] = s.size("abi." + name + "Type")
	}
	for _, part := range []string{"Key", "Elem", "Group"} {
		l.mapParts = append(l.mapParts, s.offset("abi.MapType", part))
	}
	return l
}

// A span is a range of addresses.
type span struct{ start, end int }

// descriptors reads the descriptors of types from a module's memory. Each is known by its address.
type descriptors struct {
	*typeLayout
	memory []byte
	area   span // offsets of names and types count from its start
}

func (d *descriptors) word(address int) int   { return int(little.Uint64(d.memory[address:])) }
func (d *descriptors) count(address int) int  { return int(little.Uint16(d.memory[address:])) }
func (d *descriptors) offset(address int) int { return int(int32(little.Uint32(d.memory[address:]))) }

// target is the address of the name or type whose offset is stored at address, or 0 if there is none.
func (d *descriptors) target(address int) int {
	if offset := d.offset(address); offset > 0 {
		return d.area.start + offset
	}
	return 0
}

// all finds the descriptors by their looks, since no table lists them all. It fails if one of them names a type
// that it has not found.
func (d *descriptors) all() ([]int, error) {
	var found []int
	for address := d.area.start; address+d.headerSize <= d.area.end; address += wordBytes {
		if d.startsType(address) {
			found = append(found, address)
			address = d.extent(address).end - wordBytes
		}
	}
	for _, t := range found {
		for _, other := range append(d.parts(t), d.target(t+d.pointerToThis)) {
			if _, known := slices.BinarySearch(found, other); !known && other != 0 {
				return nil, fmt.Errorf("the descriptor of a type at address %d has an unknown shape", other)
			}
		}
	}
	return found, nil
}

func (d *descriptors) startsType(t int) bool {
	kind, align := d.memory[t+d.kind], int(d.memory[t+d.align])
	if kind == 0 || kind > d.lastKind || !slices.Contains([]int{1, 2, 4, 8}, align) || int(d.memory[t+d.fieldAlign]) != align {
		return false
	}
	size, pointerBytes, name := d.word(t+d.size), d.word(t+d.pointerBytes), d.target(t+d.name)
	if size%align != 0 || size>>32 != 0 || pointerBytes < 0 || pointerBytes > size || name == 0 || name >= d.area.end {
		return false
	}
	// The linker stores one name for a type and for the pointer to it, so every name starts with a star.
	text := reader(d.memory[name+1:])
	return d.memory[name] < 16 && text.unsigned() > 1 && text[0] == '*'
}

// fixedEnd is the end of what all types of a kind have.
func (d *descriptors) fixedEnd(t int) int {
	return t + max(d.headerSize, d.sizeByKind[d.memory[t+d.kind]])
}

func (d *descriptors) hasMethods(t int) bool { return d.memory[t+d.flags]&d.hasMethodsFlag != 0 }

// extent covers a descriptor with its lists of parameters, fields and methods.
func (d *descriptors) extent(t int) span {
	end := d.fixedEnd(t)
	if d.hasMethods(t) {
		end += d.uncommonSize + len(d.methods(t))*d.methodSize
	}
	const variadic = 1 << 15
	if d.memory[t+d.kind] == d.funcKind {
		end += (d.count(t+d.inputCount) + d.count(t+d.outputCount)&^variadic) * wordBytes
	}
	return span{t, end + len(d.structFields(t))*d.fieldSize + len(d.wantedMethods(t))*d.wantedSize}
}

// addresses lists the elements of an array.
func addresses(first, count, size int) (all []int) {
	for i := range count {
		all = append(all, first+i*size)
	}
	return all
}

func (d *descriptors) structFields(t int) []int {
	if d.memory[t+d.kind] != d.structKind {
		return nil
	}
	return addresses(d.word(t+d.fields), d.word(t+d.fields+wordBytes), d.fieldSize)
}

// wantedMethods lists the methods of an interface.
func (d *descriptors) wantedMethods(t int) []int {
	if d.memory[t+d.kind] != d.interfaceKind {
		return nil
	}
	return addresses(d.word(t+d.fields), d.word(t+d.fields+wordBytes), d.wantedSize)
}

// methods lists the methods of any other type.
func (d *descriptors) methods(t int) []int {
	if !d.hasMethods(t) {
		return nil
	}
	uncommon := d.fixedEnd(t)
	return addresses(uncommon+d.offset(uncommon+d.firstMethod), d.count(uncommon+d.methodCount), d.methodSize)
}

// parts lists the types of which an array, a channel, a map or a structure is made.
func (d *descriptors) parts(t int) (parts []int) {
	switch d.memory[t+d.kind] {
	case d.arrayKind, d.chanKind:
		parts = append(parts, d.word(t+d.element))
	case d.mapKind:
		for _, part := range d.mapParts {
			parts = append(parts, d.word(t+part))
		}
	}
	for _, field := range d.structFields(t) {
		parts = append(parts, d.word(field+d.fieldType))
	}
	return parts
}

// names lists the names of a type, its fields and its methods.
func (d *descriptors) names(t int) []int {
	names := []int{d.target(t + d.name)}
	for _, field := range d.structFields(t) {
		names = append(names, d.word(field+d.fieldName))
	}
	for _, method := range d.wantedMethods(t) {
		names = append(names, d.target(method+d.wantedName))
	}
	for _, method := range d.methods(t) {
		names = append(names, d.target(method+d.methodName))
	}
	return slices.DeleteFunc(names, func(name int) bool { return name == 0 })
}

// nameExtent covers a name's flags, its text, and the tag and the offset of the package's path if it has them.
func (d *descriptors) nameExtent(name int) span {
	const hasTag, hasPackage = 1 << 1, 1 << 2
	r := reader(d.memory[name:])
	flags := r.byte()
	r.vector()
	if flags&hasTag != 0 {
		r.vector()
	}
	if flags&hasPackage != 0 {
		r.take(offsetBytes)
	}
	return span{name, len(d.memory) - len(r)}
}

func (d *descriptors) nameText(name int) string {
	r := reader(d.memory[name+1:])
	return string(r.vector())
}
