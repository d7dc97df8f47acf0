package opt_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

// calls has a loop whose continue construct calls a function that may kill, and returns in two places.
var calls = shader{
	notes:   `OpName %step "step"`,
	globals: "%signature = OpTypeFunction %int %int\n%minus = OpConstant %int -8",
	main: `INPUTS
OpBranch %loop
%loop = OpLabel
%i = OpPhi %int %n %entry %next %latch
%goesOn = OpSLessThan %bool %i %i3
OpLoopMerge %done %latch None
OpBranchConditional %goesOn %latch %done
%latch = OpLabel
%next = OpFunctionCall %int %step %i
OpBranch %loop
%done = OpLabel
%count = OpConvertSToF %float %i
%result = OpVectorTimesScalar %v4 %c %count`,
	functions: `%step = OpFunction %int DontInline %signature
%x = OpFunctionParameter %int
%start = OpLabel
%lost = OpSLessThan %bool %x %minus
OpSelectionMerge %alive None
OpBranchConditional %lost %kill %alive
%kill = OpLabel
OpKill
%alive = OpLabel
%small = OpSLessThan %bool %x %i1
OpSelectionMerge %large None
OpBranchConditional %small %early %large
%early = OpLabel
%sum = OpIAdd %int %x %i1
OpReturnValue %sum
%large = OpLabel
%product = OpIMul %int %x %i2
OpReturnValue %product
OpFunctionEnd`,
}.source()

func TestFunctionShapes(t *testing.T) {
	const wrapper = `OpFunction .*\s+%\w+ = OpLabel\s+OpKill\s+OpFunctionEnd`
	run(t, calls, "--wrap-opkill", "--wrap-opkill").has(1, "OpKill").has(1, wrapper).has(3, "OpFunctionEnd").behavesAsBefore()
	run(t, calls, "-O0").has(2, "OpReturnValue")
	run(t, calls, "--merge-return").has(1, "OpReturnValue").behavesAsBefore()
	run(t, calls, "--strength-reduction").has(0, "OpIMul").has(1, "OpShiftLeftLogical").behavesAsBefore()
	run(t, calls, "--inline-entry-points-exhaustive").has(1, "OpFunctionCall")
	run(t, calls, "--remove-dont-inline", "--inline-entry-points-exhaustive").has(0, "OpFunctionCall").behavesAsBefore()
}

func TestMaximalReconvergence(t *testing.T) {
	const mode = "MaximallyReconvergesKHR|SPV_KHR_maximal_reconvergence"
	added := run(t, buffers, "--modify-maximal-reconvergence=add", "--modify-maximal-reconvergence=add").has(2, mode)
	run(t, added.code, "--modify-maximal-reconvergence=remove").has(0, mode)
	refuses(t, buffers, "add or remove", "--modify-maximal-reconvergence=on")
}

func TestPrecision(t *testing.T) {
	relaxed := run(t, specialized, "--relax-float-ops").has(5, "RelaxedPrecision").behavesAsBefore() // two loads, a phi, a sum and a product
	run(t, relaxed.code, "--convert-relaxed-to-half").
		has(1, "OpCapability Float16").has(0, "RelaxedPrecision").has(3, "(OpFAdd|OpFMul|OpPhi) %v4half")
	run(t, specialized, "--convert-relaxed-to-half").has(0, "Float16|OpFConvert")

	square := func(notes, main string) []byte {
		return shader{head: "OpCapability Float16", notes: notes, globals: "%f16 = OpTypeFloat 16\n%h4 = OpTypeVector %f16 4", main: "INPUTS\n" + main}.source()
	}
	marked := square("OpDecorate %x RelaxedPrecision\nOpDecorate %y RelaxedPrecision",
		"%x = OpFMul %v4 %c %c\n%y = OpFAdd %v4 %x %c\n%result = OpFSub %v4 %y %c")
	byHand := square("", "%h = OpFConvert %h4 %c\n%x = OpFMul %h4 %h %h\n%y = OpFAdd %h4 %x %h\n%wide = OpFConvert %v4 %y\n%result = OpFSub %v4 %wide %c")
	run(t, marked, "--convert-relaxed-to-half", "--exact").has(2, "OpFConvert").behavesLike(byHand)
}

