package val

import "github.com/shaderopt/shaderopt/spirv"

// checkInstruction checks the types of an instruction's result and operands. An opcode that has no case here gets
// only the common checks of checkOperands.
func (v *Validator) checkInstruction() {
	const likeResult = sameCount | sameWidth
	switch t := v.at.typ; v.op {
	// Arithmetic and bits.
	case spirv.OpFNegate, spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv, spirv.OpFRem, spirv.OpFMod, spirv.OpFmaKHR:
		v.match(float, sameType, sameType, sameType)
	case spirv.OpUDiv, spirv.OpUMod:
		v.match(unsigned, sameType, sameType)
	case spirv.OpSNegate, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpSDiv, spirv.OpSRem, spirv.OpSMod,
		spirv.OpBitwiseOr, spirv.OpBitwiseXor, spirv.OpBitwiseAnd, spirv.OpNot:
		v.match(integer, integer|likeResult, integer|likeResult)
	case spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic, spirv.OpShiftLeftLogical:
		v.match(integer, integer|likeResult, integer|sameCount)
	case spirv.OpBitFieldInsert:
		v.match(integer, sameType, sameType, integer|scalar, integer|scalar)
	case spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract, spirv.OpBitReverse:
		v.match(integer, sameType, integer|scalar, integer|scalar)
	case spirv.OpBitCount:
		v.match(integer, integer|sameCount)
	case spirv.OpVectorTimesScalar:
		if !t.is(hasSizeByID) {
			v.match(float|vector, sameType, component)
		}
	case spirv.OpDot:
		v.match(float|scalar, float|vector, likeFirst)
		v.require(v.argType(0).elem == t, "its result must have the vectors' component type")
	case spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot:
		v.match(integer|scalar, integer, integer)
	case spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat:
		v.match(integer|scalar, integer, integer, sameType)
	case spirv.OpMatrixTimesScalar, spirv.OpVectorTimesMatrix, spirv.OpMatrixTimesVector, spirv.OpMatrixTimesMatrix,
		spirv.OpOuterProduct, spirv.OpTranspose:
		v.checkMatrixOp(t)
	case spirv.OpIAddCarry, spirv.OpISubBorrow, spirv.OpUMulExtended, spirv.OpSMulExtended:
		low, high := v.pair(t)
		v.require(low == high && low == v.argType(0), "both members of its result must have its operands' type")
		v.match(anything, integer, likeFirst)
		if v.op != spirv.OpSMulExtended {
			v.matchArg(0, unsigned)
		}
	case spirv.OpDPdx, spirv.OpDPdy, spirv.OpFwidth, spirv.OpDPdxFine, spirv.OpDPdyFine, spirv.OpFwidthFine,
		spirv.OpDPdxCoarse, spirv.OpDPdyCoarse, spirv.OpFwidthCoarse:
		v.match(float, sameType)
		v.restrictToStages(derivativeStages)

	// Comparisons and logic.
	case spirv.OpAny, spirv.OpAll:
		v.match(bool1, boolean|vector)
	case spirv.OpIsNan, spirv.OpIsInf, spirv.OpIsFinite, spirv.OpIsNormal, spirv.OpSignBitSet,
		spirv.OpLessOrGreater, spirv.OpOrdered, spirv.OpUnordered, spirv.OpFOrdEqual, spirv.OpFUnordEqual,
		spirv.OpFOrdNotEqual, spirv.OpFUnordNotEqual, spirv.OpFOrdLessThan, spirv.OpFUnordLessThan,
		spirv.OpFOrdGreaterThan, spirv.OpFUnordGreaterThan, spirv.OpFOrdLessThanEqual, spirv.OpFUnordLessThanEqual,
		spirv.OpFOrdGreaterThanEqual, spirv.OpFUnordGreaterThanEqual:
		v.match(boolean, float|sameCount, likeFirst)
	case spirv.OpIEqual, spirv.OpINotEqual, spirv.OpUGreaterThan, spirv.OpSGreaterThan, spirv.OpUGreaterThanEqual,
		spirv.OpSGreaterThanEqual, spirv.OpULessThan, spirv.OpSLessThan, spirv.OpULessThanEqual, spirv.OpSLessThanEqual:
		v.match(boolean, integer|sameCount, integer|sameCount)
		v.require(v.argType(0).width() == v.argType(1).width() || t.is(hasSizeByID), "its operands must have the same width")
	case spirv.OpLogicalEqual, spirv.OpLogicalNotEqual, spirv.OpLogicalOr, spirv.OpLogicalAnd, spirv.OpLogicalNot:
		v.match(boolean, sameType, sameType)
	case spirv.OpSelect:
		v.checkSelect(t)

	// Conversions.
	case spirv.OpConvertFToU:
		v.match(unsigned, float|sameCount)
	case spirv.OpConvertFToS:
		v.match(integer, float|sameCount)
	case spirv.OpConvertSToF, spirv.OpConvertUToF:
		v.match(float, integer|sameCount)
	case spirv.OpUConvert:
		v.checkResize(unsigned, integer)
	case spirv.OpSConvert:
		v.checkResize(integer, integer)
	case spirv.OpFConvert:
		v.checkResize(float, float)
	case spirv.OpQuantizeToF16:
		v.match(float|bits32, sameType)
	case spirv.OpBitcast:
		v.checkBitcast(t)
	case spirv.OpConvertPtrToU:
		v.match(unsigned)
		v.require(isPhysical(v.argType(0).scalar()), "its operand must be a physical pointer")
	case spirv.OpConvertUToPtr:
		v.match(anything, integer)
		v.require(isPhysical(t.scalar()), "its result must be a physical pointer")

	// Composites.
	case spirv.OpVectorExtractDynamic:
		v.match(scalar, vector, integer|scalar)
		v.require(v.argType(0).elem == t, "its result must have the vector's component type")
	case spirv.OpVectorInsertDynamic:
		if !t.is(hasSizeByID) {
			v.match(vector, sameType, component, integer|scalar)
		}
	case spirv.OpVectorShuffle:
		v.checkShuffle(t)
	case spirv.OpCompositeConstruct:
		v.checkConstruct(t)
	case spirv.OpCompositeConstructReplicateEXT:
		v.checkReplicate(t)
	case spirv.OpCompositeExtract:
		v.require(v.partAt(v.argType(0), v.args[1:]) == t, "its result must have the type of the selected part")
	case spirv.OpCompositeInsert:
		v.match(anything, anything, sameType)
		v.require(v.partAt(t, v.args[2:]) == v.argType(0), "its object must have the type of the selected part")
	case spirv.OpCopyObject, spirv.OpFreezeKHR:
		v.match(anything, sameType)
		v.require(t.op != spirv.OpTypeVoid, "its result cannot be void")
	case spirv.OpExpectKHR:
		v.match(boolean|integer, sameType, sameType)
	case spirv.OpAssumeTrueKHR:
		v.match(anything, bool1)
	case spirv.OpCopyLogical:
		v.require(t != v.argType(0) && v.matchLogically(t, v.argType(0)),
			"its result must have another type of the same structure as its operand")
	case spirv.OpUndef:
		v.require(t.op != spirv.OpTypeVoid && !t.is(hasNarrow), "its result cannot be void, or of a type that is only for storage")

	// Memory.
	case spirv.OpVariable, spirv.OpUntypedVariableKHR:
		v.checkVariable()
	case spirv.OpLoad:
		v.checkLoad(t)
	case spirv.OpStore:
		v.checkStore()
	case spirv.OpCopyMemory:
		v.checkCopyMemory()
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		v.checkAccessChain(t, 0, 1)
	case spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
		v.checkAccessChain(t, 0, 2)
	case spirv.OpUntypedAccessChainKHR, spirv.OpUntypedInBoundsAccessChainKHR:
		v.checkAccessChain(t, 1, 2)
	case spirv.OpUntypedPtrAccessChainKHR, spirv.OpUntypedInBoundsPtrAccessChainKHR:
		v.checkAccessChain(t, 1, 3)
	case spirv.OpImageTexelPointer:
		v.checkTexelPointer(t)
	case spirv.OpArrayLength:
		v.checkArrayLength(v.pointerArg(0).elem)
	case spirv.OpUntypedArrayLengthKHR:
		v.pointerArg(1)
		v.checkArrayLength(v.arg(0))
	case spirv.OpPtrEqual, spirv.OpPtrNotEqual:
		v.checkPointerComparison(bool1)
	case spirv.OpPtrDiff:
		v.checkPointerComparison(integer | scalar)

	// Atomics and barriers.
	case spirv.OpAtomicLoad, spirv.OpAtomicExchange, spirv.OpAtomicStore:
		v.checkAtomic(numeric)
	case spirv.OpAtomicFAddEXT, spirv.OpAtomicFMinEXT, spirv.OpAtomicFMaxEXT:
		v.checkAtomic(float)
	case spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchangeWeak, spirv.OpAtomicIIncrement, spirv.OpAtomicIDecrement,
		spirv.OpAtomicIAdd, spirv.OpAtomicISub, spirv.OpAtomicSMin, spirv.OpAtomicUMin, spirv.OpAtomicSMax, spirv.OpAtomicUMax,
		spirv.OpAtomicAnd, spirv.OpAtomicOr, spirv.OpAtomicXor:
		v.checkAtomic(integer)
	case spirv.OpControlBarrier:
		v.checkScope(0)
		v.checkMemoryScope(1)
		v.checkSemantics(2)
		if !v.since(3) {
			v.restrictToStages(tessControl | workgroupStages | kernel)
		}
	case spirv.OpMemoryBarrier:
		v.checkMemoryScope(0)
		v.checkSemantics(1)

	// Control flow. The shape of the graph is already checked.
	case spirv.OpPhi:
		v.checkPhi(t)
	case spirv.OpBranchConditional:
		v.match(anything, bool1)
		v.require(len(v.args) == 3 || len(v.args) == 5, "it takes no weights or two")
		v.require(v.args[1] != v.args[2] || !v.since(6), "from SPIR-V 1.6 its labels must differ")
	case spirv.OpSwitch:
		v.match(anything, integer|scalar)
	case spirv.OpSelectionMerge, spirv.OpLoopMerge:
		v.checkMerge()
	case spirv.OpReturn:
		v.require(v.returnType().op == spirv.OpTypeVoid, "the function must return a value")
	case spirv.OpReturnValue:
		v.require(v.argType(0) == v.returnType() && v.returnType().op != spirv.OpTypeVoid, "its value must have the function's return type")
	case spirv.OpFunctionCall:
		v.checkCall(t)
	case spirv.OpBranch, spirv.OpUnreachable, spirv.OpNoLine:
	case spirv.OpFunction, spirv.OpFunctionParameter, spirv.OpFunctionEnd, spirv.OpLabel:
		v.fail("the block before it has no terminator")

	case spirv.OpLine:
		v.requireOf(v.arg(0), v.arg(0).op == spirv.OpString, "is not an OpString")
	case spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR:
		v.checkExtInst()
	case spirv.OpPoisonKHR:
	default:
		s, _ := classify(v.op)
		v.require(s == code, "it cannot stand inside a function")
		switch v.op.Entry().Class {
		case spirv.ClassImage:
			v.checkImageInstruction(t)
		case spirv.ClassNonUniform:
			v.checkSubgroupInstruction()
		default:
			v.checkStageInstruction(t)
		}
	}
}

// checkResize checks a conversion between widths.
func (v *Validator) checkResize(result, operand rule) {
	v.match(result, operand|sameCount)
	to, from := v.at.typ.scalar(), v.argType(0).scalar()
	v.require(to.width() != from.width() || to.is(hasSizeByID) || operand == float && to != from,
		"its operand and result must differ in width")
}
