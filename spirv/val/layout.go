package val

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

// checkBlockLayout checks the layout of data in a storage class, if it is a block or an array of them.
func (v *Validator) checkBlockLayout(storage uint32, data *node) {
	if data.isArray() {
		data = data.elem
	}
	if data.op != spirv.OpTypeStruct || !v.isBlock(data) || v.options.SkipBlockLayout {
		return
	}
	o := &v.options
	rules := layoutRules{scalar: o.ScalarBlockLayout, relaxed: o.RelaxBlockLayout || o.Env.relaxedLayout}
	switch isBufferBlock := v.decorationsOf(data).Has(spirv.DecorationBufferBlock); storage {
	case spirv.StorageClassUniform:
		rules.extended = !isBufferBlock && !o.UniformBufferStandardLayout && !rules.scalar
	case spirv.StorageClassStorageBuffer, spirv.StorageClassPushConstant, spirv.StorageClassPhysicalStorageBuffer:
		if isBufferBlock {
			return
		}
	case spirv.StorageClassWorkgroup:
		rules.scalar = o.WorkgroupScalarBlockLayout
		if !v.has(spirv.CapabilityWorkgroupMemoryExplicitLayoutKHR) {
			return
		}
	default:
		return
	}
	v.checkExplicit(data)
	v.checkOffsets(data, 0, rules)
}

// checkExplicit checks that decorations give the place of everything in a type.
func (v *Validator) checkExplicit(t *node) {
	if t.is(isLaidOut) || t.isPointer() {
		return
	}
	t.flags |= isLaidOut
	if t.isArray() {
		d := v.decorationsOf(t)
		v.requireOf(t, d.Has(spirv.DecorationArrayStride) || d.Has(spirv.DecorationArrayStrideIdEXT), "is in a block, so it needs an ArrayStride")
		v.checkExplicit(t.elem)
	}
	for i := 0; t.op == spirv.OpTypeStruct && i < int(t.count); i++ {
		member, d := v.member(t, i), v.decorations.Member(t.id, i)
		v.requireOf(t, d.Has(spirv.DecorationOffset) || d.Has(spirv.DecorationOffsetIdEXT), "is in a block, so each member needs an Offset")
		if member.withoutArrays().op == spirv.OpTypeMatrix {
			v.requireOf(t, d.Has(spirv.DecorationMatrixStride) && (d.Has(spirv.DecorationRowMajor) || d.Has(spirv.DecorationColMajor)),
				"is in a block, so each matrix needs a MatrixStride, and RowMajor or ColMajor")
		}
		v.checkExplicit(member)
	}
}

// layoutRules selects among Vulkan's rules for offsets and strides.
type layoutRules struct {
	extended bool // arrays, structs and matrices align to 16 bytes, as in std140
	relaxed  bool // a vector aligns as its component does, if it does not straddle 16 bytes
	scalar   bool // everything aligns as its components do
}

func roundUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

// measure gives the size and alignment of a type. The decorations of the member that holds it describe its matrices.
func (v *Validator) measure(t *node, member *decor.Set, rules layoutRules) (size, alignment uint64) {
	v.step(1)
	vectorAlignment := func(component uint64, count uint32) uint64 {
		if rules.scalar {
			return component
		}
		return component * uint64(min(count+count/3, 4))
	}
	alignment = 1
	switch t.op {
	case spirv.OpTypeInt, spirv.OpTypeFloat, spirv.OpTypeVector:
		component := uint64(max(t.width()/8, 1))
		return component * uint64(t.count), vectorAlignment(component, t.count)
	case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		return 8, 8
	case spirv.OpTypeMatrix:
		component, stride := uint64(t.elem.width()/8), uint64(member.Value(spirv.DecorationMatrixStride))
		size, alignment = stride*uint64(t.count), vectorAlignment(component, t.elem.count)
		if member.Has(spirv.DecorationRowMajor) {
			size, alignment = stride*uint64(t.elem.count-1)+component*uint64(t.count), vectorAlignment(component, t.count)
		}
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		size, alignment = v.measure(t.elem, member, rules)
		if t.count == 0 {
			size = 0
		} else {
			size += uint64(t.count-1) * uint64(v.decorationsOf(t).Value(spirv.DecorationArrayStride))
		}
	case spirv.OpTypeStruct:
		for i := range int(t.count) {
			d := v.decorations.Member(t.id, i)
			memberSize, memberAlignment := v.measureMember(v.member(t, i), d, rules)
			size, alignment = uint64(d.Value(spirv.DecorationOffset))+memberSize, max(alignment, memberAlignment)
		}
	default:
		return 0, 1
	}
	if rules.extended && (t.count > 0 || t.isArray()) {
		alignment = roundUp(alignment, 16)
	}
	return size, alignment
}

