package convert

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// maxNesting bounds the depth of calls and constructs together.
const maxNesting = ir.MaxDepth / 2

// nest goes one level deeper, and returns the function that comes back.
func (c *converter) nest() (leave func()) {
	c.depth++
	if c.depth > maxNesting {
		refuse("calls and branches that nest so deeply")
	}
	return func() { c.depth-- }
}

// named gives a new local value the debug name of its source, and returns it.
func (c *converter) named(v, source ir.ID) ir.ID {
	name := identifier(c.from.Name(source))
	isUseful := name != "" && name != "param" // glslang's name for the copy of any argument
	isLocal := c.m.Parent(v) != ir.None
	if isUseful && isLocal && c.m.At(v).Notes == ir.None {
		c.m.SetName(v, name)
	}
	return v
}

// code converts the instructions from first to the end of their region into another.
func (c *converter) code(first, region ir.ID) {
	defer c.nest()()
	outer := c.b.At
	c.b.At = region
	for v := first; c.from.Op(v) != ir.OpRegion; v = c.from.Next(v) {
		if result := c.instruction(v); result != ir.None {
			c.values[v] = c.named(result, v)
		}
	}
	c.b.At = outer
}

// construct makes all of a construct's regions before their code, since a case may fall through to a later one.
func (c *converter) construct(v ir.ID) {
	m, from := c.m, c.from
	selector := ir.None
	if from.NumArgs(v) > 0 {
		selector = c.value(from.Arg(v, 0))
	}
	made := c.b.Insert(m.NewConstruct(from.Op(v), selector, len(from.Regions(v))))
	m.At(made).Flags = from.At(v).Flags & ir.Continuing
	c.values[v] = made
	for i, region := range from.Regions(v) {
		copied := m.Region(made, i)
		c.values[region] = copied
		m.SetOperands(copied, c.operands(region), from.Lits(region))
		if selector != ir.None {
			c.widenCases(m.Lits(copied), from.Type(from.Arg(v, 0)))
		}
		m.At(copied).Flags |= from.At(region).Flags & ir.Default
	}
	for _, region := range from.Regions(v) {
		c.code(from.Next(region), c.values[region])
	}
}

// instruction returns the value that stands for v, if one does.
func (c *converter) instruction(v ir.ID) ir.ID {
	from := c.from
	switch op := from.Op(v); {
	case ir.IsConstruct(op):
		c.construct(v)
	case op == ir.OpExit:
		c.b.Exit(c.values[from.Target(v)], c.operands(v)...)
	case op == spirv.OpKill || op == spirv.OpTerminateInvocation:
		c.discard() // which in WGSL goes on, so the invocation also returns
		c.killed = append(c.killed, c.b.Exit(c.entry.Function))
	case op == spirv.OpDemoteToHelperInvocation:
		c.discard()
	case op == spirv.OpFunctionCall:
		return c.call(v)
	case op == spirv.OpControlBarrier || op == spirv.OpMemoryBarrier:
		c.barrier(v)
	case op == spirv.OpExtInst:
		if !from.SetOf(from.Arg(v, 0)).IsNonSemantic() {
			refuse("the instruction set " + spirv.Text(from.Lits(from.Arg(v, 0))))
		}
	case op == spirv.OpImageTexelPointer:
		refuse("atomics on images")
	case c.isHandle(from.Type(v)):
		c.handles[v] = c.newHandle(v)
	case op >= spirv.OpImageSampleImplicitLod && op <= spirv.OpImageQuerySamples:
		return c.image(v)
	case op >= spirv.OpAtomicLoad && op <= spirv.OpAtomicXor:
		return c.atomic(v)
	default:
		return c.access(v)
	}
	return ir.None
}

func (c *converter) discard() {
	c.discards = true
	c.emit(spirv.OpDemoteToHelperInvocation, ir.None)
}

// access converts what takes or makes a pointer, and passes the rest on.
func (c *converter) access(v ir.ID) ir.ID {
	m, from := c.m, c.from
	switch op := from.Op(v); {
	case op == spirv.OpVariable:
		initializer := ir.None
		if from.NumArgs(v) > 0 {
			initializer = c.value(from.Arg(v, 0))
		}
		local := c.named(c.b.Variable(c.typeOf(from.Pointee(v)), initializer), v)
		m.At(local).Flags |= from.At(v).Flags & ir.ReadOnly
		c.places[v] = place{pointer: local, variable: v}
	case ir.IsAccessChain(op) || op == spirv.OpCopyObject && from.IsPointer(from.Type(v)):
		p := c.place(from.Arg(v, 0))
		for _, index := range from.Args(v)[1:] {
			p = c.step(p, c.value(index))
		}
		c.places[v] = p
	case op == spirv.OpLoad:
		if c.racing[v] {
			c.makeAtomic(c.place(from.Arg(v, 0)))
		}
		return c.load(c.place(from.Arg(v, 0)), c.typeOf(from.Type(v)))
	case op == spirv.OpStore:
		c.store(c.place(from.Arg(v, 0)), c.value(from.Arg(v, 1)))
	case op == spirv.OpCopyMemory:
		c.store(c.place(from.Arg(v, 0)), c.load(c.place(from.Arg(v, 1)), c.typeOf(from.Pointee(from.Arg(v, 1)))))
	case op == spirv.OpArrayLength:
		return c.arrayLength(c.place(from.Arg(v, 0)), from.Lit(v, 0))
	case op == spirv.GLSLModf || op == spirv.GLSLFrexp:
		first, second := c.split(op+1, c.value(from.Arg(v, 0))) // the form that returns a structure has the next opcode
		c.store(c.place(from.Arg(v, 1)), c.cast(second, c.typeOf(from.Pointee(from.Arg(v, 1)))))
		return first
	case slices.ContainsFunc(from.Args(v), c.isPointerOrHandle):
		refuseByName(op.String() + " of a pointer or texture")
	default:
		result := c.operation(op, from.Type(v), from.Args(v), from.Lits(v))
		if from.Has(v, ir.NoContraction) {
			c.keepPrecise(result)
		}
		return result
	}
	return ir.None
}

