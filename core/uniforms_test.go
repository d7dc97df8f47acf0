package core_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
)

// checkedOptions adds to some flags the checks after every pass, and the comparison of the result with the input.
func checkedOptions(t *testing.T, flags string) core.Options {
	t.Helper()
	options, err := core.ParseFlags(strings.Fields(flags + " --verify --validate-after-all"))
	if err != nil {
		t.Fatal(err)
	}
	return options
}

// specialized optimizes a shader, and fails unless the result is valid, verified and written at the first try.
func specialized(t *testing.T, shader []byte, flags string) core.Result {
	t.Helper()
	result, err := core.Optimize(shader, checkedOptions(t, flags))
	if err != nil || len(result.Warnings) > 0 {
		t.Fatalf("%s: %v %v", flags, err, result.Warnings)
	}
	return result
}

const layoutsWGSL = `enable f16;
struct Inner { a: f16, @align(32) b: vec3f, c: f32 }
struct Params {
  small: vec3h, @size(24) sized: u32, inner: Inner, m: mat3x3f, narrow: mat2x2f, rows: array<vec4i, 3>, inners: array<Inner, 2>
}
@group(1) @binding(2) var<uniform> params: Params;
@group(0) @binding(0) var<storage, read_write> results: array<f32>;
fn through(p: ptr<uniform, Params>) -> f32 { return f32(p.PATH); }
@compute @workgroup_size(1) fn main() {
  let whole = params;
  results[0] = f32(params.PATH) + f32(whole.PATH) + through(&params);
}`

func TestPinsFollowWGSLsLayout(t *testing.T) {
	for path, offset := range map[string]int{
		"small.z": 4, "sized": 8, "inner.a": 32, "inner.b.y": 68, "inner.c": 76, "m[2][1]": 132, "narrow[1].y": 156,
		"rows[2].w": 204, "inners[1].c": 332,
	} {
		source := []byte(strings.ReplaceAll(layoutsWGSL, "PATH", path))
		for _, name := range []string{"params." + path, fmt.Sprint("@1.2+", offset)} {
			code := string(specialized(t, source, "--set "+name+"=5").Code)
			if !strings.Contains(code, "results[0] = 15.0;") || !strings.Contains(code, "_ = params;") {
				t.Errorf("%s:\n%s", name, code)
			}
			for _, flags := range []string{"--set " + name + "=5 --to spv", "--expect " + name + "=5 --to spv", "--expect " + name + "=5 --minify"} {
				specialized(t, source, flags)
			}
		}
	}
}

func TestPinsFollowSPIRVsLayout(t *testing.T) {
	shader := glsl.Saved(t, "testdata/uniforms/layouts.comp")
	stripped := specialized(t, shader, "-O0 --strip-debug --scalar-block-layout").Code
	named := "params.small=1 params.wide=2 params.rows[1].z=3 Params.columns=0,0,0,0,0,4 params.steps[2]=5 " +
		"params.lights[1]=0,0,6,0 params.enabled=true tiny=7 Packed.tight[1].b=8 many[1].count=9 push.size=0,-10"
	addressed := "@1.2+0=1 @1.2+8=2 @1.2+52=3 @1.2+88=4 @1.2+128=5 @1.2+192=0,6,0 @1.2+208=1 @0.1+0=7 @0.1+24=8 @0.3[1]+0=9 @push+20=-10"
	for values, input := range map[string][]byte{named: shader, addressed: stripped} {
		flags := func(flag string) string {
			return "--scalar-block-layout --to spvasm " + flag + strings.Join(strings.Fields(values), " "+flag)
		}
		text := string(specialized(t, input, flags("--set=")).Code)
		if !strings.Contains(text, "%float 15\n") || !strings.Contains(text, "%float 21\n") {
			t.Errorf("%s:\n%s", values, text)
		}
		if strings.Count(text, "OpVariable") != 5 {
			t.Errorf("a binding is gone:\n%s", text)
		}
		specialized(t, input, flags("--expect="))
	}
}

