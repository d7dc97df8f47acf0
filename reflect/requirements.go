package reflect

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// Limits are those of WebGPU's limits that a shader needs above their defaults, as requestDevice takes them.
//
//ts:name RequiredLimits
type Limits struct {
	BindGroups               uint32 `json:"maxBindGroups,omitempty"`
	BindingsPerBindGroup     uint32 `json:"maxBindingsPerBindGroup,omitempty"`
	SampledTextures          uint32 `json:"maxSampledTexturesPerShaderStage,omitempty"`
	Samplers                 uint32 `json:"maxSamplersPerShaderStage,omitempty"`
	StorageBuffers           uint32 `json:"maxStorageBuffersPerShaderStage,omitempty"`
	StorageTextures          uint32 `json:"maxStorageTexturesPerShaderStage,omitempty"`
	UniformBuffers           uint32 `json:"maxUniformBuffersPerShaderStage,omitempty"`
	UniformBufferBindingSize uint32 `json:"maxUniformBufferBindingSize,omitempty"`
	StorageBufferBindingSize uint32 `json:"maxStorageBufferBindingSize,omitempty"`
	ImmediateSize            uint32 `json:"maxImmediateSize,omitempty"`
	VertexAttributes         uint32 `json:"maxVertexAttributes,omitempty"`
	InterStageVariables      uint32 `json:"maxInterStageShaderVariables,omitempty"`
	ColorAttachments         uint32 `json:"maxColorAttachments,omitempty"`
	WorkgroupStorageSize     uint32 `json:"maxComputeWorkgroupStorageSize,omitempty"`
	InvocationsPerWorkgroup  uint32 `json:"maxComputeInvocationsPerWorkgroup,omitempty"`
	WorkgroupSizeX           uint32 `json:"maxComputeWorkgroupSizeX,omitempty"`
	WorkgroupSizeY           uint32 `json:"maxComputeWorkgroupSizeY,omitempty"`
	WorkgroupSizeZ           uint32 `json:"maxComputeWorkgroupSizeZ,omitempty"`
}

// A Feature is one of WebGPU's optional features.
type Feature string

// The features that a shader can need.
const (
	ShaderF16           Feature = "shader-f16"
	ClipDistances       Feature = "clip-distances"
	DualSourceBlending  Feature = "dual-source-blending"
	Subgroups           Feature = "subgroups"
	PrimitiveIndex      Feature = "primitive-index"
	SubgroupSizeControl Feature = "subgroup-size-control"
	BGRA8UnormStorage   Feature = "bgra8unorm-storage"
	TextureFormatsTier1 Feature = "texture-formats-tier1"
	TextureFormatsTier2 Feature = "texture-formats-tier2"
)

// extensionFeatures has the feature that each of wgsl.ExtensionNames needs.
var extensionFeatures = [len(wgsl.ExtensionNames)]Feature{
	ShaderF16, ClipDistances, DualSourceBlending, Subgroups, PrimitiveIndex, SubgroupSizeControl,
}

type requirements struct {
	m        *check.Module
	features []Feature
	limits   Limits
	// sizesVary says that an override decides the size of a workgroup or of its memory.
	sizesVary bool
}

// Requirements lists what a device needs for all entry points of a checked source, with overrides at their defaults.
func Requirements(m *check.Module) (features []Feature, limits Limits) {
	r := requirements{m: m, features: []Feature{}}
	r.module()
	// Only the checker evaluates expressions. It does so for overrides once they are pinned, which gives those that
	// depend on them a constant default in turn.
	const longestChain = 16
	for round := 0; round < longestChain && r.sizesVary; round++ {
		pinned := &check.Module{Pins: defaultsOf(r.m)}
		if len(pinned.Pins) == len(r.m.Pins) || pinned.Check(m.Source) != nil {
			break
		}
		r.m, r.sizesVary = pinned, false
		r.module()
	}
	order.Stable(r.features, cmp.Compare)
	return r.features, r.limits
}

func defaultsOf(m *check.Module) map[string]string {
	r, values := wgslReflector{m: m}, map[string]string{}
	maps.Copy(values, m.Pins)
	for id := check.SymbolID(1); id < m.Globals; id++ {
		if m.Symbols[id].Kind != syntax.Override {
			continue
		}
		if c := r.constant(&m.Symbols[id]); c.Default != "" {
			values[c.Name] = c.Default
		}
	}
	return values
}

// raise notes that a limit must be at least so much.
func raise(limit *uint32, needed uint64, byDefault uint32) {
	if needed > uint64(byDefault) {
		*limit = max(*limit, uint32(min(needed, math.MaxUint32)))
	}
}

func (r *requirements) need(feature Feature) {
	if feature != "" && !slices.Contains(r.features, feature) {
		r.features = append(r.features, feature)
	}
}

