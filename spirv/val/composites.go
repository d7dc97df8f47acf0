package val

import "github.com/shaderopt/shaderopt/spirv"

func isComposite(t *node) bool {
	return t.op == spirv.OpTypeVector || t.op == spirv.OpTypeMatrix || t.isArray() || t.op == spirv.OpTypeStruct ||
		t.is(hasSizeByID) || t.op == spirv.OpTypeNodePayloadArrayAMDX
}

// checkConstituents checks operands that give one part each of a composite.
func (v *Validator) checkConstituents(t *node) {
	v.require(isComposite(t) && t.op != spirv.OpTypeRuntimeArray, "its result type must be a composite")
	if t.is(hasSizeByID) {
		return
	}
	v.require(int(t.count) == len(v.args) || t.count == 0 && t.op == spirv.OpTypeArray, "it needs one operand for each part of its type")
	for i := range v.args {
		part := v.arg(i)
		v.requireOf(part, part.typ == v.member(t, i), "does not have the type of its place in the composite")
	}
}

func (v *Validator) checkReplicate(t *node) {
	v.require(isComposite(t), "its result type must be a composite")
	parts := 1
	if t.op == spirv.OpTypeStruct {
		parts = int(t.count)
	}
	v.step(parts)
	for i := range parts {
		v.require(v.argType(0) == v.member(t, i) || t.op == spirv.OpTypeTensorARM, "its operand must have the type of every part")
	}
}

func (v *Validator) checkConstruct(t *node) {
	if t.op != spirv.OpTypeVector {
		v.checkConstituents(t)
		return
	}
	total := 0
	for i := range v.args {
		part := v.arg(i)
		if part.typ.is(hasSizeByID) {
			return
		}
		v.requireOf(part, part.typ.scalar() == t.elem, "must be a scalar or vector of the result's component type")
		total += int(part.typ.count)
	}
	v.require(total == int(t.count) && (len(v.args) >= 2 || t.count == 1),
		"it needs two or more operands, with as many components as its result")
}

// partAt is the type that literal indexes select in a composite.
func (v *Validator) partAt(t *node, indexes []uint32) *node {
	v.require(len(indexes) > 0, "it needs an index")
	v.limit(len(indexes), MaxIndexes, "indexes")
	for _, index := range indexes {
		v.require(isComposite(t), "it has more indexes than its composite has levels")
		v.require(index < t.count || t.count == 0 && t.op != spirv.OpTypeStruct, "an index is out of range")
		t = v.member(t, int(index))
	}
	return t
}

func (v *Validator) checkShuffle(t *node) {
	a, b := v.argType(0), v.argType(1)
	if (t.flags|a.flags|b.flags)&hasSizeByID != 0 {
		return
	}
	v.match(vector, vector, vector)
	v.require(a.elem == t.elem && b.elem == t.elem, "its vectors must have the result's component type")
	v.require(int(t.count) == len(v.args)-2, "it needs one index for each component of its result")
	for _, index := range v.args[2:] {
		v.require(index < a.count+b.count || index == 1<<32-1, "an index is out of range")
	}
}

func (v *Validator) checkSelect(t *node) {
	switch {
	case t.isPointer():
		v.require(!v.logical || v.variablePointers || t.storage() == spirv.StorageClassPhysicalStorageBuffer || v.options.RelaxLogicalPointer,
			"selecting a pointer needs the capability VariablePointersStorageBuffer")
	case t.op == spirv.OpTypeImage || t.op == spirv.OpTypeSampler || t.op == spirv.OpTypeSampledImage:
		v.require(v.has(spirv.CapabilityBindlessTextureNV) || v.options.BeforeHLSLLegalization, "images and samplers cannot be selected")
	default:
		v.require(t.shape != 0 || t.is(hasSizeByID) || v.since(4) && isComposite(t) && t.op != spirv.OpTypeRuntimeArray,
			"its result must be a scalar or vector, or from SPIR-V 1.4 another composite")
	}
	v.match(anything, boolean, sameType, sameType)
	condition := v.argType(0)
	v.require(condition.fits(scalar) && (v.since(4) || !t.fits(vector)) || t.fits(vector) && condition.count == t.count || t.is(hasSizeByID),
		"its condition must have as many components as its result")
}

// checkMatrixOp checks the products and the transpose.
func (v *Validator) checkMatrixOp(t *node) {
	a, b := v.argType(0), v.argType(len(v.args)-1)
	isMatrix := func(t *node) bool { return t.op == spirv.OpTypeMatrix }
	ok := false
	switch v.op {
	case spirv.OpMatrixTimesScalar:
		ok = a == t && (isMatrix(t) && b == t.elem.elem || t.is(hasSizeByID))
	case spirv.OpVectorTimesMatrix:
		ok = isMatrix(b) && a == b.elem && t.fits(vector) && t.elem == a.elem && t.count == b.count
	case spirv.OpMatrixTimesVector:
		ok = isMatrix(a) && t == a.elem && b.fits(vector) && b.elem == t.elem && b.count == a.count
	case spirv.OpMatrixTimesMatrix:
		ok = isMatrix(t) && isMatrix(a) && isMatrix(b) && t.elem == a.elem && t.count == b.count &&
			b.elem.elem == a.elem.elem && b.elem.count == a.count
	case spirv.OpOuterProduct:
		ok = isMatrix(t) && a == t.elem && b.fits(vector) && b.elem == a.elem && b.count == t.count
	case spirv.OpTranspose:
		ok = isMatrix(t) && isMatrix(a) && t.elem.elem == a.elem.elem && t.count == a.elem.count && t.elem.count == a.count
	}
	v.require(ok, "the shapes or component types of its operands and result do not agree")
}

// pair gives the members of a result type that must be a struct of two.
func (v *Validator) pair(t *node) (first, second *node) {
	v.require(t.op == spirv.OpTypeStruct && t.count == 2, "its result type must be a struct of two members")
	return v.member(t, 0), v.member(t, 1)
}

func (v *Validator) checkBitcast(t *node) {
	from := v.argType(0)
	switch {
	case t.is(hasSizeByID) || from.is(hasSizeByID):
	case t.isPointer() || from.isPointer():
		other := t
		if t.isPointer() {
			other = from
		}
		v.require(other.isPointer() || other.fits(integer), "a pointer can be cast only to or from a pointer or integers")
	default:
		v.match(numeric, numeric)
		v.require(t.width()*t.count == from.width()*from.count || (t.shape|from.shape)&bitsOther != 0,
			"its operand and result must have the same number of bits")
	}
}
