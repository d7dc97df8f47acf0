package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The inliner decides once for each function whether its calls are replaced by its body, and then evaluates that body at each call.
type inliner struct {
	*evaluation
	sweep *Sweeper
	calls *analysis.CallGraph

	verdicts []verdict // by Callee.Index
	growth   int       // the words that the verdicts so far will add

	// site is the place of the call that is being inlined, if debug information must record it.
	site ir.Loc
	// Instructions in a row mostly share their place, so the last one that was moved to the site is remembered.
	lastLoc, lastInlinedLoc ir.Loc
}

// A verdict is what a function's callers need to know of it.
type verdict struct {
	inline bool
	depth  int // of its constructs, and of the calls that will be inlined with it
	// endsLongChain says that it ends a chain of calls that is too long to inline in one sweep.
	endsLongChain bool
}

func (in *inliner) reset() {
	in.verdicts = append(in.verdicts[:0], make([]verdict, len(in.m.Functions))...)
	in.growth = 0
}

func (in *inliner) start() { in.site = 0 }

func (in *inliner) verdictOn(function ir.ID) *verdict {
	return &in.verdicts[in.calls.Of(function).Index]
}

// takes reports whether a call will be inlined.
func (in *inliner) takes(call ir.ID) bool { return in.Inline && in.verdictOn(in.m.Arg(call, 0)).inline }

// Defer reports whether a function needs no sweep of its own, because it is called once and will be evaluated there.
// Otherwise each level of a chain of calls would copy all the levels below it.
func (s *Sweeper) Defer(callee *analysis.Callee) bool {
	if !s.Inline || callee.Root || callee.Calls != 1 {
		return false
	}
	s.survey.function(callee.Function)
	if s.survey.summary.deepest > target.DeepestDeferred {
		s.inliner.verdictOn(callee.Function).endsLongChain = true
		return false
	}
	return s.inliner.decide(callee, &s.survey.summary)
}

// Decide settles whether the calls of a function that has been swept are inlined, and reports that.
func (s *Sweeper) Decide(callee *analysis.Callee) (inline bool) {
	s.survey.function(callee.Function)
	return s.inliner.decide(callee, &s.survey.summary)
}

// CallEffects is what the instructions of the function that Defer or Decide has just looked at do, as its callers see it.
func (s *Sweeper) CallEffects() ir.Effects {
	summary := &s.survey.summary
	// Its locals are its own, unless it is given pointers. In a kernel any address may be that of a caller's variable.
	if summary.pointerParams == 0 && !s.m.HasCapability(spirv.CapabilityKernel) {
		return summary.effects &^ (ir.LocalMemory.Reads() | ir.LocalMemory.Writes())
	}
	return summary.effects
}

func (in *inliner) decide(callee *analysis.Callee, body *summary) bool {
	extraCopies := callee.Calls - 1
	if callee.Root {
		extraCopies++
	}
	v := in.verdictOn(callee.Function)
	v.depth = body.deepest
	v.inline = in.Inline && in.isLegal(callee, body) && in.fitsBudget(v, body, extraCopies) && in.pays(callee, body, extraCopies)
	if v.inline {
		in.growth += extraCopies * body.words
	}
	return v.inline
}

func (in *inliner) isLegal(callee *analysis.Callee, body *summary) bool {
	m, f := in.m, callee.Function
	// An image, a sampler or a pointer cannot pass through a phi, and several returns would need one.
	joinsHandles := body.joinsOpaque || m.Has(m.Type(f), ir.Opaque) && body.returns > 1
	return !callee.Recursive && !callee.NamesFunction && (!joinsHandles || in.PromoteHandles) &&
		m.Control(f)&spirv.FunctionControlDontInline == 0
}

func (in *inliner) fitsBudget(v *verdict, body *summary, extraCopies int) bool {
	large := body.words > target.LargestRepeatedInline
	switch {
	case body.deepest > target.DeepestInlined:
		return false
	case v.endsLongChain && (in.c.Goal != pass.Forced || large):
		return false
	}
	return extraCopies == 0 || !large && in.growth+extraCopies*body.words <= target.MostInliningGrowth
}

// pays is mostly true for speed. For size it compares the copies with the function and its calls.
func (in *inliner) pays(callee *analysis.Callee, body *summary, extraCopies int) bool {
	switch {
	case in.c.Goal == pass.Forced || extraCopies == 0 || body.takesHandles:
		return true
	case in.c.Goal == pass.Speed:
		// The driver will inline it anyway. We only need to if that lets a caller's variables become values, or costs little.
		isLarge := body.words > target.LargestCopiedInText && extraCopies*body.words > target.MostCopiedInText
		return !in.c.Target.IsDownloaded() || !isLarge || body.pointerParams > 0
	}
	inlined := (extraCopies + 1) * (body.words - body.paramAccessWords - target.BranchWords)
	eachCall := target.CallWords + body.params + body.pointerParams*target.TemporaryWords
	return inlined <= body.words+target.FunctionWords+body.params*target.ParameterWords+callee.Calls*eachCall
}

// inline evaluates a callee's body in place of a call, and reports whether it can return.
func (in *inliner) inline(call ir.ID) bool {
	m, callee := in.m, in.m.Arg(call, 0)
	param := m.Next(m.Body(callee))
	for _, arg := range m.Args(call)[1:] {
		if value := in.value(arg); isPlace(value) {
			in.bind(param, value)
		} else {
			in.define(param, value)
		}
		param = m.Next(param)
	}
	outerSite := in.site
	if m.Traits&ir.HasDebugInfo != 0 {
		in.moveTo(in.f.Loc)
	}
	fr := in.sweep.joins.openBlock(callee)
	in.sweep.code(m.Body(callee))
	in.moveTo(outerSite)
	in.progress = true
	return in.sweep.joins.closeBlock(fr, call)
}

func (in *inliner) moveTo(site ir.Loc) { in.site, in.lastLoc, in.lastInlinedLoc = site, 0, 0 }

func (in *inliner) inlinedLoc(loc ir.Loc) ir.Loc {
	if loc != in.lastLoc {
		in.lastLoc, in.lastInlinedLoc = loc, in.m.InlinedLoc(loc, in.site)
	}
	return in.lastInlinedLoc
}
