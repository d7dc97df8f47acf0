package opt_test

import "testing"

// What must stay, where neither a golden listing nor the interpreter would show its loss.

const sampleBlock = `OpCapability Shader
OpCapability SampleRateShading
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %input
OpExecutionMode %main OriginUpperLeft
OpDecorate %Inputs Block
OpMemberDecorate %Inputs 0 Sample
OpDecorate %input Location 0
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%Inputs = OpTypeStruct %float
%ptrInputs = OpTypePointer Input %Inputs
%input = OpVariable %ptrInputs Input
%main = OpFunction %void None %action
%entry = OpLabel
OpReturn
OpFunctionEnd
`

func TestUnusedSampleMemberStays(t *testing.T) {
	run(t, []byte(sampleBlock), "-O").has(1, "OpVariable .* Input")
}

const genericPointer = `OpCapability Addresses
OpCapability Kernel
OpCapability GenericPointer
OpMemoryModel Physical32 OpenCL
OpEntryPoint Kernel %main "main"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%ptrGlobal = OpTypePointer CrossWorkgroup %uint
%ptrLocal = OpTypePointer Function %uint
%ptrGeneric = OpTypePointer Generic %uint
%signature = OpTypeFunction %void %ptrGlobal
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%setter = OpTypeFunction %void %ptrGeneric
%set = OpFunction %void DontInline %setter
%target = OpFunctionParameter %ptrGeneric
%start = OpLabel
OpStore %target %one
OpReturn
OpFunctionEnd
%main = OpFunction %void None %signature
%out = OpFunctionParameter %ptrGlobal
%entry = OpLabel
%local = OpVariable %ptrLocal Function
%generic = OpPtrCastToGeneric %ptrGeneric %local
OpStore %local %one
OpStore %generic %two
%value = OpLoad %uint %local
%done = OpFunctionCall %void %set %generic
%later = OpLoad %uint %local
%sum = OpIAdd %uint %value %later
OpStore %out %sum
OpReturn
OpFunctionEnd
`

func TestGenericStoreMayChangeALocal(t *testing.T) {
	run(t, []byte(genericPointer), "-O").has(2, "OpLoad")
}

const signedRemainders = `override size: i32 = -7;
override rest = size % 3;
@group(0) @binding(0) var<storage, read_write> a: array<vec2i, 4>;
@compute @workgroup_size(1) fn main() {
  a[2] = a[0] % a[1];
  a[3] = vec2(a[0].x % 768, rest);
}
`

// Vulkan leaves OpSRem undefined for negative operands, and some drivers take them as unsigned.
func TestWGSLRemainderAvoidsOpSRem(t *testing.T) {
	for _, level := range []string{"-O0", "-O"} {
		run(t, []byte(signedRemainders), level).has(0, "SRem|SMod").has(3, "SDiv").behavesAsBefore()
	}
}
