package val

import "github.com/shaderopt/shaderopt/spirv"

// checkOperands makes n the current instruction, and checks what is common to all: that the module may use its
// opcode and enumerants, and that its ids are defined, dominate it, and are values unless the opcode takes other ids.
func (v *Validator) checkOperands(n *node) {
	in := v.inst(n)
	args := v.m.Operands(in)
	v.at, v.op, v.args = n, n.op, args
	if int(n.op) >= len(v.available) || !v.available[n.op] {
		v.checkAvailable(n.op)
	}
	if t := n.typ; in.Type != 0 && n.op != spirv.OpFunction {
		if t.flags&(isType|hasNarrow|hasPointer) != isType || t.index > n.index || t.op == spirv.OpTypeFunction {
			v.checkUnusualResult(in.Type)
		}
	}
	for i, kind := range v.m.OperandKinds(in) {
		switch {
		case kind < spirv.KindIdResultType:
			v.checkEnum(kind, args[i])
		case kind <= spirv.KindIdRef:
			def := v.node(args[i])
			if def.index >= n.index || def.typ == v.none || def.is(hasUseRules) {
				v.checkUnusualUse(i, def)
			} else if def.block != n.block && def.block != 0 {
				v.checkDominance(def)
			}
		}
	}
}

func (v *Validator) checkUnusualResult(typeID spirv.ID) {
	n, t := v.at, v.at.typ
	if !t.is(isType) || t.index > n.index && !t.is(isForward) {
		v.fail("its result type " + name(typeID) + " is not a type defined before it")
	}
	v.require(t.op != spirv.OpTypeFunction || v.isDebugInfo(n), "its result type cannot be a function type")
	if t.is(hasNarrow) || t.isPointer() && t.is(hasPointer) && !v.options.RelaxLogicalPointer {
		n.flags |= hasUseRules
		v.checkPointerSource(t)
	}
}

// checkDominance checks that the definition of a local value dominates the current instruction.
func (v *Validator) checkDominance(def *node) {
	if v.op != spirv.OpPhi && v.at.block != 0 {
		v.requireOf(def, v.isAvailable(def, v.at.block), "is used where its definition does not dominate")
	}
}

func (v *Validator) checkUnusualUse(i int, def *node) {
	n := v.at
	if def == v.none {
		v.fail(name(v.args[i]) + " is not defined")
	}
	if n.index < v.sections[declarations] && !isAliasDeclaration(n.op) { // names, decorations and entry points have their own rules
		return
	}
	if def.index >= n.index {
		v.requireOf(def, v.allowsForwardReference(i, def), "is used before its definition")
	}
	switch {
	case def.typ == v.none:
		v.requireOf(def, v.takesNonValue(i, def), "is not a value")
	case def.block != n.block && def.block != 0:
		v.checkDominance(def)
	}
	if def.is(hasUseRules) {
		v.checkUseRules(def)
	}
}

// allowsForwardReference reports whether an operand may name something that is defined later.
func (v *Validator) allowsForwardReference(i int, def *node) bool {
	switch v.op {
	case spirv.OpPhi, spirv.OpTypeForwardPointer, spirv.OpExtInstWithForwardRefsKHR:
		return true
	case spirv.OpExtInst:
		// The older debug sets name a function's code and a composite's members ahead of time.
		set := v.setOf(v.at)
		return (set == spirv.SetDebugInfo || set == spirv.SetOpenCLDebugInfo) && i >= 10 &&
			(v.args[1] == spirv.DebugFunction || v.args[1] == spirv.DebugTypeComposite)
	case spirv.OpBranch, spirv.OpBranchConditional, spirv.OpSwitch, spirv.OpSelectionMerge, spirv.OpLoopMerge:
		return def.op == spirv.OpLabel
	}
	return def.op == spirv.OpFunction && (v.at.block != 0 || v.op == spirv.OpConstantFunctionPointerINTEL) ||
		def.is(isForward) && v.at.is(isType)
}

// takesNonValue reports whether an operand may be a type, a label, a function or a string.
func (v *Validator) takesNonValue(i int, def *node) bool {
	switch v.op {
	case spirv.OpBranch, spirv.OpSelectionMerge, spirv.OpLoopMerge, spirv.OpLine, spirv.OpFunction, spirv.OpTypeForwardPointer,
		spirv.OpCooperativeMatrixLengthKHR, spirv.OpCooperativeMatrixLengthNV, spirv.OpConstantSizeOfEXT, spirv.OpSizeOf:
		return true
	case spirv.OpBranchConditional, spirv.OpSwitch:
		return i > 0
	case spirv.OpPhi:
		return i%2 == 1
	case spirv.OpFunctionCall:
		return i == 0
	case spirv.OpUntypedAccessChainKHR, spirv.OpUntypedInBoundsAccessChainKHR, spirv.OpUntypedPtrAccessChainKHR,
		spirv.OpUntypedInBoundsPtrAccessChainKHR, spirv.OpUntypedArrayLengthKHR, spirv.OpUntypedImageTexelPointerEXT, spirv.OpAbortKHR:
		return i == 0 && def.is(isType)
	case spirv.OpUntypedVariableKHR:
		return i == 1
	case spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR:
		return i == 0 || v.setOf(v.at) != spirv.SetGLSL
	case spirv.OpSpecConstantOp:
		return v.args[0] > uint32(spirv.OpPtrDiff) // the opcode is from an extension, whose rules are not known here
	}
	class := v.op.Entry().Class
	return v.at.is(isType) || class == spirv.ClassVendor || v.op >= spirv.OpSubgroupShuffleINTEL && v.op < spirv.OpRayQueryGetRayTMinKHR ||
		def.op == spirv.OpFunction && (class == spirv.ClassDeviceSideEnqueue || v.op >= spirv.OpCooperativeMatrixReduceEXT) ||
		isAliasDeclaration(def.op)
}

// checkUseRules checks a use of a global variable, a logical pointer, a narrow number, a sampled image or debug information.
func (v *Validator) checkUseRules(def *node) {
	if def.isVariable() && def.block == 0 && v.at.block != 0 {
		v.noteUse(def)
	}
	if def.typ.isPointer() {
		v.checkPointerUse(def)
		return
	}
	if v.isDebugInfo(v.at) {
		return
	}
	v.requireOf(def, !v.setOf(def).IsNonSemantic(), "is non-semantic, so only other such instructions may use it")
	if def.op == spirv.OpSampledImage {
		v.requireOf(def, def.block == v.at.block && v.op != spirv.OpPhi && v.op != spirv.OpSelect,
			"is a sampled image, so it must be used in its own block, and not by a phi or a select")
	}
	if def.typ.is(hasNarrow) {
		switch v.op {
		case spirv.OpStore, spirv.OpCopyObject, spirv.OpFConvert, spirv.OpUConvert, spirv.OpSConvert:
		default:
			v.failOn(def, "has 8- or 16-bit parts, which the capabilities allow only to be stored, copied and converted")
		}
	}
}
