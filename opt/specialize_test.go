package opt_test

import (
	"testing"
)

// specialized sums its input count+1 times, through an array of that length.
var specialized = shader{
	notes: `OpName %count "count"
OpName %scale "scale"
OpDecorate %count SpecId 7
OpDecorate %scale SpecId 8
OpDecorate %unused SpecId 9`,
	globals: `%count = OpSpecConstant %int 5
%scale = OpSpecConstant %float 2
%unused = OpSpecConstantTrue %bool
%length = OpSpecConstantOp %int IAdd %count %i1
%dead = OpSpecConstantOp %int IMul %count %i3
%scales = OpSpecConstantComposite %v4 %scale %scale %half %half
%row = OpTypeArray %v4 %length
%fRow = OpTypePointer Function %row`,
	main: `%list = OpVariable %fRow Function
INPUTS
OpBranch %loop
%loop = OpLabel
%i = OpPhi %int %i0 %entry %next %body
%sum = OpPhi %v4 %c %entry %more %body
%goesOn = OpSLessThan %bool %i %length
OpLoopMerge %done %body None
OpBranchConditional %goesOn %body %done
%body = OpLabel
%cell = OpAccessChain %fV4 %list %i
%more = OpFAdd %v4 %sum %c
OpStore %cell %more
%next = OpIAdd %int %i %i1
OpBranch %loop
%done = OpLabel
%last = OpAccessChain %fV4 %list %count
%total = OpLoad %v4 %last
%result = OpFMul %v4 %total %scales`,
}.source()

func TestSetFeedsUnrolling(t *testing.T) {
	run(t, specialized, "--loop-unroll").has(1, "OpLoopMerge")
	for _, pin := range []string{"count=2", "7=2"} {
		run(t, specialized, "-O", "--strip-debug", "--set", pin).
			has(0, "OpLoopMerge|OpTypeArray|SpecId 7|OpSpecConstantOp").has(3, "OpFAdd").has(1, "SpecId 8").behavesAsBefore()
	}
	run(t, specialized, "-O0", "--set", "count=2", "--set", "scale=-1.5", "--set", "9=false").
		has(0, "OpSpecConstant").has(1, "OpTypeArray %v4float %int_3").has(1, "OpConstant %float -1.5")
}

func TestSetRefusals(t *testing.T) {
	refuses(t, specialized, `no specialization constant or uniform has the name or id "radius"`, "--set", "radius=1")
	refuses(t, specialized, `cannot have the value "1.5"`, "--set", "count=1.5")
	refuses(t, specialized, `cannot have the value "1e39"`, "--set", "scale=1e39")
	refuses(t, specialized, "invalid with these constants", "--set", "count=-1")
}

const twoKernels = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %first "first" %id
OpEntryPoint GLCompute %second "second"
OpExecutionMode %first LocalSize 1 1 1
OpExecutionMode %second LocalSize 1 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %x SpecId 0
OpDecorate %size BuiltIn WorkgroupSize
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%uint = OpTypeInt 32 0
%v3 = OpTypeVector %uint 3
%input = OpTypePointer Input %v3
%id = OpVariable %input Input
%one = OpConstant %uint 1
%x = OpSpecConstant %uint 1
%size = OpSpecConstantComposite %v3 %x %one %one
%first = OpFunction %void None %procedure
%a = OpLabel
%b = OpLoad %v3 %id
OpReturn
OpFunctionEnd
%second = OpFunction %void None %procedure
%c = OpLabel
OpReturn
OpFunctionEnd`

func TestSetWorkgroupSize(t *testing.T) {
	run(t, []byte(twoKernels), "--set", "0=64").has(0, "OpSpecConstant").has(1, "%gl_WorkGroupSize = OpConstantComposite %v3uint %uint_64 %uint_1 %uint_1")
}

func TestEntryPoint(t *testing.T) {
	run(t, []byte(twoKernels), "-O0", "--entry-point", "second").
		has(1, "OpEntryPoint").has(1, `"second"`).has(1, "OpExecutionMode").has(1, "OpFunctionEnd").has(0, "OpVariable")
	refuses(t, []byte(twoKernels), `"first", "second"`, "--entry-point", "main")
}

func TestSpecConstantPasses(t *testing.T) {
	run(t, specialized, "--set-spec-const-default-value", "7:3 8:0.25  9:false 100:1").
		has(3, "SpecId").has(1, "OpSpecConstant %int 3").has(1, "OpSpecConstant %float 0.25").has(1, "OpSpecConstantFalse").behavesAsBefore()
	refuses(t, specialized, "ID:VALUE", "--set-spec-const-default-value", "count=3")
	refuses(t, specialized, "cannot have the value", "--set-spec-const-default-value", "7:many")

	run(t, specialized, "--freeze-spec-const").has(0, `SpecId|OpSpecConstant |OpSpecConstantTrue`).has(2, "OpSpecConstantOp").behavesAsBefore()
	run(t, specialized, "--fold-spec-const-op-composite").has(3, "OpSpecConstantOp|OpSpecConstantComposite")
	run(t, specialized, "--freeze-spec-const", "--fold-spec-const-op-composite").has(0, "OpSpecConstant").has(1, "OpTypeArray %v4float %int_6").behavesAsBefore()

	run(t, specialized, "--eliminate-dead-const").has(0, "IMul|%int_3").has(3, "SpecId").behavesAsBefore()
	run(t, specialized, "--eliminate-dead-const", "--preserve-spec-constants").has(1, "IMul")
	run(t, specialized, "-O", "--preserve-spec-constants").has(1, "IMul")
}