func TestEachEntryPointOfSPIRVStillUsesWhatIsPinned(t *testing.T) {
	const source = `
@group(0) @binding(0) var<uniform> a: u32;
var<immediate> b: u32;
@group(0) @binding(1) var<storage, read_write> result: u32;
@compute @workgroup_size(1) fn first() { result = a; }
@compute @workgroup_size(1) fn second() { result = b; }`
	shader := specialized(t, []byte(source), "--to spv").Code
	for _, to := range []string{"--to spv", "--to wgsl"} {
		var layouts [2]string
		for i, flags := range []string{to, to + " --set a=1 --set b=2"} {
			reflection, err := core.Reflect(specialized(t, shader, flags).Code, core.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, entry := range reflection.EntryPoints {
				for _, index := range entry.Bindings {
					layouts[i] += fmt.Sprintln(entry.Name, reflection.Bindings[index].Binding)
				}
			}
		}
		if layouts[0] != layouts[1] {
			t.Errorf("%s: %q", to, layouts)
		}
	}
}

const kernelWGSL = `
struct Params { time: f32, radius: i32, size: vec2u, weights: array<vec4f, 4>, packed: vec4f, flag: u32, shift: u32, gain: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
var<workgroup> tile: array<f32, 64>;
var<private> sum: f32;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32) {
  tile[id] = f32(id);
  workgroupBarrier();
  if id > 60 { return; }
  for (var i = 0; i < min(params.radius, 4); i++) { sum += tile[(id + u32(i)) % params.size.x % 64] * params.weights[i].y; }
  if params.flag != 0 { sum += f32(id << params.shift) + clamp(sum, params.packed.x, 1.0); }
  if params.packed.w > 0 { sum = tile[params.size.y % 64]; }
  results[id] = sum + params.time;
  results[64 + id] = bitcast<f32>((bitcast<u32>(params.gain) >> 16) | 0x3f000000);
}
@compute @workgroup_size(1) fn other() { results[0] = 1; }`

func TestSpecializedWGSLRunsInTheBrowser(t *testing.T) {
	before, after := wgsldiff.Shaders{}, wgsldiff.Shaders{}
	pinned := wgsldiff.Shaders{}
	for i, values := range []string{
		"params.radius=3 params.size=5,70 params.weights[1].y=0.5 params.flag=1",
		"params.size=0,0 params.shift=40 params.packed=2,0,0,0 params.flag=1", // each would be an error in a constant expression
		"params.gain=0", "params.gain=-0.0", "params.gain=nan", "params.gain=0x00000001", "params.gain=-inf",
	} {
		for j, level := range []string{"-O", "-O0", "--minify"} {
			name := fmt.Sprint(i, "-", j, ".wgsl")
			flags := func(flag string) string { return level + " " + flag + strings.Join(strings.Fields(values), " "+flag) }
			pinned[name] = string(specialized(t, []byte(kernelWGSL), flags("--set=")).Code)
			before[name], after[name] = kernelWGSL, string(specialized(t, []byte(kernelWGSL), flags("--expect=")).Code)
		}
	}
	for name, message := range wgsldiff.Rejected(t, pinned) {
		t.Errorf("%s: %s", name, message)
	}
	wgsldiff.Same(t, before, after)
}

func TestExpectingTestsBitsAndLeavesOtherEntryPointsAlone(t *testing.T) {
	code := string(specialized(t, []byte(kernelWGSL), "--expect params.gain=-0.0 --expect params.time=nan").Code)
	if !strings.Contains(code, "if bitcast<u32>(params.gain) == 0x80000000") || strings.Contains(code, "other_") {
		t.Error(code)
	}
}

func TestAnIndexThatUnrollingMakesConstantIsPinned(t *testing.T) {
	code := string(specialized(t, []byte(kernelWGSL), "--set params.radius=2 --set params.weights[0].y=3 --set params.weights[1].y=7").Code)
	if strings.Contains(code, "params.weights") || !strings.Contains(code, "* 7.0") {
		t.Error(code)
	}
}

func TestAPinnedArrayIsNotCopied(t *testing.T) {
	const source = `
struct Params { weights: array<vec4u, 1000>, count: u32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;
fn weigh(p: Params, id: u32) -> u32 { return p.weights[7].x * 11 + p.weights[id].y / p.count; }
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) id: u32) { results[id] = weigh(params, id); }`
	code := string(specialized(t, []byte(source), "--set params.weights[7].x=3 --set params.count=5").Code)
	if !strings.Contains(code, "params.weights[id].y / 5 + 33") {
		t.Error(code)
	}
}

func TestVerifyHonoursPinsAndDoubtsExpectations(t *testing.T) {
	pinned := specialized(t, []byte(kernelWGSL), "--set params.radius=2 --set params.gain=0").Code
	values := map[string]string{"params.radius": "2", "params.gain": "0"}
	// A test with == would let -0 through.
	sloppy := strings.Replace(string(specialized(t, []byte(kernelWGSL), "--expect params.gain=0").Code),
		"bitcast<u32>(params.gain) == 0", "params.gain == 0", 1)
	for i, c := range []struct {
		code    []byte
		options core.Options
		want    core.Verdict
	}{
		{pinned, core.Options{Constants: values}, core.Same},
		{pinned, core.Options{}, core.Different},
		{pinned, core.Options{Expect: values}, core.Different},
		{pinned, core.Options{Constants: map[string]string{"params.radius": "3", "params.gain": "0"}}, core.Different},
		{[]byte(sloppy), core.Options{Expect: map[string]string{"params.gain": "0"}}, core.Different},
	} {
		if got, err := core.Verify([]byte(kernelWGSL), c.code, c.options); err != nil || got.Verdict != c.want {
			t.Errorf("case %d: %v %v", i, got, err)
		}
	}
}

func TestVariablesThatShareABindingArePinnedApart(t *testing.T) {
	const source = `
@group(0) @binding(0) var<uniform> a: u32;
@group(0) @binding(0) var<uniform> b: u32;
@group(0) @binding(1) var<storage, read_write> result: u32;
@compute @workgroup_size(1) fn first() { result = a; }
@compute @workgroup_size(1) fn second() { result = b; }`
	if code := string(specialized(t, []byte(source), "--set a=4").Code); !strings.Contains(code, "result = b;") {
		t.Error(code)
	}
	specialized(t, []byte(source), "--set a=4 --set b=5 --to spv")
	specialized(t, []byte(source), "--set a=4 --entry-point second")
}

func TestWrongUniformsAreErrors(t *testing.T) {
	for flags, want := range map[string]string{
		"--set params.radus=1":                        `params has no .radus; it is a structure with time at +0, radius at +4`,
		"--set param.radius=1":                        `no override or uniform has the name or id "param.radius"`,
		"--expect results[0]=1":                       `no uniform has the name "results[0]"`,
		"--set params.weights[4].x=1":                 "params.weights has no [4]; it is an array of 4",
		"--set params.size.z=1":                       "it is vec2<u32>",
		"--set params.size=1":                         "its count of values is 2, not 1",
		"--set params.size=1,-2":                      `cannot have the value "-2": it is u32`,
		"--set params.radius=1.5":                     "it is i32",
		"--set params.flag=true":                      "it is u32",
		"--set params.gain=1e39":                      "it is f32",
		"--set @0.0+2=1":                              "@0.0 has no +2",
		"--set params.size=1,2 --set params.size.y=3": "params.size.y is given two different values",
	} {
		options, _ := core.ParseFlags(strings.Fields(flags))
		_, err := core.Optimize([]byte(kernelWGSL), options)
		if err == nil || core.AsError(err).Kind != core.BadUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", flags, err)
		}
	}
	missing := specialized(t, []byte(kernelWGSL), "--skip-missing --set width=1 --set params.flag=0 --expect params.no=1").Missing
	if !slices.Equal(missing, []string{"width", "params.no"}) {
		t.Error(missing)
	}
}

