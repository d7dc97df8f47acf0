package val

import "github.com/shaderopt/shaderopt/spirv"

func (v *Validator) checkExtInst() {
	set := v.setOf(v.at)
	v.require(v.op == spirv.OpExtInst || set.IsNonSemantic(), "only a non-semantic instruction may refer forward")
	switch {
	case set == spirv.SetGLSL:
		v.op, v.args = spirv.OpGLSL+spirv.Op(v.args[1]), v.args[2:]
		v.checkGLSL(v.at.typ)
	case set.IsNonSemantic():
		v.at.flags |= hasUseRules
		if set == spirv.SetShaderDebugInfo {
			v.checkDebugInfo()
		}
	}
}

// checkDebugInfo checks the operands of NonSemantic.Shader.DebugInfo that tie it to the code.
func (v *Validator) checkDebugInfo() {
	number := v.args[1]
	if spirv.SetShaderDebugInfo.Lookup(number) == nil {
		return
	}
	v.require(v.at.typ.op == spirv.OpTypeVoid, "its result type must be void")
	isDebug := func(i int, number uint32) bool {
		return v.setOf(v.arg(i)) == spirv.SetShaderDebugInfo && v.operands(v.arg(i))[1] == number
	}
	switch number {
	case spirv.DebugSource:
		v.requireOf(v.arg(2), v.arg(2).op == spirv.OpString, "is not an OpString")
		return
	case spirv.DebugLine:
		v.requireOf(v.arg(2), isDebug(2, spirv.DebugSource), "is not a DebugSource")
		v.match(anything, anything, anything, anything, int32s|constant, int32s|constant, int32s|constant, int32s|constant)
	case spirv.DebugDeclare, spirv.DebugValue:
		v.requireOf(v.arg(2), isDebug(2, spirv.DebugLocalVariable), "is not a DebugLocalVariable")
		v.requireOf(v.arg(4), isDebug(4, spirv.DebugExpression), "is not a DebugExpression")
	case spirv.DebugFunctionDefinition:
		v.requireOf(v.arg(2), isDebug(2, spirv.DebugFunction), "is not a DebugFunction")
		v.requireOf(v.arg(3), v.arg(3).op == spirv.OpFunction, "is not a function")
	case spirv.DebugScope, spirv.DebugNoScope, spirv.DebugNoLine:
	default:
		return
	}
	v.require(v.at.block != 0, "it must stand inside a function")
}

// checkGLSL checks the types of an instruction of GLSL.std.450.
func (v *Validator) checkGLSL(t *node) {
	const likeResult = integer | sameCount | sameWidth
	switch op := v.op; op {
	case spirv.GLSLSAbs, spirv.GLSLSSign, spirv.GLSLUMin, spirv.GLSLSMin, spirv.GLSLUMax, spirv.GLSLSMax,
		spirv.GLSLUClamp, spirv.GLSLSClamp, spirv.GLSLFindILsb:
		v.match(integer, likeResult, likeResult, likeResult)
	case spirv.GLSLFindSMsb, spirv.GLSLFindUMsb:
		v.match(integer|bits32, likeResult)
	case spirv.GLSLDeterminant, spirv.GLSLMatrixInverse:
		m := v.argType(0)
		v.require(m.op == spirv.OpTypeMatrix && m.count == m.elem.count, "its operand must be a square matrix")
		v.require(op == spirv.GLSLDeterminant && t == m.elem.elem || op == spirv.GLSLMatrixInverse && t == m,
			"its result type does not fit its operand")
	case spirv.GLSLModf:
		v.match(float, sameType)
		v.require(v.pointerArg(1).elem == t || v.argType(1).elem == v.none, "its second operand must point to the result's type")
	case spirv.GLSLFrexp:
		v.match(float, sameType)
		if exponent := v.pointerArg(1).elem; exponent != v.none {
			v.checkExponent(exponent, t)
		}
	case spirv.GLSLModfStruct, spirv.GLSLFrexpStruct:
		first, second := v.pair(t)
		v.match(anything, float)
		v.require(first == v.argType(0) && (op == spirv.GLSLFrexpStruct || second == first), "its result's members must have its operand's type")
		if op == spirv.GLSLFrexpStruct {
			v.checkExponent(second, first)
		}
	case spirv.GLSLLdexp:
		v.match(float, sameType, integer|sameCount)
	case spirv.GLSLPackSnorm4x8, spirv.GLSLPackUnorm4x8:
		v.match(int32s, float|bits32|vec4)
	case spirv.GLSLPackSnorm2x16, spirv.GLSLPackUnorm2x16, spirv.GLSLPackHalf2x16:
		v.match(int32s, float|bits32|vec2)
	case spirv.GLSLPackDouble2x32:
		v.match(float|bits64|scalar, integer|bits32|vec2)
	case spirv.GLSLUnpackSnorm4x8, spirv.GLSLUnpackUnorm4x8:
		v.match(float|bits32|vec4, int32s)
	case spirv.GLSLUnpackSnorm2x16, spirv.GLSLUnpackUnorm2x16, spirv.GLSLUnpackHalf2x16:
		v.match(float|bits32|vec2, int32s)
	case spirv.GLSLUnpackDouble2x32:
		v.match(integer|bits32|vec2, float|bits64|scalar)
	case spirv.GLSLLength, spirv.GLSLDistance:
		v.match(float|scalar, float|sameWidth, likeFirst)
	case spirv.GLSLCross:
		v.match(float|vec3, sameType, sameType)
	case spirv.GLSLRefract:
		v.match(float, sameType, sameType, float|scalar)
	case spirv.GLSLInterpolateAtCentroid, spirv.GLSLInterpolateAtSample:
		v.checkInterpolate(t, int32s)
	case spirv.GLSLInterpolateAtOffset:
		v.checkInterpolate(t, float|vec2)
	case spirv.GLSLIMix:
		v.fail("it is reserved")
	default:
		v.match(float, sameType, sameType, sameType)
		if op >= spirv.GLSLRadians && op <= spirv.GLSLLog2 {
			v.match(float | bits16 | bits32)
		}
	}
}

func (v *Validator) checkExponent(exponent, of *node) {
	v.require(exponent.fits(integer|bits16|bits32) && exponent.count == of.count || exponent.is(hasSizeByID),
		"its exponent must have an integer for each component")
}

func (v *Validator) checkInterpolate(t *node, where rule) {
	v.require(v.has(spirv.CapabilityInterpolationFunction), "it needs the capability InterpolationFunction")
	v.match(float, anything, where)
	if !v.options.BeforeHLSLLegalization {
		pointer := v.pointerArg(0)
		v.require(pointer.elem == t && pointer.storage() == spirv.StorageClassInput, "its operand must point to an input of the result's type")
	}
	v.restrictToStages(fragment)
}
