package wgsl

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// Two of the limits that WGSL guarantees. Chromium allows more, and Safari does not.
const (
	MaxFunctionBytes    = 8192 // of all variables that one function declares
	MaxConstructorParts = 2047 // of an array
)

// Extensions is a set of the extensions that an enable directive names.
type Extensions uint8

// The extensions, in the order of ExtensionNames.
const (
	F16 Extensions = 1 << iota
	ClipDistances
	DualSourceBlending
	Subgroups
	PrimitiveIndex
	SubgroupSizeControl
)

// ExtensionNames spells each bit of Extensions.
var ExtensionNames = [...]string{
	"f16", "clip_distances", "dual_source_blending", "subgroups", "primitive_index", "subgroup_size_control",
}

// Features is a set of the language features that a requires directive names.
type Features uint16

// FeatureNames spells each bit of Features.
var FeatureNames = [...]string{
	"readonly_and_readwrite_storage_textures", "packed_4x8_integer_dot_product",
	"unrestricted_pointer_parameters", "pointer_composite_access", "uniform_buffer_standard_layout",
	"subgroup_id", "subgroup_uniformity", "texture_and_sampler_let", "texture_formats_tier1",
	"linear_indexing", "immediate_address_space", "buffer_view", "swizzle_assignment",
}

// Severity is what a diagnostic filter makes of a rule. Milder is greater, and zero is the default.
type Severity uint8

// The severities, in the order of SeverityNames.
const (
	Error Severity = iota
	Warning
	Info
	Off
)

// SeverityNames spells each Severity.
var SeverityNames = [...]string{"error", "warning", "info", "off"}

// The rules that a diagnostic filter can name, in the order of RuleNames.
const (
	DerivativeUniformity = iota
	SubgroupUniformity
)

// RuleNames spells each rule.
var RuleNames = [...]string{"derivative_uniformity", "subgroup_uniformity"}

// Filters gives each rule a severity.
type Filters [len(RuleNames)]Severity

// AppendDirectives adds a diagnostic directive for each rule that is not an error.
func (f Filters) AppendDirectives(text []byte) []byte {
	for rule, severity := range f {
		if severity != Error {
			text = append(text, "diagnostic("+SeverityNames[severity]+", "+RuleNames[rule]+");\n"...)
		}
	}
	return text
}

// Stages is a set of shader stages.
type Stages uint8

// The stages, in the order of StageNames.
const (
	Vertex Stages = 1 << iota
	Fragment
	Compute
)

// StageNames spells each bit of Stages.
var StageNames = [...]string{"vertex", "fragment", "compute"}

// Texture is a texture type without its template arguments: a dimension and flags.
type Texture uint8

// The dimensions, which are SPIR-V's, and the flags.
const (
	Dim1D   Texture = spirv.Dim1D
	Dim2D   Texture = spirv.Dim2D
	Dim3D   Texture = spirv.Dim3D
	DimCube Texture = spirv.DimCube

	Arrayed        Texture = 1 << 2
	Multisampled   Texture = 1 << 3
	Depth          Texture = 1 << 4
	StorageTexture Texture = 1 << 5
	External       Texture = 1 << 6
)

// Dim returns the dimension alone.
func (t Texture) Dim() Texture { return t & 3 }

// Is reports whether t has any of the flags.
func (t Texture) Is(flags Texture) bool { return t&flags != 0 }

// Coords returns how many coordinates address t, without the layer.
func (t Texture) Coords() int { return min(int(t.Dim())+1, 3) }

// Extents returns how many numbers give t's size, without the layers.
func (t Texture) Extents() int { return [...]int{1, 2, 3, 2}[t.Dim()] }

var textures = [...]struct {
	texture Texture
	name    string
}{
	{Dim1D, "texture_1d"},
	{Dim2D, "texture_2d"},
	{Dim2D | Arrayed, "texture_2d_array"},
	{Dim3D, "texture_3d"},
	{DimCube, "texture_cube"},
	{DimCube | Arrayed, "texture_cube_array"},
	{Dim2D | Multisampled, "texture_multisampled_2d"},
	{Dim2D | Depth, "texture_depth_2d"},
	{Dim2D | Depth | Arrayed, "texture_depth_2d_array"},
	{DimCube | Depth, "texture_depth_cube"},
	{DimCube | Depth | Arrayed, "texture_depth_cube_array"},
	{Dim2D | Depth | Multisampled, "texture_depth_multisampled_2d"},
	{Dim1D | StorageTexture, "texture_storage_1d"},
	{Dim2D | StorageTexture, "texture_storage_2d"},
	{Dim2D | StorageTexture | Arrayed, "texture_storage_2d_array"},
	{Dim3D | StorageTexture, "texture_storage_3d"},
	{Dim2D | External, "texture_external"},
}

