package reduce_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/internal/testkit/predicate"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
	"github.com/shaderopt/shaderopt/spirv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// reduce returns the result and every candidate, none of which may come twice.
func reduce(t *testing.T, input []byte, options core.Options, interesting func([]byte) bool) (result []byte, candidates [][]byte) {
	t.Helper()
	seen := map[string]bool{}
	result, err := core.Reduce(input, options, func(candidate []byte) (bool, error) {
		if seen[string(candidate)] {
			t.Error("a candidate came twice")
		}
		seen[string(candidate)] = true
		candidates = append(candidates, candidate)
		return interesting(candidate), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if !interesting(result) {
		t.Error("the result is not interesting")
	}
	return result, candidates
}

// erratic accepts about one in four of the candidates that keep much of the input. That takes a search through all its steps.
func erratic(input []byte) func([]byte) bool {
	return func(candidate []byte) bool {
		return bytes.Equal(candidate, input) || len(candidate) > len(input)/3 && sha256.Sum256(candidate)[0] < 64
	}
}

func contains(words ...string) func([]byte) bool {
	return func(candidate []byte) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(candidate, []byte(word)) })
	}
}

func spirvVal(t *testing.T, shaders [][]byte) {
	t.Helper()
	tool, folder := testenv.Tool(t, "spirv-val"), t.TempDir()
	for i, shader := range shaders {
		must(0, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".spv")), shader, 0o600))
	}
	if message, err := exec.Command(tool, folder).CombinedOutput(); err != nil {
		t.Errorf("%.2000s", message)
	}
	t.Log(len(shaders), "modules checked")
}

func TestKernels(t *testing.T) {
	// For scale, spirv-reduce needs about 90 tests for an opcode.
	limits := map[predicate.Kind]struct{ bytes, tests int }{predicate.Opcode: {400, 60}, predicate.NestedLoop: {400, 60},
		predicate.Dependence: {1200, 250}}
	var all [][]byte
	for _, path := range testenv.Corpus(t, "spirv/kernels", ".spv") {
		input := testenv.Read(t, path)
		for _, p := range predicate.For(input) {
			result, candidates := reduce(t, input, core.Options{}, p.Holds)
			if limit := limits[p.Kind]; len(result) > limit.bytes || len(candidates) > limit.tests {
				t.Errorf("%s, %s: %d bytes after %d tests", path, p.Kind, len(result), len(candidates))
			}
			all = append(all, candidates...)
		}
	}
	spirvVal(t, all)
}

func TestEverySPIRVCandidateIsValid(t *testing.T) {
	var all [][]byte
	paths := slices.Concat(testenv.Corpus(t, "spirv/suites", ".spv"), testenv.Corpus(t, "spirv/traps", ".spv"))
	for _, path := range testenv.Sample(paths, 40) {
		if input := testenv.Read(t, path); len(input) < 6<<10 && core.Validate(input, core.Options{}) == nil {
			t.Run(filepath.Base(path), func(t *testing.T) {
				_, candidates := reduce(t, input, core.Options{}, erratic(input))
				all = append(all, testenv.Sample(candidates, 3)...)
			})
		}
	}
	spirvVal(t, all)
}

func TestChromiumAcceptsWGSLCandidates(t *testing.T) {
	const wanted = 1000
	shaders := wgsldiff.Shaders{}
	for seed := uint64(0); len(shaders) < wanted; seed++ {
		input := []byte(wgslgen.Shader(seed))
		_, candidates := reduce(t, input, core.Options{}, erratic(input))
		for i := 0; i < len(candidates); i += 1 + len(candidates)/100 {
			shaders[fmt.Sprintf("%d-%d.wgsl", seed, i)] = string(candidates[i])
		}
	}
	for name, message := range wgsldiff.Rejected(t, shaders) {
		t.Errorf("%s: %s\n%s", name, message, shaders[name])
	}
	t.Log(len(shaders), "candidates checked")
}

func TestWGSLOfEveryKindShrinks(t *testing.T) {
	for _, path := range testenv.Sample(testenv.Corpus(t, "wgsl", ".wgsl"), 20) {
		if input := testenv.Read(t, path); len(input) < 6<<10 && core.Validate(input, core.Options{}) == nil {
			t.Run(filepath.Base(path), func(t *testing.T) {
				reduce(t, input, core.Options{}, erratic(input))
				if result, _ := reduce(t, input, core.Options{}, contains()); len(result) > 100 {
					t.Errorf("with nothing to keep, this is left:\n%s", result)
				}
			})
		}
	}
}

func TestWGSLKeepsItsSpelling(t *testing.T) {
	const source = `
struct Light { colour: vec3f, power: f32 }
@group(0) @binding(0) var<storage> lights: array<Light>;

// The sum of some lights.
fn sum(count: u32, scale: f32) -> f32 {
    var total = 0.0;
    for (var i = 0u; i < count; i++) {
        switch i {
            case 0u: { continue; }
            default: { if scale > 1 { break; } else { total += fract(lights[i].power * 0x1.8p1); } }
        }
    }
    return total;
}

@fragment fn main(@location(0) x: f32) -> @location(0) vec4f { return vec4f(sum(8, x)); }`
	result, _ := reduce(t, []byte(source), core.Options{}, contains("fract(", "0x1.8p1"))
	if got, want := strings.Join(strings.Fields(string(result)), " "), "fn sum() { _ = fract(0x1.8p1); }"; got != want {
		t.Errorf("got\n%s\nwant %s", result, want)
	}
}

