// Package loop is the loop engine. Its transforms edit the tree in place and leave the tidying to the
// next sweep: they may make copies, constant conditions and Blocks that are not needed.
//
// Each decides before it acts. Asked for by name, it acts wherever it is legal and within the size budget;
// under a level, it asks the cost model of costs.go too. Either way it leaves a remark.
package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Transform is one thing that the engine can do to a loop.
type Transform struct {
	Name string
	// apply reports whether it changed the loop that e.l describes.
	apply func(e *Engine) bool
}

// The transforms, but for full unrolling, which happens inside a sweep; see Engine.Plan.
var (
	Simplify      = Transform{"loop-simplify", (*Engine).simplify}
	Hoist         = Transform{"loop-invariant-code-motion", (*Engine).moveInvariants}
	Rotate        = Transform{"loop-rotate", (*Engine).rotate}
	Unswitch      = Transform{"loop-unswitch", (*Engine).unswitch}
	Peel          = Transform{"loop-peeling", (*Engine).peel}
	Split         = Transform{"loop-split", (*Engine).split}
	Fuse          = Transform{"loop-fusion", (*Engine).fuse}
	Fission       = Transform{"loop-fission", (*Engine).fission}
	UnrollPartial = Transform{"loop-unroll-partial", (*Engine).unrollPartially}
	UnrollRuntime = Transform{"loop-unroll-runtime", (*Engine).unrollAtRuntime}
)

// An Engine keeps its storage from one module to the next.
type Engine struct {
	// Argument is a named transform's factor or limit of registers; zero if the user gave none.
	Argument int
	// Dirty says that a transform has left work for a sweep.
	Dirty bool

	c *pass.Context
	m *ir.Module

	name      string
	l, other  analysis.Loop
	stale     bool // e.l must be analysed again
	budget    int  // instructions that transforms may still add
	allowance int  // those that the cost model lets full unrolling add
	sought    bool // converges has been looked for
	converges bool // the module has a convergent operation
	work      []ir.ID
	cloner    ir.Cloner
	f         fold.Folder
	aliasing  analysis.Dependences
	pressure  analysis.Pressure
	accesses  []analysis.Access
	accesses2 []analysis.Access
	hoister
	planner
}

// Reset starts on a module.
func (e *Engine) Reset(c *pass.Context) {
	e.c, e.m, e.Argument, e.sought = c, c.M, 0, false
	e.l.M, e.other.M = c.M, c.M
	e.aliasing = analysis.Dependences{Aliasing: analysis.Aliasing{M: c.M, AssumeNoAlias: c.AssumeNoAlias}}
	e.budget, e.allowance = growthBudget, unrollingAllowance+c.M.Len()/4
}

// Run applies transforms, in order, to each loop of a function, inner loops first.
func (e *Engine) Run(f ir.ID, transforms ...*Transform) {
	e.work = e.work[:0]
	e.findLoops(e.m.Body(f))
	e.l.Resolve, e.other.Resolve = nil, nil
	e.l.SimulateUpTo, e.other.SimulateUpTo = e.simulationLimit(), e.simulationLimit()
	for len(e.work) > 0 {
		loop := e.work[len(e.work)-1]
		e.work, e.stale = e.work[:len(e.work)-1], true
		for _, t := range transforms {
			if e.m.Op(loop) != ir.OpLoop || !e.m.Contains(f, loop) || !e.c.Selects(loop) {
				break
			}
			e.c.Check()
			if e.stale {
				e.l.Analyze(loop)
			}
			e.name = t.Name
			e.stale = t.apply(e)
		}
	}
}

// findLoops pushes loops so that they pop in program order, inner before outer. It returns how deeply they nest.
func (e *Engine) findLoops(region ir.ID) (height int) {
	m := e.m
	for v := m.Prev(region); v != region; v = m.Prev(v) {
		if !ir.IsConstruct(m.Op(v)) {
			continue
		}
		at, inside := len(e.work), 0
		if m.Op(v) == ir.OpLoop {
			e.work = append(e.work, v)
		}
		for i := len(m.Regions(v)) - 1; i >= 0; i-- {
			inside = max(inside, e.findLoops(m.Region(v, i)))
		}
		if m.Op(v) == ir.OpLoop {
			if inside++; e.tooTall(v, inside) {
				e.work[at] = ir.None
			}
		}
		height = max(height, inside)
	}
	return height
}

// tooTall reports whether a level leaves a loop alone, for the height of its nest.
func (e *Engine) tooTall(loop ir.ID, height int) bool {
	if e.forced() || height <= tallestNest {
		return false
	}
	e.c.Remark("loops", loop, false, "too many loops are nested in it")
	return true
}

// again queues a loop for the same transforms.
func (e *Engine) again(loop ir.ID) { e.work = append(e.work, loop) }

func (e *Engine) forced() bool { return e.c.Goal == pass.Forced }

func (e *Engine) decline(reason string) bool {
	e.c.Remark(e.name, e.l.ID, false, reason)
	return false
}

func (e *Engine) done(message string) bool {
	e.c.Remark(e.name, e.l.ID, true, message)
	e.Dirty = true
	return true
}

// The reasons that several transforms give.
const (
	overBudget   = "the copies would exceed the size budget"
	notWorthIt   = "the loop is too large for the copies to pay"
	dontUnroll   = "the loop is marked DontUnroll"
	passesOpaque = "a pointer, handle or storage-only value leaves or goes round the loop, or a part of it"
	neverRepeats = "the loop never repeats"
	hidesUniform = "invocations could disagree on the test, and WGSL would no longer take the loop's results as uniform"
	divergent    = "invocations could disagree on the trips, and the loop has convergent operations or indices that must be uniform"
)

// mayCopy takes room for some copies of the loop out of the budget, or says why not.
func (e *Engine) mayCopy(copies int) bool {
	switch cost := copies * (e.l.Size + 1); {
	case len(e.l.Continues) == 0:
		return e.decline(neverRepeats)
	case passesOpaqueValue(&e.l):
		return e.decline(passesOpaque)
	case cost > e.budget || cost > largestCopy:
		return e.decline(overBudget)
	default:
		e.budget -= cost
	}
	return true
}

func passesOpaqueValue(l *analysis.Loop) bool {
	m := l.M
	for _, exits := range [...][]ir.ID{l.Leaves, l.Continues} {
		for _, exit := range exits {
			for _, arg := range m.Args(exit) {
				if m.Has(m.Type(arg), ir.Opaque) {
					return true
				}
			}
		}
	}
	return l.JoinsStorageOnly
}
