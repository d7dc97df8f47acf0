package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

func (w *Writer) function(f ir.ID) {
	m := w.m
	w.schedule(f)
	w.allocate()
	w.flow = flow{tails: w.flow.tails[:0]}
	w.names.temporaries = 0
	scope := len(w.names.scope)

	w.text("\n")
	entry := int(w.values.at(f).entry) - 1
	if entry >= 0 {
		w.stage(&w.program.EntryPoints[entry])
	}
	w.text("fn ")
	w.name(f)
	w.text("(")
	for i, param := 0, m.Next(m.Body(f)); m.Op(param) == ir.OpParam; param = m.Next(param) {
		// Merely declaring sample_index makes a shader run once for each sample.
		if builtIn, ok := m.DecorationValue(param, spirv.DecorationBuiltIn); ok && w.Compact && w.values.at(param).mentions == 0 && builtIn != spirv.BuiltInSampleId {
			continue
		}
		w.comma(i)
		i++
		w.attributes(w.decorations(param, spirv.OpDecorate))
		w.declareLocal(param, param)
		w.text(": ")
		w.typeName(m.Type(param), param)
	}
	w.text(")")
	returns := m.Op(m.Type(f)) != spirv.OpTypeVoid
	if returns {
		w.text(" -> ")
		w.attributes(w.decorations(f, spirv.OpDecorate))
		w.typeName(m.Type(f), f)
	} else {
		w.flow.tails = append(w.flow.tails, f)
	}
	w.text(" {\n")
	body := len(w.out)
	w.indent++
	if w.statements(m.Next(m.Body(f))) && returns {
		w.line("return ")
		w.zero(m.Type(f))
		w.text(";\n")
	}
	if end := len(w.out); entry >= 0 {
		w.keepLayout(&w.program.EntryPoints[entry])
		w.moveBack(body, end)
	}
	w.layout.endFunction(f)
	w.close(scope)
	w.text("\n")
}

func (w *Writer) stage(entry *wgsl.EntryPoint) {
	for i, name := range wgsl.StageNames {
		if entry.Stage == 1<<i {
			w.text("@")
			w.text(name)
		}
	}
	if entry.Stage == wgsl.Compute {
		sizes := entry.WorkgroupSize[:]
		for ; len(sizes) > 1; sizes = sizes[:len(sizes)-1] {
			if n, _ := w.m.Bits(sizes[len(sizes)-1]); n != 1 && sizes[len(sizes)-1] != ir.None {
				break
			}
		}
		w.text(" @workgroup_size")
		w.arguments(sizes, loose)
	}
	if entry.SubgroupSize != ir.None {
		w.text(" @subgroup_size")
		w.arguments([]ir.ID{entry.SubgroupSize}, loose)
	}
	w.text("\n")
}
