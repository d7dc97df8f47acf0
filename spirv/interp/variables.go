package interp

import (
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
)

// A ResourceKind says how a resource is used.
type ResourceKind uint8

// The kinds of resource.
const (
	UniformBuffer ResourceKind = iota
	StorageBuffer
	PushConstants
	StorageImage
	Texture // with or without a sampler
	Sampler
)

// A Resource is one descriptor, or the push constants.
type Resource struct {
	Kind                  ResourceKind
	Set, Binding, Element uint32
	Restrict, Aliased     bool

	layout *shape // of its memory, in bytes
}

// Size is the number of bytes that the resource needs when a runtime array has a given length.
func (r *Resource) Size(length int) uint64 {
	if r.layout == nil {
		return 0
	}
	size := r.layout.size
	for _, m := range r.layout.members {
		if m.op == spirv.OpTypeRuntimeArray {
			size = m.offset + uint64(length)*m.stride
		}
	}
	return size
}

// Fields visits each scalar in the resource's memory when a runtime array has a given length.
func (r *Resource) Fields(length int, visit func(offset uint64, scalar Scalar)) {
	if r.layout != nil {
		r.layout.walk(0, length, visit)
	}
}

// A Place identifies one scalar of a stage's inputs or outputs.
type Place struct {
	BuiltIn bool
	// Location is which built-in, for one of those, and Component is then the index of the scalar in it.
	Location, Component uint32
	Index               uint32 // for dual-source blending
}

// The locations of variables that Vulkan would not accept start at these numbers.
const (
	noLocation      = 1 << 20
	uniformLocation = 1 << 24
)

func (p Place) String() string {
	number := func(n uint32) string { return strconv.FormatUint(uint64(n), 10) }
	if p.BuiltIn {
		return spirv.KindBuiltIn.Name(p.Location) + "[" + number(p.Component) + "]"
	}
	return "location " + number(p.Location) + " component " + number(p.Component)
}

// A Slot is one scalar of a stage's inputs or outputs.
type Slot struct {
	Place
	Scalar
	Qualifiers
	Uniform bool // the same throughout a run: OpenGL's uniforms outside blocks

	cell int
}

// Qualifiers are the decorations that tell the pipeline how to treat a slot.
type Qualifiers struct {
	Flat                        bool // the same throughout a primitive
	Linear, Centroid, PerSample bool // how it is interpolated otherwise
	Invariant                   bool
}

// declareVariable gives a variable its memory, and its pointer a value.
func (c *compiler) declareVariable(in *spirv.Inst, v *value) {
	if v.target.refusal != "" {
		panic(v.target.refusal)
	}
	element := v.target
	for element.isArray() {
		element = element.element
	}
	switch class := v.class; {
	case class == spirv.StorageClassWorkgroup:
		if c.has(element.id, whole, spirv.DecorationBlock) {
			panic(Unsupported("workgroup memory with an explicit layout"))
		}
		at := reserve(&c.shared, &c.sharedScalars, v.target)
		for i := range v.target.cells {
			c.shared.undefined[at+i] = len(c.module.Operands(in)) == 1 // an initializer can only be null
		}
		c.initial.bits[v.at] = pointerTo(sharedRegion, at)
	case inBuffer(class):
		c.initial.bits[v.at] = pointerTo(resourceRegion+len(c.Resources), 0)
		v.target = c.declareBuffers(in.Result, class, v.target, element)
	case class == spirv.StorageClassUniformConstant && element.scalar.Kind == handle:
		c.declareHandles(in.Result, v, element)
	case class == spirv.StorageClassFunction:
		c.fix(v, c.temporary(v.target).at)
	case class == spirv.StorageClassInput, class == spirv.StorageClassUniformConstant:
		c.fix(v, c.temporary(v.target).at)
		slot := Slot{Place: Place{Location: noLocation}, Uniform: class != spirv.StorageClassInput, cell: v.address}
		c.place(&c.Inputs, &slot, in.Result, whole, v.target)
	case class == spirv.StorageClassOutput, class == spirv.StorageClassPrivate:
		c.fix(v, c.temporary(v.target).at)
		c.prologue = append(c.prologue, c.initializer(in, *v))
		if slot := (Slot{Place: Place{Location: noLocation + c.unplaced}, cell: v.address}); class == spirv.StorageClassOutput {
			if c.place(&c.Outputs, &slot, in.Result, whole, v.target); !slot.BuiltIn && slot.Location > noLocation {
				c.unplaced = slot.Location - noLocation
			}
		}
	default:
		panic(Unsupported("the storage class " + spirv.KindStorageClass.Name(class)))
	}
}

// initializer is the step that starts a variable's life.
func (c *compiler) initializer(in *spirv.Inst, v value) step {
	if words := c.module.Operands(in); len(words) > 1 {
		return storer(v, c.value(words[1]).at)
	}
	at, count := v.address, v.target.cells
	return func(t *thread) { t.forget(at, count) }
}

