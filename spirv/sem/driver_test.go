package sem

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
)

// A form is the type of an operand or a result: "f32", "u8x4", "f32x3x2" (two columns), or "b1".
type form string

func (f form) parse() (kind byte, v Value) {
	rows, columns := 1, 1
	_, _ = fmt.Sscanf(string(f[1:]), "%dx%dx%d", &v.Width, &rows, &columns) // the rest keep their defaults
	v.Rows, v.Lanes = rows, make([]uint64, rows*columns)
	return f[0], v
}

// signatures lists forms for an operation, the result's first.
func signatures(op spirv.Op) (list []string) {
	name, repeat := op.String(), func(f string) string { return strings.Repeat(" "+f, Arity(op)) }
	for names, signature := range wholeSignatures {
		if slices.Contains(strings.Fields(names), name) {
			return strings.Split(signature, ", ")
		}
	}
	switch {
	case strings.HasPrefix(name, "OpLogical"):
		return []string{"b1" + repeat("b1")}
	case familyOf(op) == comparisonFamily:
		return []string{"b1" + repeat("f32"), "b1" + repeat("f64")}
	case op >= spirv.OpIEqual && op <= spirv.OpSLessThanEqual:
		return []string{"b1" + repeat("u8"), "b1" + repeat("u32"), "b1" + repeat("u64")}
	case strings.Contains(name, "Find") || op >= spirv.OpBitFieldInsert && op <= spirv.OpBitCount: // Vulkan has only these
		return []string{"u32" + repeat("u32")}
	case familyOf(op) == integerFamily:
		return []string{"u16" + repeat("u16"), "u32" + repeat("u32"), "u64" + repeat("u64")}
	case op == spirv.OpFAdd || op == spirv.OpFSub || op == spirv.OpFMul:
		return []string{"f16" + repeat("f16"), "f32" + repeat("f32"), "f64" + repeat("f64")}
	}
	return []string{"f32" + repeat("f32")}
}

var wholeSignatures = map[string]string{
	"OpUConvert OpSConvert":         "u8 u32, u64 u16, u32 u8",
	"OpConvertFToU OpConvertFToS":   "u32 f32, u64 f32, u16 f32, u32 f64",
	"OpConvertUToF OpConvertSToF":   "f32 u32, f64 u64, f32 u8",
	"OpFConvert":                    "f64 f32, f32 f64, f32 f16",
	"OpSelect":                      "u32x2 b1x2 u32x2 u32x2",
	"OpBitcast":                     "u16x2 u32, u64 u32x2, u8x4 u16x2",
	"OpAny OpAll":                   "b1 b1x3",
	"OpVectorExtractDynamic":        "u32 u32x4 u32",
	"OpVectorInsertDynamic":         "u32x4 u32x4 u32 u32",
	"OpVectorTimesScalar":           "f32x2 f32x2 f32",
	"OpMatrixTimesScalar":           "f32x2x2 f32x2x2 f32",
	"OpTranspose":                   "f32x3x2 f32x2x3",
	"OpOuterProduct":                "f32x3x2 f32x3 f32x2",
	"OpVectorTimesMatrix":           "f32x2 f32x3 f32x3x2",
	"OpMatrixTimesVector":           "f32x3 f32x3x2 f32x2",
	"OpMatrixTimesMatrix":           "f32x3x4 f32x3x2 f32x2x4",
	"Determinant":                   "f32 f32x2x2, f32 f32x3x3, f32 f32x4x4",
	"MatrixInverse":                 "f32x2x2 f32x2x2, f32x3x3 f32x3x3, f32x4x4 f32x4x4",
	"OpDot Distance":                "f32 f32x3 f32x3",
	"Length":                        "f32 f32x3, f32 f32",
	"Normalize":                     "f32x3 f32x3",
	"Cross Reflect":                 "f32x3 f32x3 f32x3",
	"FaceForward":                   "f32x3 f32x3 f32x3 f32x3",
	"Refract":                       "f32x3 f32x3 f32x3 f32",
	"Ldexp":                         "f32 f32 u32",
	"ModfStruct":                    "f32+f32 f32",
	"FrexpStruct":                   "f32+u32 f32",
	"PackSnorm4x8 PackUnorm4x8":     "u32 f32x4",
	"UnpackSnorm4x8 UnpackUnorm4x8": "f32x4 u32",
	"PackDouble2x32":                "f64 u32x2",
	"UnpackDouble2x32":              "u32x2 f64",
	"OpSDot OpUDot OpSUDot":         "u32 u16x3 u16x3",
	"OpSDotAccSat OpUDotAccSat OpSUDotAccSat":                "u32 u8x4 u8x4 u32",
	"PackSnorm2x16 PackUnorm2x16 PackHalf2x16":               "u32 f32x2",
	"UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16":         "f32x2 u32",
	"OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended": "u32+u32 u32 u32",
}

