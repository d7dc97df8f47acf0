package loop

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// rotate moves a loop's first test to its end, behind a copy that guards the loop.
// Then the body is sure to run, so that guarded instructions can leave it.
//
//	loop { H; if c { break }; B }  =>  H; if !c { loop { B; H; if c { break } } }
func (e *Engine) rotate() bool {
	m, l := e.m, &e.l
	if len(l.Tests) == 0 || m.Parent(l.Tests[0].If) != l.Body {
		return e.decline("no test comes on every trip")
	}
	first, rest := m.AfterJoins(l.Body), m.Next(l.Tests[0].If)
	if ir.IsTerminator(m.Op(rest)) {
		return e.decline("the loop already tests at its end")
	}
	carried, size, reason := e.headerValues(first, rest)
	switch {
	case reason != "":
		return e.decline(reason)
	case !e.forced() && e.waiting == 0:
		return e.decline("a guard would let nothing more be hoisted")
	case !e.forced() && size > largestRotated:
		return e.decline(notWorthIt)
	case !e.mayCopy(1):
		return false
	}
	latch := e.oneLatch(l, rest)
	rest = m.Next(l.Tests[0].If)

	// copyHeader runs the header before at, and returns the arguments for the rotated loop.
	copyHeader := func(args []ir.ID, breakTo, at ir.ID) []ir.ID {
		args = slices.Clone(args)
		e.cloner.Reset(m)
		e.cloner.Map(l.ID, breakTo)
		for i, param := range l.Params {
			e.cloner.Map(param, args[i])
		}
		e.cloner.Range(first, rest, at)
		for _, v := range carried {
			args = append(args, e.cloner.Get(v))
		}
		return args
	}
	m.SetArgs(l.Body, copyHeader(m.Args(l.Body), e.enclose(l.ID), l.ID)...)
	// The header is detached first, because the copy may go right behind it.
	holder := m.NewRegion(ir.None)
	m.Move(first, rest, holder)
	rest = holder
	m.SetArgs(latch, copyHeader(m.Args(latch), l.ID, latch)...)
	e.cloner.Reset(m)
	for i, param := range e.joinsLike(l.Body, carried) {
		e.cloner.Map(carried[i], param)
	}
	e.cloner.Rewrite(l.Body)
	keepHints(m, l.ID, unrollWishes)
	e.waiting = 0
	if !e.forced() {
		e.again(l.ID)
	}
	return e.done("moved the test to the end, behind a guard")
}

// headerValues lists the values of the header that the rest of the loop uses.
func (e *Engine) headerValues(first, rest ir.ID) (used []ir.ID, size int, obstacle string) {
	m, l := e.m, &e.l
	var header []ir.ID
	for v := first; v != rest; v = m.Next(v) {
		m.At(v).Mark, header = uint32(len(header)), append(header, v)
	}
	for v := first; v != rest; v = m.Step(l.Body, v) {
		size++
	}
	for v := rest; v != ir.None; v = m.Step(l.Body, v) {
		for _, arg := range m.Args(v) {
			if i := int(m.At(arg).Mark); i < len(header) && header[i] == arg {
				if m.Has(m.Type(arg), ir.Opaque) || m.Op(arg) == spirv.OpVariable || m.IsRounded(arg) {
					return nil, 0, "the body uses a pointer, handle or storage-only value from before the test"
				}
				used, header[i] = append(used, arg), ir.None
			}
		}
	}
	return used, size, ""
}
