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
	w.names.temporaries, w.foreign = 0, ""
	scope := len(w.names.scope)

	w.text("\n")
	start := len(w.out)
	var entry *wgsl.EntryPoint
	if place := w.values.at(f).entry; place > 0 {
		entry = &w.program.EntryPoints[place-1]
		w.stage(entry)
	}
	if w.program.Library {
		w.filterAttributes()
	}
	w.signature(f)
	w.open()
	body := len(w.out)
	w.shareVariables(f)
	returns := m.Op(m.Type(f)) != spirv.OpTypeVoid
	if !returns {
		w.flow.tails = append(w.flow.tails, f)
	}
	if w.statements(m.Next(m.Body(f))) && returns {
		w.line("return ")
		w.zero(m.Type(f))
		w.text(";\n")
	}

	// What starts the body depends on all that it mentions.
	end := len(w.out)
	if w.program.Library {
		w.keepLibraryLayout(f)
		w.localConstants()
	} else if entry != nil {
		w.keepLayout(&entry.Footprint)
	}
	w.moveBack(body, end)
	w.layout.endFunction(f)
	w.close(scope)
	if w.foreign != "" {
		w.restoreOriginal(f, start)
	}
	w.text("\n")
}

func (w *Writer) signature(f ir.ID) {
	m := w.m
	w.text("fn ")
	w.name(f)
	w.text("(")
	written := 0
	for param := m.Next(m.Body(f)); m.Op(param) == ir.OpParam; param = m.Next(param) {
		builtIn, isBuiltIn := m.DecorationValue(param, spirv.DecorationBuiltIn)
		// Merely declaring sample_index makes a shader run once for each sample.
		if w.Compact && isBuiltIn && builtIn != spirv.BuiltInSampleId && w.values.at(param).mentions == 0 {
			continue
		}
		w.comma(written)
		written++
		w.attributes(w.decorations(param, spirv.OpDecorate))
		w.declareLocal(param, param)
		w.text(": ")
		w.typeName(m.Type(param), param)
	}
	w.text(")")
	if m.Op(m.Type(f)) != spirv.OpTypeVoid {
		w.text(" -> ")
		w.attributes(w.decorations(f, spirv.OpDecorate))
		w.typeName(m.Type(f), f)
	}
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
