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
	facts     []wgsl.Sampling // of variables or parameters; a plain mention has no Sampler
	current   int             // where those of the current function start
	functions map[ir.ID][2]int
}

func (l *layout) reset() {
	if l.functions == nil {
		l.functions = map[ir.ID][2]int{}
	}
	clear(l.functions)
	l.facts, l.current = l.facts[:0], 0
}

// add records a fact about the current function, and reports whether it is new.
func (l *layout) add(resource, sampler ir.ID) bool {
	fact := wgsl.Sampling{Texture: resource, Sampler: sampler}
	if slices.Contains(l.facts[l.current:], fact) {
		return false
	}
	l.facts = append(l.facts, fact)
	return true
}

func (l *layout) endFunction(f ir.ID) {
	l.functions[f] = [2]int{l.current, len(l.facts)}
	l.current = len(l.facts)
}

// call takes over the facts of a callee.
func (l *layout) call(m *ir.Module, call ir.ID) {
	passed := func(v ir.ID) ir.ID {
		if m.Op(v) != ir.OpParam {
			return v
		}
		_, i := m.JoinIndex(v)
		return handleOf(m, m.Arg(call, 1+i))
	}
	span := l.functions[m.Arg(call, 0)]
	for _, fact := range l.facts[span[0]:span[1]] {
		l.add(passed(fact.Texture), passed(fact.Sampler))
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

// handleOf is the variable or parameter that a texture or sampler comes from.
func handleOf(m *ir.Module, v ir.ID) ir.ID {
	if m.Op(v) == spirv.OpLoad {
		return m.Arg(v, 0)
	}
	return v
}

// keepLayout writes statements that do nothing, in place of the uses that the passes have removed.
func (w *Writer) keepLayout(entry *wgsl.EntryPoint) {
	for _, pair := range entry.Samplings {
		if w.layout.add(pair.Texture, pair.Sampler) {
			w.line("if false { _ = ")
			w.idleSampling(pair)
			w.text("; }\n")
		}
	}
	for _, v := range entry.Uses {
		if w.layout.add(v, ir.None) {
			if w.line("_ = "); w.m.StorageClass(v) == spirv.StorageClassStorageBuffer {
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
	w.text(builtin.String() + first)
	w.reference(pair.Texture)
	w.text(", ")
	w.reference(pair.Sampler)
	w.text([...]string{", 0", ", vec2f()", ", vec3f()"}[texture.Coords()-1])
	if texture.Is(wgsl.Arrayed) {
		w.text(", 0")
	}
	w.text(last)
}
