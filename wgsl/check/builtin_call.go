package check

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// maxArgs is the most arguments that any built-in takes.
const maxArgs = 7

func (c *checker) builtinCall(id NodeID, builtin BuiltinID, count int) {
	info := &c.Info[id]
	if !builtin.is(constant) {
		info.Stage = Runtime
	}
	if count > maxArgs {
		c.noOverload(id)
	}
	switch {
	case builtin == Bitcast:
		info.Type = c.bitcast(id, count)
	case builtin == BufferView || builtin == BufferArrayView:
		info.Type = c.bufferView(id, builtin, count)
	case builtin.is(textured):
		c.templateArgs(c.Nodes[id].A, 0, 0)
		info.Type = c.textureCall(id, builtin)
	default:
		c.templateArgs(c.Nodes[id].A, 0, 0)
		info.Type = c.overload(id, builtin, count)
	}
	if c.unevaluated == 0 {
		c.checkConstantArgs(id, builtin)
	}
	if info.Stage == Constant {
		c.evaluate(id, (*checker).evalBuiltin)
	} else {
		c.noteEffects(id, builtin)
	}
}

// Args returns the arguments of a call to a built-in.
func (m *Module) Args(call NodeID) (args [maxArgs]NodeID) {
	for i, arg := 0, m.Nodes[call].B; arg != 0; i, arg = i+1, m.Nodes[arg].Next {
		args[i] = arg
	}
	return args
}

// BuiltinOf returns the built-in that a call names, or zero.
func (m *Module) BuiltinOf(call NodeID) BuiltinID {
	if callee := &m.Info[m.Nodes[call].A]; callee.Class == IsBuiltin {
		return BuiltinID(callee.Ref)
	}
	return 0
}

// OpOf returns the opcode that computes a call of a built-in, or zero if no single one does.
func (m *Module) OpOf(call NodeID) spirv.Op {
	builtin, t := m.BuiltinOf(call), m.Info[m.Nodes[call].B].Type
	switch b := &Builtins[builtin]; {
	case builtin.is(atomic):
		return b.Ops.For(m.Types[m.Types[t].Elem].Elem)
	case b.scalars&(b.scalars-1) == 0: // the signature allows one scalar type for T, or has no T
		return b.Ops.For(Type(bits.TrailingZeros8(uint8(b.scalars))) & 7)
	default:
		return b.Ops.For(t)
	}
}

// noteEffects records what a call at run time means for the later analyses.
func (c *checker) noteEffects(id NodeID, builtin BuiltinID) {
	severity, scope := wgsl.Off, wholeScope
	switch {
	case builtin.is(derivative):
		c.onlyIn(wgsl.Fragment, id)
		severity = c.filters[wgsl.DerivativeUniformity]
	case builtin.is(barrier):
		c.onlyIn(wgsl.Compute, id)
		severity = wgsl.Error
		c.Synchronizes = c.Synchronizes || builtin == StorageBarrier || builtin == TextureBarrier
	case builtin.is(subgroup):
		c.need(wgsl.Subgroups, c.Nodes[id].A)
		c.onlyIn(wgsl.Fragment|wgsl.Compute, id)
		severity, scope = c.filters[wgsl.SubgroupUniformity], subgroupScope
	}
	if severity != wgsl.Off {
		c.Info[id].Ref, c.needsUniformity[severity][scope] = requirement(scope, severity), true
	}
	switch first := c.Nodes[id].B; {
	case builtin == AtomicLoad || builtin == WorkgroupUniformLoad:
		c.access(first, Read)
	case builtin.is(atomic):
		c.access(first, ReadWrite)
	}
}

func (c *checker) bitcast(id NodeID, count int) Type {
	to, arg := c.typeOf(c.templateArgs(c.Nodes[id].A, 1, 1)[0]), c.Nodes[id].B
	from := c.concrete(c.Info[arg].Type)
	if c.Info[arg].Type.Scalar() == AbstractInt && to.Scalar() == U32 && slices.Max(c.components(arg)) <= math.MaxUint32 {
		from = from.With(U32)
	}
	for _, t := range [...]Type{from, to} {
		if count != 1 || !concretes.has(t.Scalar()) || t.IsMatrix() || c.Types[t].Size != c.Types[to].Size {
			c.noOverload(id)
		}
	}
	c.convert(arg, from)
	return to
}

