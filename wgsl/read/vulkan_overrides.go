package read

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// An override whose default depends on others is that expression: a specialization constant has no way to say "unless set".
func (k *vulkanForm) overrideValue(s *check.Symbol) ir.ID {
	r := k.r
	zero, init := r.m.Null(r.typeOf(s.Type)), r.src.Nodes[s.Node].C
	if init == 0 || r.options.HidesDefaults {
		return zero
	}
	v := r.value(init)
	if s.ID >= 0 && !r.m.IsConstant(v) && !r.options.MayLoseIDs {
		r.refuse(s.Node, "in Vulkan no id can set '"+r.src.Word(s.Node)+"', since its default depends on other overrides; "+
			"pin it or them with --set, or remove its @id")
	}
	return v
}

// finishOverrides gives each override its @id or else, in source order, the lowest id that is free.
func (k *vulkanForm) finishOverrides() {
	r, taken := k.r, map[int]bool{}
	for _, o := range r.Program.Overrides {
		taken[o.ID] = true
	}
	next := 0
	for _, o := range r.Program.Overrides {
		if o.Default != ir.None && !r.m.IsConstant(o.Default) && !r.options.HidesDefaults {
			continue
		}
		for ; o.ID < 0; next++ {
			if !taken[next] {
				o.ID = next
			}
		}
		r.m.Decorate(o.Constant, spirv.DecorationSpecId, uint32(o.ID))
	}
}

func (k *vulkanForm) overrideOp(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	r, m := k.r, k.r.m
	isInteger := func(t ir.ID) bool { return m.Op(m.Scalar(t)) == spirv.OpTypeInt }
	switch {
	case op == spirv.OpSRem: // it has no result for a negative operand, and lower.Total does not reach module scope
		x, y := args[0], args[1]
		return r.emit(spirv.OpISub, t, x, r.emit(spirv.OpIMul, t, r.emit(spirv.OpSDiv, t, x, y), y))
	case op == spirv.OpBitcast && isInteger(t) && isInteger(m.Type(args[0])): // a specialization constant cannot be a bitcast
		return r.emit(spirv.OpIAdd, t, args[0], m.Null(t))
	}
	v := r.specConstantOp(op, t, args, lits)
	r.noteOverrideOp(v, op)
	return v
}

// noteOverrideOp records whether an override expression is beyond what OpSpecConstantOp may do.
func (r *Reader) noteOverrideOp(v ir.ID, op spirv.Op) {
	allowed := spirv.OpLogicalEqual <= op && op <= spirv.OpSLessThanEqual || spirv.OpShiftRightLogical <= op && op <= spirv.OpNot
	switch op {
	case spirv.OpSNegate, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod,
		spirv.OpVectorShuffle, spirv.OpCompositeExtract, spirv.OpCompositeConstruct:
		allowed = true
	}
	if !allowed || slices.ContainsFunc(r.m.Args(v), func(arg ir.ID) bool { return r.vulkan.needsCode[arg] }) {
		if r.vulkan.needsCode == nil {
			r.vulkan.needsCode = map[ir.ID]bool{}
		}
		r.vulkan.needsCode[v] = true
	}
}

// computed returns an override expression as a function may use it. What needs code gets it once, at
// the start of the function.
func (r *Reader) computed(v ir.ID, depth int) ir.ID {
	m, state := r.m, &r.vulkan
	if r.b.At == ir.None || !state.needsCode[v] {
		return v
	}
	if code, ok := state.computed[v]; ok {
		return code
	}
	if depth > ir.MaxDepth {
		panic(&syntax.Error{Message: "overrides depend on each other too deeply for Vulkan; pin some with --set"})
	}
	op, args, lits := spirv.OpCompositeConstruct, slices.Clone(m.Args(v)), slices.Clone(m.Lits(v))
	if len(lits) > 0 {
		op, lits = spirv.Op(lits[0]), lits[1:]
	}
	if op == spirv.OpVectorExtractDynamic && !m.IsVector(m.Type(args[0])) {
		panic(&syntax.Error{Message: "Vulkan cannot index an array by an override in another's default; pin it with --set"})
	}
	for i, arg := range args {
		args[i] = r.computed(arg, depth+1)
	}
	if state.computed == nil {
		state.computed = map[ir.ID]ir.ID{ir.None: m.Body(r.current)}
	}
	code := m.New(op, m.Type(v), args, lits)
	m.InsertBefore(m.AfterJoins(state.computed[ir.None]), code)
	state.computed[v], state.computed[ir.None] = r.total(true, code), code // None keys the latest
	return code
}
