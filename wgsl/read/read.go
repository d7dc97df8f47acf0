// Package read turns checked WGSL into the IR: in the WGSL form that package wgsl describes, or as
// Vulkan wants it. Either way, instructions flagged ir.Total still have WGSL's meaning.
package read

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// Options say what to read, and for which target.
type Options struct {
	EntryPoint string   // read only this one
	LocalNames bool     // name parameters, variables and values; all else always has its name
	KeepNames  []string // the structures among these are declared even if nothing uses them

	Dialect        ir.Dialect // ir.WGSL, or ir.SPIRV for Vulkan
	FlipY          bool       // for Vulkan: negate the Y of a vertex shader's position
	MayLoseIDs     bool       // for Vulkan: an override that SPIR-V cannot set may have an @id
	HidesDefaults  bool       // for Vulkan: every override is a specialization constant that starts as zero
	StandardLayout bool       // for Vulkan: uniform buffers may have the layout of storage buffers
}

// A Reader may be used again, and then reuses its memory. Its Program describes the latest module.
type Reader struct {
	Program wgsl.Program

	options Options
	form    form
	src     *check.Module
	m       *ir.Module
	b       ir.Builder // its At is None at module scope

	types     []ir.ID // by check.Type
	laidOut   map[check.Type]ir.ID
	std140    map[check.Type]bool
	constants map[constant]ir.ID
	symbols   []place // by check.SymbolID: where a variable is, or the value of anything else
	spills    map[ir.ID]ir.ID
	operands  []ir.ID // a stack of the operands of instructions in the making

	current ir.ID // the function
	loops   uint32
	labels  labels
	depth   int // of expressions, through inlined calls
	cursor  cursor
	vulkan  vulkanForm
}

type nodeID = syntax.NodeID

// NoEntryPoint is the error for an Options.EntryPoint that the source lacks.
type NoEntryPoint string

func (e NoEntryPoint) Error() string { return "there is no entry point named " + string(e) }

// Read replaces m by the code of src. What the target cannot express is a *syntax.Error.
func (r *Reader) Read(m *ir.Module, src *check.Module, options Options) (err error) {
	defer syntax.Catch(&err)
	r.reset(m, src, options)
	var entries []*check.Func
	for i := range src.Funcs {
		f := &src.Funcs[i]
		if f.Stage != 0 && (options.EntryPoint == "" || options.EntryPoint == src.Word(f.Node)) {
			entries = append(entries, f)
		}
	}
	r.Program.Library = src.IsLibrary()
	r.Program.Vocabulary = src.Vocabulary()
	switch {
	case len(entries) == 0 && options.EntryPoint != "":
		return NoEntryPoint(options.EntryPoint)
	case r.Program.Library && m.Dialect != ir.WGSL:
		return &syntax.Error{Message: "a library, which has no entry point, cannot become SPIR-V for Vulkan"}
	}
	r.preamble()
	r.declarations(entries)
	for _, f := range entries {
		r.form.entryPoint(f)
	}
	return nil
}

func (r *Reader) reset(m *ir.Module, src *check.Module, options Options) {
	r.laidOut = wgsl.Emptied(r.laidOut)
	r.std140 = wgsl.Emptied(r.std140)
	r.constants = wgsl.Emptied(r.constants)
	r.spills = wgsl.Emptied(r.spills)
	m.Reset()
	m.Dialect, r.form = options.Dialect, wgslForm{r}
	if m.Dialect != ir.WGSL {
		r.form = &r.vulkan
	}
	r.options, r.src, r.m, r.b = options, src, m, ir.Builder{M: m}
	r.types = append(r.types[:0], make([]ir.ID, len(src.Types))...)
	r.symbols = append(r.symbols[:0], make([]place, len(src.Symbols))...)
	r.operands = r.operands[:0]
	r.loops = 0
	r.depth = 0
	r.cursor = cursor{}
	r.vulkan = vulkanForm{r: r}
	r.Program = wgsl.Program{Enables: src.Enables, Requires: src.Requires, Filters: src.Filters, Directives: src.Directives}
}