func (c *converter) isPointerOrHandle(v ir.ID) bool {
	return c.from.IsPointer(c.from.Type(v)) || c.isHandle(c.from.Type(v))
}

// keepPrecise takes over a NoContraction. A vertex shader asks for it so that passes agree on a position, which WGSL can promise.
func (c *converter) keepPrecise(v ir.ID) {
	if c.entry.Stage != wgsl.Vertex {
		refuse("precise arithmetic (NoContraction) outside a vertex shader")
	}
	c.isPrecise = true
	c.m.At(v).Flags |= ir.NoContraction
}

func (c *converter) call(v ir.ID) ir.ID {
	from := c.from
	f, args := from.Arg(v, 0), from.Args(v)[1:]
	if c.mustInline(f, args) {
		return c.inlineCall(v, f, args)
	}
	converted := []ir.ID{c.function(f)}
	for _, arg := range args {
		if from.IsPointer(from.Type(arg)) {
			converted = append(converted, c.place(arg).pointer)
		} else {
			converted = append(converted, c.value(arg))
		}
	}
	return c.emit(spirv.OpFunctionCall, c.typeOf(from.Type(v)), converted...)
}

func (c *converter) inlineCall(v, f ir.ID, args []ir.ID) ir.ID {
	from := c.from
	for i, param := range from.Joins(nil, from.Body(f)) {
		switch t := from.Type(param); {
		case c.isHandle(t):
			c.handles[param] = c.handle(args[i])
		case from.IsPointer(t):
			c.places[param] = c.place(args[i])
		default:
			c.values[param] = c.value(args[i])
		}
	}
	c.inline(f)
	if from.Op(from.Type(v)) == spirv.OpTypeVoid {
		return ir.None
	}
	return c.emit(ir.OpResult, c.typeOf(from.Type(v)))
}

// mustInline reports whether a call passes what WGSL cannot, or may end the invocation.
func (c *converter) mustInline(f ir.ID, args []ir.ID) bool {
	from := c.from
	for i, arg := range args {
		if !c.isPointerOrHandle(arg) {
			continue
		}
		// WGSL refuses pointer arguments that may overlap. Whole local variables that differ are sure not to.
		isWholeLocal := !c.isHandle(from.Type(arg)) && from.StorageClass(arg) == spirv.StorageClassFunction && from.Root(arg) == arg
		if !isWholeLocal || slices.Contains(args[:i], arg) {
			return true
		}
	}
	return c.mayKill(f)
}

func (c *converter) mayKill(f ir.ID) bool {
	defer c.nest()()
	kills, known := c.kills[f]
	if known {
		return kills
	}
	c.requireBody(f)
	for v := range c.from.Inside(f) {
		switch c.from.Op(v) {
		case spirv.OpKill, spirv.OpTerminateInvocation:
			kills = true
		case spirv.OpFunctionCall:
			kills = kills || c.mayKill(c.from.Arg(v, 0))
		}
	}
	c.kills[f] = kills
	return kills
}

func (c *converter) requireBody(f ir.ID) {
	if !c.from.IsStructured(f) {
		refuse("imported functions, or control flow that is not structured")
	}
}

// inline converts the body of a function whose parameters are bound.
func (c *converter) inline(f ir.ID) {
	c.requireBody(f)
	standalone := c.values[f]
	block := c.b.Block()
	c.values[f] = block // so that a return leaves the block
	c.code(c.from.AfterJoins(c.from.Body(f)), c.m.Body(block))
	c.values[f] = standalone
}

// function converts a function when it is first called, so that callees come first.
func (c *converter) function(f ir.ID) ir.ID {
	m, from := c.m, c.from
	if c.values[f] != ir.None {
		return c.values[f]
	}
	made := m.NewFunction(c.typeOf(from.Type(f)), from.Control(f))
	c.values[f] = made
	if name := identifier(from.Name(f)); name != "" {
		m.SetName(made, name)
	}
	b := c.b.In(m.Body(made))
	for _, param := range from.Joins(nil, from.Body(f)) {
		if from.IsPointer(from.Type(param)) {
			t := m.Pointer(spirv.StorageClassFunction, c.typeOf(from.Pointee(param)))
			c.places[param] = place{pointer: c.named(b.Emit(ir.OpParam, t), param), variable: param}
		} else {
			c.values[param] = c.named(b.Emit(ir.OpParam, c.typeOf(from.Type(param))), param)
		}
	}
	c.code(from.AfterJoins(from.Body(f)), m.Body(made))
	return m.Add(made)
}
