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

type idInfo struct {
	value       value
	shape       *shape
	decorations []decoration
	block       *block
	function    *function
	refusal     Unsupported // why a constant has no value
}

type decoration struct {
	member      int
	kind, value uint32
}

// whole stands in place of a member's index for a decoration of the id itself.
const whole = -1

type compiler struct {
	*Program
	module   *spirv.Module
	spec     map[uint32]uint64
	ids      []idInfo // by the index of the defining instruction
	prologue []step   // starts an invocation's global variables
	pending  []*function
	function *function
	loops    []*block // the headers around the block being compiled, outermost first
	bulk     int64    // the cells of the large values that the block being compiled mentions
	precise  bool     // the instruction being compiled must round as it is written
	unplaced uint32   // counts the outputs that have no location
}

// Compile prepares an entry point of a valid module. spec gives the bits of specialization
// constants by their ids. An error is an [Unsupported].
func Compile(m *spirv.Module, entry EntryPoint, spec map[uint32]uint64) (p *Program, err error) {
	if !slices.Contains([]uint32{spirv.ExecutionModelVertex, spirv.ExecutionModelFragment, spirv.ExecutionModelGLCompute}, entry.Model) {
		return nil, Unsupported(spirv.KindExecutionModel.Name(entry.Model) + " shaders")
	}
	c := compiler{Program: &Program{Model: entry.Model}, module: m, spec: spec, ids: make([]idInfo, len(m.Insts))}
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
	c.declarations()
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
	c.start, c.code = len(c.code), append(c.code, c.prologue...)
	c.emit(func(t *thread) { t.enter(main.entry) })
	if c.Convergent && len(c.scalars) > MaxCells/c.groupSize() {
		panic(tooLarge)
	}
}

var tooLarge = Unsupported("more than " + strconv.Itoa(MaxCells) + " scalars at a time")

func (c *compiler) info(id spirv.ID) *idInfo { return &c.ids[c.module.DefIndex(id)] }

func (c *compiler) emit(s step) { c.code = append(c.code, s) }

// declarations reads everything before the first function, except variables, which wait for a use.
func (c *compiler) declarations() {
	for i := range c.module.Insts {
		in := &c.module.Insts[i]
		switch words := c.module.Operands(in); {
		case in.Op == spirv.OpFunction:
			return
		case in.Op.Entry().Class == spirv.ClassAnnotation:
			c.annotate(in.Op, words)
		case in.Result == 0 || in.Op == spirv.OpVariable || in.Op == spirv.OpExtInst || in.Op == spirv.OpExtInstWithForwardRefsKHR:
		case in.Type != 0:
			c.ids[i].refusal = attempt(func() { c.declareConstant(in, words) })
		case in.Op != spirv.OpString && in.Op != spirv.OpExtInstImport && c.ids[i].shape == nil:
			c.declareType(in, words)
		}
	}
}

func (c *compiler) annotate(op spirv.Op, words []uint32) {
	add := func(id spirv.ID, member int, kind uint32, literals ...uint32) {
		d := decoration{member: member, kind: kind}
		if len(literals) > 0 {
			d.value = literals[0]
		}
		c.info(id).decorations = append(c.info(id).decorations, d)
	}
	switch op {
	case spirv.OpDecorate:
		add(words[0], whole, words[1], words[2:]...)
	case spirv.OpMemberDecorate:
		add(words[0], int(words[1]), words[2], words[3:]...)
	case spirv.OpGroupDecorate:
		for _, d := range c.info(words[0]).decorations {
			for _, id := range words[1:] {
				add(id, whole, d.kind, d.value)
			}
		}
	case spirv.OpGroupMemberDecorate:
		for _, d := range c.info(words[0]).decorations {
			for pair := range slices.Chunk(words[1:], 2) {
				add(pair[0], int(pair[1]), d.kind, d.value)
			}
		}
	}
}

func (c *compiler) decoration(id spirv.ID, member int, kind uint32) (uint32, bool) {
	for _, d := range c.info(id).decorations {
		if d.member == member && d.kind == kind {
			return d.value, true
		}
	}
	return 0, false
}

func (c *compiler) has(id spirv.ID, member int, kind uint32) bool {
	_, ok := c.decoration(id, member, kind)
	return ok
}

func (c *compiler) executionModes(function spirv.ID) {
	c.WorkgroupSize = [3]uint32{1, 1, 1}
	if c.Model != spirv.ExecutionModelGLCompute {
		return
	}
	for i := range c.module.Insts {
		in := &c.module.Insts[i]
		words := c.module.Operands(in)
		if builtIn := c.ids[i]; builtIn.value.constant && slices.Contains(builtIn.decorations, decoration{whole, spirv.DecorationBuiltIn, spirv.BuiltInWorkgroupSize}) {
			for axis := range c.WorkgroupSize {
				c.WorkgroupSize[axis] = uint32(c.initial.bits[builtIn.value.at+axis])
			}
		}
		if in.Op != spirv.OpExecutionMode && in.Op != spirv.OpExecutionModeId || words[0] != function {
			continue
		}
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
		panic(tooLarge)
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

// constant is the value of a scalar constant.
func (c *compiler) constant(id spirv.ID) (bits uint64, known bool) {
	if info := c.info(id); info.value.constant && info.refusal == "" && !c.initial.undefined[info.value.at] {
		return c.initial.bits[info.value.at], true
	}
	return 0, false
}

func (c *compiler) declareConstant(in *spirv.Inst, words []uint32) {
	switch in.Op {
	case spirv.OpConstantNull:
		c.value(in.Result)
	case spirv.OpConstantTrue, spirv.OpSpecConstantTrue:
		c.declareScalar(in.Result, 1)
	case spirv.OpConstantFalse, spirv.OpSpecConstantFalse:
		c.declareScalar(in.Result, 0)
	case spirv.OpConstant, spirv.OpSpecConstant:
		c.declareScalar(in.Result, literal(words))
	case spirv.OpSpecConstantOp:
		c.evaluate(in, spirv.Op(words[0]), words[1:])
	default:
		c.evaluate(in, in.Op, words)
	}
	c.info(in.Result).value.constant = true
}

func literal(words []uint32) (bits uint64) {
	for i, word := range words {
		bits |= uint64(word) << (32 * i)
	}
	return bits
}

func (c *compiler) declareScalar(id spirv.ID, bits uint64) {
	v := c.value(id)
	specID, isSpec := c.decoration(id, whole, spirv.DecorationSpecId)
	if given, ok := c.spec[specID]; ok && isSpec {
		bits = given
	}
	bits &= sem.Mask(int(v.scalar.Width))
	if c.initial.bits[v.at] = bits; isSpec {
		c.SpecConstants = append(c.SpecConstants, SpecConstant{specID, Constant{v.scalar, bits}})
	}
}

// evaluate compiles an instruction on constants and runs it at once.
func (c *compiler) evaluate(in *spirv.Inst, op spirv.Op, words []uint32) {
	c.code = c.code[:0]
	c.instruction(in, op, words)
	t := thread{cells: c.initial, machine: &machine{Program: c.Program}}
	for _, s := range c.code {
		s(&t)
	}
	c.code = c.code[:0]
}

// noteLandmark records the lanes of a constant that something is compared against.
func (c *compiler) noteLandmark(v value) {
	if v.constant && v.scalar.Kind != Bool {
		for _, bits := range c.initial.bits[v.at:][:v.cells] {
			c.Landmarks = append(c.Landmarks, Constant{v.scalar, bits})
		}
	}
}
