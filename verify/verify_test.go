package verify

import (
	"cmp"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
)

const declarations = `
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %in DescriptorSet 0
OpDecorate %in Binding 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
OpDecorate %knob SpecId 3
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%false = OpConstantFalse %bool
%0 = OpConstant %uint 0
%1 = OpConstant %uint 1
%2 = OpConstant %uint 2
%7 = OpConstant %uint 7
%rare = OpConstant %uint 123456
%acquireRelease = OpConstant %uint 264
%knob = OpSpecConstant %uint 7
%zero = OpConstant %float 0
%three = OpConstant %float 3
%third = OpConstant %float 0.333333343
%large = OpConstant %float 43758.5
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%blockPointer = OpTypePointer StorageBuffer %block
%wordPointer = OpTypePointer StorageBuffer %uint
%uintInput = OpTypePointer Input %uint
%floatInput = OpTypePointer Input %float
%floatOutput = OpTypePointer Output %float
%in = OpVariable %blockPointer StorageBuffer
%out = OpVariable %blockPointer StorageBuffer
`

// A compute shader's body has %x, the first word of one buffer, and stores through %result into another.
const computeStart = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %index BuiltIn LocalInvocationIndex` + declarations + `
%index = OpVariable %uintInput Input
%main = OpFunction %void None %signature
%start = OpLabel
%i = OpLoad %uint %index
%source = OpAccessChain %wordPointer %in %0 %i
%result = OpAccessChain %wordPointer %out %0 %i
%x = OpLoad %uint %source
`

// A fragment shader's body has the input %x and stores to %result.
const fragmentStart = `OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %source %result
OpExecutionMode %main OriginUpperLeft
OpDecorate %source Location 0
OpDecorate %result Location 0` + declarations + `
%source = OpVariable %floatInput Input
%result = OpVariable %floatOutput Output
%main = OpFunction %void None %signature
%start = OpLabel
%x = OpLoad %float %source
`

// shader assembles a body whose instructions are separated by semicolons.
func shader(t *testing.T, start, body string) *spirv.Module {
	t.Helper()
	words, err := asm.Assemble([]byte(start+strings.ReplaceAll(body, ";", "\n")+"\nOpReturn\nOpFunctionEnd"), asm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, spirv.AppendBytes(nil, words, false))
}

// when runs a body if %c holds.
func when(body string) string {
	return "; OpSelectionMerge %merge None; OpBranchConditional %c %then %merge; %then = OpLabel;" + body +
		"; OpBranch %merge; %merge = OpLabel;"
}

func TestVerdicts(t *testing.T) {
	const (
		copyX     = "OpStore %result %x"
		storeY    = "; OpStore %result %y;"
		forever   = "OpBranch %head; %head = OpLabel; OpLoopMerge %end %head None; OpBranch %head; %end = OpLabel"
		barrier   = "OpControlBarrier %2 %2 %acquireRelease"
		divide    = "%y = OpFDiv %float %x %three"
		multiply  = "%y = OpFMul %float %x %third"
		hashY     = "; %z = OpFMul %float %y %large; %h = OpExtInst %float %glsl Fract %z; OpStore %result %h"
		slope     = "%y = OpDPdx %float %x"
		reload    = "OpStore %result %7; %y = OpLoad %uint %source; %z = OpIAdd %uint %y %1; OpStore %result %z"
		forwarded = "%z = OpIAdd %uint %x %1; OpStore %result %z"
	)
	for _, c := range []struct {
		name, start, a, b string
		options           Options
		verdict           Verdict
		detail            string
	}{
		{name: "equal sums", a: "%y = OpIAdd %uint %x %x" + storeY, b: "%y = OpIMul %uint %x %2" + storeY, verdict: Same},
		{name: "a mix that cancels", start: fragmentStart, a: "%y = OpExtInst %float %glsl FMix %x %x %large" + storeY, b: copyX,
			options: Options{Tolerance: FastMath}, verdict: Same},
		{name: "a lost store", a: copyX, verdict: Different, detail: "set 0 binding 1, byte"},
		{name: "an added store", b: copyX, verdict: Different},
		{name: "nothing written", verdict: Skipped, detail: "no defined output"},
		{name: "a rare constant", a: "%c = OpIEqual %bool %x %rare; %y = OpSelect %uint %c %1 %x" + storeY, b: copyX, verdict: Different,
			detail: "A gives 1, B gives 123456"},
		{name: "overflow", a: "%z = OpIMul %uint %x %2; %y = OpUDiv %uint %z %2" + storeY, b: copyX, verdict: Different},
		{name: "a frozen constant", a: "OpStore %result %knob", b: "OpStore %result %7", verdict: Different, detail: "A gives 8"},
		{name: "a thawed constant", a: "OpStore %result %7", b: "OpStore %result %knob", verdict: Different, detail: "B gives 8"},
		{name: "aliasing", a: reload, b: forwarded, verdict: Different,
			detail: "when set 0 binding 1 shares the memory of set 0 binding 0"},
		{name: "no aliasing", a: reload, b: forwarded, options: Options{AssumeNoAlias: true}, verdict: Same},

		{name: "more defined", a: "%u = OpUndef %uint; %c = OpIEqual %bool %i %0; %y = OpSelect %uint %c %u %x" + storeY, b: copyX,
			verdict: Same},
		{name: "less defined", a: "OpStore %result %0", b: "%y = OpUndef %uint" + storeY, verdict: Different, detail: "an undefined value"},
		{name: "harmlessly undefined", a: "OpStore %result %0", b: "%u = OpUndef %uint; %y = OpBitwiseAnd %uint %u %0" + storeY,
			verdict: Same},
		{name: "false and undefined", a: "%u = OpUndef %bool; %c = OpLogicalAnd %bool %u %false; %y = OpSelect %uint %c %1 %x" + storeY,
			b: "OpStore %result %1", verdict: Different},
		{name: "only undefined", a: "%y = OpUndef %uint" + storeY, b: copyX, verdict: Skipped},
		{name: "an undefined branch", a: "%c = OpUndef %bool; OpStore %result %7" + when(copyX), b: copyX, verdict: Skipped,
			detail: "branch"},
		{name: "a clamped store", a: "%far = OpAccessChain %wordPointer %out %0 %rare; OpStore %far %x", b: copyX, verdict: Skipped},
		{name: "a hoisted division", a: "%c = OpINotEqual %bool %x %0" + when("%y = OpUDiv %uint %7 %x"+storeY),
			b: "%c = OpINotEqual %bool %x %0; %y = OpUDiv %uint %7 %x" + when(storeY), verdict: Different, detail: "only B divides"},
		{name: "a divergent barrier", a: barrier + ";" + copyX, b: "%c = OpIEqual %bool %i %0" + when(barrier) + copyX,
			verdict: Different, detail: "barrier"},
		{name: "A never ends", a: forever, b: copyX, verdict: Skipped, detail: "A does not end"},
		{name: "B never ends", a: copyX, b: forever, verdict: Different, detail: "still running"},

		{name: "rounding", start: fragmentStart, a: divide + storeY, b: multiply + storeY, verdict: Same},
		{name: "rounding, exactly", start: fragmentStart, a: divide + storeY, b: multiply + storeY, options: Options{Tolerance: Exact},
			verdict: Different},
		{name: "amplified rounding", start: fragmentStart, a: divide + hashY, b: multiply + hashY, verdict: Same},
		{name: "a division's precision", start: fragmentStart, a: divide + hashY, b: multiply + hashY,
			options: Options{Tolerance: BuiltIns}, verdict: Same},
		{name: "a product's precision", start: fragmentStart, a: multiply + storeY, b: divide + storeY,
			options: Options{Tolerance: BuiltIns}, verdict: Different},
		{name: "the sign of zero", start: fragmentStart, a: "%y = OpFAdd %float %x %zero" + storeY, b: copyX,
			options: Options{Tolerance: BuiltIns}, verdict: Different, detail: "B gives -0"},
		{name: "a discard", start: fragmentStart, a: copyX, b: "%c = OpFOrdLessThan %bool %x %zero" + when("OpKill; %dead = OpLabel") +
			copyX, verdict: Different, detail: "only B discards"},
		{name: "a sunk derivative", start: fragmentStart, a: slope + "; %c = OpFOrdLessThan %bool %x %third" + when(storeY),
			b: "%c = OpFOrdLessThan %bool %x %third" + when(slope+storeY), verdict: Different},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := cmp.Or(c.start, computeStart)
			report := Compare(shader(t, start, c.a), shader(t, start, c.b), c.options)
			if report.Verdict != c.verdict || !strings.Contains(report.Detail, c.detail) ||
				(len(report.Inputs) > 0) != (c.verdict == Different) {
				t.Errorf("got %+v, want %s with %q", report, c.verdict, c.detail)
			}
		})
	}
}

func TestTranslationsAreUndone(t *testing.T) {
	a := shader(t, computeStart, "OpStore %result %x")
	b := shader(t, strings.NewReplacer("%in Binding 0", "%in Binding 5", `"main"`, `"main_"`).Replace(computeStart), "OpStore %result %x")
	renamed, moved := map[string]string{"main": "main_"}, map[Binding]Binding{{0, 5}: {0, 0}}
	for _, c := range []struct {
		options Options
		verdict Verdict
	}{{Options{Renamed: renamed}, Different}, {Options{Moved: moved}, Different}, {Options{Renamed: renamed, Moved: moved}, Same}} {
		if report := Compare(a, b, c.options); report.Verdict != c.verdict {
			t.Errorf("%+v: %+v", c.options, report)
		}
	}
}

func TestOutputsThatShareAPlacePairInOrder(t *testing.T) {
	start := strings.NewReplacer("%source %result", "%source %result %other", "OpDecorate %result",
		"OpDecorate %other Location 0\nOpDecorate %result",
		"%result = OpVariable", "%other = OpVariable %floatOutput Output\n%result = OpVariable").Replace(fragmentStart)
	m := shader(t, start, "OpStore %result %x; OpStore %other %three")
	if report := Compare(m, m, Options{}); report.Verdict != Same {
		t.Errorf("%+v", report)
	}
}

func TestASamplerInABufferIsSkipped(t *testing.T) {
	start := strings.Replace(computeStart, "%index = ",
		"%sampler = OpTypeSampler\n%pointer = OpTypePointer Uniform %sampler\n%s = OpVariable %pointer Uniform\n%index = ", 1)
	m := shader(t, start, "%y = OpLoad %sampler %s; OpStore %result %x")
	if report := Compare(m, m, Options{}); report.Verdict != Skipped || !strings.Contains(report.Detail, "samplers in buffers") {
		t.Errorf("%+v", report)
	}
}

func TestStepsCountExecutedInstructions(t *testing.T) {
	a := shader(t, computeStart, "%c = OpIEqual %bool %x %x"+when("OpStore %result %x"))
	report := Compare(a, shader(t, computeStart, "OpStore %result %x"), Options{Trials: 1})
	const invocations = 8
	if want := [2]int64{9 * invocations, 6 * invocations}; report.Steps != want {
		t.Errorf("got %v, want %v", report.Steps, want)
	}
}

func TestInterfaces(t *testing.T) {
	for line, detail := range map[string]string{
		"OpDecorate %source Flat":                  "A's interpolation is flat, B's is perspective",
		"OpDecorate %source NoPerspective":         "is linear",
		"OpDecorate %source Centroid":              "at the centroid",
		"OpDecorate %source Sample":                "at each sample",
		"OpDecorate %result Invariant":             "invariant only in A",
		"OpExecutionMode %main EarlyFragmentTests": "early fragment tests",
	} {
		const body = "OpStore %result %x"
		a := shader(t, strings.Replace(fragmentStart, "OpDecorate", line+"\nOpDecorate", 1), body)
		report := Compare(a, shader(t, fragmentStart, body), Options{})
		if report.Verdict != Different || !strings.Contains(report.Detail, detail) {
			t.Errorf("%s: %+v", line, report)
		}
	}
}
