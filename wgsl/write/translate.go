package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// The instructions that translation makes. Their operands are in WGSL's order. Each has two literals: a
// syntax.TokenKind or a check.BuiltinID if it needs one, and then its ir.Effects.
const (
	opUnary = ir.OpCustomText + iota
	opBinary
	opBuiltin
	opConvert // T(x)
	opLet     // a copy in a let
	opVar     // a copy in a variable, whose value no browser looks at before the shader runs
)

// traits are facts about a translated instruction.
type traits uint8

const (
	foldable  traits = 1 << iota // a browser would evaluate it when the shader or the pipeline is created
	immutable                    // it needs a declaration of its own, to which nothing else is assigned
	assembled                    // a construction that translation made, whose parts may be used in its place
	allFinite                    // a composite constant that is known to hold no infinity and no NaN
)

// A translator gives instructions the shapes that WGSL has.
type translator struct {
	m      *ir.Module
	at     ir.ID // new instructions go before this one, or are at module scope if it is None
	forms  []form
	traits ir.Table[traits]
	// The latest copies in a function: of a foldable value in a variable, and of a module-scope expression.
	hidden, evaluated ir.Table[ir.ID]
	vocabulary        wgsl.Vocabulary
	calls             [len(check.Builtins)]bool
	// maySaturate is false if the source declares that name itself, as ports of HLSL often do.
	maySaturate bool
	// circuits counts the && and || of the function that could as well be & and |.
	circuits int
	compact  bool
}

// maxCircuits is how many of those a function gets, for the reader's sake. Each is a branch to the driver,
// and SwiftShader needs minutes to compile a loop with seventy, as unrolling easily makes.
const maxCircuits = 16

func (t *translator) module(m *ir.Module, program *wgsl.Program) {
	if t.forms == nil {
		t.forms = makeForms()
	}
	t.m, t.at, t.circuits = m, ir.None, 0
	hides := func(v ir.ID) bool { return spirv.HasTextPrefix(m.Lits(m.Note(v, spirv.OpName)), "saturate\x00") }
	t.vocabulary = program.Vocabulary
	t.maySaturate = t.vocabulary.Has("saturate") && !slices.ContainsFunc(m.Functions, hides) && !slices.ContainsFunc(m.Globals, hides)
	clear(t.calls[:])
	t.calls[check.TextureSampleLevel], t.calls[check.TextureSampleCompareLevel] = true, true // see idleSampling
	t.calls[check.TextureSampleBaseClampToEdge], t.calls[check.TextureGather] = true, true
	m.Dialect = ir.WGSLText
	t.traits.Clear(m)
	t.hidden.Clear(m)
	t.evaluated.Clear(m)
	// An operand is older than its user, and so is translated first.
	for v := range ir.ID(m.Len()) {
		t.traits.Set(v, foldable)
		switch m.Op(v) {
		case spirv.OpSpecConstantComposite:
			m.At(v).Op = spirv.OpCompositeConstruct
		case spirv.OpSpecConstantOp:
			m.At(v).Op = spirv.Op(m.Lit(v, 0))
			m.SetLits(v, m.Lits(v)[1:]...)
			t.instruction(v)
		}
	}
	for _, f := range m.Functions {
		t.circuits = 0
		for v := range m.Inside(f) {
			t.at = v
			t.resolveOperands(v)
			t.instruction(v)
			t.preventErrors(v)
		}
	}
}

// resolveOperands looks through copies, and replaces what cannot be written where it is used.
func (t *translator) resolveOperands(v ir.ID) {
	m := t.m
	// The operands of a loop's body and of its counter are evaluated in front of the loop.
	if m.Op(v) == ir.OpRegion {
		t.at = m.Parent(v)
	} else if m.Op(v) == wgsl.OpCounter {
		t.at = m.Parent(m.Parent(v))
	}
	for i := range m.NumArgs(v) {
		arg := m.Arg(v, i)
		for m.Op(arg) == spirv.OpCopyObject {
			arg = m.Arg(arg, 0)
		}
		switch op := m.Op(arg); {
		case op == spirv.OpUndef && m.Op(v) != ir.OpExit && m.Op(v) != ir.OpRegion:
			arg = m.Null(m.Type(arg))
		case op == spirv.OpConstant || op == spirv.OpConstantComposite:
			arg = t.finite(arg)
		case isOverrideExpression(m, arg):
			arg = t.evaluateHere(arg)
		case hasNamelessType(m, arg) && m.Op(v) != spirv.OpCompositeExtract:
			arg = t.emit(spirv.OpCompositeConstruct, m.Type(arg), []ir.ID{t.extract(arg, 0), t.extract(arg, 1)})
		}
		m.Args(v)[i] = arg
	}
}

// hasNamelessType reports whether v is a structure that a built-in returns. Only its members can be passed on.
func hasNamelessType(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == opBuiltin && m.Op(m.Type(v)) == spirv.OpTypeStruct && m.Lit(v, 0) != uint32(check.WorkgroupUniformLoad)
}

// emit adds an instruction, and translates it.
func (t *translator) emit(op spirv.Op, typ ir.ID, args []ir.ID, lits ...uint32) ir.ID {
	v := t.m.New(op, typ, args, lits)
	if t.at == ir.None {
		t.traits.Set(v, foldable)
		t.instruction(v)
		return v
	}
	t.m.InsertBefore(t.at, v)
	outer := t.at
	t.at = v
	t.instruction(v)
	t.preventErrors(v)
	t.at = outer
	if t.m.Op(v) == spirv.OpCopyObject {
		return t.m.Arg(v, 0)
	}
	return v
}

// become changes an instruction into one of translation's own.
func (t *translator) become(v ir.ID, op spirv.Op, what uint8, args ...ir.ID) {
	effects := effectsOf(t.m, v)
	t.m.At(v).Op = op
	t.m.SetOperands(v, args, []uint32{uint32(what), uint32(effects)})
}

