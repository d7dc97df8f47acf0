package val_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
	"github.com/shaderopt/shaderopt/spirv/val"
)

// A shader is the parts that a case adds to a small compute shader.
type shader struct{ decorations, declarations, body, functions string }

func (s shader) module(t testing.TB) *spirv.Module {
	t.Helper()
	words, err := asm.Assemble(fmt.Appendf(nil, `OpCapability Shader OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %%main "main" OpExecutionMode %%main LocalSize 1 1 1
		%s
		%%void = OpTypeVoid %%action = OpTypeFunction %%void %%bool = OpTypeBool %%int = OpTypeInt 32 1 %%float = OpTypeFloat 32
		%%vec3 = OpTypeVector %%float 3 %%local = OpTypePointer Function %%int
		%%yes = OpConstantTrue %%bool %%zero = OpConstant %%int 0 %%two = OpConstant %%int 2 %%half = OpConstant %%float 0.5
		%s
		%%main = OpFunction %%void None %%action %%entry = OpLabel %s OpReturn OpFunctionEnd
		%s`, s.decorations, s.declarations, s.body, s.functions), asm.Options{})
	m := new(spirv.Module)
	if err == nil {
		err = m.DecodeWords(words)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func expect(t *testing.T, s shader, options val.Options, want string) {
	t.Helper()
	err := new(val.Validator).Validate(s.module(t), options)
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q, for %.300v", err, want, s)
	}
}

// flow spells out blocks given as "label:instruction;instruction".
func flow(blocks ...string) string {
	short := strings.NewReplacer(":", " = OpLabel ", ";", " ", "goto", "OpBranch", "if", "OpBranchConditional %yes",
		"select", "OpSelectionMerge", "loop", "OpLoopMerge", "switch", "OpSwitch %zero")
	return short.Replace(strings.Join(blocks, " "))
}

func TestRules(t *testing.T) {
	const loop = "goto %h %h:loop %m %c None;"
	for body, want := range map[string]string{
		"%x = OpFAdd %float %half %two":                           "OpFAdd: %11 must be a value of the result's type",
		"%x = OpIAdd %float %two %two":                            "its result type must be an integer scalar or vector",
		"%x = OpIAdd %int %two %int":                              "is not a value",
		"%x = OpIAdd %int %x %two":                                "is used before its definition",
		"%x = OpIAdd %int %nowhere %two":                          "is not defined",
		"%x = OpCompositeConstruct %vec3 %half %half":             "as many components",
		"%x = OpDPdxFine %float %half":                            "needs the capability DerivativeControl",
		"OpKill %l = OpLabel":                                     "GLCompute cannot run it",
		"%v = OpVariable %local Function OpStore %v %half":        "its object must have the type",
		"OpNop %v = OpVariable %local Function":                   "must open its first block",
		"%x = OpFunctionCall %void %main":                         "cannot be called",
		"%t = OpTypeSampler":                                      "cannot stand inside a function",
		flow("if %a %b %a:goto %b %b:"):                           "needs an OpSelectionMerge",
		flow("goto %a %a:goto %a %b:"):                            "not a loop header",
		flow(loop, "if %m %c %c:goto %h %m:"):                     "",
		flow(loop, "if %m %c %c:OpReturn %m:"):                    "must reach its back edge",
		flow(loop, "goto %b %b:if %h %c %c:goto %h %m:"):          "must come from the loop's continue construct",
		flow("goto %h %h:loop %m %h None;if %h %m %m:"):           "",
		flow("goto %h %h:loop %m %h None;goto %b %b:goto %h %m:"): "must come from the loop's continue construct",
		flow(loop, "goto %i %i:loop %n %d None;if %m %d %d:goto %i %n:goto %c %c:goto %h %m:"):                     "is not a structured exit",
		flow("select %m None;if %a %m %a:%x = OpIAdd %int %two %two;goto %m %m:%y = OpIAdd %int %x %x"):            "does not dominate",
		flow("select %m None;if %a %m %a:%x = OpIAdd %int %two %two;goto %m %m:%y = OpPhi %int %x %a %two %entry"): "",
		flow("select %m None;if %a %m %a:goto %m %m:%y = OpPhi %int %two %a %two %a"):                              "named twice",
		flow("select %m None;switch %m 1 %a 2 %b %a:goto %b %b:goto %m %m:"):                                       "",
		flow("select %m None;switch %m 2 %b 1 %a %a:goto %b %b:goto %m %m:"):                                       "must come just before",
	} {
		expect(t, shader{body: body}, val.Options{}, want)
	}
}

func vulkan(t *testing.T, name string) val.Env {
	env, ok := val.ParseEnv(name)
	if !ok {
		t.Fatal(name)
	}
	return env
}

func TestBlockLayoutOptions(t *testing.T) {
	block := func(member string, offset, stride int) shader {
		return shader{
			decorations: fmt.Sprintf(`OpDecorate %%v Binding 0 OpDecorate %%v DescriptorSet 0 OpDecorate %%block Block
				OpDecorate %%array ArrayStride %d
				OpMemberDecorate %%block 0 Offset 0 OpMemberDecorate %%block 1 Offset %d`, stride, offset),
			declarations: `%array = OpTypeArray %float %two %block = OpTypeStruct %float ` + member +
				` %pointer = OpTypePointer Uniform %block %v = OpVariable %pointer Uniform`,
		}
	}
	env := vulkan(t, "vulkan1.1")
	expect(t, block("%array", 4, 4), val.Options{}, "")
	expect(t, block("%array", 16, 16), val.Options{Env: env}, "")
	expect(t, block("%array", 4, 4), val.Options{Env: env}, "is not aligned to 16")
	expect(t, block("%array", 16, 4), val.Options{Env: env}, "ArrayStride")
	expect(t, block("%array", 4, 4), val.Options{Env: env, UniformBufferStandardLayout: true}, "")
	expect(t, block("%vec3", 4, 4), val.Options{Env: env}, "")
	expect(t, block("%vec3", 8, 4), val.Options{Env: env}, "straddles")
	expect(t, block("%vec3", 8, 4), val.Options{Env: env, ScalarBlockLayout: true}, "")
	expect(t, block("%vec3", 0, 4), val.Options{Env: env, ScalarBlockLayout: true}, "overlaps")
	expect(t, block("%vec3", 0, 4), val.Options{Env: env, SkipBlockLayout: true}, "")
	expect(t, shader{}, val.Options{Env: vulkan(t, "vulkan1.0")}, "newer than the target environment")
}

func TestRelaxingOptions(t *testing.T) {
	pointerInVariable := shader{
		declarations: "%indirect = OpTypePointer Function %local",
		body:         "%v = OpVariable %local Function %p = OpVariable %indirect Function OpStore %p %v %q = OpLoad %local %p OpStore %q %two",
	}
	expect(t, pointerInVariable, val.Options{}, "logical pointer")
	expect(t, pointerInVariable, val.Options{RelaxLogicalPointer: true}, "")
	expect(t, pointerInVariable, val.Options{BeforeHLSLLegalization: true}, "")
	twinStore := shader{
		declarations: "%a = OpTypeStruct %int %b = OpTypeStruct %int %toA = OpTypePointer Function %a %value = OpConstantNull %b",
		body:         "%v = OpVariable %toA Function OpStore %v %value",
	}
	expect(t, twinStore, val.Options{}, "its object must have the type")
	expect(t, twinStore, val.Options{RelaxStructStore: true}, "")
}

// repeat writes a format n times, with the number of the step and of the next.
func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+" ", i, i+1)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	ifs := func(n int) shader {
		return shader{body: repeat(n, "OpSelectionMerge %%m%[1]d None OpBranchConditional %%yes %%b%[2]d %%m%[1]d %%b%[2]d = OpLabel") +
			repeat(n, "OpReturn %%m%[1]d = OpLabel")}
	}
	nested := func(n int, format string) shader {
		return shader{declarations: "%t0 = OpTypeSampler " + repeat(n, format)}
	}
	expect(t, ifs(val.MaxControlDepth), val.Options{}, "")
	expect(t, ifs(val.MaxControlDepth+1), val.Options{}, "the limit on the nesting of control flow")
	expect(t, nested(val.MaxStructDepth, "%%t%[2]d = OpTypeStruct %%t%[1]d"), val.Options{}, "")
	expect(t, nested(val.MaxStructDepth+1, "%%t%[2]d = OpTypeStruct %%t%[1]d"), val.Options{}, "the limit on the nesting of structs")
	expect(t, nested(val.MaxTypeDepth+1, "%%t%[2]d = OpTypeArray %%t%[1]d %%two"), val.Options{}, "the limit on the nesting of types")
	expect(t, shader{
		declarations: "%a0 = OpTypeStruct %b0 = OpTypeStruct " +
			repeat(60, "%%a%[2]d = OpTypeStruct %%a%[1]d %%a%[1]d %%b%[2]d = OpTypeStruct %%b%[1]d %%b%[1]d") + "%x = OpUndef %a60",
		body: "%y = OpCopyLogical %b60 %x",
	}, val.Options{}, "the limit on steps")
}