func TestAdvice(t *testing.T) {
	costs, err := core.Cost([]byte(kernelWGSL), core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, u := range costs[0].Uniforms {
		got = append(got, fmt.Sprint(u.Name, " ", u.Offset, " ", u.Reasons))
	}
	want := []string{"params.radius 4 [trip count]", "params.size 8 [divisor index]", "params.packed.w 92 [branch]", "params.flag 96 [branch]"}
	if !slices.Equal(got, want) || len(costs[1].Uniforms) > 0 {
		t.Errorf("%q, and %v", got, costs[1].Uniforms)
	}
}

func TestALongLoopDoesNotSeemDearerForBeingKnown(t *testing.T) {
	source := strings.Replace(kernelWGSL, "min(params.radius, 4)", "params.radius", 1)
	options := core.Options{Cost: true, Expect: map[string]string{"params.radius": "1000", "params.size": "8,8"}}
	result, err := core.Optimize([]byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	if c := result.Costs[0]; c.Before.Cycles < 10_000 || c.After.Cycles > c.Before.Cycles/2 {
		t.Errorf("%d cycles before and %d after", c.Before.Cycles, c.After.Cycles)
	}
}

// naga refuses a bitcast from two 16-bit floats to a word.
func TestAnExpectedHalfIsComparedAsAFloat(t *testing.T) {
	code := toWGSL(t, `enable f16;
		@group(0) @binding(0) var<storage, read_write> d: f16;
		@group(0) @binding(1) var<uniform> scale: f16;
		@compute @workgroup_size(1) fn main() { d *= scale; }`, "-O --verify --expect scale=-0")
	if !strings.Contains(code, "bitcast<u32>(f32(scale)) == 0x80000000u") {
		t.Error(code)
	}
}

// The result mentions the buffer with `_ = u`, which must not count as a copy of all of it.
func TestALargePinnedBufferIsVerified(t *testing.T) {
	const source = `struct U { n: u32, a: array<vec4f, 5900> }
		@group(0) @binding(0) var<uniform> u: U;
		@group(0) @binding(1) var<storage, read_write> o: array<u32>;
		@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) { o[i] = u.n; }`
	result, err := optimizeWith(t, []byte(source), "--set=u.n=3 --verify")
	if err != nil || len(result.Warnings) > 0 {
		t.Error(err, result.Warnings)
	}
}