func TestParallelTestsGiveTheSameResult(t *testing.T) {
	for _, input := range [][]byte{generate.Shader(1, generate.Options{}), []byte(wgslgen.Shader(1))} {
		interesting := erratic(input)
		want, _ := reduce(t, input, core.Options{}, interesting)
		r, seen := must(core.NewReducer(input, core.Options{})), map[string]bool{}
		for candidates := must(r.Next(5)); len(candidates) > 0; candidates = must(r.Next(5)) {
			var verdicts []bool
			for _, candidate := range candidates {
				verdicts = append(verdicts, interesting(candidate))
				if seen[string(candidate)] {
					t.Fatal("a candidate came twice")
				}
				seen[string(candidate)] = true
			}
			must(0, r.Report(verdicts...))
		}
		if !bytes.Equal(r.Best(), want) {
			t.Errorf("%d bytes with five at once, and %d with one", len(r.Best()), len(want))
		}
	}
}

// Each loop here has a way to hang: by losing its step, its test, or the check before it.
const loops = `
@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
@compute @workgroup_size(1) fn main() {
  var i = 0u;
  loop { if i >= 5u { break; } out[i] += 1u; i += 1u; }
  var n = out[5] & 15u;
  if n > 0u {
    while n != 1u { n = select(n / 2u, 3u * n + 1u, (n & 1u) == 1u); out[6] += 1u; }
  }
}`

func TestNoCandidateHangs(t *testing.T) {
	hangs := func(candidate []byte) bool {
		comparison, err := core.Verify(candidate, candidate, core.Options{})
		return err == nil && strings.Contains(comparison.Detail, "A does not end")
	}
	binary := must(core.Optimize([]byte(loops), core.Options{Level: core.LevelNone, To: core.SPIRV})).Code
	for _, input := range [][]byte{[]byte(loops), binary} {
		onlyInput := func(candidate []byte) bool { return bytes.Equal(candidate, input) }
		for _, interesting := range []func([]byte) bool{onlyInput, erratic(input)} {
			if _, candidates := reduce(t, input, core.Options{}, interesting); slices.ContainsFunc(candidates, hangs) {
				t.Errorf("a candidate hangs:\n%s", candidates[slices.IndexFunc(candidates, hangs)])
			}
		}
		if _, candidates := reduce(t, input, core.Options{AllowNontermination: true}, onlyInput); !slices.ContainsFunc(candidates, hangs) {
			t.Error("no candidate hangs, even when allowed to")
		}
	}
}

// wrongPass is -O followed by a mistake: it takes x - y for x + y.
func wrongPass(shader []byte) []byte {
	var m spirv.Module
	must(0, m.Decode(must(core.Optimize(shader, core.Options{})).Code))
	for _, in := range m.Insts {
		if in.Op == spirv.OpFSub {
			m.Words[in.Offset] = uint32(in.Len)<<16 | uint32(spirv.OpFAdd)
		}
	}
	return spirv.AppendBytes(nil, m.Words, false)
}

func TestAWrongPassIsCornered(t *testing.T) {
	input := must(core.Assemble(testenv.Read(t, "../../examples/shaders/raymarch.spvasm"), core.Options{}))
	result, candidates := reduce(t, input, core.Options{}, func(candidate []byte) bool {
		return must(core.Verify(candidate, wrongPass(candidate), core.Options{})).Verdict == core.Different
	})
	var m spirv.Module
	must(0, m.Decode(result))
	code := len(m.Insts) - slices.IndexFunc(m.Insts, func(in spirv.Inst) bool { return in.Op == spirv.OpFunction })
	t.Log(code, "instructions after", len(candidates), "tests")
	if code >= 40 {
		t.Errorf("%s", must(core.Disassemble(result, core.Options{})))
	}
}

func TestWhatTheIRWouldEraseSurvives(t *testing.T) {
	input := string(testenv.Read(t, "../../examples/shaders/raymarch.spvasm"))
	input = strings.Replace(input, "OpReturn\n", "OpNop\nOpReturn\n", 1)
	if result, _ := reduce(t, []byte(input), core.Options{}, contains("OpNop")); bytes.Count(result, []byte("Op")) > 12 {
		t.Errorf("%s", result)
	}
}

func TestLoopToSelection(t *testing.T) {
	var results [][]byte
	for _, path := range testenv.Sample(testenv.Corpus(t, "spirv", ".spv"), 4) {
		for _, passes := range [][]string{{"loop-to-selection"}, {"O", "loop-to-selection"}} {
			input := testenv.Read(t, path)
			if loops, _ := core.Loops(input, core.Options{}); len(loops) == 0 {
				continue
			}
			result, err := core.Optimize(input, core.Options{Passes: passes, ValidateAfterAll: true})
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			results = append(results, result.Code)
			if len(must(core.Loops(result.Code, core.Options{}))) > 0 {
				t.Errorf("%s still has a loop", path)
			}
		}
	}
	spirvVal(t, results)
}

func TestLoopToSelectionRunsTheBodyOnce(t *testing.T) {
	const frame = "@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>; @compute @workgroup_size(1) fn main() { %s }"
	before := fmt.Sprintf(frame,
		"for (var i = out[0]; i < 9; i++) { loop { if out[1] > 3 { break; } out[2] += i; } if i == 2 { continue; } out[3]++; }")
	after := fmt.Sprintf(frame, "let i = out[0]; if i < 9 { if out[1] <= 3 { out[2] += i; } if i != 2 { out[3]++; } }")
	for _, to := range []core.Language{core.SPIRV, core.WGSL} {
		got := must(core.Optimize([]byte(before), core.Options{Passes: []string{"loop-to-selection"}, To: to}))
		if comparison := must(core.Verify([]byte(after), got.Code, core.Options{})); comparison.Verdict != core.Same {
			t.Errorf("%s: %+v", to, comparison)
		}
	}
}
