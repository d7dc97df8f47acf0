package write

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A role says how an instruction is written.
type role uint8

const (
	inline    role = iota // inside each expression that uses it, if any does
	statement             // on a line of its own; a value there gets a name
	circuit               // an If that is written, with its result, as && or ||
)

// A value is what is known about an instruction. Positions number a function's instructions in program order.
type value struct {
	role     role
	declared bool
	name     syntax.Name
	members  uint32 // where those of a structure start in names.members
	entry    uint32 // of an entry point: its place in the program, from 1
	original uint32 // of a library's declaration: its place among the program's Originals, from 1
	pos, end uint32 // end is just after everything inside a construct or region
	loop     ir.ID  // the innermost one around it
	nesting  uint16
	users    uint32 // instructions, dead or alive

	mentions  uint32
	site      site   // the worst of all its mentions
	nextWrite uint32 // of a variable

	coalescing
}

// A site is the place where an expression is evaluated.
type site struct {
	pos         uint32
	nesting     uint16
	loop        ir.ID
	depth       uint8 // within its statement
	conditional bool  // it is on the right of && or ||
	assigned    bool  // it is the whole of what an exit passes on
}

// A scheduler walks a function backwards, so that it has seen every use of a value, and all that lies
// between, when it comes to the value.
type scheduler struct {
	statements []ir.ID // last first
	position   uint32

	// The positions of the nearest instructions ahead of some kinds.
	nextConstruct, nextEffect, nextFarRead uint32
	nextWrite                              [ir.Memories]uint32 // to anything in the memory
	nextUnknownWrite                       [ir.Memories]uint32 // that may change any variable there
}

const (
	never = math.MaxUint32
	// maxDepth keeps expressions well below the browser's limits on nesting.
	maxDepth      = 32
	readableDepth = 12
)

func (w *Writer) schedule(f ir.ID) {
	s := &w.scheduler
	*s = scheduler{statements: s.statements[:0], position: s.position, nextConstruct: never, nextEffect: never, nextFarRead: never}
	for mem := range ir.Memories {
		s.nextWrite[mem], s.nextUnknownWrite[mem] = never, never
	}
	w.numberRegion(w.m.Body(f), ir.None, 0)
	w.scheduleRegion(w.m.Body(f))
}

func (w *Writer) numberRegion(region, loop ir.ID, nesting uint16) {
	m, s := w.m, &w.scheduler
	for v := region; ; {
		s.position++
		info := w.values.at(v)
		info.pos, info.loop, info.nesting = s.position, loop, nesting
		for _, arg := range m.Args(v) {
			w.values.at(arg).users++
		}
		if ir.IsConstruct(m.Op(v)) {
			inner := loop
			if m.Op(v) == ir.OpLoop {
				inner = v
			}
			for _, r := range m.Regions(v) {
				w.numberRegion(r, inner, nesting+1)
			}
			s.position++
			info.end = s.position
		}
		v = m.Next(v)
		if v == region {
			w.values.at(region).end = s.position
			return
		}
	}
}

func (w *Writer) scheduleRegion(region ir.ID) {
	m := w.m
	for v := m.Prev(region); v != region; v = m.Prev(v) {
		switch op := m.Op(v); {
		case op == ir.OpResult && w.isCircuit(m.Prev(v)):
			v = m.Prev(v)
			w.scheduleCircuit(v)
		case m.IsJoin(v):
			w.makeStatement(v)
		case op == wgsl.OpCounter:
			w.makeStatement(v)
			w.mentionOperands(v, w.siteOf(m.Parent(region)), 1) // its start is evaluated once, as the loop begins
		case ir.IsConstruct(op):
			w.scheduleConstruct(v)
		default:
			w.scheduleInstruction(v)
		}
	}
}

// makeStatement returns the site of the statement's operands.
func (w *Writer) makeStatement(v ir.ID) site {
	w.values.at(v).role = statement
	w.scheduler.statements = append(w.scheduler.statements, v)
	return w.siteOf(v)
}

func (w *Writer) siteOf(v ir.ID) site {
	info := w.values.at(v)
	return site{pos: info.pos, nesting: info.nesting, loop: info.loop}
}

