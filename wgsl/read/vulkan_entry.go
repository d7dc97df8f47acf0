package read

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// stage builds a Vulkan entry point: it initializes memory, loads the inputs, runs the WGSL function's
// body and stores the outputs.
type stage struct {
	*Reader
	f         *check.Func
	function  ir.ID
	variables []ir.ID
	builtins  map[uint32]ir.ID // the values of built-in inputs
	size      [3]ir.ID
}

func (k *vulkanForm) entryPoint(f *check.Func) {
	r := k.r
	if f.SubgroupSize != 0 {
		r.refuse(f.SubgroupSize, "@subgroup_size has no SPIR-V equivalent; in Vulkan it is part of the pipeline")
	}
	s := stage{Reader: r, f: f, function: r.begin(r.m.Void()), builtins: map[uint32]ir.ID{}}
	r.name(s.function, f.Node)
	switch f.Stage {
	case wgsl.Fragment:
		s.mode(spirv.ExecutionModeOriginUpperLeft)
	case wgsl.Compute:
		s.workgroupSize()
	}
	s.initialize()
	for i := range check.SymbolID(f.NumParams) {
		r.bind(f.Params+i, place{id: s.input(r.src.Symbols[f.Params+i].Node)})
	}
	if result := r.inline(f); result != ir.None {
		s.output(r.src.Nodes[f.Node].B, result)
	}
	if f.Stage == wgsl.Vertex { // WebGPU's points are one pixel wide, and Vulkan's have no default
		size := s.builtinVariable(spirv.StorageClassOutput, spirv.BuiltInPointSize, check.F32)
		r.emit(spirv.OpStore, ir.None, size, r.number(check.F32, 1))
	}
	r.b.Exit(s.function)
	r.end(s.function)
	r.addEntryPoint(f, append([]ir.ID{s.function}, s.variables...))
}

func (s *stage) mode(words ...uint32) {
	s.m.Add(s.m.New(spirv.OpExecutionMode, ir.None, []ir.ID{s.function}, words))
}

// workgroupSize declares the size. Vulkan 1.1 can specialize it only for the whole module.
func (s *stage) workgroupSize() {
	state, words, specialized := &s.vulkan, []uint32{spirv.ExecutionModeLocalSize}, false
	at := s.b.At
	s.b.At = ir.None
	for i, arg := range s.f.WorkgroupSize {
		s.size[i] = s.uint(1)
		if arg != 0 {
			s.size[i] = s.unsigned(s.extent(arg))
		}
		n, isConstant := s.m.Bits(s.size[i])
		words = append(words, max(uint32(n), 1))
		specialized = specialized || !isConstant
	}
	s.b.At = at
	s.mode(words...)
	state.sizesDiffer = state.sizesDiffer || state.workgroupSize[0] != ir.None && state.workgroupSize != s.size
	state.workgroupSize = s.size
	if specialized && state.sizeConstant == ir.None {
		state.sizeConstant = s.m.Add(s.m.New(spirv.OpSpecConstantComposite, s.typeOf(check.U32.Vec(3)), s.size[:], nil))
		s.m.Decorate(state.sizeConstant, spirv.DecorationBuiltIn, spirv.BuiltInWorkgroupSize)
	}
	if state.sizesDiffer && state.sizeConstant != ir.None {
		s.refuse(s.f.WorkgroupSize[0], "Vulkan 1.1 cannot give entry points different workgroup sizes if one is an override; "+
			"use --entry-point or --set")
	}
}

func (r *Reader) initializedByEntryPoint(s *check.Symbol) bool {
	return s.Space == check.Workgroup || r.src.Info[r.src.Nodes[s.Node].C].Stage != check.Constant
}

// initialize sets the private variables that depend on overrides, and zeroes workgroup memory.
func (s *stage) initialize() {
	var used []check.SymbolID
	s.src.Reach(s.f, func(symbol check.SymbolID, _ nodeID) {
		if v := &s.src.Symbols[symbol]; v.Kind == syntax.Var && s.initializedByEntryPoint(v) {
			used = append(used, symbol)
		}
	})
	slices.Sort(used)
	var invocations ir.ID
	for _, symbol := range used {
		variable := s.symbols[symbol].id
		if init := s.src.Nodes[s.src.Symbols[symbol].Node].C; init != 0 {
			s.emit(spirv.OpStore, ir.None, variable, s.value(init))
			continue
		}
		if invocations == ir.None {
			invocations = s.uintOp(spirv.OpIMul, s.uintOp(spirv.OpIMul, s.size[0], s.size[1]), s.size[2])
		}
		s.zero(variable, invocations)
	}
	if invocations != ir.None {
		s.barrier(spirv.MemorySemanticsWorkgroupMemory)
	}
}

