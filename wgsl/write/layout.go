package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// layout follows what `layout: 'auto'` sees in the text: the resources that each function mentions, and the
// textures and samplers that meet in it. Callees must be written before their callers.
type layout struct {
	facts    []fact
	current  int32          // where those of the current function start
	subjects []subject      // by ID
	pairs    map[fact]int32 // like subject.latest
}

// A fact is the mention of a resource or a callee, or the meeting of a texture and a sampler. Either of those
// may be a parameter.
type fact struct{ subject, sampler ir.ID }

type subject struct {
	latest     int32 // the index of its latest mention, from 1
	start, end int32 // of a function's facts
}

func (l *layout) reset(m *ir.Module) {
	l.facts, l.current, l.subjects = l.facts[:0], 0, ir.Fit(m, l.subjects[:0])
	l.pairs = wgsl.Emptied(l.pairs)
}

// add records a fact about the current function, and reports whether it is new.
func (l *layout) add(v, sampler ir.ID) bool {
	f, index := fact{v, sampler}, int32(len(l.facts)+1)
	switch {
	case sampler == ir.None && l.subjects[v].latest <= l.current:
		l.subjects[v].latest = index
	case sampler != ir.None && l.pairs[f] <= l.current:
		l.pairs[f] = index
	default:
		return false
	}
	l.facts = append(l.facts, f)
	return true
}

func (l *layout) endFunction(f ir.ID) {
	l.subjects[f].start, l.subjects[f].end = l.current, int32(len(l.facts))
	l.current = int32(len(l.facts))
}

// of returns the facts of a function that has been written. Anything else has none.
func (l *layout) of(f ir.ID) []fact { return l.facts[l.subjects[f].start:l.subjects[f].end] }

// call notes a callee, and the meetings in it that the arguments decide.
func (l *layout) call(m *ir.Module, call ir.ID) {
	l.add(m.Arg(call, 0), ir.None)
	if !slices.ContainsFunc(m.Args(call)[1:], func(arg ir.ID) bool { return isHandle(m, arg) }) {
		return
	}
	passed := func(v ir.ID) ir.ID {
		if m.Op(v) != ir.OpParam {
			return v
		}
		_, i := m.JoinIndex(v)
		return handleOf(m, m.Arg(call, 1+i))
	}
	for _, f := range l.of(m.Arg(call, 0)) {
		if m.Op(f.subject) == ir.OpParam || m.Op(f.sampler) == ir.OpParam {
			l.add(passed(f.subject), passed(f.sampler))
		}
	}
}

// includeCallees gives the current function the facts of all that it calls, directly or not.
func (l *layout) includeCallees() {
	for i := int(l.current); i < len(l.facts); i++ {
		for _, f := range l.of(l.facts[i].subject) {
			l.add(f.subject, f.sampler)
		}
	}
}

// builtin notes the texture and the sampler among the arguments of a built-in.
func (l *layout) builtin(m *ir.Module, args []ir.ID) {
	for i, arg := range args[1:] {
		if m.Op(m.Type(arg)) == spirv.OpTypeSampler {
			l.add(handleOf(m, args[i]), handleOf(m, arg))
		}
	}
}

func isHandle(m *ir.Module, v ir.ID) bool {
	return m.Op(m.Type(v)) == spirv.OpTypeImage || m.Op(m.Type(v)) == spirv.OpTypeSampler
}

// handleOf is the variable or parameter that a texture or sampler comes from.
func handleOf(m *ir.Module, v ir.ID) ir.ID {
	if m.Op(v) == spirv.OpLoad {
		return m.Arg(v, 0)
	}
	return v
}

// keepLayout writes statements that do nothing, in place of the uses that the passes have removed.
func (w *Writer) keepLayout(footprint *wgsl.Footprint) {
	w.layout.includeCallees()
	for _, pair := range footprint.Samplings {
		if w.layout.add(pair.Texture, pair.Sampler) {
			w.line("if false { _ = ")
			w.idleSampling(pair)
			w.text("; }\n")
		}
	}
	for _, v := range footprint.Uses {
		if w.layout.add(v, ir.None) {
			w.line("_ = ")
			if w.m.StorageClass(v) == spirv.StorageClassStorageBuffer {
				w.text("&")
			}
			w.name(v)
			w.text(";\n")
		}
	}
}

// idleSampling calls a built-in that every stage allows.
func (w *Writer) idleSampling(pair wgsl.Sampling) {
	m, image := w.m, w.m.Pointee(pair.Texture)
	texture, _ := wgsl.TextureOf(m, image)
	builtin, first, last := check.TextureSampleLevel, "(", ", 0)"
	switch {
	case m.Has(m.Pointee(pair.Sampler), ir.Decorated):
		builtin = check.TextureSampleCompareLevel
	case texture.Is(wgsl.External):
		builtin, last = check.TextureSampleBaseClampToEdge, ")"
	case isInteger(m, m.Arg(image, 0)):
		builtin, first, last = check.TextureGather, "(0, ", ")"
	}
	w.predeclared(builtin.String())
	w.text(first)
	w.reference(pair.Texture)
	w.text(", ")
	w.reference(pair.Sampler)
	w.text(", ")
	if coords := texture.Coords(); coords == 1 {
		w.text("0")
	} else {
		w.predeclared([...]string{2: "vec2f", 3: "vec3f"}[coords])
		w.text("()")
	}
	if texture.Is(wgsl.Arrayed) {
		w.text(", 0")
	}
	w.text(last)
}
