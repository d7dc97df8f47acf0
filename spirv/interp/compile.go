package interp

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A step carries out one instruction for one invocation.
type step func(t *thread)

// A value is where an id's result lives.
type value struct {
	*shape
	at int // its first cell
	// target is what a pointer points to. If fixed, that is always the invocation's cells from address on.
	target   *shape
	address  int
	fixed    bool
	constant bool
}

// An idInfo is what one compilation knows about an id.
type idInfo struct {
	compilation int
	value       value
	shape       *shape
	block       *block
	function    *function
	declared    bool        // of a type or a constant
	refusal     Unsupported // why a constant has no value
}

type compiler struct {
	*Program
	*Module
	spec     map[uint32]uint64
	prologue []step // starts an invocation's global variables
	pending  []*function
	function *function
	loops    []*block // the headers around the block being compiled, outermost first
	bulk     int64    // the cells of the large values that the block being compiled mentions
	precise  bool     // the instruction being compiled must round as it is written
	unplaced uint32   // counts the outputs that have no location
}

// Compile prepares an entry point, in time that follows only what it uses. spec gives the bits of
// specialization constants by their ids. An error is an [Unsupported].
func (m *Module) Compile(entry EntryPoint, spec map[uint32]uint64) (p *Program, err error) {
	if !slices.Contains([]uint32{spirv.ExecutionModelVertex, spirv.ExecutionModelFragment, spirv.ExecutionModelGLCompute}, entry.Model) {
		return nil, Unsupported(spirv.KindExecutionModel.Name(entry.Model) + " shaders")
	}
	m.compilations++
	c := compiler{Program: &Program{Model: entry.Model}, Module: m, spec: spec}
	if refusal := attempt(func() { c.compile(entry) }); refusal != "" {
		return nil, refusal
	}
	return c.Program, nil
}

// attempt runs part of the compiler, which gives up by panicking with an Unsupported.
func attempt(f func()) (refusal Unsupported) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Unsupported:
			refusal = cause
		default:
			panic(cause)
		}
	}()
	f()
	return ""
}

func (c *compiler) compile(entry EntryPoint) {
	c.executionModes(entry.function)
	for _, id := range entry.variables {
		if in := c.module.Def(id); in.Op == spirv.OpVariable && c.shape(in.Type).class == spirv.StorageClassOutput {
			c.value(id)
		}
	}
	main := c.callee(entry.function)
	c.bulk = 0
	for len(c.pending) > 0 {
		next := c.pending[0]
		c.pending = c.pending[1:]
		c.compileFunction(next)
	}
	c.start = len(c.code)
	c.code = append(c.code, c.prologue...)
	c.emit(func(t *thread) { t.enter(main.entry) })
	if c.Convergent && len(c.scalars) > MaxCells/c.groupSize() {
		panic(tooLarge())
	}
}

func tooLarge() Unsupported {
	return Unsupported("more than " + strconv.Itoa(MaxCells) + " scalars at a time")
}

// known is what this compilation has found out so far about the result of an instruction.
func (c *compiler) known(index int) *idInfo {
	info := &c.ids[index]
	if info.compilation != c.compilations {
		*info = idInfo{compilation: c.compilations}
	}
	return info
}

// info declares a type or a constant at its first mention.
func (c *compiler) info(id spirv.ID) *idInfo {
	index := c.module.DefIndex(id)
	if c.isUndeclared(index) {
		c.declare(index)
	}
	return c.known(index)
}

func (c *compiler) emit(s step) { c.code = append(c.code, s) }

func (c *compiler) executionModes(function spirv.ID) {
	for _, words := range c.modes[function] {
		c.EarlyFragmentTests = c.EarlyFragmentTests || words[1] == spirv.ExecutionModeEarlyFragmentTests
	}
	c.WorkgroupSize = [3]uint32{1, 1, 1}
	if c.Model != spirv.ExecutionModelGLCompute {
		return
	}
	for _, words := range c.modes[function] {
		switch words[1] {
		case spirv.ExecutionModeLocalSize:
			copy(c.WorkgroupSize[:], words[2:])
		case spirv.ExecutionModeLocalSizeId:
			for axis, id := range words[2:] {
				size, _ := c.constant(id)
				c.WorkgroupSize[axis] = uint32(size)
			}
		case spirv.ExecutionModeDerivativeGroupQuadsKHR:
			c.derivativeQuads = true
		}
	}
	if size := c.workgroupSize; size != 0 {
		lanes := c.lanes(c.value(size))
		for axis := range min(len(lanes), len(c.WorkgroupSize)) {
			c.WorkgroupSize[axis] = uint32(lanes[axis])
		}
	}
	if size := c.WorkgroupSize; slices.Max(size[:]) > MaxWorkgroup || slices.Min(size[:]) == 0 ||
		uint64(size[0])*uint64(size[1])*uint64(size[2]) > MaxWorkgroup {
		panic(Unsupported("workgroups that are empty or have more than " + strconv.Itoa(MaxWorkgroup) + " invocations"))
	}
}

// reserve adds the cells of a value to those of an invocation or of a workgroup.
func reserve(store *cells, scalars *[]Scalar, s *shape) (at int) {
	if s.refusal != "" {
		panic(s.refusal)
	}
	if at = len(*scalars); at+s.cells > MaxCells {
		panic(tooLarge())
	}
	s.walk(0, 0, func(_ uint64, scalar Scalar) { *scalars = append(*scalars, scalar) })
	store.bits = append(store.bits, make([]uint64, s.cells)...)
	store.undefined = append(store.undefined, make([]bool, s.cells)...)
	return at
}

// temporary is a new value of a type.
func (c *compiler) temporary(s *shape) value {
	return c.valueAt(s, reserve(&c.initial, &c.scalars, s))
}

func (c *compiler) valueAt(s *shape, at int) value {
	v := value{shape: s, at: at}
	if s.op == spirv.OpTypePointer {
		if v.target = c.shape(s.pointee); inBuffer(s.class) {
			v.target = c.inBytes(v.target)
		}
		c.UsesAddresses = c.UsesAddresses || s.class == spirv.StorageClassPhysicalStorageBuffer
	}
	return v
}

// value finds an id's cells, and gives it some at its first mention.
func (c *compiler) value(id spirv.ID) value {
	info := c.info(id)
	if info.refusal != "" {
		panic(info.refusal)
	}
	if info.value.shape == nil {
		in := c.module.Def(id)
		if info.value = c.temporary(c.shape(in.Type)); in.Op == spirv.OpVariable {
			c.declareVariable(in, &info.value)
		}
	}
	if info.value.cells > sem.MaxLanes {
		c.bulk += int64(info.value.cells)
	}
	return info.value
}