// zero clears a workgroup variable. The invocations share out the elements of its outer arrays.
func (s *stage) zero(variable, invocations ir.ID) {
	m, t, total := s.m, s.m.Pointee(variable), s.uint(1)
	var counts []ir.ID
	for ; m.Op(t) == spirv.OpTypeArray; t = m.Arg(t, 0) {
		counts = append(counts, s.unsigned(m.Arg(t, 1)))
		total = s.uintOp(spirv.OpIMul, total, counts[len(counts)-1])
	}
	index := s.builtinInput(spirv.BuiltInLocalInvocationIndex, check.U32)
	s.counted(index, total, invocations, func(i ir.ID) {
		chain := append([]ir.ID{variable}, counts...)
		for level := len(counts); level > 1; level-- {
			chain[level] = s.uintOp(spirv.OpUMod, i, counts[level-1])
			i = s.uintOp(spirv.OpUDiv, i, counts[level-1])
		}
		if len(counts) > 0 {
			chain[1] = i
			variable = s.emit(spirv.OpAccessChain, m.Pointer(spirv.StorageClassWorkgroup, t), chain...)
		}
		s.emit(spirv.OpStore, ir.None, variable, m.Null(t))
	})
}

func (s *stage) variable(class uint32, t ir.ID) ir.ID {
	if s.m.Width(t) == 16 {
		s.form.require(spirv.CapabilityStorageInputOutput16)
	}
	v := s.m.Add(s.newGlobal(class, t, ir.None))
	s.variables = append(s.variables, v)
	return v
}

// varying declares an input or output that has a location.
func (s *stage) varying(class uint32, decl nodeID) ir.ID {
	v := s.variable(class, s.typeOf(s.src.Info[decl].Type))
	if s.src.Nodes[decl].Kind != syntax.Result {
		s.m.SetName(v, s.src.Word(decl))
	}
	interpolated := (s.f.Stage == wgsl.Fragment) == (class == spirv.StorageClassInput)
	s.decorateIO(decl, func(words ...uint32) {
		if len(words) == 1 && (!interpolated || words[0] == wgsl.DecorationEither) {
			return
		}
		s.m.Decorate(v, words...)
		if words[0] == spirv.DecorationSample {
			s.form.require(spirv.CapabilitySampleRateShading)
		}
	})
	return v
}

// builtinVariable declares a built-in, and returns a pointer to its value.
func (s *stage) builtinVariable(class, builtin uint32, t check.Type) ir.ID {
	typ := s.typeOf(t)
	switch builtin {
	case spirv.BuiltInSampleMask:
		typ = s.m.Unique(s.newArray(typ, 1, 0))
	case spirv.BuiltInFragDepth:
		s.mode(spirv.ExecutionModeDepthReplacing)
	case spirv.BuiltInClipDistance:
		s.form.require(spirv.CapabilityClipDistance)
	case spirv.BuiltInSampleId:
		s.form.require(spirv.CapabilitySampleRateShading)
	case spirv.BuiltInPrimitiveId:
		s.form.require(spirv.CapabilityGeometry)
	case spirv.BuiltInSubgroupSize, spirv.BuiltInSubgroupLocalInvocationId, spirv.BuiltInSubgroupId, spirv.BuiltInNumSubgroups:
		s.form.require(spirv.CapabilityGroupNonUniform)
	}
	v := s.variable(class, typ)
	s.m.Decorate(v, spirv.DecorationBuiltIn, builtin)
	switch {
	case builtin == spirv.BuiltInSampleMask:
		return s.emit(spirv.OpAccessChain, s.m.Pointer(class, s.typeOf(t)), v, s.uint(0))
	case s.f.Stage == wgsl.Fragment && t == check.U32:
		s.m.Decorate(v, spirv.DecorationFlat)
	}
	return v
}

