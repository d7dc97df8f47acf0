package opt_test

import (
	"testing"
)

// sampling passes combined image samplers by pointer and by value, alone and from an array.
var sampling = shader{
	notes: `OpName %one "one"
OpName %many "many"
OpName %after "after"
` + bind("one", 0) + bind("many", 1) + bind("after", 7),
	globals: `%array = OpTypeArray %combined %i3
%pArray = OpTypePointer UniformConstant %array
%one = OpVariable %pCombined UniformConstant
%many = OpVariable %pArray UniformConstant
%after = OpVariable %pCombined UniformConstant
%signature = OpTypeFunction %v4 %pCombined %combined %v2`,
	main: `%pointer = OpAccessChain %pCombined %many %i2
%element = OpLoad %combined %pointer
%both = OpFunctionCall %v4 %sampleBoth %one %element %uv
%third = OpLoad %combined %after
%texel = OpImageSampleImplicitLod %v4 %third %uv
%result = OpFAdd %v4 %both %texel`,
	functions: `%sampleBoth = OpFunction %v4 None %signature
%byPointer = OpFunctionParameter %pCombined
%byValue = OpFunctionParameter %combined
%at = OpFunctionParameter %v2
%start = OpLabel
%loaded = OpLoad %combined %byPointer
%x = OpImageSampleImplicitLod %v4 %loaded %at
%y = OpImageSampleImplicitLod %v4 %byValue %at
%difference = OpFSub %v4 %x %y
OpReturnValue %difference
OpFunctionEnd`,
}.source()

func TestSplitCombinedImageSampler(t *testing.T) {
	run(t, sampling, "--split-combined-image-sampler").
		has(6, "OpVariable %_ptr_UniformConstant").has(5, "OpFunctionParameter").has(3, "OpSampledImage").
		has(2, "%one(_sampler)? Binding 0").has(2, "%many(_sampler)? Binding 1").behavesAsBefore()
}

func TestResolveBindingConflicts(t *testing.T) {
	r := run(t, sampling, "--split-combined-image-sampler", "--resolve-binding-conflicts")
	for name, binding := range map[string]string{"one": "0", "one_sampler": "1", "many": "2", "many_sampler": "3", "after": "7", "after_sampler": "8"} {
		r.has(1, "%"+name+" Binding "+binding)
	}
}

func TestSwitchDescriptorSet(t *testing.T) {
	run(t, sampling, "--switch-descriptorset=0:4").has(3, "DescriptorSet 4").has(0, "DescriptorSet 0")
	refuses(t, sampling, "FROM:TO", "--switch-descriptorset=4")
}

func TestDescriptorScalarReplacement(t *testing.T) {
	material := func(index string) []byte {
		return shader{
			notes: `OpName %material "material"
OpMemberName %parts 0 "layers"
OpMemberName %parts 1 "filter"
` + bind("material", 10),
			globals: `%parts = OpTypeStruct %images %sampler
%pParts = OpTypePointer UniformConstant %parts
%material = OpVariable %pParts UniformConstant`,
			main: `INPUTS
%layers = OpAccessChain %pImages %material %i0
%layer = OpAccessChain %pImage %layers ` + index + `
%picture = OpLoad %image %layer
%all = OpLoad %parts %material
%filter = OpCompositeExtract %sampler %all 1
%pair = OpSampledImage %combined %picture %filter
%result = OpImageSampleImplicitLod %v4 %pair %uv`,
		}.source()
	}
	run(t, material("%i2"), "--descriptor-scalar-replacement").
		has(0, "OpTypeStruct|OpTypeArray").has(2, " Binding ").has(1, "%material_layers_2_ Binding 12").has(1, "%material_filter Binding 13")
	run(t, material("%n"), "--descriptor-composite-scalar-replacement").has(0, "OpTypeStruct").has(1, "%material_layers Binding 10")
	run(t, material("%i2"), "--descriptor-array-scalar-replacement").has(1, "%material Binding 10")
	run(t, sampling, "--descriptor-array-scalar-replacement").has(1, "%many_2_ Binding 3")
	refuses(t, material("%n"), `"material.layers" cannot be split`, "--descriptor-scalar-replacement")
}

// buffers indexes a runtime array, in one of an array of buffers, by an input.
var buffers = shader{
	notes: `OpName %uniforms "uniforms"
OpMemberName %settings 0 "first"
OpMemberName %settings 1 "second"
OpMemberName %settings 2 "third"
OpDecorate %settings Block
OpMemberDecorate %settings 0 Offset 0
OpMemberDecorate %settings 1 Offset 16
OpMemberDecorate %settings 2 Offset 32
OpDecorate %list ArrayStride 16
OpDecorate %data BufferBlock
OpMemberDecorate %data 0 Offset 0
OpMemberDecorate %data 1 Offset 16
` + bind("uniforms", 0) + bind("storage", 1) + bind("spare", 2),
	globals: `%settings = OpTypeStruct %v4 %v4 %v4
%uSettings = OpTypePointer Uniform %settings
%uniforms = OpVariable %uSettings Uniform
%list = OpTypeRuntimeArray %v4
%uList = OpTypePointer Uniform %list
%data = OpTypeStruct %v4 %list
%pair = OpTypeArray %data %i2
%uPair = OpTypePointer Uniform %pair
%storage = OpVariable %uPair Uniform
%spare = OpVariable %pImage UniformConstant`,
	main: `%n = OpLoad %int %which
%second = OpAccessChain %uV4 %uniforms %i1
%x = OpLoad %v4 %second
%items = OpAccessChain %uList %storage %n %i1
%item = OpAccessChain %uV4 %items %n
%y = OpLoad %v4 %item
%result = OpFAdd %v4 %x %y`,
}.source()

func TestGraphicsRobustAccess(t *testing.T) {
	run(t, buffers, "--graphics-robust-access").has(1, "OpArrayLength").has(2, "UMin").has(1, `UMin %\w+ %uint_1`)

	table := func(index string) []byte {
		return shader{
			globals: "%row = OpTypeArray %v4 %i3\n%fRow = OpTypePointer Function %row\n%ones = OpConstantComposite %v4 %half %half %half %half",
			main: `%table = OpVariable %fRow Function
INPUTS
%contents = OpCompositeConstruct %row %ones %ones %c
OpStore %table %contents
%beyond = OpBitwiseOr %int %n %i3
%cell = OpAccessChain %fV4 %table ` + index + `
%result = OpLoad %v4 %cell`,
		}.source()
	}
	run(t, table("%beyond"), "--graphics-robust-access").behavesLike(table("%i2"))
}

func TestEliminateDeadMembers(t *testing.T) {
	run(t, buffers, "--eliminate-dead-members").
		has(0, `"first"|"third"|Offset 32`).has(1, ` 0 "second"`).has(1, " 0 Offset 16").
		has(1, " 0 Offset 0"). // a storage buffer stays whole
		has(1, "OpAccessChain .* %uniforms %int_0")
}

func TestPreserveAndInterface(t *testing.T) {
	run(t, buffers, "-O").has(0, "Binding 2").has(2, "Location")
	run(t, buffers, "-O", "--preserve-bindings").has(1, "Binding 2")
	run(t, buffers, "-O", "--preserve-interface").has(3, "Location")
	const twoVariables = `"main" %\w+ %\w+\n`
	run(t, buffers, "--remove-unused-interface-variables").has(1, twoVariables)
	run(t, buffers, "--remove-unused-interface-variables", "--preserve-interface").has(0, twoVariables)
}