func (r *Reader) refuse(id nodeID, message string) { panic(r.src.ErrorAt(id, message)) }

func (r *Reader) preamble() {
	r.m.Version = spirv.Version(3)
	r.m.Require(spirv.CapabilityShader)
	if r.src.Enables&wgsl.F16 != 0 {
		r.m.Require(spirv.CapabilityFloat16)
	}
	r.m.Add(r.m.New(spirv.OpMemoryModel, ir.None, nil, []uint32{spirv.AddressingModelLogical, spirv.MemoryModelGLSL450}))
	if r.options.LocalNames {
		r.m.Traits |= ir.NamedValues
	}
}

// declarations reads the overrides, and the variables and functions that are needed.
func (r *Reader) declarations(entries []*check.Func) {
	// For Vulkan, an entry point holds the body of its function, and unused resources go.
	src, staysWGSL := r.src, r.m.Dialect == ir.WGSL
	needed := make([]bool, src.Globals)
	for _, f := range entries {
		needed[f.Symbol] = staysWGSL
		src.Reach(f, func(symbol check.SymbolID, _ nodeID) { needed[symbol] = true })
	}
	r.overrides()
	keepsResources := staysWGSL && r.options.EntryPoint == ""
	for symbol := check.SymbolID(1); symbol < src.Globals; symbol++ {
		s := &src.Symbols[symbol]
		external := s.IsResource() || s.Space == check.Immediate
		switch {
		case s.Kind == syntax.Var && (needed[symbol] || r.Program.Library || external && keepsResources):
			if v := r.global(symbol); external {
				r.Program.Resources = append(r.Program.Resources, v)
			}
		case s.Kind == syntax.Struct && (r.Program.Library || slices.Contains(r.options.KeepNames, src.Word(s.Node))):
			r.Program.Structs = append(r.Program.Structs, r.typeOf(s.Type))
		}
	}
	for _, i := range src.Order {
		switch f := &src.Funcs[i]; {
		case r.Program.Library && r.mustInline(f):
			r.refuse(f.Node, "a library that uses buffer views cannot have a function that takes a pointer")
		case r.Program.Library || needed[f.Symbol] && !r.mustInline(f):
			r.function(f)
		}
	}
	if r.Program.Library {
		r.originals()
	}
}

// originals records the text of a library's declarations.
func (r *Reader) originals() {
	src := r.src
	for symbol := check.SymbolID(1); symbol < src.Globals; symbol++ {
		s := &src.Symbols[symbol]
		original := wgsl.Original{Name: src.Word(s.Node), Text: strings.ReplaceAll(src.Text(s.Node), "\r\n", "\n")}
		switch {
		case s.Kind == syntax.Var && r.isBuffer(s):
			continue // a buffer has another type now
		case s.Kind == syntax.Struct:
			original.ID = r.typeOf(s.Type)
		case s.Kind == syntax.Const && src.Nodes[s.Node].Kind == syntax.Override:
			original.ID, original.Text = r.constant(s.Type, s.Value), ""
		case s.Kind != syntax.Const && s.Kind != syntax.Alias:
			original.ID = r.symbols[symbol].id
		}
		if s.Kind == syntax.Func && len(r.Program.Resources) > 0 {
			original.Footprint = r.footprint(&src.Funcs[s.Func])
		}
		r.Program.Originals = append(r.Program.Originals, original)
	}
}

// name gives a module-scope declaration its name, under which a library exports it.
func (r *Reader) name(v ir.ID, decl nodeID) {
	name := r.src.Word(decl)
	r.m.SetName(v, name)
	if r.Program.Library {
		words := spirv.AppendString([]uint32{spirv.DecorationLinkageAttributes}, name)
		r.m.Decorate(v, append(words, spirv.LinkageTypeExport)...)
	}
}

func (r *Reader) nameLocal(v ir.ID, decl nodeID) {
	if r.options.LocalNames && r.m.Parent(v) != ir.None && r.m.Note(v, spirv.OpName) == ir.None {
		r.m.SetName(v, r.src.Word(decl))
	}
}