func (c *checker) bufferView(id NodeID, builtin BuiltinID, count int) Type {
	name, args := c.templateArgs(c.Nodes[id].A, 1, 1)[0], c.Args(id)
	t, letters := c.typeOf(name), "Uk"
	if builtin == BufferArrayView {
		letters = "Ukk"
	}
	c.checkCount(id, count, len(letters))
	if _, ok := c.match(letters, args[:count], 0, Runtime); !ok {
		c.noOverload(id)
	}
	if c.has(t, opaque|hasBool|hasAtomic|hasBuffer|hasOverrideSize) || builtin == BufferArrayView && !c.has(t, hasRuntimeSize) {
		c.fail(name, builtin.String()+" cannot view a buffer as "+c.quoted(t))
	}
	for _, arg := range args[1:count] {
		c.convert(arg, c.concrete(c.Info[arg].Type))
	}
	p, view := c.Types[c.Info[args[0]].Type], c.Types[t]
	offset, size := uint32(0), view.Size
	if c.Info[args[1]].Stage == Constant {
		offset = c.atLeast(args[1], 0, "the offset")
	}
	if count == 3 && c.Info[args[2]].Stage == Constant {
		size = c.atLeast(args[2], size, "the size")
	}
	if limit := c.Types[p.Elem].Count; offset%view.Align != 0 || limit != 0 && uint64(offset)+uint64(size) > uint64(limit) {
		c.fail(args[1], "the view must be aligned and lie within the buffer")
	}
	return c.pointerTo(t, p.Space, p.Access)
}

// checkConstantArgs rejects the constant arguments that are errors whatever the others are.
func (c *checker) checkConstantArgs(id NodeID, builtin BuiltinID) {
	first := c.Nodes[id].B
	second := c.Nodes[first].Next
	third := c.Nodes[second].Next
	known := func(a, b NodeID) bool { return max(c.Info[a].Stage, c.Info[b].Stage) == Constant }
	switch builtin {
	case Clamp:
		if known(second, third) && c.anyLane(syntax.Greater, second, third) {
			c.fail(id, "the low bound of 'clamp' is above its high bound")
		}
	case Smoothstep:
		if known(first, second) && c.anyLane(syntax.EqualEqual, first, second) {
			c.fail(id, "the edges of 'smoothstep' are equal")
		}
	case InsertBits:
		second, third = third, c.Nodes[third].Next
		fallthrough
	case ExtractBits:
		if known(second, third) && c.Int(second)+c.Int(third) > 32 {
			c.fail(id, "the bit field reaches past bit 32")
		}
	case Ldexp:
		bias := [...]int64{AbstractFloat: 1023, F32: 127, F16: 15}[c.Info[id].Type.Scalar()]
		for _, lane := range c.components(second) {
			if known(second, second) && laneInt(c.Info[second].Type.Scalar(), lane) > bias+1 {
				c.fail(second, "the exponent is too large for "+c.quoted(c.Info[id].Type))
			}
		}
	case SubgroupBroadcast:
		c.constantWithin(second, 0, 127, "the invocation")
	case QuadBroadcast:
		c.constantWithin(second, 0, 3, "the invocation")
	case SubgroupShuffle, SubgroupShuffleUp, SubgroupShuffleDown, SubgroupShuffleXor:
		if known(second, second) {
			c.constantWithin(second, 0, 127, "the second argument")
		}
	}
}

func (c *checker) constantWithin(id NodeID, low, high int, what string) {
	c.checkStage(id, Constant, what)
	for _, lane := range c.components(id) {
		if n := laneInt(c.Info[id].Type.Scalar(), lane); n < int64(low) || n > int64(high) {
			c.fail(id, what+" must be between "+strconv.Itoa(low)+" and "+strconv.Itoa(high))
		}
	}
}
