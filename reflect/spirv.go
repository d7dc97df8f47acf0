package reflect

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

type spirvReflector struct {
	budget
	m           *spirv.Module
	decorations decor.Table
	names       map[place]string
	bindings    map[spirv.ID]int
	uses        map[spirv.ID][]spirv.ID  // by function: the functions and bindings that it names
	sizes       map[spirv.ID]*spirv.Inst // by function: its LocalSize or LocalSizeId
	builtInSize *spirv.Inst              // the WorkgroupSize constant, which takes precedence
}

// A place is something that can have a name: an id if member is zero, and otherwise a struct's member, counted from 1.
type place struct {
	id     spirv.ID
	member uint32
}

// SPIRV describes a valid module. Its only error is ErrTooLarge.
func SPIRV(m *spirv.Module) (Shader, error) {
	r := spirvReflector{
		m: m, names: map[place]string{}, bindings: map[spirv.ID]int{},
		uses: map[spirv.ID][]spirv.ID{}, sizes: map[spirv.ID]*spirv.Inst{},
	}
	r.decorations.Build(m)
	s, function := newShader(), spirv.ID(0)
	for i := range m.Insts {
		switch in := &m.Insts[i]; {
		case in.Op == spirv.OpFunction:
			function = in.Result
		case function == 0:
			r.declare(&s, in)
		default:
			r.noteUses(function, in)
		}
	}
	for i := range m.Insts {
		if in := &m.Insts[i]; in.Op == spirv.OpEntryPoint && r.spend("") {
			s.EntryPoints = append(s.EntryPoints, r.entryPoint(m.Operands(in)))
		}
	}
	return r.finish(s)
}

func (r *spirvReflector) name(id spirv.ID) string { return r.names[place{id, 0}] }

func (r *spirvReflector) declare(s *Shader, in *spirv.Inst) {
	switch words, d := r.m.Operands(in), r.decorations.Of(in.Result); in.Op {
	case spirv.OpName:
		r.names[place{words[0], 0}] = spirv.Text(words[1:])
	case spirv.OpMemberName:
		r.names[place{words[0], words[1] + 1}] = spirv.Text(words[2:])
	case spirv.OpExecutionMode, spirv.OpExecutionModeId:
		if words[1] == spirv.ExecutionModeLocalSize || words[1] == spirv.ExecutionModeLocalSizeId {
			r.sizes[words[0]] = in
		}
	case spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
		if d.Value(spirv.DecorationBuiltIn) == spirv.BuiltInWorkgroupSize && len(words) == 3 {
			r.builtInSize = in
		}
	case spirv.OpSpecConstant, spirv.OpSpecConstantTrue, spirv.OpSpecConstantFalse:
		if d.Has(spirv.DecorationSpecId) {
			s.Constants = append(s.Constants, r.constant(in, d.Value(spirv.DecorationSpecId)))
		}
	case spirv.OpVariable, spirv.OpUntypedVariableKHR:
		if words[0] == spirv.StorageClassPushConstant {
			s.PushConstants = append(s.PushConstants, Member{Name: r.name(in.Result), Layout: r.layout(r.dataType(in), d)})
		} else if d.Has(spirv.DecorationBinding) {
			r.bindings[in.Result] = len(s.Bindings)
			s.Bindings = append(s.Bindings, r.binding(in, d))
		}
	}
}

func (r *spirvReflector) noteUses(function spirv.ID, in *spirv.Inst) {
	words := r.m.Operands(in)
	if in.Op == spirv.OpExtInst && r.m.SetOf(words[0]) != spirv.SetGLSL {
		return // debug information is not a use
	}
	for i, kind := range r.m.OperandKinds(in) {
		if !kind.IsID() {
			continue
		}
		def := r.m.Def(words[i])
		isVariable := def.Op == spirv.OpVariable || def.Op == spirv.OpUntypedVariableKHR
		if def.Op == spirv.OpFunction || isVariable && r.decorations.Of(def.Result).Has(spirv.DecorationBinding) {
			r.uses[function] = append(r.uses[function], def.Result)
		}
	}
}

