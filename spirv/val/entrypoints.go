package val

import (
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// stages is a set of execution models.
type stages uint32

const (
	vertex stages = 1 << iota
	tessControl
	tessEvaluation
	geometry
	fragment
	compute
	kernel
	rayGeneration
	intersection
	anyHit
	closestHit
	miss
	callable
	task
	mesh

	allStages        = ^stages(0)
	tessellation     = tessControl | tessEvaluation
	workgroupStages  = compute | task | mesh
	derivativeStages = fragment | workgroupStages
)

func stageOf(model uint32) stages {
	switch {
	case model <= spirv.ExecutionModelKernel:
		return 1 << model
	case model == spirv.ExecutionModelTaskEXT || model == spirv.ExecutionModelTaskNV:
		return task
	case model == spirv.ExecutionModelMeshEXT || model == spirv.ExecutionModelMeshNV:
		return mesh
	}
	return rayGeneration << (model - spirv.ExecutionModelRayGenerationKHR)
}

// modes is a set of execution modes: a bit for each core mode, and a few for others.
type modes uint64

const (
	meshShape modes = 1 << (63 - iota)
	meshPrimitives
	tileShading
	interlock

	origins       modes = 1<<spirv.ExecutionModeOriginUpperLeft | 1<<spirv.ExecutionModeOriginLowerLeft
	depthBounds   modes = 1<<spirv.ExecutionModeDepthGreater | 1<<spirv.ExecutionModeDepthLess | 1<<spirv.ExecutionModeDepthUnchanged
	spacings      modes = 1<<spirv.ExecutionModeSpacingEqual | 1<<spirv.ExecutionModeSpacingFractionalEven | 1<<spirv.ExecutionModeSpacingFractionalOdd
	vertexOrders  modes = 1<<spirv.ExecutionModeVertexOrderCw | 1<<spirv.ExecutionModeVertexOrderCcw
	domains       modes = 1<<spirv.ExecutionModeTriangles | 1<<spirv.ExecutionModeQuads | 1<<spirv.ExecutionModeIsolines
	inputShapes   modes = 1<<(spirv.ExecutionModeInputTrianglesAdjacency+1) - 1<<spirv.ExecutionModeInputPoints
	outputShapes  modes = 1<<spirv.ExecutionModeOutputPoints | 1<<spirv.ExecutionModeOutputLineStrip | 1<<spirv.ExecutionModeOutputTriangleStrip
	workgroupSize modes = 1<<spirv.ExecutionModeLocalSize | 1<<spirv.ExecutionModeLocalSizeId | tileShading
)

// modeStages gives the stages that may have an execution mode.
func modeStages(mode uint32) stages {
	switch mode {
	case spirv.ExecutionModeInvocations, spirv.ExecutionModeInputPoints, spirv.ExecutionModeInputLines, spirv.ExecutionModeInputLinesAdjacency,
		spirv.ExecutionModeInputTrianglesAdjacency, spirv.ExecutionModeOutputLineStrip, spirv.ExecutionModeOutputTriangleStrip:
		return geometry
	case spirv.ExecutionModeOutputPoints:
		return geometry | mesh
	case spirv.ExecutionModeSpacingEqual, spirv.ExecutionModeSpacingFractionalEven, spirv.ExecutionModeSpacingFractionalOdd,
		spirv.ExecutionModeVertexOrderCw, spirv.ExecutionModeVertexOrderCcw, spirv.ExecutionModePointMode,
		spirv.ExecutionModeQuads, spirv.ExecutionModeIsolines:
		return tessellation
	case spirv.ExecutionModeTriangles:
		return geometry | tessellation
	case spirv.ExecutionModeOutputVertices:
		return geometry | tessellation | mesh
	case spirv.ExecutionModeOutputLinesEXT, spirv.ExecutionModeOutputTrianglesEXT, spirv.ExecutionModeOutputPrimitivesEXT:
		return mesh
	case spirv.ExecutionModePixelCenterInteger, spirv.ExecutionModeOriginUpperLeft, spirv.ExecutionModeOriginLowerLeft,
		spirv.ExecutionModeEarlyFragmentTests, spirv.ExecutionModeDepthReplacing, spirv.ExecutionModeDepthGreater,
		spirv.ExecutionModeDepthLess, spirv.ExecutionModeDepthUnchanged:
		return fragment
	case spirv.ExecutionModeLocalSize, spirv.ExecutionModeLocalSizeId:
		return workgroupStages | kernel
	}
	return allStages
}

// entryOperands are an entry point's operands from its execution model on.
func (v *Validator) entryOperands() []uint32 {
	if v.op == spirv.OpConditionalEntryPointINTEL {
		return v.args[1:]
	}
	return v.args
}

func (v *Validator) checkEntryPoints() {
	entries, modeList := v.section(entryPoints), v.section(executionModes)
	v.at = v.none
	v.require(len(entries) > 0 || v.hasAny(spirv.CapabilityLinkage, spirv.CapabilityGraphARM), "the module needs an OpEntryPoint, or the capability Linkage")
	for i := range entries {
		v.visit(&entries[i])
		v.args = v.entryOperands()
		header := v.arg(1)
		v.requireOf(header, header.op == spirv.OpFunction, "is not a function")
		v.requireOf(header, !header.is(isCalled), "is an entry point, so it cannot be called")
		v.requireOf(header, header.elem.op == spirv.OpTypeVoid && (len(v.parameterTypes(header)) == 0 || v.args[0] == spirv.ExecutionModelKernel),
			"must return void and have no parameters")
		v.functions[header.count].models |= stageOf(v.args[0])
		v.checkDistinctName(entries[:i])
	}
	for i := range modeList {
		v.visit(&modeList[i])
		v.checkMode()
	}
	for i := range entries {
		v.visit(&entries[i])
		v.args = v.entryOperands()
		v.checkEntryPoint(stageOf(v.args[0]), &v.functions[v.arg(1).count], v.args[2+spirv.StringWords(v.args[2:]):])
	}
}

func (v *Validator) checkDistinctName(earlier []node) {
	length := spirv.StringWords(v.args[2:])
	v.step(len(earlier) * length)
	for i := range earlier {
		other := v.operands(&earlier[i])
		v.require(v.op != spirv.OpEntryPoint || other[0] != v.args[0] || len(other) < 2+length || !slices.Equal(other[2:2+length], v.args[2:2+length]),
			"another entry point has the same name and execution model")
	}
}

func (v *Validator) checkMode() {
	header, mode := v.arg(0), v.args[1]
	v.requireOf(header, header.op == spirv.OpFunction && v.functions[header.count].models != 0, "is not an entry point")
	f := &v.functions[header.count]
	v.require(f.models&^modeStages(mode) == 0, "the entry point's execution model cannot have this mode")
	takesIDs := len(v.args) > 2 && v.m.OperandKinds(v.inst(v.at))[2].IsID()
	v.require(takesIDs == (v.op == spirv.OpExecutionModeId), "modes that take ids, and only they, need OpExecutionModeId")
	switch mode {
	case spirv.ExecutionModeLocalSize:
		v.require(!slices.Contains(v.args[2:], 0) || v.hasWorkgroupSizeConstant(), "a workgroup cannot be empty")
	case spirv.ExecutionModeLocalSizeId:
		v.match(anything, anything, anything, constant, constant, constant)
	case spirv.ExecutionModeFPFastMathDefault:
		v.requireOf(v.arg(2), v.arg(2).fits(float|scalar), "is not a scalar float type")
		v.matchArg(3, int32s|constant)
	case spirv.ExecutionModeOutputLinesEXT, spirv.ExecutionModeOutputTrianglesEXT:
		f.modes |= meshShape
	case spirv.ExecutionModeOutputPrimitivesEXT:
		f.modes |= meshPrimitives
	case spirv.ExecutionModeTileShadingRateQCOM:
		f.modes |= tileShading
	case spirv.ExecutionModePixelInterlockOrderedEXT, spirv.ExecutionModePixelInterlockUnorderedEXT,
		spirv.ExecutionModeSampleInterlockOrderedEXT, spirv.ExecutionModeSampleInterlockUnorderedEXT,
		spirv.ExecutionModeShadingRateInterlockOrderedEXT, spirv.ExecutionModeShadingRateInterlockUnorderedEXT:
		f.modes |= interlock
	}
	if mode <= spirv.ExecutionModeLocalSizeHintId {
		v.require(f.modes&(1<<mode) == 0, "the entry point already has this mode")
		f.modes |= 1 << mode
	}
}

func (v *Validator) checkEntryPoint(stage stages, f *function, listed []uint32) {
	count := func(group modes) int { return bits.OnesCount64(uint64(f.modes & group)) }
	switch {
	case !v.shader || v.op != spirv.OpEntryPoint:
	case stage == fragment:
		v.require(count(origins) == 1 && count(depthBounds) <= 1, "a fragment shader needs one origin mode, and at most one bound on depth")
	case stage&tessellation != 0:
		v.require(count(spacings) <= 1 && count(domains) <= 1 && count(vertexOrders) <= 1, "its tessellation modes contradict each other")
	case stage == geometry:
		v.require(count(inputShapes) == 1 && count(outputShapes) == 1, "a geometry shader needs one input mode and one output mode")
	case v.args[0] == spirv.ExecutionModelMeshEXT:
		v.require(count(outputShapes|meshShape) == 1 && count(1<<spirv.ExecutionModeOutputVertices|meshPrimitives) == 2,
			"a mesh shader needs one output shape, OutputVertices and OutputPrimitivesEXT")
	}
	stamp := v.newStamp()
	for _, id := range listed {
		n := v.node(id)
		v.requireOf(n, n.isVariable() && n.block == 0, "is not a global variable")
		if v.since(4) {
			v.requireOf(n, n.mark != stamp, "is listed twice")
		} else {
			v.requireOf(n, isStageIO(n.typ.storage()), "is not an input or output, so before SPIR-V 1.4 it cannot be listed")
		}
		if t := n.typ.elem; t.is(isBuiltIns) {
			v.requireOf(t, v.isBlock(t), "holds built-ins, so it must be a Block")
		}
		n.mark = stamp
	}
	v.walkCalls(stage, f, stamp)
	if v.options.Env.vulkan && v.op == spirv.OpEntryPoint {
		v.checkVulkanEntryPoint(stage, f, listed)
	}
}

// walkCalls checks what an entry point uses. The variables that it lists are marked with stamp.
func (v *Validator) walkCalls(stage stages, root *function, stamp uint32) {
	pushConstants := v.none
	v.nodes[root.node].mark, root.nextUse = stamp, root.firstUse
	for v.stack = append(v.stack[:0], v.nodes[root.node].count); len(v.stack) > 0; v.step(1) {
		f := &v.functions[v.stack[len(v.stack)-1]]
		if f.running = f.nextUse < f.endUse; !f.running {
			v.stack = v.stack[:len(v.stack)-1]
			continue
		}
		n := &v.nodes[v.uses[f.nextUse]]
		switch f.nextUse++; {
		case n.op == spirv.OpFunction:
			callee := &v.functions[n.count]
			if n.mark != stamp {
				n.mark, callee.nextUse = stamp, callee.firstUse
				v.stack = append(v.stack, n.count)
			} else {
				v.requireOf(n, !callee.running || !v.options.Env.vulkan, "is recursive, which Vulkan forbids")
			}
		case n.isVariable():
			v.requireOf(n, n.mark == stamp || !v.since(4) && !isStageIO(n.typ.storage()), "is used by the entry point, but is not in its interface")
			if v.options.Env.vulkan {
				v.checkVulkanUse(stage, n, &pushConstants)
			}
		case stages(n.count)&stage == 0:
			model := spirv.KindExecutionModel.Name(v.args[0])
			v.visit(n)
			v.fail("an entry point of the model " + model + " cannot run it")
		case n.op == spirv.OpBeginInvocationInterlockEXT || n.op == spirv.OpEndInvocationInterlockEXT:
			v.requireOf(n, root.modes&interlock != 0, "needs an interlock mode on its entry point")
		}
	}
}
