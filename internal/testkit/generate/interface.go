package generate

import "github.com/shaderopt/shaderopt/spirv"

const (
	workgroupSize = 4
	// Each invocation owns this many elements of every storage buffer, and of workgroup memory.
	bufferShare = 16
	sharedShare = 4
)

// globalState is the variables outside functions. Those that a stage lacks are nil.
type globalState struct {
	stageVariables []id
	bindings       uint32

	uniforms         *variable
	sum, floatSum    *variable // checksums of what has been observed
	outputs          [2]*variable
	integers, tally  *variable
	shared           *variable
	base             *variable // where the invocation's share of a buffer starts, or nil if at zero
	localIndex       *variable
	texture, sampler *variable
}

func (g *generator) bind(v *variable) *variable {
	g.decorate(v.pointer, spirv.DecorationDescriptorSet, 0)
	g.decorate(v.pointer, spirv.DecorationBinding, g.bindings)
	g.bindings++
	return v
}

// block binds a structure whose members are four bytes apart.
func (g *generator) block(class uint32, members ...*typ) *variable {
	t := g.structure(members...)
	g.decorate(t.id, spirv.DecorationBlock)
	for i := range uint32(len(members)) {
		g.annotations = spirv.AppendInst(g.annotations, spirv.OpMemberDecorate, t.id, i, spirv.DecorationOffset, 4*i)
	}
	return g.bind(g.globalVariable(class, t))
}

// buffer is the invocation's share of a new storage buffer.
func (g *generator) buffer(element *typ) *variable {
	array := g.distinct(spirv.OpTypeRuntimeArray, element.id)
	g.decorate(array.id, spirv.DecorationArrayStride, 4)
	v := g.block(spirv.StorageClassStorageBuffer, array)
	v.typ = &typ{op: spirv.OpTypeArray, element: element, count: bufferShare}
	v.window = func() []id {
		if g.base == nil {
			return []id{g.uint(0), g.uint(0)}
		}
		return []id{g.uint(0), g.load(g.base.whole())}
	}
	return v
}

func (g *generator) stageVariable(class uint32, t *typ, decoration ...uint32) *variable {
	v := g.globalVariable(class, t)
	g.decorate(v.pointer, decoration...)
	v.readOnly = class == spirv.StorageClassInput
	return v
}

func (g *generator) declareInterface() {
	g.uniforms = g.block(spirv.StorageClassUniform, g.signed, g.signed, g.unsigned, g.unsigned, g.vector(g.float, 4))
	g.uniforms.readOnly, g.uniforms.uniform = true, true
	g.sum = g.globalVariable(spirv.StorageClassPrivate, g.unsigned, g.uint(1))
	g.floatSum = g.globalVariable(spirv.StorageClassPrivate, g.float, g.real(g.float, 0))
	g.scope = append(g.scope, g.uniforms)
	for range g.random.IntN(3) {
		t := g.anyType()
		v := g.globalVariable(spirv.StorageClassPrivate, t, g.literal(t))
		v.readOnly = g.chance(30)
		g.scope = append(g.scope, v)
	}
	if g.model == spirv.ExecutionModelGLCompute {
		g.declareBuffers()
	} else {
		g.declareStageVariables()
	}
}

func (g *generator) declareBuffers() {
	if g.usesConvergence || g.chance(50) {
		g.base = g.globalVariable(spirv.StorageClassPrivate, g.unsigned)
	}
	g.outputs = [2]*variable{g.buffer(g.unsigned), g.buffer(g.float)}
	g.integers = g.buffer(g.unsigned)
	g.tally = g.block(spirv.StorageClassStorageBuffer, g.unsigned)
	g.decorate(g.tally.pointer, spirv.DecorationRestrict) // or else its atomics would race with plain stores
	if g.chance(30) {
		g.decorate(g.integers.pointer, spirv.DecorationRestrict)
	}
	g.scope = append(g.scope, g.outputs[1], g.outputs[0], g.integers)
	g.localIndex = g.stageVariable(spirv.StorageClassInput, g.unsigned, spirv.DecorationBuiltIn, spirv.BuiltInLocalInvocationIndex)
}

