package interp

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A pointer is a region in its high 32 bits and an offset in its low ones.
const (
	nowhere        = iota // null, or out of bounds
	ownRegion             // the invocation's cells
	sharedRegion          // the workgroup's cells
	heapRegion            // what physical pointers point to
	resourceRegion        // the first of Program.Resources

	// HeapAddress is the physical address of the first byte of [Run.Heap].
	HeapAddress = heapRegion << 32
)

func pointerTo(region, offset int) uint64 { return uint64(region)<<32 | uint64(offset) }

// cells hold scalars.
type cells struct {
	bits      []uint64
	undefined []bool
}

func (s *cells) set(at int, bits uint64, undefined bool) {
	s.bits[at], s.undefined[at] = bits, undefined
}

func (s *cells) copy(to int, source *cells, from, count int) {
	for i := range count {
		s.set(to+i, source.bits[from+i], source.undefined[from+i])
	}
}

func (s *cells) anyUndefined(at, count int) bool {
	return slices.Contains(s.undefined[at:at+count], true)
}

func (s *cells) clone() cells { return cells{slices.Clone(s.bits), slices.Clone(s.undefined)} }

// A Mark says what a shader last wrote to a byte.
type Mark uint8

// The marks.
const (
	Unwritten Mark = iota
	Undefined
	Integer
	Float16
	Float32
	Float64
)

// MarkOf is the mark of a defined scalar.
func MarkOf(s Scalar) Mark {
	if s.Kind == Float {
		return Float16 + Mark(s.Width/32)
	}
	return Integer
}

// A Buffer is the memory of a buffer or a storage image.
type Buffer struct {
	Data  []byte
	Marks []Mark // as long as Data
}

// Get reads a little-endian number.
func (b *Buffer) Get(offset, size int) (bits uint64) {
	for i, part := range b.Data[offset : offset+size] {
		bits |= uint64(part) << (8 * uint(i) & 63)
	}
	return bits
}

// Put writes a little-endian number.
func (b *Buffer) Put(offset, size int, bits uint64, mark Mark) {
	data, marks := b.Data[offset:offset+size], b.Marks[offset:offset+size]
	for i := range data {
		data[i], marks[i], bits = byte(bits), mark, bits>>8
	}
}

// buffer finds the memory that holds some bytes at a pointer, or is nil.
func (t *thread) buffer(pointer uint64, size int) *Buffer {
	var b *Buffer
	if region := pointer >> 32; region == heapRegion {
		b = t.Heap
	} else if region -= resourceRegion; region < uint64(len(t.Bindings)) {
		b = t.Bindings[region].Memory
	}
	if b == nil || uint64(uint32(pointer))+uint64(size) > uint64(len(b.Data)) {
		return nil
	}
	return b
}

// cellsAt finds the cells at a pointer that is not into a buffer, or is nil.
func (t *thread) cellsAt(pointer uint64) *cells {
	switch pointer >> 32 {
	case ownRegion:
		return &t.cells
	case sharedRegion:
		return &t.workgroup
	}
	return nil
}

const outOfBounds = "accesses memory out of bounds"

// readBytes loads one cell from a buffer, and reports whether it was in bounds. The bits of a NaN that
// the shader stored are undefined.
func (t *thread) readBytes(to int, pointer uint64, s Scalar) bool {
	b, offset := t.buffer(pointer, s.Bytes()), int(uint32(pointer))
	if b == nil {
		t.forget(to, 1)
		return false
	}
	bits, marks := b.Get(offset, s.Bytes()), b.Marks[offset:][:s.Bytes()]
	showsNaN := s.Kind == Int && marks[0] == MarkOf(Scalar{Float, s.Width}) && math.IsNaN(sem.Float(bits, int(s.Width)))
	t.set(to, bits&sem.Mask(int(s.Width)), showsNaN || slices.Contains(marks, Undefined))
	return true
}

// writeBytes stores one cell in a buffer, and reports whether it was in bounds.
func (t *thread) writeBytes(pointer uint64, from int, s Scalar) bool {
	b, mark := t.buffer(pointer, s.Bytes()), MarkOf(s)
	if t.undefined[from] {
		mark = Undefined
	}
	if b != nil && !t.discarded {
		b.Put(int(uint32(pointer)), s.Bytes(), t.bits[from], mark)
	}
	return b != nil
}