// bits is the value of a scalar constant, or a specialization constant's default. It is zero for any other.
func (r *spirvReflector) bits(in *spirv.Inst) (bits uint64) {
	switch in.Op {
	case spirv.OpConstant, spirv.OpSpecConstant:
		for _, word := range slices.Backward(r.m.Operands(in)) {
			bits = bits<<32 | uint64(word)
		}
	case spirv.OpSpecConstantTrue:
		bits = 1
	}
	return bits
}

func (r *spirvReflector) constant(in *spirv.Inst, id uint32) Constant {
	t := r.m.Def(in.Type)
	c := Constant{Name: r.name(in.Result), ID: &id, Type: r.typeName(t)}
	if t.Op == spirv.OpTypeBool {
		c.Default = scalarText(c.Type, 1, r.bits(in))
	} else if words := r.m.Operands(t); words[0] <= 64 && (t.Op == spirv.OpTypeInt || len(words) == 1) {
		c.Default = scalarText(c.Type, int(words[0]), r.bits(in))
	}
	return c
}

func (r *spirvReflector) binding(variable *spirv.Inst, d *decor.Set) Binding {
	b := Binding{Group: d.Value(spirv.DecorationDescriptorSet), Binding: d.Value(spirv.DecorationBinding),
		Name: r.name(variable.Result), Count: 1}
	t := r.dataType(variable)
	for ; isArray(t); t = r.part(t, 0) {
		b.Count *= uint32(r.length(t))
	}
	b.Layout = r.layout(t, d)
	switch storage := r.m.Operands(variable)[0]; {
	case storage == spirv.StorageClassStorageBuffer || r.decorations.Of(t.Result).Has(spirv.DecorationBufferBlock):
		b.Kind, b.Access = StorageBuffer, r.access(t, d)
	case storage == spirv.StorageClassUniform:
		b.Kind = UniformBuffer
	case t.Op == spirv.OpTypeSampler:
		b.Kind = Sampler
	case t.Op == spirv.OpTypeSampledImage:
		b.Kind = CombinedSampler
	case t.Op == spirv.OpTypeAccelerationStructureKHR:
		b.Kind = AccelerationStructure
	case t.Op != spirv.OpTypeImage:
		b.Kind = OtherResource
	case r.m.Operands(t)[1] == spirv.DimSubpassData:
		b.Kind = InputAttachment
	case r.m.Operands(t)[5] == 2: // the operand Sampled says that it is used without a sampler
		b.Kind, b.Access = StorageTexture, r.access(t, d)
		b.Type = b.Type[:len(b.Type)-1] + ", " + b.Access + ">"
	default:
		b.Kind = Texture
	}
	return b
}

func (r *spirvReflector) access(t *spirv.Inst, variable *decor.Set) string {
	// A decoration counts if it is on the variable, or on every member of its block.
	everywhere := func(decoration uint32) bool {
		all := t.Op == spirv.OpTypeStruct
		for i := 0; all && i < len(r.m.Operands(t)) && r.spend(""); i++ {
			all = r.decorations.Member(t.Result, i).Has(decoration)
		}
		return all || variable.Has(decoration)
	}
	switch {
	case everywhere(spirv.DecorationNonWritable):
		return "read"
	case everywhere(spirv.DecorationNonReadable):
		return "write"
	}
	return "read_write"
}

func stageName(model uint32) string {
	switch {
	case model <= spirv.ExecutionModelKernel:
		return [...]string{"vertex", "tessellation-control", "tessellation-evaluation", "geometry", "fragment", "compute", "kernel"}[model]
	case model == spirv.ExecutionModelTaskNV || model == spirv.ExecutionModelTaskEXT:
		return "task"
	case model == spirv.ExecutionModelMeshNV || model == spirv.ExecutionModelMeshEXT:
		return "mesh"
	}
	rayStages := [...]string{"ray-generation", "intersection", "any-hit", "closest-hit", "miss", "callable"}
	return rayStages[model-spirv.ExecutionModelRayGenerationKHR]
}

