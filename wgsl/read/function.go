package read

import (
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// begin starts a function, and end adds it to the module.
func (r *Reader) begin(result ir.ID) ir.ID {
	f := r.m.NewFunction(result, 0)
	r.b = ir.Builder{M: r.m, At: r.m.Body(f)}
	r.current, r.vulkan.computed = f, nil
	return f
}

func (r *Reader) end(f ir.ID) {
	r.m.Add(f)
	r.b.At = ir.None
}

func (r *Reader) function(f *check.Func) {
	fn := r.begin(r.typeOf(f.Result))
	r.symbols[f.Symbol].id = fn
	r.name(fn, f.Node)
	r.b.Loc = r.locOf(f.Node)
	r.m.At(fn).Loc = r.b.Loc
	for i := range check.SymbolID(f.NumParams) {
		s := &r.src.Symbols[f.Params+i]
		param := r.emit(ir.OpParam, r.typeOf(s.Type))
		r.symbols[f.Params+i].id = param
		r.nameLocal(param, s.Node)
		if info := &r.src.Types[s.Type]; info.Space == check.Storage || info.Kind == check.Texture {
			r.decorateAccess(param, info.Access)
		}
		if f.Stage != 0 {
			r.decorateIO(s.Node, func(words ...uint32) { r.m.Decorate(param, words...) })
		}
	}
	if result := r.src.Nodes[f.Node].B; result != 0 && f.Stage != 0 {
		r.decorateIO(result, func(words ...uint32) { r.m.Decorate(fn, words...) })
	}
	r.labels = labels{returnTo: fn}
	r.region(r.m.Body(fn), r.src.Nodes[f.Node].D, fn)
	r.end(fn)
}

func (r *Reader) entryPoint(f *check.Func) {
	entry := wgsl.EntryPoint{Name: strings.Clone(r.src.Word(f.Node)), Stage: f.Stage, Function: r.symbols[f.Symbol].id}
	for i, size := range f.WorkgroupSize {
		if size != 0 {
			entry.WorkgroupSize[i] = r.value(size)
		}
	}
	if f.SubgroupSize != 0 {
		entry.SubgroupSize = r.value(f.SubgroupSize)
	}
	entry.Footprint = r.footprint(f)
	r.Program.EntryPoints = append(r.Program.EntryPoints, entry)
	r.addEntryPoint(f, []ir.ID{entry.Function})
}

func (r *Reader) footprint(f *check.Func) (footprint wgsl.Footprint) {
	r.src.Reach(f, func(symbol check.SymbolID, _ nodeID) {
		if s := &r.src.Symbols[symbol]; s.IsResource() || s.Space == check.Immediate {
			footprint.Uses = append(footprint.Uses, r.symbols[symbol].id)
		}
	})
	for _, pair := range r.src.Samplings(f) {
		sampling := wgsl.Sampling{Texture: r.symbols[pair.Texture()].id, Sampler: r.symbols[pair.Sampler()].id}
		footprint.Samplings = append(footprint.Samplings, sampling)
	}
	return footprint
}

func (r *Reader) addEntryPoint(f *check.Func, functionAndInterface []ir.ID) {
	model := [...]uint32{
		wgsl.Vertex: spirv.ExecutionModelVertex, wgsl.Fragment: spirv.ExecutionModelFragment, wgsl.Compute: spirv.ExecutionModelGLCompute,
	}[f.Stage]
	r.m.Add(r.m.New(spirv.OpEntryPoint, ir.None, functionAndInterface, spirv.AppendString([]uint32{model}, r.src.Word(f.Node))))
}

// decorateIO passes on the decorations for the attributes of a parameter, result or member.
func (r *Reader) decorateIO(decl nodeID, decorate func(words ...uint32)) {
	io := r.src.IO(decl)
	if io.Builtin != nil {
		decorate(spirv.DecorationBuiltIn, io.Builtin.SPIRV)
	}
	if io.Invariant {
		decorate(spirv.DecorationInvariant)
	}
	if io.Location >= 0 {
		decorate(spirv.DecorationLocation, uint32(io.Location))
	}
	if io.BlendSrc >= 0 {
		decorate(spirv.DecorationIndex, uint32(io.BlendSrc))
	}
	for _, word := range [...]string{io.Interpolation, io.Sampling} {
		switch word {
		case "flat":
			decorate(spirv.DecorationFlat)
		case "linear":
			decorate(spirv.DecorationNoPerspective)
		case "centroid":
			decorate(spirv.DecorationCentroid)
		case "sample":
			decorate(spirv.DecorationSample)
		case "either":
			decorate(wgsl.DecorationEither)
		}
	}
}
