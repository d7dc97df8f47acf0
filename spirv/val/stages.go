package val

import (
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

// checkStageInstruction checks what belongs to particular stages, and ray queries.
func (v *Validator) checkStageInstruction(t *node) {
	switch v.op {
	case spirv.OpKill, spirv.OpTerminateInvocation, spirv.OpDemoteToHelperInvocation,
		spirv.OpBeginInvocationInterlockEXT, spirv.OpEndInvocationInterlockEXT:
		v.restrictToStages(fragment)
	case spirv.OpIsHelperInvocationEXT:
		v.match(bool1)
		v.restrictToStages(fragment)
	case spirv.OpEmitVertex, spirv.OpEndPrimitive, spirv.OpEmitStreamVertex, spirv.OpEndStreamPrimitive:
		v.match(anything, integer|scalar|constant)
		v.restrictToStages(geometry)
	case spirv.OpEmitMeshTasksEXT:
		v.match(anything, uint32s, uint32s, uint32s)
		v.restrictToStages(task)
	case spirv.OpSetMeshOutputsEXT:
		v.match(anything, uint32s, uint32s)
		v.restrictToStages(mesh)
	case spirv.OpIgnoreIntersectionKHR, spirv.OpTerminateRayKHR:
		v.restrictToStages(anyHit)
	case spirv.OpReportIntersectionKHR:
		v.match(bool1, float1, uint32s)
		v.restrictToStages(intersection)
	case spirv.OpTraceRayKHR:
		v.match(anything, anything, int32s, int32s, int32s, int32s, int32s, float3, float1, float3, float1)
		v.checkAccelerationStructure(0)
		v.checkPayload(10, spirv.StorageClassRayPayloadKHR, spirv.StorageClassIncomingRayPayloadKHR)
		v.restrictToStages(rayGeneration | closestHit | miss)
	case spirv.OpExecuteCallableKHR:
		v.match(anything, uint32s)
		v.checkPayload(1, spirv.StorageClassCallableDataKHR, spirv.StorageClassIncomingCallableDataKHR)
		v.restrictToStages(rayGeneration | closestHit | miss | callable)
	case spirv.OpConvertUToAccelerationStructureKHR:
		v.match(anything, unsigned)
		v.require(t.op == spirv.OpTypeAccelerationStructureKHR, "its result must be an acceleration structure")
	case spirv.OpRayQueryInitializeKHR:
		v.checkRayQuery(anything, anything, anything, int32s, int32s, float3, float1, float3, float1)
		v.checkAccelerationStructure(1)
	case spirv.OpRayQueryTerminateKHR, spirv.OpRayQueryConfirmIntersectionKHR, spirv.OpRayQueryGenerateIntersectionKHR:
		v.checkRayQuery(anything, anything, float1)
	case spirv.OpRayQueryProceedKHR, spirv.OpRayQueryGetIntersectionFrontFaceKHR, spirv.OpRayQueryGetIntersectionCandidateAABBOpaqueKHR:
		v.checkRayQuery(bool1, anything, int32s|constant)
	case spirv.OpRayQueryGetIntersectionTKHR, spirv.OpRayQueryGetRayTMinKHR:
		v.checkRayQuery(float1, anything, int32s|constant)
	case spirv.OpRayQueryGetIntersectionTypeKHR, spirv.OpRayQueryGetRayFlagsKHR, spirv.OpRayQueryGetIntersectionInstanceCustomIndexKHR,
		spirv.OpRayQueryGetIntersectionInstanceIdKHR, spirv.OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
		spirv.OpRayQueryGetIntersectionGeometryIndexKHR, spirv.OpRayQueryGetIntersectionPrimitiveIndexKHR:
		v.checkRayQuery(int32s, anything, int32s|constant)
	case spirv.OpRayQueryGetIntersectionObjectRayDirectionKHR, spirv.OpRayQueryGetIntersectionObjectRayOriginKHR,
		spirv.OpRayQueryGetWorldRayDirectionKHR, spirv.OpRayQueryGetWorldRayOriginKHR:
		v.checkRayQuery(float3, anything, int32s|constant)
	}
}

func (v *Validator) checkAccelerationStructure(i int) {
	v.requireOf(v.arg(i), v.argType(i).op == spirv.OpTypeAccelerationStructureKHR, "is not an acceleration structure")
}

func (v *Validator) checkPayload(i int, outgoing, incoming uint32) {
	storage := v.pointerArg(i).storage()
	v.requireOf(v.arg(i), v.arg(i).isVariable() && (storage == outgoing || storage == incoming),
		"is not a variable of the payload's storage class")
}

func (v *Validator) checkRayQuery(result rule, operands ...rule) {
	v.requireOf(v.arg(0), v.pointerArg(0).elem.op == spirv.OpTypeRayQueryKHR, "is not a pointer to a ray query")
	v.match(result, operands...)
}
