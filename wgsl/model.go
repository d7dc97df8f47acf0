// Package wgsl holds what the WGSL front end, reader and writer share: the language's vocabulary, and
// the form that a WGSL program takes in the IR.
//
// # The WGSL form
//
// It is Vulkan's SPIR-V 1.3, with the differences below. A Program holds what must outlive the passes.
//
// Entry points keep their signatures: there are no Input or Output variables. Location, BuiltIn, Index
// (@blend_src), Invariant, Flat, NoPerspective, Centroid, Sample and DecorationEither sit on an OpParam,
// on a structure's member or, for the result, on the function. BuiltinValues gives each BuiltIn.
//
// Types have WGSL's layout, so there is no Block, Offset or stride. A buffer holds any type, with no
// structure around it. A member has DecorationSize and DecorationAlign where the source has @size and
// @align. An atomic is an integer type with DecorationAtomic; the values that go in and out are plain.
// The results of frexp, modf and atomicCompareExchangeWeak are ordinary named structures.
//
// Variables. Storage buffers are in StorageBuffer and immediates in PushConstant. NonWritable and
// NonReadable on a variable or parameter give the access mode of a storage buffer, storage pointer or
// storage texture. Textures and samplers are passed as values, and pointers may be any access chain.
// Every Private and Workgroup variable has an initializer, if only a null one. A Private variable
// flagged ir.ReadOnly is a constant that is indexed at run time, and must be written as a const, since
// reading a var<private> is not uniform. Buffer views are already word accesses.
//
// Overrides are OpSpecConstants whose own value means nothing: see Override. At module scope an
// expression of overrides is an OpSpecConstantComposite, or an OpSpecConstantOp that may name any pure
// opcode (and OpVectorExtractDynamic for any composite). In a function it is ordinary code.
//
// Instructions flagged ir.Total have WGSL's results for every input. These have forms of their own:
//
//	discard                        OpDemoteToHelperInvocation
//	arrayLength(p)                 OpArrayLength p, with no literal
//	workgroupUniformLoad(p)        OpUniformLoad p
//	atomicCompareExchangeWeak      OpAtomicCompareExchangeWeak, whose result is {old_value, exchanged}
//	textureSampleBaseClampToEdge   OpImageSampleExplicitLod with ImageOperandsClampToEdge and level 0
//	dot of integers, dot4*Packed   OpSDot, OpUDot; packed if there is a literal
//	saturate(x)                    FClamp(x, 0, 1)
//	countLeadingZeros(x)           31 - FindUMsb(x)
//	countTrailingZeros(x)          UMin(FindILsb(x), 32)
//
// A scalar that meets a vector is spread by OpCompositeConstruct, except in OpVectorTimesScalar. A
// layer is the last coordinate, and a depth texture yields four components, as in SPIR-V.
package wgsl

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Decorations that only the WGSL form has.
const (
	DecorationSize       = 0x7fff0000 + iota // of a member, with the bytes
	DecorationAlign                          // of a member, with the bytes
	DecorationEither                         // with Flat: @interpolate(flat, either)
	DecorationAtomic                         // of an integer type
	DecorationComparison                     // of a sampler type
	DecorationTexture                        // of every image type, with its Texture and its Format
)

const (
	// OpUniformLoad is workgroupUniformLoad.
	OpUniformLoad = ir.OpCustom
	// OpCounter is the variable of a for loop, which only the writer sees: see lower.CountedLoops.
	OpCounter = ir.OpCustom + 1
	// ImageOperandsClampToEdge marks textureSampleBaseClampToEdge.
	ImageOperandsClampToEdge = 1 << 31
)

// Program is the interface of a module in the WGSL form. Its IDs stay good when a pass drops what they
// name from the module's lists.
type Program struct {
	Enables  Extensions
	Requires Features
	// Filters has the mildest severity that the source gives each rule anywhere. Directives with these
	// accept all that the source's filters did, wherever the code has moved.
	Filters Filters

	EntryPoints []EntryPoint
	Resources   []ir.ID // the variables with a binding, and the immediates, used or not, in source order
	Overrides   []Override

	// A library has no entry point, or is joined to other code all the same. Its functions and variables are exported by
	// LinkageAttributes, and every module-scope name stays.
	Library    bool
	Vocabulary Vocabulary // of a library
	// Directives are the source's own. They would also filter the code that a library is joined to, so a library
	// keeps these, and has its Filters as attributes.
	Directives Filters
	// Originals are a library's declarations. All but the functions are written as they are.
	Originals []Original
	// Structs are declared even if nothing uses them.
	Structs []ir.ID
}

// An Original is a module-scope declaration as its source spells it.
type Original struct {
	Name      string
	Text      string // empty for a pinned override, whose ID is its value
	ID        ir.ID  // None for a constant or an alias
	Footprint        // of a function, which an entry point that we never see may call
}

// EntryPoint is an entry point, with all that decides the layout that `layout: 'auto'` derives for it.
// Where passes have removed the last mention of a resource, or the last call in which a texture meets a
// sampler, the writer adds one that does nothing.
type EntryPoint struct {
	Name          string
	Stage         Stages
	Function      ir.ID
	WorkgroupSize [3]ir.ID // constants or override expressions; None where the source has no argument
	SubgroupSize  ir.ID
	Footprint
}

// A Footprint is what a function, with its callees, adds to a pipeline's layout.
type Footprint struct {
	Uses      []ir.ID // the resources that the source mentions
	Samplings []Sampling
}

// Sampling is a texture variable and a sampler variable that meet in a call of a built-in.
type Sampling struct{ Texture, Sampler ir.ID }

// Override is an override that has not been pinned.
type Override struct {
	Name     string
	ID       int   // its @id, or -1
	Constant ir.ID // the OpSpecConstant, or OpSpecConstantFalse, that stands for it
	Default  ir.ID // a constant, an override expression, or None
	// MayRename says that hosts know it by its id alone, so that its name can give way to a built-in's.
	MayRename bool
}

// ImageType returns a texture's type in the WGSL form. Only a storage texture has a format.
func ImageType(m *ir.Module, t Texture, channel ir.ID, format Format) ir.ID {
	image := m.New(spirv.OpTypeImage, ir.None, []ir.ID{channel}, t.ImageLiterals(format))
	m.Decorate(image, DecorationTexture, uint32(t), uint32(format))
	return m.Unique(image)
}

// ImageLiterals returns the literal operands of a texture's OpTypeImage.
func (t Texture) ImageLiterals(format Format) []uint32 {
	has := func(flag Texture) uint32 { return uint32(t & flag / flag) }
	return []uint32{uint32(t.Dim()), has(Depth), has(Arrayed), has(Multisampled), 1 + has(StorageTexture), Formats[format].SPIRV}
}

// TextureOf returns what ImageType was given.
func TextureOf(m *ir.Module, image ir.ID) (Texture, Format) {
	note := m.Decoration(image, DecorationTexture)
	return Texture(m.Lit(note, 1)), Format(m.Lit(note, 2))
}

// AtomicType returns atomic<i32> or atomic<u32> in the WGSL form.
func AtomicType(m *ir.Module, signed bool) ir.ID {
	t := m.New(spirv.OpTypeInt, ir.None, nil, m.Lits(m.IntType(32, signed)))
	m.Decorate(t, DecorationAtomic)
	return m.Unique(t)
}