// BenchmarkGrowth has the shapes whose checks could easily become quadratic. The time for each part should not grow with their number.
func BenchmarkGrowth(b *testing.B) {
	for name, build := range map[string]func(n int) shader{
		"breaks": func(n int) shader {
			return shader{body: flow("goto %h %h:loop %m %c None;goto %b0") +
				repeat(n, " %%b%d = OpLabel OpBranchConditional %%yes %%m %%b%d") + fmt.Sprintf("%%b%d", n) + flow(":goto %c %c:goto %h %m:")}
		},
		"types": func(n int) shader {
			return shader{declarations: "%t0 = OpTypeSampler " +
				repeat(n, "%%t%[2]d = OpTypePointer Private %%t%[1]d %%f%[1]d = OpTypeFunction %%t%[1]d")}
		},
		"calls": func(n int) shader {
			const function = "%%f%[1]d = OpFunction %%void None %%action %%l%[1]d = OpLabel "
			return shader{body: "%x = OpFunctionCall %void %f0", functions: repeat(n, function+
				"%%x%[1]d = OpFunctionCall %%void %%f%[2]d %%y%[1]d = OpFunctionCall %%void %%f%[2]d OpReturn OpFunctionEnd") +
				fmt.Sprintf(function+"OpReturn OpFunctionEnd", n)}
		},
	} {
		for _, parts := range []int{1000, 32000} {
			b.Run(fmt.Sprint(name, "/", parts), func(b *testing.B) {
				m, v := build(parts).module(b), new(val.Validator)
				for b.Loop() {
					if err := v.Validate(m, val.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*parts), "ns/part")
			})
		}
	}
}

func ownModules(t testing.TB) (modules [][]uint32) {
	for _, path := range testenv.Files(t, "../../testdata", ".spvasm") {
		if words, err := asm.Assemble(testenv.Read(t, path), asm.Options{}); err == nil {
			modules = append(modules, words)
		}
	}
	return modules
}

// TestAcceptsWithoutAllocating covers stages and extensions that are rare in the corpus.
func TestAcceptsWithoutAllocating(t *testing.T) {
	var v val.Validator
	var m spirv.Module
	for _, path := range testenv.Files(t, "../../testdata/valid", ".spvasm") {
		words, err := asm.Assemble(testenv.Read(t, path), asm.Options{})
		if err == nil {
			err = m.DecodeWords(words)
		}
		if err != nil {
			t.Fatal(path, err)
		}
		for _, options := range []val.Options{{}, {Env: vulkan(t, "vulkan1.3")}} {
			if n := testing.AllocsPerRun(2, func() { err = v.Validate(&m, options) }); n != 0 || err != nil {
				t.Errorf("%s: %v allocations, error %v", path, n, err)
			}
		}
	}
}
