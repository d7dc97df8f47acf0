// Package reflect describes a valid shader's interface. Types are spelt as in WGSL, whatever the shader's language.
package reflect

import (
	"errors"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Shader is what a host program must know to use a shader. Its lists are in the shader's order.
// Types are spelt as in WGSL, whatever the shader's language.
//
//ts:name Reflection
type Shader struct {
	EntryPoints   []EntryPoint `json:"entryPoints"`
	Bindings      []Binding    `json:"bindings"`
	PushConstants []Member     `json:"pushConstants"` // or WGSL's immediates
	Constants     []Constant   `json:"constants"`     // overrides and specialization constants
	// BindGroupLayouts has, by group, the layouts that serve all of a WGSL shader's entry points together.
	// It is left out if they use no resource, or if two of them use one binding in ways that no layout allows.
	BindGroupLayouts []GroupLayout `json:"bindGroupLayouts,omitempty"`
	// RequiredFeatures and RequiredLimits are what requestDevice must ask for. They are empty for SPIR-V that is not translated.
	RequiredFeatures []Feature `json:"requiredFeatures" ts:"Feature[]"`
	RequiredLimits   Limits    `json:"requiredLimits" ts:"Readonly<RequiredLimits>"`
}

// An EntryPoint is one stage of a pipeline.
type EntryPoint struct {
	Name  string `json:"name"`
	Stage string `json:"stage"` // such as "vertex", "fragment" or "compute"
	// WorkgroupSize has three numbers, with constants at their defaults. One that cannot be known is zero.
	WorkgroupSize []uint32 `json:"workgroupSize,omitempty" ts:"[number, number, number]"`
	// WorkgroupSizeFrom is present if the size can be set. It has each number's constant or expression, or "" for a fixed one.
	WorkgroupSizeFrom []string   `json:"workgroupSizeFrom,omitempty" ts:"[string, string, string]"`
	Inputs            []Variable `json:"inputs"`
	Outputs           []Variable `json:"outputs"`
	Bindings          []int      `json:"bindings"` // those that it uses, as rising indexes into [Shader.Bindings]
	// BindGroupLayouts has, by group, what `layout: 'auto'` derives from this WGSL entry point, if it uses any resource.
	BindGroupLayouts []GroupLayout `json:"bindGroupLayouts,omitempty"`
	// VertexBuffer is present for a WGSL vertex shader that has attributes.
	VertexBuffer *VertexLayout `json:"vertexBuffer,omitempty"`
}

// A Variable is an input or output of a stage. The members of a block or a WGSL structure are one each.
//
//ts:name StageVariable
type Variable struct {
	Name          string  `json:"name"`
	Type          string  `json:"type"`
	Location      *uint32 `json:"location,omitempty"`
	Component     uint32  `json:"component,omitempty"`
	BlendSource   uint32  `json:"blendSource,omitempty"`
	BuiltIn       string  `json:"builtin,omitempty"`                              // as the shader's language names it
	Interpolation string  `json:"interpolation,omitempty" ts:"'flat' | 'linear'"` // "flat" or "linear"
}

// A Binding is a buffer, texture or sampler that the host supplies.
//
//ts:name Resource
type Binding struct {
	Group   uint32 `json:"group"` // or descriptor set
	Binding uint32 `json:"binding"`
	Name    string `json:"name"`
	Kind    Kind   `json:"kind"`
	// Access is "read", "write" or "read_write" for storage.
	Access string `json:"access,omitempty" ts:"'read' | 'write' | 'read_write'"`
	Count  uint32 `json:"count"` // of an array of resources; zero if it is not fixed
	Layout        // of one resource
}

// A Kind is a kind of resource.
type Kind string

// The kinds of resource.
const (
	UniformBuffer         Kind = "uniform"
	StorageBuffer         Kind = "storage"
	Sampler               Kind = "sampler"
	Texture               Kind = "texture"
	StorageTexture        Kind = "storage-texture"
	CombinedSampler       Kind = "combined-sampler"
	InputAttachment       Kind = "input-attachment"
	AccelerationStructure Kind = "acceleration-structure"
	OtherResource         Kind = "other"
)

// A Layout is a type and, in a buffer, its place in bytes.
type Layout struct {
	Type         string   `json:"type"`
	Size         uint64   `json:"size,omitempty"` // an array of unknown length counts one element
	ArrayStride  uint32   `json:"arrayStride,omitempty"`
	MatrixStride uint32   `json:"matrixStride,omitempty"`
	RowMajor     bool     `json:"rowMajor,omitempty"`
	Members      []Member `json:"members,omitempty"` // of a structure, or of an array's elements
}

// A Member is part of a structure.
type Member struct {
	Name   string `json:"name"`
	Offset uint32 `json:"offset"` // from the start of its structure
	Layout
}

// A Constant is a specialization constant or an override.
type Constant struct {
	Name string  `json:"name"`
	ID   *uint32 `json:"id,omitempty"`
	Type string  `json:"type"`
	// Default is a number, "true" or "false". It is empty if there is none, or if it depends on other constants.
	Default string `json:"default,omitempty"`
}

// MaxBytes is roughly the size of the largest description. Nested structures can make one far larger than its shader.
const MaxBytes = 64 << 20

// ErrTooLarge says that a description would pass MaxBytes.
var ErrTooLarge = errors.New("the description of the shader's interface would be larger than the limit of 64 MiB")

// A budget counts bytes of description, and steps of work, against MaxBytes.
type budget struct{ spent int }

// spend counts one item with its text, and reports whether the description is still within the limit.
func (b *budget) spend(text string) bool {
	b.spent += 32 + len(text)
	return b.spent <= MaxBytes
}

func (b *budget) finish(s Shader) (Shader, error) {
	if b.spent > MaxBytes {
		return Shader{}, ErrTooLarge
	}
	return s, nil
}

func newShader() Shader {
	return Shader{
		EntryPoints: []EntryPoint{}, Bindings: []Binding{}, PushConstants: []Member{}, Constants: []Constant{}, RequiredFeatures: []Feature{},
	}
}

func newEntryPoint(name, stage string) EntryPoint {
	return EntryPoint{Name: name, Stage: stage, Inputs: []Variable{}, Outputs: []Variable{}, Bindings: []int{}}
}

// setWorkgroupSize records one number of the size, and what it comes from if it can be set.
func (e *EntryPoint) setWorkgroupSize(axis int, size uint32, from string) {
	if e.WorkgroupSize == nil {
		e.WorkgroupSize = []uint32{1, 1, 1}
	}
	e.WorkgroupSize[axis] = size
	if from != "" {
		if e.WorkgroupSizeFrom == nil {
			e.WorkgroupSizeFrom = make([]string, 3)
		}
		e.WorkgroupSizeFrom[axis] = from
	}
}

func decimal[T uint32 | uint64](n T) string { return strconv.FormatUint(uint64(n), 10) }

// scalarText writes the bits of a value whose type is spelt as "bool", "f32" and so on.
func scalarText(typeName string, width int, bits uint64) string {
	switch typeName[0] {
	case 'b':
		return strconv.FormatBool(bits != 0)
	case 'f':
		return strconv.FormatFloat(sem.Float(bits, width), 'g', -1, max(width, 32))
	case 'i':
		return strconv.FormatInt(int64(bits<<(64-width))>>(64-width), 10)
	}
	return decimal(bits)
}
