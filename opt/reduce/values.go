package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// The reductions of instructions and their operands.

type constantKey struct {
	op  spirv.Op
	typ spirv.ID
}

// constant finds or adds an OpConstantNull, OpConstantTrue or OpUndef, or an OpConstant of 32 bits whose value is 1.
func (d *draft) constant(op spirv.Op, typ spirv.ID) spirv.ID {
	key := constantKey{op, typ}
	if id := d.constants[key]; id != 0 {
		return id
	}
	var literal []uint32
	if op == spirv.OpConstant {
		literal = []uint32{1}
		if d.defs[typ].op == spirv.OpTypeFloat {
			literal[0] = 0x3f800000
		}
	}
	def := d.defs[typ]
	for def.function == nil && def != &d.head && (def.removed || def.op != op || def.typ != typ || !slices.Equal(def.operands, literal)) {
		def = def.next
	}
	if def.function != nil || def == &d.head {
		def = d.declare(op, typ)
		def.operands = literal
	}
	if d.constants == nil {
		d.constants = map[constantKey]spirv.ID{}
	}
	d.constants[key] = def.result
	return def.result
}

func (d *draft) hasZero(typ spirv.ID) bool {
	if typ == 0 {
		return false
	}
	switch t := d.defs[typ]; t.op {
	case spirv.OpTypeBool, spirv.OpTypeInt, spirv.OpTypeFloat, spirv.OpTypeVector, spirv.OpTypeMatrix:
		return true
	case spirv.OpTypeArray:
		return d.hasZero(t.operands[0])
	case spirv.OpTypeStruct:
		return !slices.ContainsFunc(t.operands, func(member spirv.ID) bool { return !d.hasZero(member) })
	}
	return false
}

func (d *draft) removeSite(in *inst, _ site) {
	in.removed = true
	for part := in.next; in.op == spirv.OpFunction && part.function == in; part = part.next {
		part.removed = true
	}
}

func (d *draft) findStatements() []site { return d.sites((*inst).isStatement) }

// removeStatement also removes the values that only it used.
func (d *draft) removeStatement(in *inst, _ site) { in.removed, d.sweepCode = true, true }

func (d *draft) findInstructions() []site { return d.sites((*inst).isCode) }

// findSources finds, for each value, another of its type that it is computed from, after skipping the nearest few.
func findSources(skip int) func(*draft) []site {
	return func(d *draft) (sites []site) {
		for in := range d.all {
			if !in.isCode() || in.result == 0 {
				continue
			}
			if sources := d.sources(in, skip+1); len(sources) > skip {
				sites = append(sites, site{at: in.index, value: sources[skip]})
			}
		}
		return sites
	}
}

// sources lists up to n computed values that have in's type and lead to it, nearest first.
func (d *draft) sources(in *inst, n int) (found []spirv.ID) {
	const maxVisited = 32
	queue := []*inst{in}
	for i := 0; i < min(len(queue), maxVisited) && len(found) < n; i++ {
		for _, id := range queue[i].ids {
			def := d.defs[id]
			if def.function != in.function || def.typ == 0 || def.index > in.index || slices.Contains(queue, def) {
				continue
			}
			queue = append(queue, def)
			if def.typ == in.typ && def.op != spirv.OpFunction {
				found = append(found, id)
			}
		}
	}
	return found
}

func (d *draft) replaceValue(in *inst, s site) {
	d.replace(in, s.value)
	d.sweepCode = true
}

func (d *draft) findScalars() []site {
	return d.sites(func(in *inst) bool {
		if !in.isCode() || in.typ == 0 {
			return false
		}
		t := d.defs[in.typ]
		return t.op == spirv.OpTypeBool || (t.op == spirv.OpTypeInt || t.op == spirv.OpTypeFloat) && t.operands[0] == 32
	})
}

// replaceByOne replaces a value by 1 or true. That removes the values that matter only in that they are not zero.
func (d *draft) replaceByOne(in *inst, _ site) {
	op := spirv.OpConstant
	if d.defs[in.typ].op == spirv.OpTypeBool {
		op = spirv.OpConstantTrue
	}
	d.replaceValue(in, site{value: d.constant(op, in.typ)})
}

// findConstants finds the constants that code uses, other than as an index or a scope, which must stay.
func (d *draft) findConstants() (sites []site) {
	for in := range d.all {
		for i, id := range in.ids {
			def := d.defs[id]
			if in.function != nil && def.class() == spirv.ClassConstantCreation && def.op != spirv.OpConstantNull &&
				in.kinds[i] == spirv.KindIdRef && in.op != spirv.OpAccessChain && in.op != spirv.OpInBoundsAccessChain {
				sites = append(sites, site{at: in.index, operand: i})
			}
		}
	}
	return sites
}

func (d *draft) zeroOperand(in *inst, s site) {
	in.operands[s.operand] = d.constant(spirv.OpConstantNull, d.defs[in.operands[s.operand]].typ)
}

func (d *draft) undefineOperand(in *inst, s site) {
	in.operands[s.operand] = d.constant(spirv.OpUndef, d.defs[in.operands[s.operand]].typ)
}
