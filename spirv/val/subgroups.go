package val

import (
	"github.com/shaderopt/shaderopt/spirv"
)

func (v *Validator) checkSubgroupInstruction() {
	const ballot, index = unsigned | bits32 | vec4, unsigned | scalar
	switch v.op {
	case spirv.OpGroupNonUniformElect, spirv.OpGroupNonUniformAll, spirv.OpGroupNonUniformAny:
		v.match(bool1, anything, bool1)
	case spirv.OpGroupNonUniformAllEqual:
		v.match(bool1, anything, kinds)
	case spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformBroadcastFirst, spirv.OpGroupNonUniformShuffle,
		spirv.OpGroupNonUniformShuffleXor, spirv.OpGroupNonUniformShuffleUp, spirv.OpGroupNonUniformShuffleDown,
		spirv.OpGroupNonUniformQuadBroadcast, spirv.OpGroupNonUniformQuadSwap:
		v.match(kinds, anything, sameType, index)
	case spirv.OpGroupNonUniformBallot:
		v.match(ballot, anything, bool1)
	case spirv.OpGroupNonUniformInverseBallot, spirv.OpGroupNonUniformBallotBitExtract:
		v.match(bool1, anything, ballot, index)
	case spirv.OpGroupNonUniformBallotBitCount:
		v.match(index, anything, anything, ballot)
	case spirv.OpGroupNonUniformBallotFindLSB, spirv.OpGroupNonUniformBallotFindMSB:
		v.match(index, anything, ballot)
	case spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformFMin, spirv.OpGroupNonUniformFMax:
		v.checkReduction(float)
	case spirv.OpGroupNonUniformUMin, spirv.OpGroupNonUniformUMax:
		v.checkReduction(unsigned)
	case spirv.OpGroupNonUniformIAdd, spirv.OpGroupNonUniformIMul, spirv.OpGroupNonUniformSMin, spirv.OpGroupNonUniformSMax,
		spirv.OpGroupNonUniformBitwiseAnd, spirv.OpGroupNonUniformBitwiseOr, spirv.OpGroupNonUniformBitwiseXor:
		v.checkReduction(integer)
	case spirv.OpGroupNonUniformLogicalAnd, spirv.OpGroupNonUniformLogicalOr, spirv.OpGroupNonUniformLogicalXor:
		v.checkReduction(boolean)
	default:
		return
	}
	scope, known := v.checkScope(0)
	v.require(!known || scope == spirv.ScopeSubgroup || scope == spirv.ScopeWorkgroup && !v.options.Env.vulkan, "its scope must be Subgroup")
}

func (v *Validator) checkReduction(result rule) {
	v.match(result, anything, anything, sameType, integer)
	if v.args[1] == spirv.GroupOperationClusteredReduce {
		v.require(len(v.args) == 4, "it needs a cluster size")
		v.matchArg(3, unsigned|scalar|constant)
	}
}
