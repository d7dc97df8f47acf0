package loop

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The rotator moves a loop's first test to its end, behind a copy that guards the loop. The body is then sure to run,
// so that guarded instructions can be hoisted out of it. The header H is all that comes up to the test.
//
//	loop { H; if c { break }; B }  =>  H; if !c { loop { B; H; if c { break } } }
type rotator struct {
	*site
	wholeLoop
	carried  []ir.ID        // the values of the header that the rest of the loop uses
	inHeader ir.Table[bool] // and that are not yet in carried
}

// header gives the first instruction of the header, and the first after it.
func (r *rotator) header() (first, end ir.ID) {
	return r.m.AfterJoins(r.l.Body), r.m.Next(r.l.Tests[0].If)
}

func (r *rotator) hasHeader() bool {
	return len(r.l.Tests) > 0 && r.m.Parent(r.l.Tests[0].If) == r.l.Body
}

func (r *rotator) pays() reason {
	if r.guardedInvariants == 0 || !r.hasHeader() {
		return "a guard would let nothing more be hoisted"
	}
	size := 0
	for v, end := r.header(); v != end; v = r.m.Step(r.l.Body, v) {
		size++
	}
	if size > target.LargestRotated {
		return tooLarge
	}
	return ""
}

func (r *rotator) legal() reason {
	m := r.m
	if !r.hasHeader() {
		return "no test comes on every trip"
	}
	first, end := r.header()
	if ir.IsTerminator(m.Op(end)) {
		return "the loop already tests at its end"
	}
	r.carried = r.carried[:0]
	r.inHeader.Clear(m)
	for v := first; v != end; v = m.Next(v) {
		r.inHeader.Set(v, true)
	}
	for v := end; v != ir.None; v = m.Step(r.l.Body, v) {
		for _, arg := range m.Args(v) {
			if !r.inHeader.Get(arg) {
				continue
			}
			// It will be a parameter of the rotated loop.
			if m.Has(m.Type(arg), ir.Opaque) || m.Op(arg) == spirv.OpVariable || m.IsRounded(arg) {
				return "the body uses a pointer, handle or storage-only value from before the test"
			}
			r.carried = append(r.carried, arg)
			r.inHeader.Set(arg, false)
		}
	}
	return ""
}

func (r *rotator) copies() int { return 1 }

func (r *rotator) apply() (string, reason) {
	m, l := r.m, &r.l
	first, end := r.header()
	latch := r.oneLatch(l, end)
	_, end = r.header()
	m.SetArgs(l.Body, r.copyHeader(first, end, m.Args(l.Body), r.enclose(l.ID), l.ID)...)

	// The header is detached before its second copy is made, because that copy may go right behind it.
	detached := m.NewRegion(ir.None)
	m.Move(first, end, detached)
	m.SetArgs(latch, r.copyHeader(first, detached, m.Args(latch), l.ID, latch)...)

	r.cloner.Reset(m)
	for i, param := range r.joinsLike(l.Body, r.carried) {
		r.cloner.Map(r.carried[i], param)
	}
	r.cloner.Rewrite(l.Body)
	keepHints(m, l.ID, unrollWishes)
	if r.guardedInvariants > 0 && r.policy.asksCostModel {
		r.enqueue(l.ID) // to hoist them
	}
	r.guardedInvariants = 0
	return "moved the test to the end, behind a guard", ""
}

// copyHeader runs the header before at with some values for the parameters, and returns the arguments for the rotated loop.
func (r *rotator) copyHeader(first, end ir.ID, args []ir.ID, breakTo, at ir.ID) []ir.ID {
	args = slices.Clone(args)
	r.cloner.Reset(r.m)
	r.cloner.Map(r.l.ID, breakTo)
	for i, param := range r.l.Params {
		r.cloner.Map(param, args[i])
	}
	r.cloner.Range(first, end, at)
	for _, v := range r.carried {
		args = append(args, r.cloner.Get(v))
	}
	return args
}
