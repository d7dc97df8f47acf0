package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

func (k *vulkanForm) arrayLength(pointer ir.ID) ir.ID {
	r := k.r
	block := r.m.Root(pointer)
	return r.emitLits(spirv.OpArrayLength, r.typeOf(check.U32), []ir.ID{block}, uint32(r.m.NumArgs(r.m.Pointee(block))-1))
}

func (k *vulkanForm) uniformLoad(_ nodeID, p place, t check.Type) ir.ID {
	k.r.barrier(spirv.MemorySemanticsWorkgroupMemory)
	v := k.r.load(p, t, check.Workgroup)
	k.r.barrier(spirv.MemorySemanticsWorkgroupMemory)
	return v
}

func (k *vulkanForm) compareExchange(t ir.ID, operands []ir.ID) ir.ID {
	r, expected := k.r, operands[len(operands)-1]
	old := r.emit(spirv.OpAtomicCompareExchange, r.m.Type(expected), operands...)
	return r.emit(spirv.OpCompositeConstruct, t, old, r.emit(spirv.OpIEqual, r.typeOf(check.Bool), old, expected))
}

func (k *vulkanForm) integerDot(t check.Type, x, y ir.ID, packed bool) ir.ID {
	r := k.r
	if packed {
		x = r.unpackBytes(t, x)
		y = r.unpackBytes(t, y)
	}
	return r.reduce(spirv.OpIAdd, r.emit(spirv.OpIMul, r.typeOf(t), x, y))
}

// Vulkan clamps to another range, or not at all.
func (k *vulkanForm) clamped(v ir.ID, low, high float64) ir.ID {
	r := k.r
	return r.emit(spirv.GLSLFClamp, r.typeOf(check.F32), v, r.number(check.F32, low), r.number(check.F32, high))
}

func (*vulkanForm) clampToEdge(c imageCall, coords ir.ID) (ir.ID, uint32) {
	t := check.F32.Vec(2)
	size := c.convert(c.query(check.TextureDimensions), t.With(check.U32), t)
	low := c.emit(spirv.OpFDiv, c.typeOf(t), c.number(t, 0.5), size)
	return c.emit(spirv.GLSLFClamp, c.typeOf(t), coords, low, c.emit(spirv.OpFSub, c.typeOf(t), c.number(t, 1), low)), 0
}
