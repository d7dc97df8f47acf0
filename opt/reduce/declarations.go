package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// The reductions of what a module declares.

func (d *draft) findDebug() []site {
	return d.sites(func(in *inst) bool {
		if in.op == spirv.OpExtInst || in.op == spirv.OpExtInstWithForwardRefsKHR {
			return spirv.HasTextPrefix(d.defs[in.operands[0]].operands, "NonSemantic.Shader.DebugInfo")
		}
		return in.class() == spirv.ClassDebug && in.op != spirv.OpString
	})
}

func (d *draft) findEntryPoints() []site {
	if sites := d.sites(func(in *inst) bool { return in.op == spirv.OpEntryPoint }); len(sites) > 1 {
		return sites
	}
	return nil
}

func (d *draft) removeEntryPoint(entry *inst, _ site) {
	entry.removed = true
	for in := range d.all {
		if (in.op == spirv.OpExecutionMode || in.op == spirv.OpExecutionModeId) && in.operands[0] == entry.operands[1] {
			in.removed = true
		}
	}
}

// findUnused finds the declarations and functions that nothing else mentions.
func (d *draft) findUnused() []site {
	used := make([]bool, len(d.defs))
	for in := range d.all {
		used[in.typ] = true
		for i, id := range in.ids {
			used[id] = used[id] || !in.isNameOrDecoration() && (in.op != spirv.OpEntryPoint || i == 1)
		}
	}
	return d.sites(func(in *inst) bool {
		return in.result != 0 && !used[in.result] && (in.function == nil || in.function == in)
	})
}

func (d *draft) findVariables() []site {
	return d.sites(func(in *inst) bool { return in.op == spirv.OpVariable && in.function == nil })
}

// findAnnotations finds capabilities, extensions, modes and decorations. It spares those that a pipeline needs,
// since validation would notice their loss only under Vulkan's rules.
func (d *draft) findAnnotations() []site {
	return d.sites(func(in *inst) bool {
		switch in.op {
		case spirv.OpCapability:
			return in.operands[0] != spirv.CapabilityShader
		case spirv.OpExtension:
			return true
		case spirv.OpExecutionMode, spirv.OpExecutionModeId:
			return !slices.Contains(essentialModes, in.operands[1])
		case spirv.OpDecorate, spirv.OpDecorateId, spirv.OpDecorateString:
			return !slices.Contains(essentialDecorations, in.operands[1])
		case spirv.OpMemberDecorate, spirv.OpMemberDecorateString:
			return !slices.Contains(essentialDecorations, in.operands[2])
		}
		return false
	})
}

var (
	essentialModes       = []uint32{spirv.ExecutionModeLocalSize, spirv.ExecutionModeLocalSizeId, spirv.ExecutionModeOriginUpperLeft}
	essentialDecorations = []uint32{
		spirv.DecorationDescriptorSet, spirv.DecorationBinding, spirv.DecorationLocation, spirv.DecorationBuiltIn,
		spirv.DecorationBlock, spirv.DecorationBufferBlock, spirv.DecorationOffset, spirv.DecorationArrayStride, spirv.DecorationMatrixStride,
	}
)

func (d *draft) findParameters() []site {
	return d.sites(func(in *inst) bool { return in.op == spirv.OpFunctionParameter })
}

func (d *draft) removeParameter(parameter *inst, _ site) {
	// The operands of a function type start with its result type, and those of a call with its callee.
	function, place := parameter.function, 1
	for in := function.next; in != parameter; in = in.next {
		if !in.removed && in.op == spirv.OpFunctionParameter {
			place++
		}
	}
	parameter.removed = true
	signature := slices.Delete(slices.Clone(d.defs[function.operands[1]].operands), place, place+1)
	var t *inst
	for in := range d.all {
		if in.op == spirv.OpTypeFunction && slices.Equal(in.operands, signature) {
			t = in
		} else if in.op == spirv.OpFunctionCall && in.operands[0] == function.result {
			in.cut(place, place+1)
		}
	}
	if t == nil {
		t = d.declare(spirv.OpTypeFunction, 0, signature...)
	}
	function.operands[1] = t.result
}

// findCalls finds the calls that are their callee's only one.
func (d *draft) findCalls() []site {
	calls := make([]int, len(d.defs))
	for in := range d.all {
		if in.op == spirv.OpFunctionCall {
			calls[in.operands[0]]++
		}
	}
	return d.sites(func(in *inst) bool { return in.op == spirv.OpFunctionCall && calls[in.operands[0]] == 1 })
}

// inline moves a callee that returns only at its end to its one call.
func (d *draft) inline(call *inst, _ site) {
	callee, caller, before := d.defs[call.operands[0]], call.function, call.block
	var parts, returns []*inst
	for in := callee; in.function == callee; in = in.next {
		parts = append(parts, in)
		if in.op == spirv.OpReturn || in.op == spirv.OpReturnValue {
			returns = append(returns, in)
		}
	}
	if len(returns) != 1 || before.merge != nil && before.merge.op == spirv.OpLoopMerge {
		return
	}
	after := d.splitAfter(call)
	call.removed = true
	if returns[0].op == spirv.OpReturnValue {
		d.replace(call, returns[0].operands[0])
	}
	returns[0].set(spirv.OpBranch, after.result)
	entry, arguments := caller, call.operands[1:]
	for entry.op != spirv.OpLabel {
		entry = entry.next
	}
	for _, in := range parts {
		in.function = caller
		switch {
		case in.removed:
		case in.op == spirv.OpFunctionParameter:
			d.replace(in, arguments[0])
			arguments = arguments[1:]
		case in.block == nil:
			in.removed = true
		case in.op == spirv.OpVariable:
			in.block = entry
			d.move(in, entry)
			continue
		case before.last == nil:
			before.last = &inst{index: -1, function: caller, block: before}
			before.last.set(spirv.OpBranch, in.result)
			d.link(before.last, call)
		}
		d.move(in, after.prev)
	}
}

// splitAfter starts a new block after an instruction, whose own block is left without a terminator.
func (d *draft) splitAfter(in *inst) *inst {
	before, after := in.block, d.add(in, spirv.OpLabel, 0)
	for moved := after; moved.block == before; moved = moved.next {
		moved.block = after
	}
	after.merge, after.last, before.merge, before.last = before.merge, before.last, nil, nil
	for phi := range d.all {
		i := slices.Index(phi.operands, before.result)
		if phi.op == spirv.OpPhi && i >= 0 {
			phi.operands[i] = after.result
		}
	}
	return after
}