// place lists the scalars of a stage variable, or of a member of its type, from the slot next on.
func (c *compiler) place(slots *[]Slot, next *Slot, id spirv.ID, member int, s *shape) {
	if location, ok := c.decoration(id, member, spirv.DecorationLocation); ok {
		if next.Place = (Place{Location: location}); next.Uniform {
			next.Location += uniformLocation
		}
	}
	next.Component, _ = c.decoration(id, member, spirv.DecorationComponent)
	next.Index, _ = c.decoration(id, member, spirv.DecorationIndex)
	// A member has its block's qualifiers, but not those of the member before it.
	defer func(inherited Qualifiers) { next.Qualifiers = inherited }(next.Qualifiers)
	next.Flat = next.Flat || c.has(id, member, spirv.DecorationFlat)
	next.Linear = next.Linear || c.has(id, member, spirv.DecorationNoPerspective)
	next.Centroid = next.Centroid || c.has(id, member, spirv.DecorationCentroid)
	next.PerSample = next.PerSample || c.has(id, member, spirv.DecorationSample)
	next.Invariant = next.Invariant || c.has(id, member, spirv.DecorationInvariant)
	if builtIn, ok := c.decoration(id, member, spirv.DecorationBuiltIn); ok {
		next.Place = Place{BuiltIn: true, Location: builtIn}
	}
	c.placeType(slots, next, s)
}

func (c *compiler) placeType(slots *[]Slot, next *Slot, s *shape) {
	switch {
	case s.cells == 0:
	case s.op == spirv.OpTypeStruct:
		for i, m := range s.members {
			c.place(slots, next, s.id, i, m.shape)
		}
	case (s.isArray() || s.op == spirv.OpTypeMatrix) && !next.BuiltIn:
		for range s.count {
			c.placeType(slots, next, s.element)
		}
	default:
		first := next.Component
		s.walk(0, 0, func(_ uint64, scalar Scalar) {
			if scalar.Kind > Float {
				panic(Unsupported("pointers and images among stage variables"))
			}
			if next.Component >= 4 && !next.BuiltIn {
				next.Location, next.Component = next.Location+1, 0
			}
			next.Scalar = scalar
			*slots = append(*slots, *next)
			next.cell, next.Component = next.cell+1, next.Component+1+uint32(scalar.Width/64)
		})
		if !next.BuiltIn {
			next.Location, next.Component = next.Location+1, first
		}
	}
}

// declareResources lists each element of a variable.
func (c *compiler) declareResources(id spirv.ID, r Resource, count int) {
	if count > maxDescriptors {
		panic(Unsupported("more than " + strconv.Itoa(maxDescriptors) + " descriptors in an array"))
	}
	r.Set, _ = c.decoration(id, whole, spirv.DecorationDescriptorSet)
	r.Binding, _ = c.decoration(id, whole, spirv.DecorationBinding)
	r.Restrict = r.Restrict || c.has(id, whole, spirv.DecorationRestrict)
	r.Aliased = c.has(id, whole, spirv.DecorationAliased)
	for r.Element = 0; int(r.Element) < count; r.Element++ {
		c.Resources = append(c.Resources, r)
	}
}

// descriptorArray gives an array of resources a length, and each element a distance of unit.
func descriptorArray(s *shape, unit uint64) (sized *shape, descriptors int) {
	if !s.isArray() {
		return s, 1
	}
	array := *s
	if s.op == spirv.OpTypeRuntimeArray {
		array.op, array.count = spirv.OpTypeArray, unsizedDescriptors
	}
	array.element, descriptors = descriptorArray(s.element, unit)
	array.stride, array.cells = uint64(descriptors)*unit, array.count*array.element.cells
	return &array, int(min(uint64(descriptors)*uint64(array.count), maxDescriptors+1))
}

func (c *compiler) declareBuffers(id spirv.ID, class uint32, s, block *shape) *shape {
	r := Resource{Kind: StorageBuffer, layout: block}
	switch {
	case class == spirv.StorageClassPushConstant:
		r.Kind = PushConstants
	case class == spirv.StorageClassUniform && !c.has(block.id, whole, spirv.DecorationBufferBlock):
		r.Kind = UniformBuffer
	}
	for i := range block.members {
		r.Restrict = r.Restrict || c.has(block.id, i, spirv.DecorationRestrict)
	}
	s, count := descriptorArray(s, pointerTo(1, 0))
	c.declareResources(id, r, count)
	return s
}

// declareHandles fills a variable with the indices of its images or samplers. A sampled image
// has the image's index in its low half and the sampler's in its high half.
func (c *compiler) declareHandles(id spirv.ID, v *value, element *shape) {
	r := Resource{Kind: Texture}
	if element.op == spirv.OpTypeSampler {
		r.Kind = Sampler
	} else if element.image.dim == spirv.DimBuffer { // its memory is that of a buffer, with the texels side by side
		r.Kind, r.layout, r.Restrict = UniformBuffer, element.image.layout(), true
		if element.image.storage {
			r.Kind = StorageBuffer
		}
	} else if element.image.storage {
		r.Kind, r.layout = StorageImage, element.image.layout()
	}
	first := len(c.Resources)
	sized, count := descriptorArray(v.target, 1)
	c.declareResources(id, r, count)
	v.target = sized
	c.fix(v, c.temporary(sized).at)
	for i := range count {
		c.initial.bits[v.address+i] = pointerTo(first+i, first+i)
	}
}