// A probe is a shader that computes an operation on each row of a table, or copies our results from it.
type probe struct {
	op       spirv.Op
	results  []form // two for a structure
	operands []form
	table    []uint64 // each row is the operands' lanes and then the result's
	rows     int
	exact    bool

	types, code strings.Builder
	declared    []form
	next        int
}

func newProbe(op spirv.Op, signature string, exact bool) *probe {
	p := &probe{op: op, exact: exact}
	for i, name := range strings.Fields(signature) {
		if first, second, isPair := strings.Cut(name, "+"); isPair {
			p.results = []form{form(first), form(second)}
		} else if i == 0 {
			p.results = []form{form(name)}
		} else {
			p.operands = append(p.operands, form(name))
		}
	}
	p.fill()
	return p
}

// fill draws rows on which Vulkan pins the result down. Approximate results are compared on moderate
// operands, since their precision is only promised there.
func (p *probe) fill() {
	random := rand.New(rand.NewPCG(uint64(p.op), 0))
	for range 1500 {
		var args []Value
		var row []uint64
		portable := true
		keep := func(kind byte, v Value) {
			for _, lane := range v.Lanes {
				portable = portable && (kind != 'f' || !IsSubnormal(lane, v.Width) && (p.results[0] == "b1" || !math.IsNaN(Float(lane, v.Width))))
			}
			row = append(row, v.Lanes...)
		}
		for _, f := range p.operands {
			kind, v := f.parse()
			edges := map[byte][]uint64{'b': {0, 1}, 'u': integerEdges(v.Width), 'f': floatEdges(v.Width)}[kind]
			for i := range v.Lanes {
				v.Lanes[i] = edges[random.IntN(len(edges))]
				if kind == 'f' && (!p.exact || random.IntN(4) == 0) {
					v.Lanes[i] = FloatBits(float64(random.IntN(97)-48)/16, v.Width)
				}
			}
			args = append(args, v)
			keep(kind, v)
		}
		kind, result := p.results[0].parse()
		result.Lanes = slices.Repeat(result.Lanes, len(p.results))
		status := Eval(p.op, result, args...)
		keep(kind, Value{Width: result.Width, Lanes: result.Lanes[:len(result.Lanes)/len(p.results)]})
		row = append(row, result.Lanes[len(result.Lanes)/len(p.results):]...)
		if portable && status == approximateIf(!p.exact) && !p.driversMayDiffer(args, result) && len(p.table) < 450 {
			p.table = append(p.table, row...)
			p.rows++
		}
	}
}

// driversMayDiffer names the results that are right, but that Vulkan does not demand.
func (p *probe) driversMayDiffer(args []Value, result Value) bool {
	switch p.op {
	case spirv.OpSRem, spirv.OpSMod: // undefined for negative operands before VK_KHR_maintenance8
		return (args[0].Lanes[0]|args[1].Lanes[0])&SignBit(result.Width) != 0
	case spirv.GLSLLdexp: // near zero, where it may be flushed
		return !p.exact
	case spirv.OpFRem, spirv.OpFMod: // at a jump
		return Float(result.Lanes[0], 32) == 0
	}
	return false
}

