package val

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// entryOperands are an entry point's operands from its execution model on.
func (v *Validator) entryOperands() []uint32 {
	if v.op == spirv.OpConditionalEntryPointINTEL {
		return v.args[1:]
	}
	return v.args
}

func (v *Validator) checkEntryPoints() {
	entries, modeList := v.section(entryPoints), v.section(executionModes)
	v.at = v.none
	v.require(len(entries) > 0 || v.hasAny(spirv.CapabilityLinkage, spirv.CapabilityGraphARM),
		"the module needs an OpEntryPoint, or the capability Linkage")
	for i := range entries {
		v.visit(&entries[i])
		v.args = v.entryOperands()
		header := v.arg(1)
		v.requireOf(header, header.op == spirv.OpFunction, "is not a function")
		v.requireOf(header, !header.is(isCalled), "is an entry point, so it cannot be called")
		v.requireOf(header, header.elem.op == spirv.OpTypeVoid && (len(v.parameterTypes(header)) == 0 || v.args[0] == spirv.ExecutionModelKernel),
			"must return void and have no parameters")
		v.functions[header.count].models |= stageOf(v.args[0])
	}
	v.checkDistinctNames()
	for i := range modeList {
		v.visit(&modeList[i])
		v.checkMode()
	}
	for i := range entries {
		v.visit(&entries[i])
		v.args = v.entryOperands()
		v.checkEntryPoint(stageOf(v.args[0]), &v.functions[v.arg(1).count], v.args[2+spirv.StringWords(v.args[2:]):])
	}
}

// checkDistinctNames sorts the entry points by execution model and name, and compares neighbours.
func (v *Validator) checkDistinctNames() {
	compare := func(a, b uint32) int {
		x, y := v.operands(&v.nodes[a]), v.operands(&v.nodes[b])
		return cmp.Or(cmp.Compare(x[0], y[0]), slices.Compare(x[2:][:spirv.StringWords(x[2:])], y[2:][:spirv.StringWords(y[2:])]))
	}
	v.stack = v.stack[:0]
	for at := v.sections[entryPoints]; at < v.sections[entryPoints+1]; at++ {
		if v.nodes[at].op == spirv.OpEntryPoint {
			v.stack = append(v.stack, at)
		}
	}
	slices.SortStableFunc(v.stack, compare)
	for i := 1; i < len(v.stack); i++ {
		v.visit(&v.nodes[v.stack[i]])
		v.require(compare(v.stack[i-1], v.stack[i]) != 0, "another entry point has the same name and execution model")
	}
}

func (v *Validator) checkEntryPoint(stage stages, f *function, listed []uint32) {
	count := func(group modes) int { return bits.OnesCount64(uint64(f.modes & group)) }
	switch {
	case !v.shader || v.op != spirv.OpEntryPoint:
	case stage == fragment:
		v.require(count(origins) == 1 && count(depthBounds) <= 1, "a fragment shader needs one origin mode, and at most one bound on depth")
	case stage&tessellation != 0:
		v.require(count(spacings) <= 1 && count(domains) <= 1 && count(vertexOrders) <= 1, "its tessellation modes contradict each other")
	case stage == geometry:
		v.require(count(inputShapes) == 1 && count(outputShapes) == 1, "a geometry shader needs one input mode and one output mode")
	case v.args[0] == spirv.ExecutionModelMeshEXT:
		v.require(count(outputShapes|meshShape) == 1 && count(1<<spirv.ExecutionModeOutputVertices|meshPrimitives) == 2,
			"a mesh shader needs one output shape, OutputVertices and OutputPrimitivesEXT")
	}
	stamp := v.newStamp()
	for _, id := range listed {
		n := v.node(id)
		v.requireOf(n, n.isVariable() && n.block == 0, "is not a global variable")
		if v.since(4) {
			v.requireOf(n, n.mark != stamp, "is listed twice")
		} else {
			v.requireOf(n, isStageIO(n.typ.storage()), "is not an input or output, so before SPIR-V 1.4 it cannot be listed")
		}
		if t := n.typ.elem; t.is(isBuiltIns) {
			v.requireOf(t, v.isBlock(t), "holds built-ins, so it must be a Block")
		}
		n.mark = stamp
	}
	v.walkCalls(stage, f, stamp)
	if v.options.Env.vulkan && v.op == spirv.OpEntryPoint {
		v.checkVulkanEntryPoint(stage, f, listed)
	}
}

// walkCalls checks what an entry point uses. The variables that it lists are marked with stamp.
func (v *Validator) walkCalls(stage stages, root *function, stamp uint32) {
	pushConstants := v.none
	v.nodes[root.node].mark, root.nextUse = stamp, root.firstUse
	for v.stack = append(v.stack[:0], v.nodes[root.node].count); len(v.stack) > 0; v.step(1) {
		f := &v.functions[v.stack[len(v.stack)-1]]
		f.running = f.nextUse < f.endUse
		if !f.running {
			v.stack = v.stack[:len(v.stack)-1]
			continue
		}
		n := &v.nodes[v.uses[f.nextUse]]
		f.nextUse++
		switch {
		case n.op == spirv.OpFunction:
			callee := &v.functions[n.count]
			if n.mark != stamp {
				n.mark, callee.nextUse = stamp, callee.firstUse
				v.stack = append(v.stack, n.count)
			} else {
				v.requireOf(n, !callee.running || !v.options.Env.vulkan, "is recursive, which Vulkan forbids")
			}
		case n.isVariable():
			v.requireOf(n, n.mark == stamp || !v.since(4) && !isStageIO(n.typ.storage()), "is used by the entry point, but is not in its interface")
			if v.options.Env.vulkan {
				v.checkVulkanUse(stage, n, &pushConstants)
			}
		case stages(n.count)&stage == 0:
			model := spirv.KindExecutionModel.Name(v.args[0])
			v.visit(n)
			v.fail("an entry point of the model " + model + " cannot run it")
		case n.op == spirv.OpBeginInvocationInterlockEXT || n.op == spirv.OpEndInvocationInterlockEXT:
			v.requireOf(n, root.modes&interlock != 0, "needs an interlock mode on its entry point")
		}
	}
}
