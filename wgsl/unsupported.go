package wgsl

import "strings"

// Unsupported names a feature that WGSL has no equivalent for.
type Unsupported string

func (u Unsupported) Error() string { return "WGSL has no equivalent for " + string(u) }

// featureWords has what users call a feature, by a word in the names that SPIR-V gives to its parts.
var featureWords = [...][2]string{
	{"RayQuery", "ray queries"}, {"AccelerationStructure", "ray queries"}, {"Ray", "ray tracing"}, {"HitAttribute", "ray tracing"},
	{"Sparse", "sparse images"}, {"Cooperative", "cooperative matrices and vectors"}, {"Tensor", "tensors"},
	{"PhysicalStorageBuffer", "buffer device addresses"}, {"ConvertUToPtr", "buffer device addresses"},
	{"Untyped", "untyped pointers and descriptor heaps"}, {"Heap", "descriptor heaps"},
	{"ShadingRate", "variable shading rates"}, {"FragSize", "fragment density maps"}, {"FragInvocationCount", "fragment density maps"},
	{"Bary", "barycentric coordinates"}, {"PerVertex", "barycentric coordinates"}, {"Interlock", "fragment interlocks"},
	{"PointSize", "points larger than a pixel"}, {"PointCoord", "points larger than a pixel"},
	{"Layer", "layered rendering"}, {"ViewIndex", "multiview rendering"}, {"Viewport", "several viewports"}, {"Xfb", "transform feedback"},
	{"InterpolateAt", "interpolating an input at a chosen place"}, {"QueryLod", "asking for a texture's level of detail"},
	{"DerivativeGroup", "derivatives in compute shaders"}, {"Quad", "quad control"}, {"AtomicF", "atomics on floats"},
	{"ReadClock", "shader clocks"}, {"HelperInvocation", "asking whether a fragment is a helper"},
	{"GroupNonUniform", "this subgroup operation"},
}

// Lacks describes an instruction, built-in or the like by its name in SPIR-V, and by the feature that it belongs to if that is known.
func Lacks(what string) Unsupported {
	for _, pair := range featureWords {
		if strings.Contains(what, pair[0]) {
			return Unsupported(pair[1] + " (" + what + ")")
		}
	}
	return Unsupported(what)
}