// annotated has one of everything that the stripping and trimming passes remove.
var annotated = shader{
	head: `OpCapability Float64
OpCapability Int16
OpCapability DerivativeControl
OpCapability DerivativeControl
OpCapability Geometry
OpCapability StorageInputOutput16
OpExtension "SPV_KHR_16bit_storage"
OpExtension "SPV_GOOGLE_hlsl_functionality1"
OpExtension "SPV_KHR_non_semantic_info"
%printf = OpExtInstImport "NonSemantic.DebugPrintf"`,
	notes: `%format = OpString "%v4f"
OpSource HLSL 600
OpName %color "color"
OpDecorateString %color UserSemantic "COLOR"
OpDecorate %group RelaxedPrecision
%group = OpDecorationGroup
OpGroupDecorate %group %result`,
	globals: "%again = OpConstant %float 0.5\n%short = OpTypeInt 16 1",
	main: `INPUTS
%printed = OpExtInst %void %printf 1 %format %c
%narrow = OpSConvert %short %n
%slope = OpDPdxFine %v4 %c
%scaled = OpVectorTimesScalar %v4 %slope %half
%result = OpVectorTimesScalar %v4 %scaled %again`,
}.source()

func TestStripping(t *testing.T) {
	const debug, nonSemantic = "OpName|OpSource", "NonSemantic|non_semantic|UserSemantic|hlsl_functionality1|OpString"
	run(t, annotated, "--strip-debug").has(0, debug).has(1, "UserSemantic")
	run(t, annotated, "--strip-nonsemantic").has(0, nonSemantic).has(2, debug)
	run(t, annotated, "--strip-reflect").has(0, nonSemantic)
	run(t, testenv.Read(t, "../testdata/valid/debug.spvasm"), "--strip-nonsemantic").has(0, "NonSemantic")
	run(t, annotated, "--unify-const").has(1, "OpConstant %float 0.5")
	run(t, annotated, "--flatten-decorations").has(0, "Group").has(1, "RelaxedPrecision")
	run(t, annotated, "--remove-duplicates").has(1, "DerivativeControl")
}

func TestTrimCapabilities(t *testing.T) {
	run(t, annotated, "--trim-capabilities").has(0, "Float64|Geometry|InputOutput16|16bit_storage").has(1, "Int16").has(2, "DerivativeControl")
	run(t, annotated, "--trim-capabilities", "-O").has(0, "Int16") // whose last use is dead

	implied := bytes.Replace(buffers, []byte("OpCapability Shader"), []byte("OpCapability Geometry"), 1)
	run(t, implied, "--trim-capabilities").has(1, "OpCapability Geometry")
}

func decode(t *testing.T, code []byte) *spirv.Module {
	t.Helper()
	var m spirv.Module
	if err := m.Decode(code); err != nil {
		t.Fatal(err)
	}
	return &m
}

func TestCompactIDs(t *testing.T) {
	m, next := decode(t, run(t, calls, "--canonicalize-ids", "--compact-ids").behavesAsBefore().code), spirv.ID(1)
	for _, in := range m.Insts {
		if in.Result == next {
			next++
		}
	}
	if next != m.Bound {
		t.Errorf("ids are in order up to %d, and the bound is %d", next, m.Bound)
	}
}