func (t *translator) call(v ir.ID, builtin check.BuiltinID, args ...ir.ID) {
	t.calls[builtin] = true
	t.become(v, opBuiltin, uint8(builtin), args...)
}

// forward makes v stand for another value.
func (t *translator) forward(v, to ir.ID) {
	if t.m.Note(to, spirv.OpName) == ir.None {
		t.m.InheritDebug(to, v)
	}
	t.m.Become(v, to)
}

func effectsOf(m *ir.Module, v ir.ID) ir.Effects {
	if m.Op(v) >= opUnary {
		return ir.Effects(m.Lit(v, 1))
	}
	if m.Op(v) == wgsl.OpCounter {
		return 0
	}
	return m.Effects(v)
}

func (t *translator) instruction(v ir.ID) {
	m := t.m
	switch op := m.Op(v); op {
	case spirv.OpLoad, spirv.OpStore, spirv.OpVariable, spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpFunctionCall,
		spirv.OpCompositeInsert, spirv.OpVectorInsertDynamic, spirv.OpVectorExtractDynamic, spirv.OpCopyObject, spirv.OpSampledImage,
		spirv.OpDemoteToHelperInvocation, spirv.OpUnreachable,
		ir.OpRegion, ir.OpBlock, ir.OpSwitch, ir.OpLoop, ir.OpParam, ir.OpResult, ir.OpExit,
		wgsl.OpCounter, opUnary, opBinary, opBuiltin, opConvert, opLet, opVar:
	case ir.OpIf:
		t.fixBound(v)
		t.shapeGuard(v)
	case spirv.OpUndef:
		t.forward(v, m.Null(m.Type(v)))
	case spirv.OpCompositeConstruct:
		t.mergeSwizzles(v)
	case spirv.OpCompositeExtract, spirv.OpVectorShuffle:
		t.selection(v)
	case spirv.OpFNegate, spirv.OpSNegate:
		t.integers(v, signed, 1, func(v ir.ID) { t.become(v, opUnary, uint8(syntax.Minus), m.Arg(v, 0)) })
	case spirv.OpNot:
		t.integers(v, either, 1, func(v ir.ID) { t.become(v, opUnary, uint8(syntax.Tilde), m.Arg(v, 0)) })
	case spirv.OpLogicalNot:
		t.become(v, opUnary, uint8(syntax.Bang), m.Arg(v, 0))
	case spirv.OpLogicalAnd, spirv.OpLogicalOr:
		t.logical(v)
	case spirv.OpFUnordLessThan, spirv.OpFUnordGreaterThan, spirv.OpFUnordLessThanEqual, spirv.OpFUnordGreaterThanEqual,
		spirv.OpFUnordEqual, spirv.OpFOrdNotEqual:
		t.unordered(v)
	case spirv.OpConvertFToS, spirv.OpConvertSToF:
		t.integers(v, signed, 1, func(v ir.ID) { t.become(v, opConvert, 0, m.Arg(v, 0)) })
	case spirv.OpConvertFToU, spirv.OpConvertUToF, spirv.OpFConvert:
		t.integers(v, unsigned, 1, func(v ir.ID) { t.become(v, opConvert, 0, m.Arg(v, 0)) })
	case spirv.OpBitcast:
		t.bitcast(v)
	case spirv.OpSelect:
		t.choice(v)
	case spirv.GLSLSMin, spirv.GLSLSMax, spirv.GLSLUMin, spirv.GLSLUMax:
		t.extreme(v)
	case spirv.GLSLDistance:
		t.distance(v)
	case spirv.OpArrayLength:
		t.call(v, check.ArrayLength, m.Arg(v, 0))
	case wgsl.OpUniformLoad:
		t.call(v, check.WorkgroupUniformLoad, m.Arg(v, 0))
	case spirv.OpControlBarrier:
		t.barrier(v)
	default:
		t.operation(v)
	}
}

// logical translates an and or an or. At module scope the left side may guard the right, so it must short-circuit.
func (t *translator) logical(v ir.ID) {
	m := t.m
	t.circuits++
	isEager := m.IsVector(m.Type(v)) || t.circuits > maxCircuits && !t.compact && t.at != ir.None
	var token syntax.TokenKind
	switch isAnd := m.Op(v) == spirv.OpLogicalAnd; {
	case isAnd && isEager:
		token = syntax.And
	case isAnd:
		token = syntax.AndAnd
	case isEager:
		token = syntax.Or
	default:
		token = syntax.OrOr
	}
	t.become(v, opBinary, uint8(token), m.Args(v)...)
}

// shapeGuard rewrites two kinds of conditional exit.
func (t *translator) shapeGuard(v ir.ID) {
	m := t.m
	exit, when, ok := m.ExitIf(v)
	if !ok {
		return
	}
	region, label := m.Parent(v), m.Target(exit)
	leaving, staying := m.Region(v, 0), m.Region(v, 1)
	if !when {
		leaving, staying = staying, leaving
	}
	switch last := m.Terminator(region); {
	case m.Op(label) == ir.OpIf:
		// Nothing jumps out of an if: if c { exit }; rest  =>  if c { exit } else { rest }
		m.Remove(m.Next(staying))
		m.Move(m.Next(v), region, staying)
		m.InsertBefore(region, m.New(spirv.OpUnreachable, ir.None, nil, nil))
	case label == region && m.Next(v) == last && m.IsExitTo(last, m.Parent(region)):
		// A loop goes on by itself: if c { continue }; break  =>  if !c { break }; continue
		m.Move(exit, leaving, region)
		m.Move(m.Next(staying), staying, leaving)
		m.Move(last, exit, staying)
	}
}
