package opt_test

import (
	"strings"
	"testing"
)

const (
	textures = `%a = OpVariable %pImage UniformConstant
%b = OpVariable %pImage UniformConstant
%layers = OpVariable %pImages UniformConstant
%filter = OpVariable %pSampler UniformConstant
%material = OpTypeStruct %image %v4
%fMaterial = OpTypePointer Function %material
%fImages = OpTypePointer Function %images
`
	// sampleChosen ends a main that has loaded %chosen.
	sampleChosen = `
%state = OpLoad %sampler %filter
%pair = OpSampledImage %combined %chosen %state
%result = OpImageSampleImplicitLod %v4 %pair %uv`

	structuredBuffer = `%list = OpTypeRuntimeArray %item
%block = OpTypeStruct %list
%uBlock = OpTypePointer Uniform %block
%uItem = OpTypePointer Uniform %item
%buffer = OpVariable %uBlock Uniform
`
)

var (
	textureNotes = bind("a", 0) + bind("b", 1) + bind("layers", 2) + bind("filter", 3)
	bufferNotes  = bind("buffer", 0) + `OpMemberDecorate %item 0 Offset 0
OpDecorate %list ArrayStride 16
OpMemberDecorate %block 0 Offset 0
OpDecorate %block BufferBlock`
)

