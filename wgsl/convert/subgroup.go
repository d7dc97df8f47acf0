package convert

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// subgroup converts a subgroup operation. WGSL has the ballot itself, but nothing that reads one.
func (c *converter) subgroup(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	c.Program.Enables |= wgsl.Subgroups
	readsBallot := op >= spirv.OpGroupNonUniformInverseBallot && op <= spirv.OpGroupNonUniformBallotFindMSB
	if readsBallot || op == spirv.OpGroupNonUniformAllEqual {
		return c.spellOut(op, t, args, lits)
	}
	if len(lits) > 0 && !hasGroupOperation(op, lits[0]) {
		panic(wgsl.Lacks(op.String() + " with " + spirv.KindGroupOperation.Name(lits[0])))
	}
	switch {
	case op == spirv.OpGroupNonUniformBroadcast && !c.m.IsConstant(args[2]): // WGSL broadcasts only from a constant lane
		op = spirv.OpGroupNonUniformShuffle
	case op == spirv.OpGroupNonUniformLogicalAnd && c.m.IsScalar(t):
		op, lits = spirv.OpGroupNonUniformAll, nil
	case op == spirv.OpGroupNonUniformLogicalOr && c.m.IsScalar(t):
		op, lits = spirv.OpGroupNonUniformAny, nil
	}
	if movesBetweenLanes(op) && c.m.Op(c.m.Scalar(t)) == spirv.OpTypeBool { // WGSL moves only numbers
		args[1] = c.asNumbers(args[1])
		numbers := c.m.Type(args[1])
		return c.compare(spirv.OpINotEqual, c.emit(op, numbers, args...), c.m.Null(numbers))
	}
	return c.emitLits(op, t, args, lits...)
}

// asNumbers is 1 for each component that is true, and 0 for the others.
func (c *converter) asNumbers(booleans ir.ID) ir.ID {
	t := c.like(booleans, c.u32())
	return c.emit(spirv.OpSelect, t, booleans, c.m.Const(t, 1), c.m.Null(t))
}

func movesBetweenLanes(op spirv.Op) bool {
	switch op {
	case spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformBroadcastFirst, spirv.OpGroupNonUniformQuadBroadcast,
		spirv.OpGroupNonUniformQuadSwap:
		return true
	}
	return op >= spirv.OpGroupNonUniformShuffle && op <= spirv.OpGroupNonUniformShuffleDown
}

// hasGroupOperation reports whether WGSL can apply an operation to those lanes. It scans only sums and products, and has no clusters.
func hasGroupOperation(op spirv.Op, groupOperation uint32) bool {
	switch groupOperation {
	case spirv.GroupOperationReduce:
		return true
	case spirv.GroupOperationInclusiveScan, spirv.GroupOperationExclusiveScan:
		return op >= spirv.OpGroupNonUniformIAdd && op <= spirv.OpGroupNonUniformFMul
	}
	return false
}

// spellOut builds an operation that WGSL lacks from others. The first operand is the scope.
func (c *converter) spellOut(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	switch op {
	case spirv.OpGroupNonUniformAllEqual:
		return c.allEqual(args[0], args[1])
	case spirv.OpGroupNonUniformInverseBallot:
		return c.ballotBit(args[1], c.laneIndex())
	case spirv.OpGroupNonUniformBallotBitExtract:
		return c.ballotBit(args[1], c.cast(args[2], c.u32()))
	case spirv.OpGroupNonUniformBallotBitCount:
		counts := c.op(spirv.OpBitCount, c.op(spirv.OpBitwiseAnd, args[1], c.lanesOf(lits[0])))
		ones := c.m.Const(c.m.Type(counts), 1)
		return c.cast(c.emit(spirv.OpUDot, c.u32(), counts, ones), t)
	}
	return c.cast(c.findInBallot(args[1], op == spirv.OpGroupNonUniformBallotFindLSB), t)
}

func (c *converter) allEqual(scope, v ir.ID) ir.ID {
	m, test := c.m, spirv.OpIEqual
	switch m.Op(m.Scalar(m.Type(v))) {
	case spirv.OpTypeFloat:
		test = spirv.OpFOrdEqual
	case spirv.OpTypeBool: // WGSL broadcasts only numbers
		v = c.asNumbers(v)
	}
	isAsFirst := func(x ir.ID) ir.ID {
		return c.compare(test, x, c.emit(spirv.OpGroupNonUniformBroadcastFirst, m.Type(x), scope, x))
	}
	var same ir.ID
	if m.IsVector(m.Type(v)) { // lavapipe crashes on broadcasting a whole vector
		lanes := c.build(c.like(v, m.BoolType()), func(i uint32) ir.ID { return isAsFirst(c.extract(v, i)) })
		same = c.emit(spirv.OpAll, m.BoolType(), lanes)
	} else {
		same = isAsFirst(v)
	}
	return c.emit(spirv.OpGroupNonUniformAll, m.BoolType(), scope, same)
}