func (r *spirvReflector) entryPoint(words []uint32) EntryPoint {
	e := newEntryPoint(spirv.Text(words[2:]), stageName(words[0]))
	r.workgroupSize(&e, r.sizes[words[1]])
	seen := map[spirv.ID]bool{}
	for todo := []spirv.ID{words[1]}; len(todo) > 0 && r.spend(""); todo = todo[1:] {
		if id := todo[0]; !seen[id] {
			seen[id] = true
			todo = append(todo, r.uses[id]...)
			if index, ok := r.bindings[id]; ok {
				e.Bindings = append(e.Bindings, index)
			}
		}
	}
	slices.Sort(e.Bindings)
	for _, id := range words[2+spirv.StringWords(words[2:]):] {
		switch variable := r.m.Def(id); r.m.Operands(variable)[0] {
		case spirv.StorageClassInput:
			e.Inputs = r.appendVariables(e.Inputs, variable)
		case spirv.StorageClassOutput:
			e.Outputs = r.appendVariables(e.Outputs, variable)
		}
	}
	return e
}

func (r *spirvReflector) workgroupSize(e *EntryPoint, mode *spirv.Inst) {
	var sizes []uint32
	switch {
	case r.builtInSize != nil && slices.Contains([]string{"compute", "kernel", "task", "mesh"}, e.Stage):
		sizes, mode = r.m.Operands(r.builtInSize), r.builtInSize
	case mode != nil:
		sizes = r.m.Operands(mode)[2:]
	}
	for axis, size := range sizes {
		from := ""
		if mode.Op != spirv.OpExecutionMode {
			constant := r.m.Def(size)
			size = uint32(r.bits(constant))
			from = r.origin(constant)
		}
		e.setWorkgroupSize(axis, size, from)
	}
}

// origin is the name or id of a specialization constant, "?" for an expression of them, or empty for a fixed value.
func (r *spirvReflector) origin(constant *spirv.Inst) string {
	if d := r.decorations.Of(constant.Result); d.Has(spirv.DecorationSpecId) {
		return cmp.Or(r.name(constant.Result), decimal(d.Value(spirv.DecorationSpecId)))
	}
	if constant.Op == spirv.OpSpecConstantOp {
		return "?"
	}
	return ""
}

func (r *spirvReflector) appendVariables(list []Variable, variable *spirv.Inst) []Variable {
	t, d := r.dataType(variable), r.decorations.Of(variable.Result)
	block := r.innermost(t)
	if !r.decorations.Of(block.Result).Has(spirv.DecorationBlock) {
		return append(list, r.variable(r.name(variable.Result), t, d, d))
	}
	location := uint64(d.Value(spirv.DecorationLocation))
	for i := 0; i < len(r.m.Operands(block)) && r.spend(""); i++ {
		member, own := r.part(block, i), r.decorations.Member(block.Result, i)
		v := r.variable(r.names[place{block.Result, uint32(i + 1)}], member, own, d)
		if v.Location != nil {
			location = uint64(*v.Location)
		} else if d.Has(spirv.DecorationLocation) {
			v.Location = new(uint32(location))
		}
		list = append(list, v)
		location += r.locations(member)
	}
	return list
}

func (r *spirvReflector) variable(name string, t *spirv.Inst, own, block *decor.Set) Variable {
	r.spend(name)
	v := Variable{Name: name, Type: r.typeName(t), Component: own.Value(spirv.DecorationComponent),
		BlendSource: own.Value(spirv.DecorationIndex)}
	if own.Has(spirv.DecorationLocation) {
		v.Location = new(own.Value(spirv.DecorationLocation))
	}
	if own.Has(spirv.DecorationBuiltIn) {
		v.BuiltIn = spirv.KindBuiltIn.Name(own.Value(spirv.DecorationBuiltIn))
	}
	if own.Has(spirv.DecorationFlat) || block.Has(spirv.DecorationFlat) {
		v.Interpolation = "flat"
	} else if own.Has(spirv.DecorationNoPerspective) || block.Has(spirv.DecorationNoPerspective) {
		v.Interpolation = "linear"
	}
	return v
}