func (r *requirements) module() {
	for bit, feature := range extensionFeatures {
		if r.m.Enables>>bit&1 != 0 {
			r.need(feature)
		}
	}
	for i := range r.m.Funcs {
		if f := &r.m.Funcs[i]; f.Stage != 0 {
			r.resources(f)
			r.stage(f)
		}
	}
}

// A tally counts what one entry point uses.
type tally struct{ uniforms, buffers, textures, storageTextures, samplers, workgroupBytes uint64 }

func (r *requirements) resources(f *check.Func) {
	var used tally
	r.m.Reach(f, func(id check.SymbolID, _ syntax.NodeID) {
		if s := &r.m.Symbols[id]; s.Kind == syntax.Var {
			r.variable(s, &used)
		}
	})
	l := &r.limits
	raise(&l.UniformBuffers, used.uniforms, 12)
	raise(&l.StorageBuffers, used.buffers, 8)
	raise(&l.SampledTextures, used.textures, 16)
	raise(&l.StorageTextures, used.storageTextures, 4)
	raise(&l.Samplers, used.samplers, 16)
	raise(&l.WorkgroupStorageSize, used.workgroupBytes, 16384)
}

func (r *requirements) variable(s *check.Symbol, used *tally) {
	l, t := &r.limits, &r.m.Types[s.Type]
	if s.IsResource() {
		raise(&l.BindGroups, uint64(s.Group)+1, 4)
		raise(&l.BindingsPerBindGroup, uint64(s.Binding)+1, 1000)
	}
	switch size := uint64(t.Size); {
	case s.Space == check.Workgroup:
		used.workgroupBytes += wgsl.RoundUp(size, 16)
		r.sizesVary = r.sizesVary || t.Kind != check.Struct && t.Node != 0
	case s.Space == check.Immediate:
		raise(&l.ImmediateSize, size, 64)
	case s.Space == check.Uniform:
		used.uniforms++
		raise(&l.UniformBufferBindingSize, size, 64<<10)
	case s.Space == check.Storage:
		used.buffers++
		raise(&l.StorageBufferBindingSize, size, 128<<20)
	case s.Space != check.Handle:
	case t.Kind == check.Sampler:
		used.samplers++
	case t.Texture.Is(wgsl.External): // it has several planes, with a sampler and parameters of its own
		used.textures += 4
		used.samplers++
		used.uniforms++
	case t.Texture.Is(wgsl.StorageTexture):
		used.storageTextures++
		feature, _ := t.Format.Feature(t.Access == check.ReadWrite)
		r.need(Feature(feature))
	default:
		used.textures++
	}
}

func (r *requirements) stage(f *check.Func) {
	m, l := r.m, &r.limits
	var in, out locations
	for i := range check.SymbolID(f.NumParams) {
		in.add(m, m.Symbols[f.Params+i].Node, m.Symbols[f.Params+i].Type)
	}
	if f.Result != check.Void {
		out.add(m, m.Nodes[f.Node].B, f.Result)
	}
	switch f.Stage {
	case wgsl.Vertex:
		raise(&l.VertexAttributes, in.end, 16)
		raise(&l.InterStageVariables, out.end+out.builtIns, 16)
	case wgsl.Fragment:
		raise(&l.InterStageVariables, max(in.end, in.count+in.builtIns), 16)
		raise(&l.ColorAttachments, out.end, 8)
	default:
		r.workgroup(f)
	}
}

func (r *requirements) workgroup(f *check.Func) {
	size, l := [3]uint64{1, 1, 1}, &r.limits
	for axis, expression := range f.WorkgroupSize {
		if bits, known := constantBits(r.m, expression); known {
			size[axis] = bits
		} else if expression != 0 {
			r.sizesVary = true
		}
	}
	raise(&l.WorkgroupSizeX, size[0], 256)
	raise(&l.WorkgroupSizeY, size[1], 256)
	raise(&l.WorkgroupSizeZ, size[2], 64)
	raise(&l.InvocationsPerWorkgroup, min(size[0]*size[1], math.MaxUint32)*size[2], 256)
}

// locations measures the inputs or the outputs of a stage.
type locations struct {
	count, end uint64
	builtIns   uint64 // the locations that built-ins take away between the stages
}

func (l *locations) add(m *check.Module, declaration syntax.NodeID, t check.Type) {
	if m.Types[t].Kind == check.Struct {
		for _, member := range m.Members(t) {
			l.add(m, member.Node, member.Type)
		}
		return
	}
	switch io := m.IO(declaration); {
	case io.Builtin == nil:
		l.count++
		l.end = max(l.end, uint64(io.Location)+1)
	case io.Builtin.SPIRV == spirv.BuiltInClipDistance:
		l.builtIns += (uint64(m.Types[t].Count) + 3) / 4
	case io.Builtin.SPIRV != spirv.BuiltInPosition:
		l.builtIns++
	}
}
