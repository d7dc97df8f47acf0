package asm

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// maxNameBytes keeps the text in proportion to the module: an id with a longer name goes by its number.
const maxNameBytes = 1024

// names holds, by id, the name of each id that does not go by its number.
type names []string

func (n names) append(text []byte, id spirv.ID) []byte {
	if int(id) < len(n) && n[id] != "" {
		return append(text, n[id]...)
	}
	return strconv.AppendUint(text, uint64(id), 10)
}

func (n names) of(id spirv.ID) string {
	if n[id] != "" {
		return n[id]
	}
	return decimal(id)
}

func decimal(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

// A namer gives ids the names that spirv-dis gives them. The first name suggested for an id wins.
type namer struct {
	names
	m       *spirv.Module
	decided []bool            // by id: it has its name, or will go by its number
	taken   map[string]uint32 // for each name in use, the next suffix to try
	numeric bool              // some name starts with a digit, so it may clash with an id's number
}

func friendlyNames(m *spirv.Module) names {
	n := namer{names: make(names, m.Bound), m: m, decided: make([]bool, m.Bound), taken: map[string]uint32{}}
	for i := range m.Insts {
		switch in := &m.Insts[i]; {
		case in.Op == spirv.OpName:
			words := m.Operands(in)
			n.suggest(words[0], spirv.Text(words[1:]))
		case in.Op == spirv.OpDecorate:
			if words := m.Operands(in); words[1] == spirv.DecorationBuiltIn && builtInName(words[2]) != "" {
				n.suggest(words[0], builtInName(words[2]))
			}
		case in.Result != 0 && !n.decided[in.Result]:
			if name := n.describe(in); name != "" && len(name) <= maxNameBytes {
				n.suggest(in.Result, name)
			} else if n.numeric && n.isTaken(decimal(in.Result)) {
				n.suggest(in.Result, decimal(in.Result))
			}
			n.decided[in.Result] = true
		}
	}
	return n.names
}

func (n *namer) isTaken(name string) bool {
	if '0' <= name[0] && name[0] <= '9' {
		n.numeric = true
		id, err := strconv.ParseUint(name, 10, 32)
		if err == nil && id < uint64(n.m.Bound) && n.names[id] == "" && (n.decided[id] || n.m.Def(uint32(id)) == nil) {
			return true
		}
	}
	_, taken := n.taken[name]
	return taken
}

func (n *namer) suggest(id spirv.ID, suggestion string) {
	if n.decided[id] || len(suggestion) > maxNameBytes {
		return
	}
	clean := []byte(suggestion)
	for i, c := range clean {
		if !isNameByte(c) {
			clean[i] = '_'
		}
	}
	if len(clean) == 0 {
		clean = append(clean, '_')
	}
	base := string(clean)
	name := base
	for n.isTaken(name) {
		name = base + "_" + decimal(n.taken[base])
		n.taken[base]++
	}
	n.names[id], n.decided[id], n.taken[name] = name, true, 0
}

// describe names a type or a scalar constant after what it is.
func (n *namer) describe(in *spirv.Inst) string {
	switch words := n.m.Operands(in); in.Op {
	case spirv.OpTypeVoid:
		return "void"
	case spirv.OpTypeBool:
		return "bool"
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		return scalarName(in.Op, numberTypeOf(in.Op, words))
	case spirv.OpTypeVector:
		return "v" + decimal(words[1]) + n.of(words[0])
	case spirv.OpTypeMatrix:
		return "mat" + decimal(words[1]) + n.of(words[0])
	case spirv.OpTypeArray:
		return "_arr_" + n.of(words[0]) + "_" + n.of(words[1])
	case spirv.OpTypeRuntimeArray:
		return "_runtimearr_" + n.of(words[0])
	case spirv.OpTypePointer:
		return "_ptr_" + spirv.KindStorageClass.Name(words[0]) + "_" + n.of(words[1])
	case spirv.OpTypeUntypedPointerKHR:
		return "_ptr_" + spirv.KindStorageClass.Name(words[0])
	case spirv.OpTypeStruct:
		return "_struct_" + decimal(in.Result)
	case spirv.OpTypePipe:
		return "Pipe" + spirv.KindAccessQualifier.Name(words[0])
	case spirv.OpTypeOpaque:
		return "Opaque_" + spirv.Text(words)
	case spirv.OpTypeEvent, spirv.OpTypeDeviceEvent, spirv.OpTypeReserveId, spirv.OpTypeQueue,
		spirv.OpTypePipeStorage, spirv.OpTypeNamedBarrier:
		return in.Op.String()[len("OpType"):]
	case spirv.OpConstantTrue:
		return "true"
	case spirv.OpConstantFalse:
		return "false"
	case spirv.OpConstant:
		t := n.m.NumberType(in)
		value := numberTypeOf(t.Op, n.m.Operands(t)).appendLiteral(nil, words)
		return n.of(in.Type) + "_" + strings.ReplaceAll(string(value), "-", "n")
	}
	return ""
}

var (
	floatNames   = [...]string{2: "fp8e5m2", 3: "fp8e4m3", 7: "bfloat16", 10: "half", 23: "float", 52: "double"}
	integerNames = [...]string{8: "char", 16: "short", 32: "int", 64: "long"}
)

func scalarName(op spirv.Op, t numberType) string {
	switch named := int(t.width) < len(integerNames) && integerNames[t.width] != ""; {
	case t.fractionBits != 0:
		return floatNames[t.fractionBits]
	case op == spirv.OpTypeFloat:
		return "fp" + decimal(t.width)
	case named && t.signed:
		return integerNames[t.width]
	case named:
		return "u" + integerNames[t.width]
	case t.signed:
		return "i" + decimal(t.width)
	}
	return "u" + decimal(t.width)
}

// builtInName is GLSL's or OpenCL's name for one of the oldest built-ins, or empty.
func builtInName(builtIn uint32) string {
	switch name := spirv.KindBuiltIn.Name(builtIn); {
	case builtIn <= spirv.BuiltInLocalInvocationIndex, builtIn == spirv.BuiltInVertexIndex,
		builtIn == spirv.BuiltInInstanceIndex, builtIn == spirv.BuiltInBaseInstance:
		if stem, ok := strings.CutSuffix(name, "Id"); ok {
			name = stem + "ID"
		}
		return "gl_" + strings.Replace(name, "Workgroup", "WorkGroup", 1)
	case builtIn <= spirv.BuiltInSubgroupLocalInvocationId:
		return name
	case builtIn >= spirv.BuiltInSubgroupEqMask && builtIn <= spirv.BuiltInSubgroupLtMask:
		return name + "KHR"
	}
	return ""
}