func (v *Validator) measureMember(t *node, member *decor.Set, rules layoutRules) (size, alignment uint64) {
	size, alignment = v.measure(t, member, rules)
	if rules.relaxed && t.op == spirv.OpTypeVector {
		alignment = size / uint64(t.count)
	}
	return size, alignment
}

// checkOffsets checks the members of a struct that starts at an offset in its block.
func (v *Validator) checkOffsets(t *node, base uint64, rules layoutRules) {
	// The members go on the shared stack, in order of offset.
	start := len(v.stack)
	for i := range t.count {
		v.stack = append(v.stack, i)
	}
	offsetOf := func(i uint32) uint32 { return v.decorations.Member(t.id, int(i)).Value(spirv.DecorationOffset) }
	slices.SortStableFunc(v.stack[start:], func(a, b uint32) int { return cmp.Compare(offsetOf(a), offsetOf(b)) })
	free := uint64(0)
	for at := range int(t.count) {
		i := v.stack[start+at]
		member, d := v.member(t, int(i)), v.decorations.Member(t.id, int(i))
		if d.Has(spirv.DecorationOffsetIdEXT) {
			continue
		}
		offset := base + uint64(offsetOf(i))
		size, alignment := v.measureMember(member, d, rules)
		var fault string
		switch {
		case offset%alignment != 0:
			fault = "is not aligned to " + number(uint32(alignment)) + " bytes"
		case offset < free:
			fault = "overlaps the member before it, or its padding"
		case !rules.scalar && member.op == spirv.OpTypeVector && offset%16 != 0 && offset%16+size > 16:
			fault = "straddles a 16-byte boundary"
		default:
			fault = v.strideFault(member, d, offset, rules)
		}
		if fault != "" {
			v.fail("member " + number(i) + " of " + name(t.id) + ", at offset " + number(offsetOf(i)) + ", " + fault)
		}
		free = offset + size
		if !rules.scalar && (member.op == spirv.OpTypeArray || member.op == spirv.OpTypeStruct) {
			free = roundUp(free, alignment)
		}
	}
	v.stack = v.stack[:start]
}

// strideFault checks inside a member at an offset, and says what is wrong with its strides, if anything.
func (v *Validator) strideFault(t *node, member *decor.Set, offset uint64, rules layoutRules) string {
	_, alignment := v.measure(t, member, rules)
	switch {
	case t.op == spirv.OpTypeStruct:
		v.checkOffsets(t, offset, rules)
	case t.op == spirv.OpTypeMatrix && uint64(member.Value(spirv.DecorationMatrixStride))%alignment != 0:
		return "has a MatrixStride that is not a multiple of " + number(uint32(alignment))
	case t.isArray() && v.decorationsOf(t).Has(spirv.DecorationArrayStride):
		stride := uint64(v.decorationsOf(t).Value(spirv.DecorationArrayStride))
		if size, _ := v.measure(t.elem, member, rules); stride == 0 || stride < size || stride%alignment != 0 {
			return "has an ArrayStride that is smaller than its element, or not a multiple of " + number(uint32(alignment))
		}
		// Only an element's offset modulo 16 matters.
		for i := uint64(0); i == 0 || i < uint64(t.count) && i*stride%16 != 0; i++ {
			if fault := v.strideFault(t.elem, member, offset+i*stride, rules); fault != "" {
				return fault
			}
		}
	}
	return ""
}