func (s *stage) builtinInput(builtin uint32, t check.Type) ir.ID {
	switch {
	case s.builtins[builtin] != ir.None:
	case builtin == spirv.BuiltInPosition:
		return s.position()
	case builtin == wgsl.BuiltInWorkgroupIndex:
		return s.linearIndex(spirv.BuiltInWorkgroupId, s.uint(1), s.uint(1))
	case builtin == spirv.BuiltInGlobalLinearId:
		return s.linearIndex(spirv.BuiltInGlobalInvocationId, s.size[0], s.size[1])
	default:
		s.builtins[builtin] = s.emit(spirv.OpLoad, s.typeOf(t), s.builtinVariable(spirv.StorageClassInput, builtin, t))
	}
	return s.builtins[builtin]
}

// position is a fragment's. In WebGPU it is the pixel's centre, but in Vulkan the sample's if the shader runs for each.
func (s *stage) position() ir.ID {
	v := s.builtinInput(spirv.BuiltInFragCoord, check.F32.Vec(4))
	parameters := s.src.Symbols[s.f.Params:][:s.f.NumParams]
	if !slices.ContainsFunc(parameters, func(p check.Symbol) bool { return s.asksForSamples(p.Node) }) {
		return v
	}
	f32 := s.typeOf(check.F32)
	for axis := range 2 {
		centre := s.emit(spirv.OpFAdd, f32, s.emit(spirv.GLSLFloor, f32, s.extract(v, axis)), s.number(check.F32, 0.5))
		v = s.emitLits(spirv.OpCompositeInsert, s.m.Type(v), []ir.ID{centre, v}, uint32(axis))
	}
	return v
}

// asksForSamples reports whether a parameter, or a member of it, makes the shader run for each sample.
func (s *stage) asksForSamples(decl nodeID) bool {
	if t := s.src.Info[decl].Type; s.src.Types[t].Kind == check.Struct {
		for _, member := range s.src.Members(t) {
			if s.asksForSamples(member.Node) {
				return true
			}
		}
		return false
	}
	io := s.src.IO(decl)
	return io.Sampling == "sample" || io.Builtin != nil && io.Builtin.SPIRV == spirv.BuiltInSampleId
}

// linearIndex numbers the points of a grid that has width by height of them in each workgroup.
func (s *stage) linearIndex(builtin uint32, width, height ir.ID) ir.ID {
	id, groups := s.builtinInput(builtin, check.U32.Vec(3)), s.builtinInput(spirv.BuiltInNumWorkgroups, check.U32.Vec(3))
	index := s.extract(id, 2)
	for i, size := range [...]ir.ID{height, width} {
		extent := s.uintOp(spirv.OpIMul, s.extract(groups, 1-i), size)
		index = s.uintOp(spirv.OpIAdd, s.uintOp(spirv.OpIMul, index, extent), s.extract(id, 1-i))
	}
	return index
}

// input returns the value of a parameter, or of a member of one.
func (s *stage) input(decl nodeID) ir.ID {
	t := s.src.Info[decl].Type
	if s.src.Types[t].Kind == check.Struct {
		first := len(s.operands)
		for _, member := range s.src.Members(t) {
			s.push(s.input(member.Node))
		}
		return s.emit(spirv.OpCompositeConstruct, s.typeOf(t), s.pop(first)...)
	}
	if builtin := s.src.IO(decl).Builtin; builtin != nil {
		return s.builtinInput(builtin.SPIRV, t)
	}
	return s.emit(spirv.OpLoad, s.typeOf(t), s.varying(spirv.StorageClassInput, decl))
}

// output stores the result, or a member of it.
func (s *stage) output(decl nodeID, v ir.ID) {
	t, io := s.src.Info[decl].Type, s.src.IO(decl)
	switch {
	case s.src.Types[t].Kind == check.Struct:
		for i, member := range s.src.Members(t) {
			s.output(member.Node, s.extract(v, i))
		}
	case io.Builtin == nil:
		s.emit(spirv.OpStore, ir.None, s.varying(spirv.StorageClassOutput, decl), v)
	default:
		pointer := s.builtinVariable(spirv.StorageClassOutput, io.Builtin.SPIRV, t)
		if io.Invariant {
			s.m.Decorate(pointer, spirv.DecorationInvariant)
		}
		if io.Builtin.SPIRV == spirv.BuiltInFragDepth {
			v = s.form.clamped(v, 0, 1)
		}
		if s.options.FlipY && io.Builtin.SPIRV == spirv.BuiltInPosition {
			y := s.emit(spirv.OpFNegate, s.typeOf(check.F32), s.extract(v, 1))
			v = s.emitLits(spirv.OpCompositeInsert, s.typeOf(t), []ir.ID{y, v}, 1)
		}
		s.emit(spirv.OpStore, ir.None, pointer, v)
	}
}