// String returns the type's name, or "" if WGSL has no such texture.
func (t Texture) String() string {
	for _, entry := range textures {
		if entry.texture == t {
			return entry.name
		}
	}
	return ""
}

// TextureNamed looks up a texture type.
func TextureNamed(name string) (Texture, bool) {
	for _, entry := range textures {
		if entry.name == name {
			return entry.texture, true
		}
	}
	return 0, false
}

// Format is a texel format: an index into Formats. Zero means none.
type Format uint8

// FormatInfo describes a texel format.
type FormatInfo struct {
	Name  string
	SPIRV uint32 // an ImageFormat; unknown for bgra8unorm alone
}

// Formats lists the texel formats.
var Formats = [...]FormatInfo{
	{},
	{"rgba8unorm", spirv.ImageFormatRgba8}, {"rgba8snorm", spirv.ImageFormatRgba8Snorm},
	{"rgba8uint", spirv.ImageFormatRgba8ui}, {"rgba8sint", spirv.ImageFormatRgba8i},
	{"rgba16unorm", spirv.ImageFormatRgba16}, {"rgba16snorm", spirv.ImageFormatRgba16Snorm},
	{"rgba16uint", spirv.ImageFormatRgba16ui}, {"rgba16sint", spirv.ImageFormatRgba16i},
	{"rgba16float", spirv.ImageFormatRgba16f}, {"rgba32float", spirv.ImageFormatRgba32f},
	{"rgba32uint", spirv.ImageFormatRgba32ui}, {"rgba32sint", spirv.ImageFormatRgba32i},
	{"rg8unorm", spirv.ImageFormatRg8}, {"rg8snorm", spirv.ImageFormatRg8Snorm},
	{"rg8uint", spirv.ImageFormatRg8ui}, {"rg8sint", spirv.ImageFormatRg8i},
	{"rg16unorm", spirv.ImageFormatRg16}, {"rg16snorm", spirv.ImageFormatRg16Snorm},
	{"rg16uint", spirv.ImageFormatRg16ui}, {"rg16sint", spirv.ImageFormatRg16i},
	{"rg16float", spirv.ImageFormatRg16f}, {"rg32float", spirv.ImageFormatRg32f},
	{"rg32uint", spirv.ImageFormatRg32ui}, {"rg32sint", spirv.ImageFormatRg32i},
	{"r8unorm", spirv.ImageFormatR8}, {"r8snorm", spirv.ImageFormatR8Snorm},
	{"r8uint", spirv.ImageFormatR8ui}, {"r8sint", spirv.ImageFormatR8i},
	{"r16unorm", spirv.ImageFormatR16}, {"r16snorm", spirv.ImageFormatR16Snorm},
	{"r16uint", spirv.ImageFormatR16ui}, {"r16sint", spirv.ImageFormatR16i},
	{"r16float", spirv.ImageFormatR16f}, {"r32float", spirv.ImageFormatR32f},
	{"r32uint", spirv.ImageFormatR32ui}, {"r32sint", spirv.ImageFormatR32i},
	{"rgb10a2unorm", spirv.ImageFormatRgb10A2}, {"rgb10a2uint", spirv.ImageFormatRgb10a2ui},
	{"rg11b10ufloat", spirv.ImageFormatR11fG11fB10f}, {"bgra8unorm", spirv.ImageFormatUnknown},
}

func (f Format) String() string { return Formats[f].Name }

// Channel is "float", "uint" or "sint": what a shader reads the channels as.
func (f Format) Channel() string {
	if name := f.String(); strings.HasSuffix(name, "int") {
		return name[len(name)-len("uint"):]
	}
	return "float"
}

// Channels is how many a texel has.
func (f Format) Channels() int {
	name := f.String()
	return 1 + strings.Count(name, "g") + strings.Count(name, "b") + strings.Count(strings.TrimSuffix(name, "float"), "a")
}