func TestCanonicalizeIDs(t *testing.T) {
	// shared counts the instructions with results that a shader and an edited copy have word for word.
	shared := func(flag string) (count int) {
		edited := bytes.Replace(calls, []byte("%count = "), []byte("%extra = OpConvertSToF %float %i2\n%count = "), 1)
		a, b := decode(t, run(t, calls, flag).code), decode(t, run(t, edited, flag).code)
		for _, in := range a.Insts {
			if other := b.Def(in.Result); other != nil && slices.Equal(a.Words[in.Offset:][:in.Len], b.Words[other.Offset:][:other.Len]) {
				count++
			}
		}
		return count
	}
	if plain, canonical := shared("--compact-ids"), shared("--canonicalize-ids"); canonical <= plain {
		t.Errorf("an edit leaves %d instructions as they were, against %d with compact ids", canonical, plain)
	}
	once := run(t, calls, "--canonicalize-ids").behavesAsBefore()
	if !bytes.Equal(once.code, run(t, once.code, "--canonicalize-ids").code) {
		t.Error("the ids depend on those of the input")
	}
	refuses(t, calls, "id bound", "--canonicalize-ids", "--max-id-bound=500")
}

func TestFixOpExtInstOpcodes(t *testing.T) {
	needless := bytes.Replace(annotated, []byte("= OpExtInst %void"), []byte("= OpExtInstWithForwardRefsKHR %void"), 1)
	run(t, needless, "--skip-validation", "--fix-opextinst-opcodes").has(0, "ForwardRefs").has(1, "OpExtInst ")
}

func TestSPIRVPassesDeclineWGSL(t *testing.T) {
	wgsl := []byte("@fragment fn main() -> @location(0) vec4f { return vec4f(1); }")
	refuses(t, wgsl, "both the input and the output are WGSL", "--relax-float-ops")
	refuses(t, wgsl, "need SPIR-V as the output", "--compact-ids")
	run(t, wgsl, "--relax-float-ops", "--compact-ids").has(1, "OpEntryPoint")
}

func TestValidationOptions(t *testing.T) {
	packed := bytes.Replace(buffers, []byte("2 Offset 32"), []byte("2 Offset 36"), 1)
	refuses(t, packed, "36", "--target-env=vulkan1.0")
	for _, flag := range []string{"--scalar-block-layout", "--skip-block-layout"} {
		if _, err := core.Optimize(packed, parse(t, "--target-env=vulkan1.0", flag)); err != nil {
			t.Error(flag, err)
		}
	}
	unplaced := bytes.Replace(buffers, []byte("OpDecorate %out Location 0"), nil, 1)
	run(t, unplaced, "-O")
	refuses(t, unplaced, "Location", "--target-env=vulkan1.0")
	refuses(t, buffers, "bound", "--max-id-bound=10")
}

// TestFlagsOnCorpus checks that each result is valid, and behaves as its input does where the flags promise that.
func TestFlagsOnCorpus(t *testing.T) {
	for flags, keepsBehaviour := range map[string]bool{
		"--legalize-hlsl": true,
		"--freeze-spec-const --fold-spec-const-op-composite --eliminate-dead-const -O":                                         true,
		"--reduce-load-size=2 --eliminate-dead-members --split-combined-image-sampler --strip-nonsemantic --remove-duplicates": true,
		"--wrap-opkill --merge-return --strength-reduction --relax-float-ops --trim-capabilities --canonicalize-ids":           true,
		"-O --split-combined-image-sampler --resolve-binding-conflicts --remove-unused-interface-variables --compact-ids":      false,
		"-O --relax-float-ops --convert-relaxed-to-half":                                                                       false,
		"--graphics-robust-access":        false,
		"--descriptor-scalar-replacement": false,
	} {
		options := parse(t, strings.Fields(flags)...)
		options.Verify = keepsBehaviour
		for _, path := range testenv.Sample(testenv.Corpus(t, "spirv", ".spv"), 10) {
			out, err := core.Optimize(testenv.Read(t, path), options)
			if err != nil && core.AsError(err).Kind == core.BadInput && strings.Contains(err.Error(), flags+": ") {
				continue // the pass says why it cannot work on this shader
			}
			if err == nil {
				err = core.Validate(out.Code, core.Options{})
			}
			if err != nil {
				t.Errorf("%s %s: %v", flags, path, err)
			}
		}
	}
}
