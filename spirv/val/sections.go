package val

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// A section is one of a module's parts, which come in this order.
type section uint8

const (
	capabilities section = iota
	extensions
	imports
	memoryModel
	entryPoints
	executionModes
	sources
	names
	processes
	annotations
	declarations
	code
	graphs // of SPV_ARM_graph
	sectionCount
)

func (v *Validator) section(s section) []node { return v.nodes[v.sections[s]:v.sections[s+1]] }

// classify gives the first section that an opcode may stand in, and what it defines.
func classify(op spirv.Op) (section, flags) {
	switch op {
	case spirv.OpCapability, spirv.OpConditionalCapabilityINTEL:
		return capabilities, 0
	case spirv.OpExtension, spirv.OpConditionalExtensionINTEL:
		return extensions, 0
	case spirv.OpExtInstImport:
		return imports, 0
	case spirv.OpMemoryModel, spirv.OpSamplerImageAddressingModeNV:
		return memoryModel, 0
	case spirv.OpEntryPoint, spirv.OpConditionalEntryPointINTEL:
		return entryPoints, 0
	case spirv.OpExecutionMode, spirv.OpExecutionModeId:
		return executionModes, 0
	case spirv.OpString, spirv.OpSource, spirv.OpSourceContinued, spirv.OpSourceExtension:
		return sources, 0
	case spirv.OpName, spirv.OpMemberName:
		return names, 0
	case spirv.OpModuleProcessed:
		return processes, 0
	case spirv.OpTypeForwardPointer, spirv.OpVariable, spirv.OpUntypedVariableKHR, spirv.OpUndef, spirv.OpPoisonKHR,
		spirv.OpLine, spirv.OpNoLine, spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR, spirv.OpGraphConstantARM,
		spirv.OpAsmTargetINTEL, spirv.OpAsmINTEL:
		return declarations, 0
	case spirv.OpGraphEntryPointARM, spirv.OpGraphARM:
		return graphs, 0
	}
	switch entry := op.Entry(); entry.Class {
	case spirv.ClassAnnotation:
		return annotations, 0
	case spirv.ClassTypeDeclaration:
		return declarations, isType
	case spirv.ClassConstantCreation:
		return declarations, isConstant
	case spirv.ClassReserved, spirv.ClassVendor, spirv.ClassGraph, spirv.ClassTensor, spirv.ClassPipe:
		if name := entry.Name(); strings.HasPrefix(name, "OpType") {
			return declarations, isType
		} else if strings.HasPrefix(name, "OpConstant") || strings.HasPrefix(name, "OpSpecConstant") {
			return declarations, isConstant
		}
	}
	return code, 0
}

func isAliasDeclaration(op spirv.Op) bool {
	return op >= spirv.OpAliasDomainDeclINTEL && op <= spirv.OpAliasScopeListDeclINTEL
}

// placeInstructions makes the nodes, and checks the order of sections, functions and blocks.
func (v *Validator) placeInstructions() {
	insts := v.m.Insts
	v.nodes = slices.Grow(v.nodes[:0], len(insts)+1)[:len(insts)+1]
	clear(v.nodes)
	none := &v.nodes[0]
	*none = node{typ: none, elem: none}
	v.none = none
	for i := range insts {
		in, n := &insts[i], &v.nodes[i+1]
		n.typ, n.elem = v.node(in.Type), none
		n.id, n.index, n.op = in.Result, uint32(i+1), in.Op
	}

	current, at := capabilities, uint32(1)
	v.sections[current] = at
	advance := func(to section) {
		for ; current < to; current++ {
			v.sections[current+1] = at
		}
	}
	for ; int(at) < len(v.nodes); at++ {
		n := &v.nodes[at]
		if before := &v.nodes[at-1]; n.op == before.op && at > 1 && n.op != spirv.OpExtInstImport { // it stands where that one does
			n.flags = before.flags
			continue
		}
		s, flags := classify(n.op)
		if isAliasDeclaration(n.op) {
			s = max(current, annotations)
		}
		n.flags = flags
		if s < current {
			v.visit(n)
			v.fail("it stands later than its section of the module")
		}
		if s >= code {
			break
		}
		advance(s)
		if n.op == spirv.OpExtInstImport {
			n.count = uint32(v.importedSet(n))
		}
	}
	advance(code)
	at = v.placeCode(at)
	v.blocks = append(v.blocks, block{}) // the "first block" of a last function without a body
	advance(graphs)
	at = uint32(len(v.nodes))
	advance(sectionCount)
}