// illegal holds the patterns that HLSL compilers emit, each with a legal main that means the same.
var illegal = map[string]struct {
	shader
	legalMain string
}{
	"a handle in a structure that a branch and a loop change": {shader{
		notes: textureNotes, globals: textures,
		main: `%local = OpVariable %fMaterial Function
INPUTS
%first = OpLoad %image %a
%filled = OpCompositeConstruct %material %first %c
OpStore %local %filled
OpBranch %loop
%loop = OpLabel
%i = OpPhi %int %i0 %entry %next %body
%goesOn = OpSLessThan %bool %i %n
OpLoopMerge %done %body None
OpBranchConditional %goesOn %body %done
%body = OpLabel
%old = OpLoad %material %local
%new = OpCompositeInsert %material %c %old 1
OpStore %local %new
%next = OpIAdd %int %i %i1
OpBranch %loop
%done = OpLabel
%final = OpLoad %material %local
%chosen = OpCompositeExtract %image %final 0` + sampleChosen,
	}, "%chosen = OpLoad %image %a" + sampleChosen},

	"a structure with a handle, from a function with two returns": {shader{
		notes: textureNotes, globals: textures + "%signature = OpTypeFunction %material %bool %v4",
		main: `INPUTS
%made = OpFunctionCall %material %make %positive %c
%chosen = OpCompositeExtract %image %made 0` + sampleChosen,
		functions: `%make = OpFunction %material None %signature
%test = OpFunctionParameter %bool
%tint = OpFunctionParameter %v4
%start = OpLabel
OpSelectionMerge %rest None
OpBranchConditional %test %early %rest
%early = OpLabel
%x = OpLoad %image %b
%doubled = OpFAdd %v4 %tint %tint
%one = OpCompositeConstruct %material %x %doubled
OpReturnValue %one
%rest = OpLabel
%y = OpLoad %image %b
%other = OpCompositeConstruct %material %y %tint
OpReturnValue %other
OpFunctionEnd`,
	}, "%chosen = OpLoad %image %b" + sampleChosen},

	"a static handle, set by a call under a constant test": {shader{
		notes: textureNotes, globals: textures + `%sImage = OpTypePointer Private %image
%static = OpVariable %sImage Private
%true = OpConstantTrue %bool
%signature = OpTypeFunction %void %bool`,
		main: `%nothing = OpFunctionCall %void %choose %true
%chosen = OpLoad %image %static` + sampleChosen,
		functions: `%choose = OpFunction %void None %signature
%test = OpFunctionParameter %bool
%start = OpLabel
%x = OpLoad %image %a
%y = OpLoad %image %b
%picked = OpSelect %image %test %y %x
OpStore %static %picked
OpReturn
OpFunctionEnd`,
	}, "%chosen = OpLoad %image %b" + sampleChosen},

	"a local array of handles that a loop fills": {shader{
		notes: textureNotes, globals: textures,
		main: `%local = OpVariable %fImages Function
OpBranch %loop
%loop = OpLabel
%i = OpPhi %int %i0 %entry %next %body
%goesOn = OpSLessThan %bool %i %i3
OpLoopMerge %done %body None
OpBranchConditional %goesOn %body %done
%body = OpLabel
%from = OpAccessChain %pImage %layers %i
%layer = OpLoad %image %from
%to = OpAccessChain %fImage %local %i
OpStore %to %layer
%next = OpIAdd %int %i %i1
OpBranch %loop
%done = OpLabel
%pointer = OpAccessChain %fImage %local %i1
%chosen = OpLoad %image %pointer` + sampleChosen,
	}, "%pointer = OpAccessChain %pImage %layers %i1\n%chosen = OpLoad %image %pointer" + sampleChosen},

	"a copy of an array of handles, passed on and indexed at run time": {shader{
		notes: textureNotes, globals: textures + "%signature = OpTypeFunction %image %fImages %int",
		main: `%local = OpVariable %fImages Function
%argument = OpVariable %fImages Function
INPUTS
%all = OpLoad %images %layers
OpStore %local %all
%again = OpLoad %images %local
OpStore %argument %again
%index = OpBitwiseAnd %int %n %i1
%chosen = OpFunctionCall %image %pick %argument %index` + sampleChosen,
		functions: `%pick = OpFunction %image None %signature
%list = OpFunctionParameter %fImages
%at = OpFunctionParameter %int
%start = OpLabel
%cell = OpAccessChain %fImage %list %at
%element = OpLoad %image %cell
OpReturnValue %element
OpFunctionEnd`,
	}, "INPUTS\n%index = OpBitwiseAnd %int %n %i1\n%pointer = OpAccessChain %pImage %layers %index\n%chosen = OpLoad %image %pointer" + sampleChosen},

	"a buffer's pointer, copied through a structure and a call": {shader{
		notes: bufferNotes, globals: "%item = OpTypeStruct %v4\n" + structuredBuffer + `%holder = OpTypeStruct %uBlock
%fHolder = OpTypePointer Function %holder
%alias = OpTypePointer Function %uBlock
%signature = OpTypeFunction %v4 %alias`,
		main: `%local = OpVariable %fHolder Function
%argument = OpVariable %alias Function
%field = OpAccessChain %alias %local %i0
OpStore %field %buffer
%copy = OpLoad %uBlock %field
OpStore %argument %copy
%result = OpFunctionCall %v4 %read %argument`,
		functions: `%read = OpFunction %v4 None %signature
%source = OpFunctionParameter %alias
%start = OpLabel
%target = OpLoad %uBlock %source
%cell = OpAccessChain %uV4 %target %i0 %i2 %i0
%value = OpLoad %v4 %cell
OpReturnValue %value
OpFunctionEnd`,
	}, "%pointer = OpAccessChain %uV4 %buffer %i0 %i2 %i0\n%result = OpLoad %v4 %pointer"},

	"a buffer's element, passed as a local of another layout": {shader{
		notes: bufferNotes, globals: "%item = OpTypeStruct %v4\n" + structuredBuffer + `%plain = OpTypeStruct %v4
%fPlain = OpTypePointer Function %plain
%signature = OpTypeFunction %v4 %fPlain`,
		main: `%element = OpAccessChain %uItem %buffer %i0 %i2
%result = OpFunctionCall %v4 %double %element`,
		functions: `%double = OpFunction %v4 DontInline %signature
%this = OpFunctionParameter %fPlain
%start = OpLabel
%whole = OpLoad %plain %this
%old = OpCompositeExtract %v4 %whole 0
%twice = OpFAdd %v4 %old %old
%new = OpCompositeConstruct %plain %twice
OpStore %this %new
%field = OpAccessChain %fV4 %this %i0
%value = OpLoad %v4 %field
OpReturnValue %value
OpFunctionEnd`,
	}, "%pointer = OpAccessChain %uV4 %buffer %i0 %i2 %i0\n%x = OpLoad %v4 %pointer\n%result = OpFAdd %v4 %x %x\nOpStore %pointer %result"},

	"an interpolant passed by value": {shader{
		head: "OpCapability InterpolationFunction",
		main: `%local = OpVariable %fV4 Function
INPUTS
OpStore %local %c
%value = OpLoad %v4 %local
%result = OpExtInst %v4 %glsl InterpolateAtOffset %value %uv`,
	}, "%result = OpExtInst %v4 %glsl InterpolateAtOffset %color %uv"},

	"an array of arrays of handles": {shader{
		notes: bind("grid", 0) + bind("filter", 1), globals: `%rows = OpTypeArray %images %i2
%pRows = OpTypePointer UniformConstant %rows
%grid = OpVariable %pRows UniformConstant
%filter = OpVariable %pSampler UniformConstant`,
		main: `%row = OpAccessChain %pImages %grid %i1
%pointer = OpAccessChain %pImage %row %i2
%chosen = OpLoad %image %pointer` + sampleChosen,
	}, ""},
}

