package interp

import (
	"math"
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// convergent compiles the instructions that involve other invocations, and reports whether op is one.
func (c *compiler) convergent(in *spirv.Inst, op spirv.Op, words []uint32) bool {
	switch op {
	case spirv.OpControlBarrier:
		if scope, _ := c.constant(words[0]); scope == spirv.ScopeSubgroup {
			c.meet(func(*thread, *subgroup) {})
		} else {
			c.meet(nil)
		}
	case spirv.OpDemoteToHelperInvocation:
		c.emit(func(t *thread) { t.discarded = true })
	case spirv.OpIsHelperInvocationEXT:
		to := c.value(in.Result).at
		c.emit(func(t *thread) { t.set(to, bit(t.discarded), false) })
	case spirv.OpDPdx, spirv.OpDPdy, spirv.OpFwidth, spirv.OpDPdxFine, spirv.OpDPdyFine, spirv.OpFwidthFine,
		spirv.OpDPdxCoarse, spirv.OpDPdyCoarse, spirv.OpFwidthCoarse:
		c.derivative(op, c.value(in.Result), c.value(words[0]).at)
	case spirv.OpSubgroupBallotKHR, spirv.OpSubgroupFirstInvocationKHR, spirv.OpSubgroupAllKHR, spirv.OpSubgroupAnyKHR,
		spirv.OpSubgroupAllEqualKHR, spirv.OpSubgroupReadInvocationKHR, spirv.OpGroupNonUniformQuadAllKHR, spirv.OpGroupNonUniformQuadAnyKHR:
		c.subgroupOperation(op, c.value(in.Result), words)
	default:
		if (op < spirv.OpGroupNonUniformElect || op > spirv.OpGroupNonUniformQuadSwap) && op != spirv.OpGroupNonUniformRotateKHR {
			return false
		}
		c.subgroupOperation(op, c.value(in.Result), words[1:]) // the scope can only be the subgroup
	}
	return true
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// slopes are the differences of a cell across and down the quad, as one of its lanes sees them.
// They are undefined unless the whole quad is present.
func (s *subgroup) slopes(lane, at int) (across, down float64, undefined bool) {
	return s.slopesOf(lane, at, func(t *thread) float64 { return t.float(at) })
}

// slopesOf is slopes for something that is computed from the cell.
func (s *subgroup) slopesOf(lane, at int, value func(*thread) float64) (across, down float64, undefined bool) {
	var values [4]float64
	for i, t := range s[lane&^3:][:4] {
		if t == nil {
			return 0, 0, true
		}
		values[i], undefined = value(t), undefined || t.undefined[at]
	}
	return values[lane&2|1] - values[lane&2], values[lane&1|2] - values[lane&1], undefined
}

func (t *thread) lane() int { return t.index % SubgroupSize }

func (c *compiler) derivative(op spirv.Op, result value, from int) {
	// The opcodes come in three sets of x, y and width: unspecified, fine and coarse.
	which, coarse, width := (op-spirv.OpDPdx)%3, op >= spirv.OpDPdxCoarse, int(result.scalar.Width)
	c.meet(func(t *thread, present *subgroup) {
		lane := t.lane()
		if coarse {
			lane &^= 3
		}
		for i := range result.cells {
			across, down, undefined := present.slopes(lane, from+i)
			slope := [...]float64{across, down, sem.Round(math.Abs(across), width) + sem.Round(math.Abs(down), width)}[which]
			if t.set(result.at+i, sem.FloatBits(slope, width), false); undefined {
				t.spoil(result.at + i)
			}
		}
	})
}

// subgroupOperation compiles one from its operands after the scope.
func (c *compiler) subgroupOperation(op spirv.Op, result value, words []uint32) {
	switch op {
	case spirv.OpGroupNonUniformElect:
		c.meet(func(t *thread, present *subgroup) { t.set(result.at, bit(present.first() == t.lane()), false) })
	case spirv.OpGroupNonUniformAll, spirv.OpSubgroupAllKHR:
		c.scan(spirv.OpLogicalAnd, spirv.GroupOperationReduce, SubgroupSize, result, c.value(words[0]))
	case spirv.OpGroupNonUniformAny, spirv.OpSubgroupAnyKHR:
		c.scan(spirv.OpLogicalOr, spirv.GroupOperationReduce, SubgroupSize, result, c.value(words[0]))
	case spirv.OpGroupNonUniformQuadAllKHR:
		c.scan(spirv.OpLogicalAnd, spirv.GroupOperationReduce, 4, result, c.value(words[0]))
	case spirv.OpGroupNonUniformQuadAnyKHR:
		c.scan(spirv.OpLogicalOr, spirv.GroupOperationReduce, 4, result, c.value(words[0]))
	case spirv.OpGroupNonUniformAllEqual, spirv.OpSubgroupAllEqualKHR:
		c.allEqual(result.at, c.value(words[0]))
	case spirv.OpGroupNonUniformBallot, spirv.OpSubgroupBallotKHR:
		c.ballot(result, c.value(words[0]).at)
	case spirv.OpGroupNonUniformInverseBallot, spirv.OpGroupNonUniformBallotBitExtract,
		spirv.OpGroupNonUniformBallotFindLSB, spirv.OpGroupNonUniformBallotFindMSB:
		c.readBallot(op, 0, result.at, c.values(words))
	case spirv.OpGroupNonUniformBallotBitCount:
		c.readBallot(op, words[0], result.at, c.values(words[1:]))
	default:
		if op < spirv.OpGroupNonUniformIAdd || op > spirv.OpGroupNonUniformLogicalXor {
			c.exchange(op, result, c.values(words))
			return
		}
		cluster := uint64(SubgroupSize)
		if len(words) > 2 {
			cluster, _ = c.constant(words[2])
		}
		if words[0] > spirv.GroupOperationClusteredReduce || cluster == 0 {
			panic(Unsupported("partitioned subgroup operations"))
		}
		c.scan(scanOperations[op-spirv.OpGroupNonUniformIAdd], words[0], int(min(cluster, SubgroupSize)), result, c.value(words[1]))
	}
}

// scanOperations follows the order of the opcodes from OpGroupNonUniformIAdd on.
var scanOperations = [...]spirv.Op{
	spirv.OpIAdd, spirv.OpFAdd, spirv.OpIMul, spirv.OpFMul,
	spirv.GLSLSMin, spirv.GLSLUMin, spirv.GLSLNMin, spirv.GLSLSMax, spirv.GLSLUMax, spirv.GLSLNMax,
	spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor, spirv.OpLogicalAnd, spirv.OpLogicalOr, spirv.OpLogicalNotEqual,
}

func identity(op spirv.Op, width int) uint64 {
	switch op {
	case spirv.OpIMul:
		return 1
	case spirv.OpFMul:
		return sem.FloatBits(1, width)
	case spirv.GLSLSMin:
		return sem.SignBit(width) - 1
	case spirv.GLSLSMax:
		return sem.SignBit(width)
	case spirv.GLSLNMin:
		return sem.FloatBits(math.Inf(1), width)
	case spirv.GLSLNMax:
		return sem.FloatBits(math.Inf(-1), width)
	case spirv.GLSLUMin, spirv.OpBitwiseAnd, spirv.OpLogicalAnd:
		return sem.Mask(width)
	}
	return 0
}

func (s *subgroup) first() (lane int) {
	for s[lane] == nil {
		lane++
	}
	return lane
}

// scanEnd is the lane after the last that a group operation covers, if end is that for a reduction.
func scanEnd(kind uint32, lane, end int) int {
	switch kind {
	case spirv.GroupOperationInclusiveScan:
		return lane + 1
	case spirv.GroupOperationExclusiveScan:
		return lane
	}
	return end
}

func (c *compiler) scan(op spirv.Op, kind uint32, cluster int, result, operand value) {
	width := int(result.scalar.Width)
	c.meet(func(t *thread, present *subgroup) {
		start := t.lane() / cluster * cluster
		for i := range result.cells {
			total, undefined := identity(op, width), false
			for _, other := range present[start:scanEnd(kind, t.lane(), min(start+cluster, SubgroupSize))] {
				if other != nil {
					total, _ = sem.Lane(op, width, width, total, other.bits[operand.at+i], 0)
					undefined = undefined || other.undefined[operand.at+i]
				}
			}
			t.set(result.at+i, total, undefined)
		}
	})
}

func (c *compiler) allEqual(to int, operand value) {
	compare, width := spirv.OpIEqual, int(operand.scalar.Width)
	if operand.scalar.Kind == Float {
		compare = spirv.OpFOrdEqual
	}
	c.meet(func(t *thread, present *subgroup) {
		t.set(to, 1, false)
		for _, other := range present {
			for i := operand.at; other != nil && i < operand.at+operand.cells; i++ {
				equal, _ := sem.Lane(compare, 1, width, t.bits[i], other.bits[i], 0)
				t.set(to, t.bits[to]&equal, t.undefined[to] || other.undefined[i])
			}
		}
	})
}

// ballot only writes the first cell of its result; the others stay zero.
func (c *compiler) ballot(result value, predicate int) {
	to := result.at
	c.meet(func(t *thread, present *subgroup) {
		t.set(to, 0, false)
		for lane, other := range present {
			if other != nil {
				t.set(to, t.bits[to]|other.bits[predicate]<<lane, t.undefined[to] || other.undefined[predicate])
			}
		}
	})
}

func (c *compiler) readBallot(op spirv.Op, kind uint32, to int, operands []value) {
	ballot, index := operands[0].at, operands[len(operands)-1].at
	c.emit(func(t *thread) {
		lanes, valid := t.bits[ballot]&sem.Mask(SubgroupSize), true
		var result uint64
		switch op {
		case spirv.OpGroupNonUniformInverseBallot:
			result = lanes >> t.lane() & 1
		case spirv.OpGroupNonUniformBallotBitExtract:
			result, valid = lanes>>t.bits[index]&1, t.bits[index] < SubgroupSize
		case spirv.OpGroupNonUniformBallotBitCount:
			result = uint64(bits.OnesCount64(lanes & sem.Mask(scanEnd(kind, t.lane(), SubgroupSize))))
		case spirv.OpGroupNonUniformBallotFindLSB:
			result, valid = uint64(bits.TrailingZeros64(lanes)), lanes != 0
		default:
			result, valid = uint64(max(bits.Len64(lanes)-1, 0)), lanes != 0
		}
		if t.set(to, result, t.undefined[ballot] || t.undefined[index]); !valid {
			t.spoil(to)
		}
	})
}

// exchange compiles the operations that read one other lane's value.
func (c *compiler) exchange(op spirv.Op, result value, operands []value) {
	cluster := uint64(SubgroupSize)
	if len(operands) > 2 {
		cluster = max(min(c.initial.bits[operands[2].at], cluster), 1)
	}
	c.meet(func(t *thread, present *subgroup) {
		source, undefined := uint64(present.first()), false
		if len(operands) > 1 {
			source, undefined = sourceLane(op, uint64(t.lane()), t.bits[operands[1].at], cluster), t.undefined[operands[1].at]
		}
		if undefined || source >= SubgroupSize || present[source] == nil {
			t.forget(result.at, result.cells)
			return
		}
		t.copy(result.at, &present[source].cells, operands[0].at, result.cells)
	})
}

func sourceLane(op spirv.Op, lane, operand, cluster uint64) uint64 {
	switch op {
	case spirv.OpGroupNonUniformShuffleXor:
		return lane ^ operand
	case spirv.OpGroupNonUniformShuffleUp:
		return lane - operand
	case spirv.OpGroupNonUniformShuffleDown:
		return lane + operand
	case spirv.OpGroupNonUniformQuadBroadcast:
		if operand >= 4 {
			return SubgroupSize
		}
		return lane&^3 + operand
	case spirv.OpGroupNonUniformQuadSwap:
		return lane ^ (operand + 1)
	case spirv.OpGroupNonUniformRotateKHR:
		return lane/cluster*cluster + (lane+operand)%cluster
	}
	return operand
}