// checkGraphs checks that graphs hold nothing else, and that their ids are defined.
func (v *Validator) checkGraphs() {
	for i, list := 0, v.section(graphs); i < len(list); i++ {
		v.visit(&list[i])
		v.require(v.has(spirv.CapabilityGraphARM) && (v.op.Entry().Class == spirv.ClassGraph || v.op == spirv.OpExtInst ||
			v.op == spirv.OpCompositeExtract || v.isDebugInfo(v.at)), "it needs the capability GraphARM, or cannot stand in a graph")
		for j, kind := range v.m.OperandKinds(v.inst(v.at)) {
			v.require(!kind.IsID() || v.arg(j) != v.none, "an operand is not defined")
		}
	}
}

// otherNonSemantic stands for the non-semantic sets that the grammar lacks.
const otherNonSemantic = spirv.SetDebugBreak

func (v *Validator) importedSet(n *node) spirv.Set {
	set := v.m.SetOf(n.id)
	if set == spirv.SetUnknown && spirv.HasTextPrefix(v.operands(n), "NonSemantic.") {
		return otherNonSemantic
	}
	return set
}

// setOf is the set of an extended instruction, or SetUnknown for any other.
func (v *Validator) setOf(n *node) spirv.Set {
	if n.op != spirv.OpExtInst && n.op != spirv.OpExtInstWithForwardRefsKHR {
		return spirv.SetUnknown
	}
	return spirv.Set(v.node(v.operands(n)[0]).count)
}

// isDebugInfo reports whether n is debug information or a non-semantic instruction.
func (v *Validator) isDebugInfo(n *node) bool {
	set := v.setOf(n)
	return set.IsNonSemantic() || set == spirv.SetDebugInfo || set == spirv.SetOpenCLDebugInfo ||
		n.op == spirv.OpLine || n.op == spirv.OpNoLine
}

// placeCode finds the functions from a node on, and returns where they end.
func (v *Validator) placeCode(at uint32) uint32 {
	v.functions = v.functions[:0]
	v.blocks = append(v.blocks[:0], block{})
	for ; int(at) < len(v.nodes); at++ {
		switch n := &v.nodes[at]; n.op {
		case spirv.OpFunction:
			at = v.placeFunction(n)
		case spirv.OpGraphEntryPointARM, spirv.OpGraphARM:
			return at
		default:
			v.visit(n)
			v.require(v.isDebugInfo(n), "it cannot stand outside a function here")
		}
	}
	return at
}

// placeFunction finds a function's blocks, and returns the index of its OpFunctionEnd.
func (v *Validator) placeFunction(header *node) uint32 {
	f := function{node: header.index, firstBlock: uint32(len(v.blocks))}
	header.count, header.elem, header.typ = uint32(len(v.functions)), header.typ, v.none
	for at := header.index + 1; int(at) < len(v.nodes); at++ {
		n := &v.nodes[at]
		n.block = f.firstBlock
		switch {
		case n.op == spirv.OpLabel:
			at = v.placeBlock(n, int(f.firstBlock) == len(v.blocks))
		case n.op == spirv.OpFunctionEnd:
			f.end, f.endBlock = at, uint32(len(v.blocks))
			v.functions = append(v.functions, f)
			return at
		case n.op == spirv.OpFunctionParameter && int(f.firstBlock) == len(v.blocks):
			f.parameters++
		default:
			v.visit(n)
			v.require(v.isDebugInfo(n), "it cannot stand between a function's blocks")
		}
	}
	v.visit(header)
	v.fail("the function has no OpFunctionEnd")
	return 0
}

// placeBlock returns the index of the block's terminator.
func (v *Validator) placeBlock(label *node, first bool) uint32 {
	b := uint32(len(v.blocks))
	label.block = b
	opening := true // only phis, variables and debug information so far
	for at := label.index + 1; int(at) < len(v.nodes); at++ {
		n := &v.nodes[at]
		n.block = b
		fault := ""
		switch {
		case n.op.IsTerminator():
			v.blocks = append(v.blocks, block{label: label.index, end: at})
			return at
		case n.op == spirv.OpPhi:
			if first || !opening {
				fault = "a phi must open its block, which cannot be the function's first"
			}
		case n.isVariable():
			if !first || !opening {
				fault = "a function's variables must open its first block"
			}
		case opening:
			opening = v.isDebugInfo(n)
		}
		if fault != "" {
			v.visit(n)
			v.fail(fault)
		}
	}
	v.visit(label)
	v.fail("the block has no terminator")
	return 0
}