func (g *generator) declareStageVariables() {
	four := g.vector(g.float, 4)
	integers := g.stageVariable(spirv.StorageClassInput, g.vector(g.signed, 2), spirv.DecorationLocation, 1)
	g.scope = append(g.scope, g.stageVariable(spirv.StorageClassInput, four, spirv.DecorationLocation, 0), integers)
	g.outputs[0] = g.stageVariable(spirv.StorageClassOutput, g.unsigned, spirv.DecorationLocation, 0)
	if g.model == spirv.ExecutionModelVertex {
		g.decorate(g.outputs[0].pointer, spirv.DecorationFlat)
		g.outputs[1] = g.stageVariable(spirv.StorageClassOutput, four, spirv.DecorationBuiltIn, spirv.BuiltInPosition)
		return
	}
	g.decorate(integers.pointer, spirv.DecorationFlat)
	g.outputs[1] = g.stageVariable(spirv.StorageClassOutput, four, spirv.DecorationLocation, 1)
	image := g.declare(spirv.OpTypeImage, g.float.id, spirv.Dim2D, 0, 0, 0, 1, spirv.ImageFormatUnknown)
	g.texture = g.bind(g.globalVariable(spirv.StorageClassUniformConstant, image))
	g.sampler = g.bind(g.globalVariable(spirv.StorageClassUniformConstant, g.declare(spirv.OpTypeSampler)))
}

// prologue starts the entry point.
func (g *generator) prologue() {
	if g.chance(15) {
		constant := g.global(spirv.OpSpecConstant, g.signed, g.random.Uint32N(6))
		g.decorate(constant, spirv.DecorationSpecId, 0)
		v := g.local(g.signed, constant)
		v.readOnly, v.uniform = true, true
	}
	if g.model != spirv.ExecutionModelGLCompute {
		return
	}
	invocation := g.invocationIndex()
	if g.base == nil { // one invocation has the buffers to itself
		g.ifElse(g.emit(spirv.OpINotEqual, g.boolean, invocation, g.uint(0)), false, func() { g.end(spirv.OpReturn, nil) }, nil)
		return
	}
	g.store(g.base.whole(), g.emit(spirv.OpIMul, g.unsigned, invocation, g.uint(bufferShare)))
	g.scope = append(g.scope, g.localIndex)
	if g.usesConvergence {
		g.shared = g.globalVariable(spirv.StorageClassWorkgroup, g.repeat(spirv.OpTypeArray, g.unsigned, workgroupSize*sharedShare))
		g.shared.typ, g.shared.window = &typ{op: spirv.OpTypeArray, element: g.unsigned, count: sharedShare}, g.sharedWindow(0)
		for i := range sharedShare {
			g.store(g.member(g.shared.whole(), i), g.leaf(g.unsigned))
		}
		g.scope = append(g.scope, g.shared)
	}
}

func (g *generator) invocationIndex() id {
	three := g.vector(g.unsigned, 3)
	group := g.stageVariable(spirv.StorageClassInput, three, spirv.DecorationBuiltIn, spirv.BuiltInWorkgroupId).whole()
	groups := g.stageVariable(spirv.StorageClassInput, three, spirv.DecorationBuiltIn, spirv.BuiltInNumWorkgroups).whole()
	index := g.load(g.member(group, 2))
	extend := func(size, position id) {
		index = g.emit(spirv.OpIAdd, g.unsigned, g.emit(spirv.OpIMul, g.unsigned, index, size), position)
	}
	extend(g.load(g.member(groups, 1)), g.load(g.member(group, 1)))
	extend(g.load(g.member(groups, 0)), g.load(g.member(group, 0)))
	extend(g.uint(workgroupSize), g.load(g.localIndex.whole()))
	return index
}

// sharedWindow gives the indices of the part of workgroup memory that belongs to the invocation at a distance from this one.
func (g *generator) sharedWindow(distance int) func() []id {
	return func() []id {
		owner := g.load(g.localIndex.whole())
		if distance != 0 {
			owner = g.emit(spirv.OpUMod, g.unsigned, g.emit(spirv.OpIAdd, g.unsigned, owner, g.uint(distance)), g.uint(workgroupSize))
		}
		return []id{g.emit(spirv.OpIMul, g.unsigned, owner, g.uint(sharedShare))}
	}
}

func (g *generator) writeOutputs() {
	sum, floatSum := g.load(g.sum.whole()), g.load(g.floatSum.whole())
	if g.model == spirv.ExecutionModelGLCompute {
		g.store(g.member(g.outputs[0].whole(), bufferShare-1), sum)
		g.store(g.member(g.outputs[1].whole(), bufferShare-2), floatSum)
		return
	}
	g.store(g.outputs[0].whole(), sum)
	g.store(g.outputs[1].whole(), g.emit(spirv.OpCompositeConstruct, g.outputs[1].typ, g.expression(g.vector(g.float, 3)), floatSum))
}
