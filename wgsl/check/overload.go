package check

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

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

// OpOf returns the one instruction that a call of a built-in is, or zero.
func (m *Module) OpOf(call NodeID) spirv.Op {
	builtin, t := m.BuiltinOf(call), m.Info[m.Nodes[call].B].Type
	switch b := &Builtins[builtin]; {
	case builtin.is(atomic):
		return b.Ops.For(m.Types[m.Types[t].Elem].Elem)
	case b.scalars&(b.scalars-1) == 0: // T has no choice, or is not used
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
	if severity == wgsl.Error {
		c.Info[id].Ref, c.needsUniformity[scope] = 1<<scope, true
	}
	switch first := c.Nodes[id].B; {
	case builtin == AtomicLoad || builtin == WorkgroupUniformLoad:
		c.access(first, Read)
	case builtin.is(atomic):
		c.access(first, ReadWrite)
	}
}

// match is what an overload's T and N stand for in one call.
type match struct {
	scalar Type
	shape  Type // of S, V, M and Q, with the scalar Void
	shaped bool
}

func (c *checker) overload(id NodeID, builtin BuiltinID, count int) Type {
	b, args := &Builtins[builtin], c.Args(id)
	for rest := b.signature; rest != ""; {
		var signature string
		signature, rest, _ = strings.Cut(rest, "|")
		if len(signature) <= count || signature[count] != ':' {
			continue
		}
		m, ok := c.match(signature[:count], args[:count], b.scalars, c.Info[id].Stage)
		if !ok {
			continue
		}
		for i, arg := range args[:count] {
			c.convert(arg, c.letterType(signature[i], m, c.Info[arg].Type))
		}
		switch result := signature[count+1:]; result {
		case "":
			return Void
		case "*":
			return c.resultType(builtin, m, c.Info[args[0]].Type)
		default:
			return c.letterType(result[0], m, Void)
		}
	}
	c.noOverload(id)
	return Void
}

func (c *checker) match(letters string, args []NodeID, allowed scalarSet, stage Stage) (m match, ok bool) {
	m.scalar = AbstractInt
	if allowed == bools || allowed.has(Bool) && c.Info[args[0]].Type.Scalar() == Bool {
		m.scalar = Bool
	}
	for i, arg := range args {
		switch t := c.Info[arg].Type; letters[i] {
		case 'S', 'V', 'M', 'Q':
			if !m.shaped {
				m.shape, m.shaped = t.With(Void), true
			}
			fallthrough
		case 'T', '2', '3', '4':
			m.scalar = commonScalar(m.scalar, t.Scalar())
		case 'A':
			m.scalar = c.Types[c.Types[t].Elem].Elem.Scalar()
		case 'E':
			if t.Scalar() != AbstractInt {
				allowed &^= abstracts
			}
		}
	}
	if allowed != 0 {
		if stage != Constant {
			allowed &^= abstracts
		}
		// The scalars are numbered in the order that the conversion ranks prefer.
		from := m.scalar
		for m.scalar <= F16 && (!allowed.has(m.scalar) || !scalarConverts(from, m.scalar)) {
			m.scalar++
		}
		if m.scalar > F16 {
			return m, false
		}
	}
	for i, arg := range args {
		if t := c.Info[arg].Type; !c.converts(t, c.letterType(letters[i], m, t)) {
			return m, false
		}
	}
	return m, true
}

// letterType returns the type that a letter of a signature stands for, or Void. Some letters stand
// for several, and choose by the type that was given.
func (c *checker) letterType(letter byte, m match, given Type) Type {
	t, ok := m.shape.With(m.scalar), true
	switch letter {
	case 'T':
		return m.scalar
	case '2', '3', '4':
		return m.scalar.Vec(int(letter - '0'))
	case 'b':
		return Bool
	case 'i':
		return I32
	case 'u':
		return U32
	case 'k':
		t, ok = max(given, I32), integers.has(given)
	case 'S':
		ok = !t.IsMatrix()
	case 'V':
		ok = t.IsVector()
	case 'M', 'Q':
		ok = t.IsMatrix() && (letter == 'M' || t.Rows() == t.Columns())
	case 'B':
		t = t.With(Bool)
	case 'E':
		if t = t.With(I32); m.scalar == AbstractFloat {
			t = t.With(AbstractInt)
		}
	default:
		t, ok = given, c.pointsTo(letter, &c.Types[given])
	}
	if !ok {
		return Void
	}
	return t
}

func (c *checker) pointsTo(letter byte, p *TypeInfo) bool {
	switch elem := &c.Types[p.Elem]; {
	case p.Kind != Pointer:
		return false
	case letter == 'A':
		return elem.Kind == Atomic && p.Access == ReadWrite
	case letter == 'R':
		return elem.Kind == Array && elem.traits&hasRuntimeSize != 0
	case letter == 'U':
		return elem.Kind == Buffer
	default:
		return p.Space == Workgroup && (elem.Kind == Atomic || elem.traits&notConstructible == 0)
	}
}

func (c *checker) resultType(builtin BuiltinID, m match, first Type) Type {
	switch builtin {
	case Transpose:
		return m.scalar.Mat(first.Rows(), first.Columns())
	case WorkgroupUniformLoad:
		t := c.Types[first].Elem
		if c.Types[t].Kind == Atomic {
			return c.Types[t].Elem
		}
		return t
	}
	return c.resultOf(builtin, m.shape.With(m.scalar))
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