// loader is the step that loads through a pointer.
func loader(to int, pointer value) step {
	at, target, count, bytes := pointer.at, pointer.target, pointer.target.cells, inBuffer(pointer.class)
	if from := pointer.address; pointer.fixed {
		return func(t *thread) { t.copy(to, &t.cells, from, count) }
	}
	return func(t *thread) {
		address, inBounds := t.bits[at], true
		if bytes {
			next := to
			target.walk(address, 0, func(address uint64, s Scalar) {
				inBounds = t.readBytes(next, address, s) && inBounds
				next++
			})
		} else if source := t.cellsAt(address); source != nil {
			t.copy(to, source, int(uint32(address)), count)
		} else {
			t.forget(to, count)
			inBounds = false
		}
		t.check(inBounds, t.undefined[at], outOfBounds)
		for i := 0; t.undefined[at] && i < count; i++ {
			t.undefined[to+i] = true
		}
	}
}

// storer is the step that stores through a pointer. One that is out of bounds is dropped, but a
// GPU might have put it anywhere.
func storer(pointer value, from int) step {
	at, target, count, bytes := pointer.at, pointer.target, pointer.target.cells, inBuffer(pointer.class)
	if to := pointer.address; pointer.fixed {
		return func(t *thread) { t.copy(to, &t.cells, from, count) }
	}
	return func(t *thread) {
		address, inBounds := t.decide(at), true
		if bytes {
			next := from
			target.walk(address, 0, func(address uint64, s Scalar) {
				inBounds = t.writeBytes(address, next, s) && inBounds
				next++
			})
		} else if destination := t.cellsAt(address); destination != nil {
			destination.copy(int(uint32(address)), &t.cells, from, count)
		} else {
			inBounds = false
		}
		t.astray = t.astray || !inBounds
		t.check(inBounds, false, outOfBounds)
	}
}

// memory compiles the instructions on pointers, and reports whether op is one.
func (c *compiler) memory(in *spirv.Inst, op spirv.Op, words []uint32) bool {
	switch op {
	case spirv.OpLoad, spirv.OpAtomicLoad,
		spirv.GLSLInterpolateAtCentroid, spirv.GLSLInterpolateAtSample, spirv.GLSLInterpolateAtOffset:
		c.emit(loader(c.value(in.Result).at, c.value(words[0])))
	case spirv.OpStore:
		c.emit(storer(c.value(words[0]), c.value(words[1]).at))
	case spirv.OpAtomicStore:
		c.emit(storer(c.value(words[0]), c.value(words[3]).at))
	case spirv.OpCopyMemory:
		from := c.value(words[1])
		spare := c.temporary(c.shape(from.pointee)).at
		c.emit(loader(spare, from))
		c.emit(storer(c.value(words[0]), spare))
	case spirv.GLSLModf:
		c.splitThrough(spirv.GLSLModfStruct, in, words)
	case spirv.GLSLFrexp:
		c.splitThrough(spirv.GLSLFrexpStruct, in, words)
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		c.accessChain(in, c.value(words[0]), words[1:])
	case spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
		c.accessChain(in, c.offsetPointer(c.value(words[0]), c.value(words[1])), words[2:])
	case spirv.OpArrayLength:
		c.arrayLength(c.value(in.Result).at, c.value(words[0]), words[1])
	case spirv.OpConvertUToPtr, spirv.OpConvertPtrToU:
		c.lanewise(spirv.OpUConvert, c.value(in.Result), c.values(words))
	case spirv.OpPtrDiff:
		c.pointerDifference(c.value(in.Result), c.value(words[0]), c.value(words[1]))
	case spirv.OpPtrEqual:
		c.lanewise(spirv.OpIEqual, c.value(in.Result), c.values(words))
	case spirv.OpPtrNotEqual:
		c.lanewise(spirv.OpINotEqual, c.value(in.Result), c.values(words))
	case spirv.OpMemoryBarrier, spirv.OpBeginInvocationInterlockEXT, spirv.OpEndInvocationInterlockEXT:
		// Invocations take turns, so memory is always in order.
	default:
		return false
	}
	return true
}

// splitThrough compiles Modf or Frexp, which store their second result.
func (c *compiler) splitThrough(op spirv.Op, in *spirv.Inst, words []uint32) {
	first, pointer := c.shape(in.Type), c.value(words[1])
	both := c.temporary(&shape{op: spirv.OpTypeStruct, cells: 2 * first.cells, members: []member{{shape: first}, {shape: pointer.target}}})
	c.wholeValue(op, both, c.values(words[:1]))
	c.emit(storer(pointer, both.at+first.cells))
	c.info(in.Result).value = c.valueAt(first, both.at)
}