// Feature is what a WebGPU device needs for a storage texture of this format, or "" for nothing.
// Most formats cannot be both read and written on any device.
func (f Format) Feature(readWrite bool) (feature string, possible bool) {
	name := f.String()
	bits := strings.TrimLeft(name, "rgba")
	isNormalized := strings.HasSuffix(name, "norm")
	switch channels := f.Channels(); {
	case channels == 1 && strings.HasPrefix(bits, "32"):
		return "", true
	case name == "bgra8unorm":
		return "bgra8unorm-storage", !readWrite
	case readWrite:
		return "texture-formats-tier2", (channels == 1 || channels == 4) && bits[:2] != "10" && (!isNormalized || bits == "8unorm")
	case bits[:2] == "32", channels == 4 && (bits[0] == '8' || bits[:2] == "16" && !isNormalized):
		return "", true
	}
	return "texture-formats-tier1", true
}

// FormatNamed looks up a texel format, and returns zero if there is none.
func FormatNamed(name string) Format {
	return Format(max(0, slices.IndexFunc(Formats[:], func(f FormatInfo) bool { return f.Name == name })))
}

// BuiltinValue describes what a @builtin attribute can name.
type BuiltinValue struct {
	Name    string
	SPIRV   uint32 // a BuiltIn; position is FragCoord as an input
	Type    string
	In, Out Stages
	Needs   Extensions
}

// BuiltInWorkgroupIndex stands for workgroup_index, which SPIR-V lacks. Like GlobalLinearId, which
// Vulkan lacks, it is computed from other inputs before SPIR-V is written.
const BuiltInWorkgroupIndex = 0x7fff0000

// BuiltinValues lists the built-in inputs and outputs.
var BuiltinValues = [...]BuiltinValue{
	{"position", spirv.BuiltInPosition, "vec4f", Fragment, Vertex, 0},
	{"vertex_index", spirv.BuiltInVertexIndex, "u32", Vertex, 0, 0},
	{"instance_index", spirv.BuiltInInstanceIndex, "u32", Vertex, 0, 0},
	{"clip_distances", spirv.BuiltInClipDistance, "array<f32, N> with N at most 8", 0, Vertex, ClipDistances},
	{"front_facing", spirv.BuiltInFrontFacing, "bool", Fragment, 0, 0},
	{"frag_depth", spirv.BuiltInFragDepth, "f32", 0, Fragment, 0},
	{"primitive_index", spirv.BuiltInPrimitiveId, "u32", Fragment, 0, PrimitiveIndex},
	{"sample_index", spirv.BuiltInSampleId, "u32", Fragment, 0, 0},
	{"sample_mask", spirv.BuiltInSampleMask, "u32", Fragment, Fragment, 0},
	{"local_invocation_id", spirv.BuiltInLocalInvocationId, "vec3u", Compute, 0, 0},
	{"local_invocation_index", spirv.BuiltInLocalInvocationIndex, "u32", Compute, 0, 0},
	{"global_invocation_id", spirv.BuiltInGlobalInvocationId, "vec3u", Compute, 0, 0},
	{"global_invocation_index", spirv.BuiltInGlobalLinearId, "u32", Compute, 0, 0},
	{"workgroup_id", spirv.BuiltInWorkgroupId, "vec3u", Compute, 0, 0},
	{"workgroup_index", BuiltInWorkgroupIndex, "u32", Compute, 0, 0},
	{"num_workgroups", spirv.BuiltInNumWorkgroups, "vec3u", Compute, 0, 0},
	{"subgroup_invocation_id", spirv.BuiltInSubgroupLocalInvocationId, "u32", Compute | Fragment, 0, Subgroups},
	{"subgroup_size", spirv.BuiltInSubgroupSize, "u32", Compute | Fragment, 0, Subgroups},
	{"subgroup_id", spirv.BuiltInSubgroupId, "u32", Compute, 0, Subgroups},
	{"num_subgroups", spirv.BuiltInNumSubgroups, "u32", Compute, 0, Subgroups},
}

// BuiltinValueOf looks up a SPIR-V BuiltIn, and returns nil if WGSL lacks it.
func BuiltinValueOf(builtIn uint32) *BuiltinValue {
	for i := range BuiltinValues {
		if BuiltinValues[i].SPIRV == builtIn {
			return &BuiltinValues[i]
		}
	}
	return nil
}
