package val

import "github.com/shaderopt/shaderopt/spirv"

type function struct {
	node, end            uint32 // its OpFunction and OpFunctionEnd
	firstBlock, endBlock uint32
	parameters           int
	// Validator.uses[firstUse:endUse] are the nodes of the global variables and functions that it names,
	// and of its instructions that only some stages allow.
	firstUse, endUse uint32
	stamp            uint32 // marks the nodes that are among its uses
	stages           stages // the stages that allow all of its instructions

	models stages // the stages for which it is an entry point
	modes  modes

	// For a walk through the call tree.
	nextUse uint32
	running bool
}

func (v *Validator) checkFunctions() {
	v.uses = v.uses[:0]
	at, defined := v.sections[code], false
	remarksUpTo := func(end uint32) {
		for ; at < end; at++ {
			if n := &v.nodes[at]; n.op != spirv.OpFunctionParameter {
				v.checkOperands(n)
				v.checkInstruction()
			}
		}
	}
	for i := range v.functions {
		f := &v.functions[i]
		remarksUpTo(f.node)
		v.function, f.firstUse, f.stamp, f.stages = f, uint32(len(v.uses)), v.newStamp(), allStages
		hasBody := f.endBlock > f.firstBlock
		v.checkSignature(f, hasBody)
		v.require(hasBody || !defined, "functions without a body must come first")
		defined = hasBody
		if hasBody {
			v.analyzeFlow()
		}
		at++
		for b := f.firstBlock; b < f.endBlock; b++ {
			remarksUpTo(v.blocks[b].label)
			variables := 0
			for at++; at <= v.blocks[b].end; at++ {
				n := &v.nodes[at]
				v.checkOperands(n)
				v.checkInstruction()
				if n.op == spirv.OpVariable {
					variables++
					v.limit(variables, MaxLocalVariables, "a function's variables")
				}
			}
		}
		remarksUpTo(f.end)
		at++
		f.endUse = uint32(len(v.uses))
	}
	remarksUpTo(v.sections[graphs])
}

// parameterTypes lists the ids of a function's parameter types.
func (v *Validator) parameterTypes(header *node) []uint32 {
	signature := v.node(v.operands(header)[1])
	v.requireOf(header, signature.op == spirv.OpTypeFunction && signature.elem == header.elem,
		"must have a function type that returns its result type")
	return v.operands(signature)[1:]
}

func (v *Validator) checkSignature(f *function, hasBody bool) {
	header := &v.nodes[f.node]
	v.checkOperands(header)
	types := v.parameterTypes(header)
	for at := f.node + 1; at < f.end && v.nodes[at].op != spirv.OpLabel; at++ {
		if n := &v.nodes[at]; n.op == spirv.OpFunctionParameter {
			v.checkOperands(n)
			v.require(len(types) > 0 && v.node(types[0]) == n.typ, "it does not match the function's type")
			types = types[1:]
		}
	}
	v.visit(header)
	v.require(hasBody || v.decorationsOf(header).Has(spirv.DecorationLinkageAttributes), "a function without a body must be imported")
}

func (v *Validator) returnType() *node { return v.nodes[v.function.node].elem }

func (v *Validator) inFunction(n *node) bool {
	return n.index > v.function.node && n.index < v.function.end
}

func (v *Validator) noteUse(n *node) {
	if n.mark != v.function.stamp {
		n.mark = v.function.stamp
		v.uses = append(v.uses, n.index)
	}
}

// restrictToStages records that only some stages may run the current instruction.
func (v *Validator) restrictToStages(allowed stages) {
	if f := v.function; f.stages&^allowed != 0 {
		f.stages &= allowed
		v.at.count = uint32(allowed)
		v.uses = append(v.uses, v.at.index)
	}
}

func (v *Validator) checkCall(t *node) {
	callee := v.arg(0)
	v.requireOf(callee, callee.op == spirv.OpFunction && callee.elem == t, "is not a function that returns the result type")
	types := v.parameterTypes(callee)
	v.require(len(types) == len(v.args)-1 && len(types) == v.functions[callee.count].parameters, "it needs one argument for each parameter")
	v.noteUse(callee)
	callee.flags |= isCalled
	for i, id := range types {
		arg, want := v.arg(i+1), v.node(id)
		v.requireOf(arg, arg.typ == want || v.options.BeforeHLSLLegalization && arg.typ.isPointer() && want.isPointer() &&
			v.matchLogically(arg.typ.elem, want.elem), "does not have its parameter's type")
		if want.isPointer() && want.is(hasPointer) && !v.options.RelaxLogicalPointer && !v.mayVary(want) {
			v.checkPointerArgument(arg, want.storage())
		}
	}
}

func (v *Validator) checkPointerArgument(arg *node, storage uint32) {
	switch storage {
	case spirv.StorageClassUniformConstant:
	case spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassWorkgroup, spirv.StorageClassAtomicCounter,
		spirv.StorageClassTileImageEXT, spirv.StorageClassTileAttachmentQCOM:
		v.requireOf(arg, arg.isVariable() || arg.op == spirv.OpFunctionParameter, "must be a variable or a parameter, to be passed as a pointer")
	default:
		v.failOn(arg, "has a storage class whose pointers cannot be passed")
	}
}

func (v *Validator) checkPhi(t *node) {
	opaque := t.op == spirv.OpTypeImage || t.op == spirv.OpTypeSampler || t.op == spirv.OpTypeSampledImage
	v.require(t.op != spirv.OpTypeVoid && (!opaque || v.options.BeforeHLSLLegalization || v.has(spirv.CapabilityBindlessTextureNV)),
		"its result cannot be void, an image or a sampler")
	here, stamp, predecessors := v.at.block, v.newStamp(), 0
	for e := v.blocks[here].lastIncoming; e != 0; e = v.edges[e].previous {
		v.nodes[v.blocks[v.edges[e].from].label].mark = stamp
		predecessors++
	}
	v.require(len(v.args) == 2*predecessors, "it needs one value for each of its block's predecessors")
	for i := 0; i < len(v.args); i += 2 {
		value, from := v.arg(i), v.arg(i+1)
		v.requireOf(value, value.typ == t, "does not have the result's type")
		v.requireOf(from, from.mark == stamp, "is not a predecessor, or is named twice")
		from.mark = 0
		v.requireOf(value, value.block == 0 || v.isAvailable(value, from.block), "does not dominate the predecessor that it comes from")
	}
}

func (v *Validator) checkMerge() {
	next := v.nodes[v.at.index+1].op
	if v.op == spirv.OpSelectionMerge {
		v.require(next == spirv.OpBranchConditional || next == spirv.OpSwitch, "OpBranchConditional or OpSwitch must follow it")
		return
	}
	v.require(next == spirv.OpBranch || next == spirv.OpBranchConditional, "OpBranch or OpBranchConditional must follow it")
	const unrolling = spirv.LoopControlUnroll | spirv.LoopControlPeelCount | spirv.LoopControlPartialCount
	v.require(v.args[2]&spirv.LoopControlDontUnroll == 0 || v.args[2]&unrolling == 0, "DontUnroll contradicts its other controls")
}