func (w *Writer) mention(v ir.ID, at site, times uint32) {
	info := w.values.at(v)
	worst := &info.site
	if info.mentions == 0 {
		*worst = at
	}
	info.mentions = min(info.mentions+times, math.MaxUint16)
	if w.values.at(at.loop).pos > w.values.at(worst.loop).pos {
		worst.loop = at.loop
	}
	worst.pos = max(worst.pos, at.pos)
	worst.nesting = max(worst.nesting, at.nesting)
	worst.depth = max(worst.depth, at.depth)
}

// operands are those that are written.
func (w *Writer) operands(v ir.ID) []ir.ID {
	switch m := w.m; {
	case m.Op(v) == ir.OpLoop:
		return m.Args(m.Body(v))
	case m.Op(v) == spirv.OpCompositeConstruct && splatOf(m, v) != ir.None:
		return m.Args(v)[:1]
	default:
		return m.Args(v)
	}
}

func (w *Writer) mentionOperands(v ir.ID, at site, times uint32) {
	m := w.m
	at.depth++
	at.assigned = m.Op(v) == ir.OpExit || m.Op(v) == ir.OpLoop
	for i, arg := range w.operands(v) {
		if i == 1 && m.Op(v) == opBinary && (m.Lit(v, 0) == uint32(syntax.AndAnd) || m.Lit(v, 0) == uint32(syntax.OrOr)) {
			at.conditional = true
		}
		w.mention(arg, at, times)
	}
}

func (w *Writer) scheduleConstruct(v ir.ID) {
	w.scheduleRegions(v)
	w.mentionOperands(v, w.makeStatement(v), 1)
}

func (w *Writer) scheduleRegions(v ir.ID) {
	s, regions := &w.scheduler, w.m.Regions(v)
	for i := len(regions) - 1; i >= 0; i-- {
		w.scheduleRegion(regions[i])
	}
	s.nextConstruct = w.values.at(v).pos
	s.nextEffect = w.values.at(v).pos
}

// circuitParts matches `if a { yield b } else { yield false }` and `if a { yield true } else { yield b }`.
func (w *Writer) circuitParts(v ir.ID) (token syntax.TokenKind, right ir.ID) {
	m := w.m
	then, otherwise := m.Terminator(m.Region(v, 0)), m.Terminator(m.Region(v, 1))
	switch {
	case !m.IsExitTo(then, v) || !m.IsExitTo(otherwise, v):
	case m.Op(m.Arg(otherwise, 0)) == spirv.OpConstantFalse:
		return syntax.AndAnd, m.Arg(then, 0)
	case m.Op(m.Arg(then, 0)) == spirv.OpConstantTrue:
		return syntax.OrOr, m.Arg(otherwise, 0)
	}
	return 0, ir.None
}

func (w *Writer) isCircuit(v ir.ID) bool {
	if w.m.Op(v) != ir.OpIf || w.m.IsJoin(w.m.Next(w.m.Next(v))) {
		return false
	}
	// If both sides were foldable, the whole would be a constant expression that nothing has checked.
	token, _ := w.circuitParts(v)
	return token != 0 && !w.translator.isFoldable(w.m.Arg(v, 0))
}

// scheduleCircuit makes an expression of an If, unless its arms turn out to need statements.
func (w *Writer) scheduleCircuit(v ir.ID) {
	s, result := &w.scheduler, w.m.Next(v)
	info := w.values.at(result)
	movable := w.goesNext(info) && !w.isNamed(result)
	w.makeStatement(result)
	before := len(s.statements)
	w.scheduleRegions(v)
	if len(s.statements) > before+2 {
		w.mentionOperands(v, w.makeStatement(v), 1)
		return
	}
	at := w.siteOf(v)
	s.statements, w.values.at(v).role = s.statements[:before], circuit
	if movable {
		s.statements, info.role, at.depth = s.statements[:before-1], inline, info.site.depth
	}
	w.mentionOperands(v, at, 1)
}

// goesNext reports whether a value with effects would still run once, and in its turn, as part of its user.
func (w *Writer) goesNext(info *value) bool {
	at := &info.site
	return info.mentions == 1 && at.pos <= w.scheduler.nextEffect && at.nesting == info.nesting && !at.conditional && at.depth < maxDepth
}