func TestLegalizeHLSL(t *testing.T) {
	for name, c := range illegal {
		t.Run(name, func(t *testing.T) {
			r := run(t, c.source(), "--legalize-hlsl", "--before-hlsl-legalization")
			r.has(0, "OpFunctionCall|OpVariable .* (Function|Private)")
			if c.legalMain == "" {
				r.has(1, "OpTypeArray").has(1, "OpAccessChain .* %int_5")
			} else {
				r.behavesLike(shader{head: c.head, notes: c.notes, globals: c.globals, main: c.legalMain}.source())
			}
			before := assemble(t, c.source())
			if spirvVal(t, before, "--target-env", "vulkan1.0") == "" {
				t.Error("spirv-val accepts the input")
			}
			if complaint := spirvVal(t, r.code, "--target-env", "vulkan1.0"); complaint != "" {
				t.Error(complaint, r.text)
			}
		})
	}
}

func TestLegalizeRefusesAChoiceOfHandles(t *testing.T) {
	choice := shader{notes: textureNotes, globals: textures, main: `%local = OpVariable %fImage Function
INPUTS
%x = OpLoad %image %a
OpStore %local %x
OpSelectionMerge %join None
OpBranchConditional %positive %then %join
%then = OpLabel
%y = OpLoad %image %b
OpStore %local %y
OpBranch %join
%join = OpLabel
%chosen = OpLoad %image %local` + sampleChosen}
	refuses(t, choice.source(), "by a branch at run time", "--legalize-hlsl")
}

func TestLegalizingPassesAlone(t *testing.T) {
	wrongClass := shader{notes: bufferNotes, globals: "%item = OpTypeStruct %v4\n" + structuredBuffer,
		main: "%pointer = OpAccessChain %fV4 %buffer %i0 %i2 %i0\n%result = OpLoad %v4 %pointer"}
	run(t, wrongClass.source(), "--skip-validation", "--fix-storage-class").has(1, "OpAccessChain %_ptr_Uniform")
	run(t, illegal["an array of arrays of handles"].source(), "--legalize-multidim-array").has(1, "OpTypeArray .* %uint_6")
	run(t, illegal["an interpolant passed by value"].source(), "--before-hlsl-legalization", "--ssa-rewrite", "--interp-fixup").has(1, "InterpolateAtOffset")

	interlocked := shader{
		head:  "OpCapability FragmentShaderPixelInterlockEXT\nOpExtension \"SPV_EXT_fragment_shader_interlock\"",
		modes: "OpExecutionMode %main PixelInterlockOrderedEXT",
		main: `INPUTS
OpSelectionMerge %join None
OpBranchConditional %positive %then %join
%then = OpLabel
%first = OpFunctionCall %void %critical
OpReturn
%join = OpLabel
%second = OpFunctionCall %void %critical
%result = OpCopyObject %v4 %c`,
		functions: "%critical = OpFunction %void None %procedure\n%start = OpLabel\nOpBeginInvocationInterlockEXT\nOpEndInvocationInterlockEXT\nOpReturn\nOpFunctionEnd",
	}
	run(t, interlocked.source(), "--dedupe-interlock-invocation").
		has(1, "OpBeginInvocation").has(1, `OpBeginInvocationInterlockEXT\s+OpSelectionMerge`).
		has(2, "OpEndInvocation").has(2, `OpFunctionCall .*\s+OpEndInvocation`)
}

func TestSpreadVolatileSemantics(t *testing.T) {
	const rays = `OpCapability RayTracingKHR
OpCapability GroupNonUniform
OpExtension "SPV_KHR_ray_tracing"
OpMemoryModel Logical GLSL450
OpEntryPoint RayGenerationKHR %main "main" %lane
OpDecorate %lane BuiltIn SubgroupLocalInvocationId
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%uint = OpTypeInt 32 0
%input = OpTypePointer Input %uint
%lane = OpVariable %input Input
%main = OpFunction %void None %procedure
%entry = OpLabel
%value = OpLoad %uint %lane
OpReturn
OpFunctionEnd`
	const flag = "--spread-volatile-semantics"
	vulkan := "OpCapability VulkanMemoryModel\n" + strings.Replace(rays, "GLSL450", "Vulkan", 1)
	run(t, []byte(rays), flag, flag).has(1, "Volatile").has(1, "OpDecorate .* Volatile")
	run(t, []byte(vulkan), flag).has(1, "Volatile").has(1, "OpLoad .* Volatile")
	run(t, []byte(strings.Replace(rays, "RayGeneration", "AnyHit", 1)), flag).has(0, "Volatile")
}
