package reflect

import (
	"cmp"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// A GroupLayout is a GPUBindGroupLayoutDescriptor.
//
//ts:name BindGroupLayout
type GroupLayout struct {
	Entries []LayoutEntry `json:"entries"` // by rising binding
}

// A LayoutEntry is a GPUBindGroupLayoutEntry. It has one of the five kinds of layout.
//
//ts:name BindGroupLayoutEntry
type LayoutEntry struct {
	Binding         uint32                 `json:"binding"`
	Visibility      uint32                 `json:"visibility"` // the flags of GPUShaderStage
	Buffer          *BufferLayout          `json:"buffer,omitempty"`
	Sampler         *SamplerLayout         `json:"sampler,omitempty"`
	Texture         *TextureLayout         `json:"texture,omitempty"`
	StorageTexture  *StorageTextureLayout  `json:"storageTexture,omitempty"`
	ExternalTexture *ExternalTextureLayout `json:"externalTexture,omitempty" ts:"Record<string, never>"`
}

// A BufferLayout is a GPUBufferBindingLayout.
//
//ts:inline
type BufferLayout struct {
	Type           string `json:"type" ts:"'uniform' | 'storage' | 'read-only-storage'"`
	MinBindingSize uint32 `json:"minBindingSize"`
}

// A SamplerLayout is a GPUSamplerBindingLayout.
//
//ts:inline
type SamplerLayout struct {
	Type string `json:"type" ts:"'filtering' | 'comparison'"`
}

// A TextureLayout is a GPUTextureBindingLayout.
//
//ts:inline
type TextureLayout struct {
	SampleType    string        `json:"sampleType" ts:"'float' | 'unfilterable-float' | 'depth' | 'sint' | 'uint'"`
	ViewDimension ViewDimension `json:"viewDimension"`
	Multisampled  bool          `json:"multisampled"`
}

// A StorageTextureLayout is a GPUStorageTextureBindingLayout.
//
//ts:inline
type StorageTextureLayout struct {
	Access        string        `json:"access" ts:"'write-only' | 'read-only' | 'read-write'"`
	Format        string        `json:"format" ts:"TexelFormat"`
	ViewDimension ViewDimension `json:"viewDimension"`
}

// An ExternalTextureLayout is a GPUExternalTextureBindingLayout, which is empty.
//
//ts:inline
type ExternalTextureLayout struct {
	Nothing struct{} `json:"-"`
}

// A ViewDimension is a GPUTextureViewDimension.
type ViewDimension string

// The dimensions of views.
const (
	View1D        ViewDimension = "1d"
	View2D        ViewDimension = "2d"
	View2DArray   ViewDimension = "2d-array"
	View3D        ViewDimension = "3d"
	ViewCube      ViewDimension = "cube"
	ViewCubeArray ViewDimension = "cube-array"
)

// A VertexLayout is a GPUVertexBufferLayout for one buffer that holds all of an entry point's inputs.
//
//ts:name VertexBufferLayout
type VertexLayout struct {
	ArrayStride uint32            `json:"arrayStride"`
	Attributes  []VertexAttribute `json:"attributes"` // in the shader's order, with no more padding than WebGPU needs
}

// A VertexAttribute is a GPUVertexAttribute, in the format that needs no conversion.
//
//ts:inline
type VertexAttribute struct {
	Name           string `json:"name"`
	ShaderLocation uint32 `json:"shaderLocation"`
	Offset         uint32 `json:"offset"`
	Format         string `json:"format" ts:"VertexFormat"`
}

// maxGroups is above any device's limit. A list of layouts has an item for each lower group, so it cannot be sparse.
const maxGroups = 64

// entryBytes is about the length of a LayoutEntry in JSON.
const entryBytes = 100

// A usage is how the entry points of a pipeline use a resource.
type usage struct {
	symbol     check.SymbolID
	visibility uint32
	isSampled  bool
}

// usages lists the resources of an entry point.
func (r *wgslReflector) usages(f *check.Func, bindings []int) (list []usage) {
	sampled := r.m.Samplings(f) // in the order of their textures
	for _, index := range bindings {
		symbol := r.resources[index]
		for len(sampled) > 0 && sampled[0].Texture() < symbol {
			sampled = sampled[1:]
		}
		// The bits of wgsl.Stages are those of GPUShaderStage.
		list = append(list, usage{symbol, uint32(f.Stage), len(sampled) > 0 && sampled[0].Texture() == symbol})
	}
	return list
}

// groupLayouts derives what `layout: 'auto'` does. It returns nil if no pipeline could have all these usages.
func (r *wgslReflector) groupLayouts(usages []usage) (groups []GroupLayout) {
	symbols := r.m.Symbols
	order.Stable(usages, func(a, b usage) int {
		x, y := &symbols[a.symbol], &symbols[b.symbol]
		return cmp.Or(cmp.Compare(x.Group, y.Group), cmp.Compare(x.Binding, y.Binding))
	})
	for _, u := range usages {
		group, entry := int(symbols[u.symbol].Group), r.layoutEntry(u)
		r.spent += entryBytes
		if group >= maxGroups || r.spent > MaxBytes {
			return nil
		}
		for len(groups) <= group {
			groups = append(groups, GroupLayout{[]LayoutEntry{}})
			r.spend("")
		}
		entries := groups[group].Entries
		if last := len(entries) - 1; last < 0 || entries[last].Binding != entry.Binding {
			groups[group].Entries = append(entries, entry)
		} else if !entries[last].merge(entry) {
			return nil
		}
	}
	return groups
}

// merge adds another use of the same binding, and reports whether one entry can serve both.
func (e *LayoutEntry) merge(other LayoutEntry) bool {
	e.Visibility |= other.Visibility
	switch {
	case e.Buffer != nil && other.Buffer != nil:
		e.Buffer.MinBindingSize = max(e.Buffer.MinBindingSize, other.Buffer.MinBindingSize)
		return e.Buffer.Type == other.Buffer.Type
	case e.Texture != nil && other.Texture != nil:
		for _, pair := range [...][2]*TextureLayout{{e.Texture, other.Texture}, {other.Texture, e.Texture}} {
			if pair[0].SampleType == "unfilterable-float" && pair[1].SampleType == "float" {
				pair[0].SampleType = "float"
			}
		}
		return *e.Texture == *other.Texture
	case e.Sampler != nil && other.Sampler != nil:
		return *e.Sampler == *other.Sampler
	case e.StorageTexture != nil && other.StorageTexture != nil:
		return *e.StorageTexture == *other.StorageTexture
	}
	return e.ExternalTexture != nil && other.ExternalTexture != nil
}

func (r *wgslReflector) layoutEntry(u usage) LayoutEntry {
	symbol := &r.m.Symbols[u.symbol]
	t, entry := &r.m.Types[symbol.Type], LayoutEntry{Binding: symbol.Binding, Visibility: u.visibility}
	switch {
	case symbol.Space == check.Uniform:
		entry.Buffer = &BufferLayout{"uniform", t.Size}
	case symbol.Space == check.Storage && symbol.Access == check.Read:
		entry.Buffer = &BufferLayout{"read-only-storage", t.Size}
	case symbol.Space == check.Storage:
		entry.Buffer = &BufferLayout{"storage", t.Size}
	case t.Kind == check.Sampler && t.Comparison:
		entry.Sampler = &SamplerLayout{"comparison"}
	case t.Kind == check.Sampler:
		entry.Sampler = &SamplerLayout{"filtering"}
	case t.Texture.Is(wgsl.External):
		entry.ExternalTexture = &ExternalTextureLayout{}
	case t.Texture.Is(wgsl.StorageTexture):
		access := [...]string{check.Read: "read-only", check.Write: "write-only", check.ReadWrite: "read-write"}[t.Access]
		entry.StorageTexture = &StorageTextureLayout{access, wgsl.Formats[t.Format].Name, viewDimension(t.Texture)}
	default:
		entry.Texture = &TextureLayout{sampleType(t, u.isSampled), viewDimension(t.Texture), t.Texture.Is(wgsl.Multisampled)}
	}
	return entry
}

func sampleType(t *check.TypeInfo, isSampled bool) string {
	switch {
	case t.Texture.Is(wgsl.Depth):
		return "depth"
	case t.Elem == check.I32:
		return "sint"
	case t.Elem == check.U32:
		return "uint"
	case isSampled:
		return "float"
	}
	return "unfilterable-float"
}

func viewDimension(t wgsl.Texture) ViewDimension {
	dimension := [...]ViewDimension{wgsl.Dim1D: View1D, wgsl.Dim2D: View2D, wgsl.Dim3D: View3D, wgsl.DimCube: ViewCube}[t.Dim()]
	if t.Is(wgsl.Arrayed) {
		dimension += "-array"
	}
	return dimension
}

// add appends the attribute for an input. Every attribute starts at a multiple of four bytes.
func (l *VertexLayout) add(name string, location uint32, t check.Type, size uint32) {
	format, lanes := "float32", size/4
	switch t.Scalar() {
	case check.I32:
		format = "sint32"
	case check.U32:
		format = "uint32"
	case check.F16:
		format, lanes = "float16", size/2
		if lanes == 3 {
			lanes = 4 // there is no float16x3
		}
	}
	if lanes > 1 {
		format += "x" + decimal(lanes)
	}
	l.Attributes = append(l.Attributes, VertexAttribute{name, location, l.ArrayStride, format})
	l.ArrayStride += (size + 3) &^ 3
}