func (w *Writer) scheduleInstruction(v ir.ID) {
	m, s, info := w.m, &w.scheduler, w.values.at(v)
	var effects ir.Effects
	if m.Op(v) != ir.OpExit {
		effects = effectsOf(m, v)
	}
	lasting := effects&(ir.Lasting|ir.Collective) != 0
	switch {
	case ir.IsTerminator(m.Op(v)):
		w.mentionOperands(v, w.makeStatement(v), 1)
	case info.mentions == 0 && effects&ir.Lasting == 0 || isTable(m, v):
		return
	case !w.canInline(v, effects):
		w.mentionOperands(v, w.makeStatement(v), 1)
	case lasting:
		at := w.siteOf(v)
		at.depth = info.site.depth
		w.mentionOperands(v, at, 1)
	default:
		w.mentionOperands(v, info.site, info.mentions)
	}
	if lasting || effects&(ir.ReadsAny|ir.Derivative) != 0 {
		s.nextEffect = info.pos
	}
	if isFarRead(m, v, effects) {
		s.nextFarRead = info.pos
	}
	if effects&ir.WritesAny != 0 {
		w.noteWrite(v, effects)
	}
}

func (w *Writer) noteWrite(v ir.ID, effects ir.Effects) {
	s, pos, variable := &w.scheduler, w.values.at(v).pos, ir.None
	if w.m.Op(v) == spirv.OpStore {
		variable = w.ownVariable(w.m.Arg(v, 0))
		w.values.at(variable).nextWrite = pos
	}
	for mem := range ir.Memories {
		if effects&mem.Writes() != 0 {
			s.nextWrite[mem] = pos
			if variable == ir.None {
				s.nextUnknownWrite[mem] = pos
			}
		}
	}
}

// ownVariable is the variable that a pointer leads into, if no other variable shares its memory.
func (w *Writer) ownVariable(pointer ir.ID) ir.ID {
	if root := w.m.Root(pointer); w.m.Op(root) == spirv.OpVariable && w.m.StorageClass(root) != spirv.StorageClassStorageBuffer {
		return root
	}
	return ir.None
}

func (w *Writer) canInline(v ir.ID, effects ir.Effects) bool {
	m, s, info := w.m, &w.scheduler, w.values.at(v)
	op, at := m.Op(v), &info.site
	switch {
	case op == spirv.OpVariable || op == opVar || op == spirv.OpCompositeInsert || op == spirv.OpVectorInsertDynamic || w.isImmutable(v):
		return false
	case ir.IsAccessChain(op) || isHandle(m, v):
		return true
	case w.isNamed(v) && (!at.assigned || !w.goesNext(info)):
		return false
	case effects&(ir.Lasting|ir.Collective) != 0:
		return w.goesNext(info)
	case effects&ir.Derivative != 0 && (at.conditional || at.pos > s.nextConstruct || at.nesting != info.nesting):
		return false
	case effects&ir.ReadsAny != 0 && (at.loop != info.loop || at.pos > w.nextChange(v, effects)):
		return false
	case info.mentions == 1 && at.loop == info.loop:
		if w.delayCostsRegisters(v) || w.delayCostsAWait(v, effects) {
			return false
		}
		return at.depth < readableDepth || w.Compact && at.depth < maxDepth
	}
	return (at.loop == info.loop || w.isFreeInLoop(v)) && w.worthRepeating(v)
}

// isFreeInLoop reports whether v may be computed on each trip of a loop that it was outside of. Not every driver would hoist it again.
func (w *Writer) isFreeInLoop(v ir.ID) bool {
	switch w.m.Op(v) {
	case spirv.OpCompositeExtract, spirv.OpVectorShuffle, spirv.OpCompositeConstruct, spirv.OpBitcast:
		return true
	}
	return w.m.Op(v) == spirv.OpLoad && analysis.Uniform(w.m, v)
}

