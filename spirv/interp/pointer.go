package interp

import (
	"cmp"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A subscript is an index that is only known at run time.
type subscript struct {
	at, width     int
	count, stride uint64
}

func (c *compiler) accessChain(in *spirv.Inst, base value, indices []spirv.ID) {
	var subscripts []subscript
	var offset uint64
	target := base.target
	for _, id := range indices {
		count := uint64(target.count)
		if target.op == spirv.OpTypeRuntimeArray {
			count = 1 << 31 / target.stride // the buffer's own length is checked on access
		}
		if index, known := c.constant(id); known && (index < count || target.op == spirv.OpTypeStruct) {
			part, start := target.child(index)
			target, offset = part, offset+start
		} else {
			v := c.value(id)
			subscripts = append(subscripts, subscript{v.at, int(v.scalar.Width), count, target.stride})
			target = target.element
		}
	}
	result := c.value(in.Result)
	if result.target = target; base.fixed && len(subscripts) == 0 {
		c.fix(&result, base.address+int(offset))
	} else {
		to, from := result.at, base.at
		c.emit(func(t *thread) {
			pointer, undefined, valid := t.bits[from]+offset, t.undefined[from], t.bits[from]>>32 != nowhere
			for _, s := range subscripts {
				index := uint64(sem.Signed(t.bits[s.at], s.width))
				pointer += index * s.stride
				undefined = undefined || t.undefined[s.at]
				valid = valid && index < s.count
			}
			if !valid {
				pointer = nowhere
			}
			t.set(to, pointer, undefined)
		})
	}
	c.info(in.Result).value = result
}

// fix makes a pointer always point to some of the invocation's cells.
func (c *compiler) fix(pointer *value, address int) {
	pointer.fixed = true
	pointer.address = address
	c.initial.bits[pointer.at] = pointerTo(ownRegion, address)
}

// elementStride is the unit of arithmetic on a pointer.
func (c *compiler) elementStride(pointer value) int64 {
	if !inBuffer(pointer.class) {
		panic(Unsupported("pointer arithmetic outside buffers"))
	}
	stride, _ := c.decoration(pointer.id, whole, spirv.DecorationArrayStride)
	return int64(cmp.Or(uint64(stride), pointer.target.size, 1))
}

func (c *compiler) pointerDifference(result, a, b value) {
	stride := c.elementStride(a)
	c.emit(func(t *thread) {
		x, y := t.bits[a.at], t.bits[b.at]
		t.set(result.at, uint64(int64(x-y)/stride)&sem.Mask(int(result.scalar.Width)), t.undefined[a.at] || t.undefined[b.at] || x>>32 != y>>32)
	})
}

// offsetPointer steps over whole elements, as OpPtrAccessChain does first.
func (c *compiler) offsetPointer(base, element value) value {
	stride, moved := c.elementStride(base), c.temporary(base.shape)
	moved.target = base.target
	c.emit(func(t *thread) {
		t.set(moved.at, t.bits[base.at]+uint64(t.signed(element.at)*stride), t.undefined[base.at] || t.undefined[element.at])
	})
	return moved
}

func (c *compiler) arrayLength(to int, block value, member uint32) {
	array, offset := block.target.child(uint64(member))
	c.emit(func(t *thread) {
		start := t.bits[block.at] + offset
		if b := t.buffer(start, 0); b != nil {
			t.set(to, uint64(len(b.Data)-int(uint32(start)))/array.stride, t.undefined[block.at])
		} else {
			t.forget(to, 1)
		}
	})
}