func (p *probe) typeOf(f form) string {
	if !slices.Contains(p.declared, f) {
		kind, v := f.parse()
		definition := map[byte]string{'b': "Bool", 'u': fmt.Sprint("Int ", v.Width, " 0"), 'f': fmt.Sprint("Float ", v.Width)}[kind]
		if at := strings.LastIndexByte(string(f), 'x'); at > 0 {
			definition = fmt.Sprint([]string{"Vector ", "Matrix "}[strings.Count(string(f), "x")-1], p.typeOf(f[:at]), " ", f[at+1:])
		}
		fmt.Fprintf(&p.types, "%%%s = OpType%s\n", f, definition)
		p.declared = append(p.declared, f)
	}
	return "%" + string(f)
}

func (p *probe) emit(op string, f form, operands ...string) string {
	p.next++
	fmt.Fprintf(&p.code, "%%v%d = %s %s %s\n", p.next, op, p.typeOf(f), strings.Join(operands, " "))
	return fmt.Sprintf("%%v%d", p.next)
}

func (p *probe) constant(f form, n uint64) string {
	p.next++
	fmt.Fprintf(&p.types, "%%v%d = OpConstant %s %d\n", p.next, p.typeOf(f), n)
	return fmt.Sprintf("%%v%d", p.next)
}

// load builds a value from the next columns of the row.
func (p *probe) load(f form, column *int) string {
	if at := strings.LastIndexByte(string(f), 'x'); at > 0 {
		parts := make([]string, f[at+1]-'0')
		for i := range parts {
			parts[i] = p.load(f[:at], column)
		}
		return p.emit("OpCompositeConstruct", f, parts...)
	}
	lane := p.constant("u64", 0) // a chain of selects compiles much faster than an array does
	for row := range p.rows {
		here := p.emit("OpIEqual", "b1", "%invocation", p.constant("u32", uint64(row)))
		lane = p.emit("OpSelect", "u64", here, p.constant("u64", p.table[row*len(p.table)/p.rows+*column]), lane)
	}
	*column++
	if f == "b1" {
		return p.emit("OpINotEqual", f, lane, p.constant("u64", 0))
	}
	if f[1:] != "64" {
		lane = p.emit("OpUConvert", "u"+f[1:], lane)
	}
	return p.emit("OpBitcast", f, lane)
}

// store writes a value's lanes: as bits if they must be exact, and as floats if not.
func (p *probe) store(f form, value string, column *int) {
	if at := strings.LastIndexByte(string(f), 'x'); at > 0 {
		for i := range f[at+1] - '0' {
			p.store(f[:at], p.emit("OpCompositeExtract", f[:at], value, fmt.Sprint(i)), column)
		}
		return
	}
	switch {
	case f == "b1":
		value = p.emit("OpSelect", "u64", value, p.constant("u64", 1), p.constant("u64", 0))
	case !p.exact && f[0] == 'u':
		value = p.emit("OpConvertUToF", "f32", value)
	case p.exact:
		if f[0] == 'f' { // Vulkan leaves the sign of zero open
			zero := p.emit("OpBitcast", f, p.constant("u"+f[1:], 0))
			value = p.emit("OpSelect", f, p.emit("OpFOrdEqual", "b1", value, zero), zero, value)
		}
		value = p.emit("OpBitcast", "u"+f[1:], value)
		if f[1:] != "64" {
			value = p.emit("OpUConvert", "u64", value)
		}
	}
	*column++
	index := p.emit("OpIAdd", "u32", "%row", p.constant("u32", uint64(*column-1)))
	fmt.Fprintf(&p.code, "OpStore %s %s\n", p.emit("OpAccessChain", "slot", "%out", "%zero", index), value)
}

func (p probe) text(computes bool) string {
	p.declared = []form{"b1", "u32", "u64", "f32", "slot", "pair"}
	var operands []string
	column := 0
	for _, f := range p.operands {
		operands = append(operands, p.load(f, &column))
	}
	op, resultType := p.op.String(), p.results[0]
	if p.op.IsGLSL() {
		op, operands = "OpExtInst", append([]string{"%glsl", op}, operands...)
	}
	if len(p.results) == 2 {
		resultType = "pair"
		fmt.Fprintf(&p.types, "%%pair = OpTypeStruct %%%s %%%s\n", p.results[0], p.results[1])
	}
	for i, f := range p.results {
		first := column
		value := p.load(f, &column)
		if computes {
			value = p.emit(op, resultType, operands...)
			if len(p.results) == 2 {
				value = p.emit("OpCompositeExtract", f, value, fmt.Sprint(i))
			}
		}
		p.store(f, value, &first)
	}
	output := map[bool]string{true: "%u64", false: "%f32"}[p.exact]
	return fmt.Sprintf(probeText, output, p.rows, column, p.types.String(), p.code.String())
}