// delayCostsRegisters reports whether writing v inside its user would keep more alive than v itself, past other statements.
// Drivers mostly keep the order that they are given. Summing all the taps of a blur in one last expression, for instance,
// keeps each tap in registers until then.
func (w *Writer) delayCostsRegisters(v ir.ID) bool {
	m, s, info := w.m, &w.scheduler, w.values.at(v)
	nextStatement := w.values.at(s.statements[len(s.statements)-1]).pos
	if nextStatement >= info.site.pos || info.site.pos-info.pos <= target.FreeDelay {
		return false
	}
	extra := -target.Registers(m, m.Type(v))
	for i, arg := range m.Args(v) {
		stillNeeded := w.values.at(arg).mentions > 0 && w.values.at(arg).site.pos >= info.site.pos
		if !stillNeeded && !analysis.Uniform(m, arg) && !slices.Contains(m.Args(v)[:i], arg) {
			extra += target.Registers(m, m.Type(arg))
		}
	}
	return extra > 0
}

// delayCostsAWait reports whether v reads memory that is far away, and would leave other such reads behind by moving into or past
// a branch. Where it stands, the GPU waits for them all at once.
func (w *Writer) delayCostsAWait(v ir.ID, effects ir.Effects) bool {
	s, info := &w.scheduler, w.values.at(v)
	return info.site.pos > s.nextConstruct && s.nextFarRead < s.nextConstruct && isFarRead(w.m, v, effects)
}

// isFarRead matches a read of a buffer that may change, or of a texel.
func isFarRead(m *ir.Module, v ir.ID, effects ir.Effects) bool {
	readsTexel := m.Op(v) == opBuiltin && m.NumArgs(v) > 0 && m.Lanes(m.Type(v)) == 4 && isHandle(m, m.Arg(v, 0))
	return readsTexel || effects&ir.BufferMemory.Reads() != 0
}

func (w *Writer) isImmutable(v ir.ID) bool { return w.translator.traits.Get(v)&immutable != 0 }

func (w *Writer) isNamed(v ir.ID) bool { return !w.Compact && w.m.Note(v, spirv.OpName) != ir.None }

// nextChange is the position of the first instruction that may change what v reads.
func (w *Writer) nextChange(v ir.ID, effects ir.Effects) uint32 {
	s, next, writes := &w.scheduler, uint32(never), &w.scheduler.nextWrite
	if w.m.Op(v) == spirv.OpLoad {
		if variable := w.ownVariable(w.m.Arg(v, 0)); variable != ir.None {
			writes = &s.nextUnknownWrite
			// A position that is not ahead was left by another function.
			if w.values.at(variable).nextWrite > w.values.at(v).pos {
				next = w.values.at(variable).nextWrite
			}
		}
	}
	for mem := range ir.Memories {
		if effects&mem.Reads() != 0 {
			next = min(next, writes[mem])
		}
	}
	return next
}

// worthRepeating reports whether a value is only a short path into something that has a name.
func (w *Writer) worthRepeating(v ir.ID) bool {
	const nameLength, declarationLength = 1, len("let a=;")
	length, times := w.pathLength(v), int(w.values.at(v).mentions)
	if w.Compact {
		return length*times <= declarationLength+length+nameLength*times
	}
	return length < maxPath && w.m.Op(v) != spirv.OpLoad
}

const maxPath = 12

// pathLength is the length of a minified path such as a.b.xy, or more than maxPath for any other expression.
func (w *Writer) pathLength(v ir.ID) (length int) {
	m := w.m
	for first := v; length < maxPath; v = m.Arg(v, 0) {
		switch op := m.Op(v); {
		case m.IsJoin(v) || op == spirv.OpVariable || op == opVar:
			return length + 1
		case op == spirv.OpLoad && (w.Compact || v == first):
		case ir.IsAccessChain(op):
			for _, index := range m.Args(v)[1:] {
				length += len(".a")
				if !m.IsConstant(index) {
					return math.MaxInt16
				}
			}
		case v != first && (w.values.at(v).users > 1 || w.isNamed(v)):
			return length + 1
		case op == spirv.OpCompositeExtract:
			length += len(".a") * len(m.Lits(v))
		case op == spirv.OpVectorShuffle:
			length += len(".") + len(m.Lits(v))
		default:
			return math.MaxInt16
		}
	}
	return math.MaxInt16
}
