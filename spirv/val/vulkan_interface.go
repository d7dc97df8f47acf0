package val

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

// checkStageVariable checks an input or output, and adds its components to v.slots.
func (v *Validator) checkStageVariable(stage stages, n *node) {
	d, t, input := v.decorationsOf(n), v.variableType(n), n.typ.storage() == spirv.StorageClassInput
	if stage == fragment && input && !d.Has(spirv.DecorationFlat) && !d.Has(spirv.DecorationPerVertexKHR) {
		v.requireOf(n, !t.fits(integer) && !t.fits(bits64|scalar) || d.Has(spirv.DecorationBuiltIn),
			"is an integer or a double, so it must be Flat")
	}
	if d.Has(spirv.DecorationBuiltIn) {
		v.checkBuiltIn(stage, n, d.Value(spirv.DecorationBuiltIn), t)
		return
	}
	if t.withoutArrays().is(isBuiltIns) || stage&(vertex|tessellation|geometry|fragment) == 0 {
		return
	}
	perVertex := !d.Has(spirv.DecorationPatch) && (stage == tessControl || input && stage&(tessEvaluation|geometry) != 0) ||
		d.Has(spirv.DecorationPerVertexKHR)
	if perVertex && t.isArray() {
		t = t.elem
	}
	// Inputs, outputs, streams, patches and the second source of blending each have their own locations.
	space := uint64(uint16(d.Value(spirv.DecorationStream)))<<7 | uint64(n.typ.storage())<<5 | uint64(d.Value(spirv.DecorationIndex)%16)<<1
	if d.Has(spirv.DecorationPatch) {
		space |= 1
	}
	if d.Has(spirv.DecorationLocation) {
		v.occupy(t, space<<40+uint64(d.Value(spirv.DecorationLocation)), d)
		return
	}
	v.requireOf(n, t.op == spirv.OpTypeStruct && v.isBlock(t) || d.Has(spirv.DecorationPassthroughNV), "needs a Location")
	for i := 0; t.op == spirv.OpTypeStruct && i < int(t.count) && !d.Has(spirv.DecorationPassthroughNV); i++ {
		member := v.decorations.Member(t.id, i)
		v.requireOf(n, member.Has(spirv.DecorationLocation), "needs a Location, or one on each member")
		v.occupy(v.member(t, i), space<<40+uint64(member.Value(spirv.DecorationLocation)), member)
	}
}

// occupy adds the components that a type takes from a location on, and returns the next location.
func (v *Validator) occupy(t *node, location uint64, d *decor.Set) uint64 {
	const enough = 1 << 14 // far more components than any device has
	v.step(1)
	if t.shape == 0 && isComposite(t) {
		for i := 0; i < int(max(t.count, 1)) && len(v.slots) < enough && (t.count > 0 || t.isArray()); i++ {
			location = v.occupy(v.member(t, i), location, d)
		}
		return location
	}
	first, count := location*4+uint64(d.Value(spirv.DecorationComponent)%4), uint64(min(t.count, 4))
	if t.isPointer() {
		count = 2
	} else if t.fits(bits64) {
		count *= 2
	}
	for i := range count {
		v.slots = append(v.slots, first+i)
	}
	return (first + max(count, 1) + 3) / 4
}

// builtInUse gives the type of a core built-in (or of its elements, if it is an array) and the stages that read and write it.
func builtInUse(builtIn uint32) (t rule, inputOf, outputOf stages) {
	const float4, geometric = float | bits32 | vec4, tessellation | geometry
	switch builtIn {
	case spirv.BuiltInPosition:
		return float4, geometric, vertex | geometric | mesh
	case spirv.BuiltInPointSize:
		return float1, geometric, vertex | geometric | mesh
	case spirv.BuiltInClipDistance, spirv.BuiltInCullDistance:
		return float1, geometric | fragment, vertex | geometric | mesh
	case spirv.BuiltInVertexIndex, spirv.BuiltInInstanceIndex, spirv.BuiltInBaseVertex, spirv.BuiltInBaseInstance:
		return int32s, vertex, 0
	case spirv.BuiltInInvocationId:
		return int32s, tessControl | geometry, 0
	case spirv.BuiltInPrimitiveId, spirv.BuiltInLayer, spirv.BuiltInViewportIndex:
		return int32s, allStages, allStages
	case spirv.BuiltInTessLevelOuter, spirv.BuiltInTessLevelInner:
		return float1, tessEvaluation, tessControl
	case spirv.BuiltInTessCoord:
		return float3, tessEvaluation, 0
	case spirv.BuiltInPatchVertices:
		return int32s, tessellation, 0
	case spirv.BuiltInFragCoord:
		return float4, fragment, 0
	case spirv.BuiltInPointCoord, spirv.BuiltInSamplePosition:
		return float | bits32 | vec2, fragment, 0
	case spirv.BuiltInFrontFacing, spirv.BuiltInHelperInvocation:
		return bool1, fragment, 0
	case spirv.BuiltInSampleId:
		return int32s, fragment, 0
	case spirv.BuiltInSampleMask:
		return int32s, fragment, fragment
	case spirv.BuiltInFragDepth:
		return float1, 0, fragment
	case spirv.BuiltInNumWorkgroups, spirv.BuiltInWorkgroupId, spirv.BuiltInLocalInvocationId, spirv.BuiltInGlobalInvocationId:
		return integer | bits32 | vec3, workgroupStages, 0
	case spirv.BuiltInLocalInvocationIndex, spirv.BuiltInNumSubgroups, spirv.BuiltInSubgroupId:
		return int32s, workgroupStages, 0
	}
	return anything, allStages, allStages
}

// checkBuiltIn checks a built-in variable, if the current entry point uses it: front ends list some that it does not.
func (v *Validator) checkBuiltIn(stage stages, n *node, builtIn uint32, t *node) {
	want, allowed, outputOf := builtInUse(builtIn)
	if n.typ.storage() == spirv.StorageClassOutput {
		allowed = outputOf
	}
	if n.count == v.at.index && (allowed&stage == 0 || !t.withoutArrays().fits(want)) {
		v.failOn(n, "has the wrong type, stage or direction for the built-in "+spirv.KindBuiltIn.Name(builtIn))
	}
}
