package val

import "github.com/shaderopt/shaderopt/spirv"

func (v *Validator) checkConstant(t *node) {
	v.require(!t.is(hasNarrow), "the capabilities allow no constants of 8- or 16-bit types")
	switch v.op {
	case spirv.OpConstantTrue, spirv.OpConstantFalse, spirv.OpSpecConstantTrue, spirv.OpSpecConstantFalse:
		v.match(bool1)
	case spirv.OpConstant, spirv.OpSpecConstant:
		if t.fits(bits8 | bits16) {
			unused := 32 - t.width()
			extended := v.args[0] << unused >> unused
			if t.fits(signed) {
				extended = uint32(int32(v.args[0]<<unused) >> unused)
			}
			v.require(v.args[0] == extended, "the unused bits of its literal must be zero, or copies of a signed integer's sign")
		}
	case spirv.OpConstantNull:
		v.require(!t.is(hasNoNull), "its type has no null value")
	case spirv.OpConstantSampler:
		v.require(t.op == spirv.OpTypeSampler, "its result type must be a sampler")
	case spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
		v.checkConstituents(t)
		v.checkConstantArgs()
	case spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
		v.checkReplicate(t)
		v.checkConstantArgs()
	case spirv.OpSpecConstantOp:
		v.checkSpecConstantOp()
	}
}

func isSpecConstant(op spirv.Op) bool {
	return op >= spirv.OpSpecConstantTrue && op <= spirv.OpSpecConstantOp || op == spirv.OpSpecConstantCompositeReplicateEXT
}

func (v *Validator) checkConstantArgs() {
	for i := range v.args {
		part := v.arg(i)
		v.requireOf(part, part.is(isConstant) || part.op == spirv.OpUndef || part.op == spirv.OpPoisonKHR, "is not a constant")
		v.requireOf(part, !isSpecConstant(part.op) || isSpecConstant(v.op), "is a specialization constant, so the composite must be one too")
	}
}

func (v *Validator) checkSpecConstantOp() {
	v.op, v.args = spirv.Op(v.args[0]), v.args[1:]
	switch op := v.op; {
	case op == spirv.OpUConvert:
		v.require(v.since(4) || v.has(spirv.CapabilityKernel) || v.hasExtension("SPV_AMD_gpu_shader_int16"), "this needs SPIR-V 1.4")
	case op == spirv.OpSConvert, op == spirv.OpFConvert, op == spirv.OpQuantizeToF16, op == spirv.OpSNegate,
		op == spirv.OpIAdd, op == spirv.OpISub, op == spirv.OpIMul, op == spirv.OpUDiv, op == spirv.OpSDiv,
		op >= spirv.OpUMod && op <= spirv.OpSMod, op >= spirv.OpShiftRightLogical && op <= spirv.OpNot,
		op >= spirv.OpLogicalEqual && op <= spirv.OpSLessThanEqual,
		op == spirv.OpVectorShuffle, op == spirv.OpCompositeExtract, op == spirv.OpCompositeInsert:
	case op == spirv.OpCooperativeMatrixLengthKHR, op == spirv.OpCooperativeMatrixLengthNV:
		return
	default:
		v.require(v.has(spirv.CapabilityKernel), "a shader cannot specialize this operation")
		return
	}
	v.checkInstruction()
}