const probeText = `; Version: 1.3
OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
OpCapability DotProduct
OpCapability DotProductInputAll
OpExtension "SPV_KHR_integer_dot_product"
%%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %%main "main" %%index
OpExecutionMode %%main LocalSize %[2]d 1 1
OpDecorate %%index BuiltIn LocalInvocationIndex
OpDecorate %%outputs ArrayStride 8
OpDecorate %%block Block
OpMemberDecorate %%block 0 Offset 0
OpDecorate %%out DescriptorSet 0
OpDecorate %%out Binding 0
%%void = OpTypeVoid
%%signature = OpTypeFunction %%void
%%b1 = OpTypeBool
%%u32 = OpTypeInt 32 0
%%u64 = OpTypeInt 64 0
%%f32 = OpTypeFloat 32
%%zero = OpConstant %%u32 0
%%columns = OpConstant %%u32 %[3]d
%[4]s
%%outputs = OpTypeRuntimeArray %[1]s
%%block = OpTypeStruct %%outputs
%%buffer = OpTypePointer StorageBuffer %%block
%%slot = OpTypePointer StorageBuffer %[1]s
%%out = OpVariable %%buffer StorageBuffer
%%input = OpTypePointer Input %%u32
%%index = OpVariable %%input Input
%%main = OpFunction %%void None %%signature
%%start = OpLabel
%%invocation = OpLoad %%u32 %%index
%%row = OpIMul %%u32 %%invocation %%columns
%[5]s
OpReturn
OpFunctionEnd
`

func writeProbes(t *testing.T, folder string, exact bool) (count int) {
	for _, op := range operations(func(op spirv.Op) bool { return Arity(op) > 0 }) {
		for _, signature := range signatures(op) {
			p := newProbe(op, signature, exact)
			if p.rows == 0 {
				continue
			}
			for side, computes := range map[string]bool{"driver": true, "ours": false} {
				words, err := asm.Assemble([]byte(p.text(computes)), asm.Options{})
				if err == nil {
					err = os.MkdirAll(filepath.Join(folder, side), 0o777)
				}
				if err == nil {
					err = os.WriteFile(filepath.Join(folder, side, op.String()+" "+signature+".spv"), spirv.AppendBytes(nil, words, false), 0o666)
				}
				if err != nil {
					t.Fatal(op, err)
				}
			}
			count++
		}
	}
	return count
}

// Each operation runs on a Vulkan driver, beside a shader that only copies our results.
func TestEveryOperationAgreesWithADriver(t *testing.T) {
	if os.Getenv("SHADEROPT_FULL") == "" {
		t.Skip("set SHADEROPT_FULL and put vkdiff on PATH to run this test")
	}
	vkdiff := testenv.Tool(t, "vkdiff")
	for name, exact := range map[string]bool{"exact": true, "approximate": false} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			count := writeProbes(t, folder, exact)
			out, _ := exec.Command(vkdiff, "--driver", "lavapipe", "--trials", "1", "--tolerance", "1e-3", filepath.Join(folder, "driver"),
				filepath.Join(folder, "ours")).CombinedOutput()
			t.Log(count, "probes")
			if !strings.Contains(string(out), fmt.Sprintf("\n%d same,", count)) {
				t.Error(strings.Join(slices.DeleteFunc(strings.Split(string(out), "\n"),
					func(line string) bool { return strings.Contains(line, ": same") }), "\n"))
			}
		})
	}
}

func TestEveryOperationHasAProbe(t *testing.T) {
	for _, op := range operations(func(op spirv.Op) bool { return Arity(op) > 0 }) {
		if signature := signatures(op)[0]; newProbe(op, signature, true).rows+newProbe(op, signature, false).rows < 5 {
			t.Errorf("%v has too few operands with a result that Vulkan pins down", op)
		}
	}
}
