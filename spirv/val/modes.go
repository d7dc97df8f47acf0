package val

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// modes is a set of execution modes: a bit for each core mode, and a few for others.
type modes uint64

const (
	meshShape modes = 1 << (63 - iota)
	meshPrimitives
	tileShading
	interlock

	origins     modes = 1<<spirv.ExecutionModeOriginUpperLeft | 1<<spirv.ExecutionModeOriginLowerLeft
	depthBounds modes = 1<<spirv.ExecutionModeDepthGreater | 1<<spirv.ExecutionModeDepthLess | 1<<spirv.ExecutionModeDepthUnchanged
	spacings    modes = 1<<spirv.ExecutionModeSpacingEqual | 1<<spirv.ExecutionModeSpacingFractionalEven |
		1<<spirv.ExecutionModeSpacingFractionalOdd
	vertexOrders modes = 1<<spirv.ExecutionModeVertexOrderCw | 1<<spirv.ExecutionModeVertexOrderCcw
	domains      modes = 1<<spirv.ExecutionModeTriangles | 1<<spirv.ExecutionModeQuads | 1<<spirv.ExecutionModeIsolines
	inputShapes  modes = 1<<(spirv.ExecutionModeInputTrianglesAdjacency+1) - 1<<spirv.ExecutionModeInputPoints
	outputShapes modes = 1<<spirv.ExecutionModeOutputPoints | 1<<spirv.ExecutionModeOutputLineStrip |
		1<<spirv.ExecutionModeOutputTriangleStrip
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

func (v *Validator) checkMode() {
	header, mode := v.arg(0), v.args[1]
	v.requireOf(header, header.op == spirv.OpFunction && v.functions[header.count].models != 0, "is not an entry point")
	f := &v.functions[header.count]
	v.require(f.models&^modeStages(mode) == 0, "the entry point's execution model cannot have this mode")
	takesIDs := len(v.args) > 2 && v.m.OperandKinds(v.inst(v.at))[2].IsID()
	v.require(takesIDs == (v.op == spirv.OpExecutionModeId), "modes that take ids, and only they, need OpExecutionModeId")
	switch mode {
	case spirv.ExecutionModeLocalSize:
		v.require(!slices.Contains(v.args[2:], 0) || v.sizedByConstant, "a workgroup cannot be empty")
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