func (c *converter) laneIndex() ir.ID {
	return c.addedInput(spirv.BuiltInSubgroupLocalInvocationId, c.u32())
}

func (c *converter) ballotBit(ballot, index ir.ID) ir.ID {
	m := c.m
	word := c.emit(spirv.OpVectorExtractDynamic, c.u32(), ballot, c.uintOp(spirv.OpShiftRightLogical, index, m.Uint(5)))
	shifted := c.uintOp(spirv.OpShiftRightLogical, word, c.uintOp(spirv.OpBitwiseAnd, index, m.Uint(31)))
	return c.compare(spirv.OpINotEqual, c.uintOp(spirv.OpBitwiseAnd, shifted, m.Uint(1)), m.Uint(0))
}

// wordStarts has the number of the first lane in each word of a ballot.
func (c *converter) wordStarts() ir.ID {
	m := c.m
	return m.Composite(m.Vector(c.u32(), 4), []ir.ID{m.Uint(0), m.Uint(32), m.Uint(64), m.Uint(96)})
}

// lanesOf is the ballot of the lanes that take part in this lane's result of a reduction or a scan.
func (c *converter) lanesOf(groupOperation uint32) ir.ID {
	m := c.m
	var count ir.ID
	switch groupOperation {
	case spirv.GroupOperationExclusiveScan:
		count = c.laneIndex()
	case spirv.GroupOperationInclusiveScan:
		count = c.uintOp(spirv.OpIAdd, c.laneIndex(), m.Uint(1))
	default:
		count = c.addedInput(spirv.BuiltInSubgroupSize, c.u32())
	}
	// Each word has its lowest max(count - start, 0) bits set. A shift cannot make all 32.
	t := m.Vector(c.u32(), 4)
	starts := c.wordStarts()
	ends := c.op(spirv.GLSLUMax, c.splat(t, count), starts)
	inWord := c.op(spirv.OpISub, ends, starts)
	bit := c.op(spirv.OpShiftLeftLogical, m.Const(t, 1), c.op(spirv.OpBitwiseAnd, inWord, m.Const(t, 31)))
	isFull := c.compare(spirv.OpUGreaterThan, inWord, m.Const(t, 31))
	return c.emit(spirv.OpSelect, t, isFull, m.Const(t, math.MaxUint32), c.op(spirv.OpISub, bit, m.Const(t, 1)))
}

// subgroupMask computes one of the built-ins from SubgroupEqMask to SubgroupLtMask.
func (c *converter) subgroupMask(builtIn uint32) ir.ID {
	const below, through, all = spirv.GroupOperationExclusiveScan, spirv.GroupOperationInclusiveScan, spirv.GroupOperationReduce
	switch builtIn {
	case spirv.BuiltInSubgroupLtMask:
		return c.lanesOf(below)
	case spirv.BuiltInSubgroupLeMask:
		return c.lanesOf(through)
	case spirv.BuiltInSubgroupEqMask:
		return c.op(spirv.OpBitwiseXor, c.lanesOf(through), c.lanesOf(below))
	case spirv.BuiltInSubgroupGeMask:
		return c.op(spirv.OpBitwiseXor, c.lanesOf(all), c.lanesOf(below))
	}
	return c.op(spirv.OpBitwiseXor, c.lanesOf(all), c.lanesOf(through))
}

// findInBallot is the number of the lowest or the highest lane that is set.
func (c *converter) findInBallot(ballot ir.ID, lowest bool) ir.ID {
	// An empty word gives -1, which stays the greatest without a sign and the least with one.
	find, better := spirv.GLSLFindUMsb, spirv.GLSLSMax
	if lowest {
		find, better = spirv.GLSLFindILsb, spirv.GLSLUMin
	}
	ballot = c.op(spirv.OpBitwiseAnd, ballot, c.lanesOf(spirv.GroupOperationReduce))
	lanes := c.op(spirv.OpBitwiseOr, c.op(find, ballot), c.wordStarts())
	inLowHalf := c.op(better, c.extract(lanes, 0), c.extract(lanes, 1))
	inHighHalf := c.op(better, c.extract(lanes, 2), c.extract(lanes, 3))
	return c.op(better, inLowHalf, inHighHalf)
}
