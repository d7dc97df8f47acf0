package core_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/shapes"
)

// A listing is the parts of a compute shader in assembly that differ from one that stores a number.
type listing struct{ entries, modes, names, decorations, declarations, body, functions string }

func (l listing) String() string {
	return `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
` + l.entries + "OpExecutionMode %main LocalSize 1 1 1\n" + l.modes + l.names + `OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
` + l.decorations + `%void = OpTypeVoid
%procedure = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%block = OpTypeStruct %uint
%to_block = OpTypePointer StorageBuffer %block
%to_uint = OpTypePointer StorageBuffer %uint
%buffer = OpVariable %to_block StorageBuffer
` + l.declarations + `%main = OpFunction %void None %procedure
%start = OpLabel
%cell = OpAccessChain %to_uint %buffer %zero
%old = OpLoad %uint %cell
` + l.body + "OpStore %cell %zero\nOpReturn\nOpFunctionEnd\n" + l.functions
}

// listings grow in ways that WGSL cannot, or that translating it does not keep.
var listings = []struct {
	name string
	make func(n int) listing
}{
	{"types", func(n int) listing {
		return listing{
			decorations:  shapes.Repeat(n, "OpDecorate %array$n ArrayStride 4\nOpMemberDecorate %struct$n 0 Offset 0"),
			declarations: shapes.Repeat(n, "%length$n = OpConstant %uint $m\n%array$n = OpTypeArray %uint %length$n\n%struct$n = OpTypeStruct %array$n"),
		}
	}},
	{"members", func(n int) listing {
		return listing{
			names:       shapes.Repeat(n, `OpMemberName %wide $n "m$n"`),
			decorations: "OpDecorate %wide Block\nOpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 1\n" + shapes.Repeat(n, "OpMemberDecorate %wide $n Offset $n00"),
			declarations: "%wide = OpTypeStruct" + strings.Repeat(" %uint", n) +
				"\n%to_wide = OpTypePointer StorageBuffer %wide\n%v = OpVariable %to_wide StorageBuffer\n",
			body: "%first = OpAccessChain %to_uint %v %zero\nOpStore %first %old\n",
		}
	}},
	{"names", func(n int) listing {
		return listing{names: shapes.Repeat(n, `OpName %x$n "x"`), body: shapes.Repeat(n, "%x$n = OpIAdd %uint %old %old")}
	}},
	{"globals", func(n int) listing {
		return listing{
			decorations:  shapes.Repeat(n, "OpDecorate %v$n DescriptorSet 1\nOpDecorate %v$n Binding $n"),
			declarations: shapes.Repeat(n, "%v$n = OpVariable %to_block StorageBuffer"),
			body:         shapes.Repeat(n, "%p$n = OpAccessChain %to_uint %v$n %zero\nOpStore %p$n %old"),
		}
	}},
	{"entries", func(n int) listing {
		return listing{
			entries:      shapes.Repeat(n, `OpEntryPoint GLCompute %f$n "entry$n"`),
			modes:        shapes.Repeat(n, "OpExecutionMode %f$n LocalSize 1 1 1"),
			declarations: shapes.Repeat(n, "%c$n = OpConstant %uint $m"),
			functions: shapes.Repeat(n, "%f$n = OpFunction %void None %procedure\n%l$n = OpLabel\n"+
				"%p$n = OpAccessChain %to_uint %buffer %zero\nOpStore %p$n %c$n\nOpReturn\nOpFunctionEnd"),
		}
	}},
	{"phis", func(n int) listing {
		return listing{body: "OpSelectionMerge %end None\nOpSwitch %old %end\n" + shapes.Repeat(n, "$n %case$n") +
			shapes.Repeat(n, "%case$n = OpLabel\nOpBranch %end") + "%end = OpLabel\n%phi = OpPhi %uint %zero %start\n" + shapes.Repeat(n, "%old %case$n") +
			shapes.Repeat(n, "%x$n = OpIAdd %uint %phi %old")}
	}},
	{"specialized", func(n int) listing {
		return listing{
			decorations:  shapes.Repeat(n, "OpDecorate %s$n SpecId $n"),
			declarations: shapes.Repeat(n, "%s$n = OpSpecConstant %uint $n\n%t$n = OpSpecConstantOp %uint IAdd %s$n %s$n"),
			body:         shapes.Repeat(n, "OpStore %cell %t$n"),
		}
	}},
}

var vulkan = core.Options{Validation: core.Validation{TargetEnv: "vulkan1.1"}}

// operations are all but optimizing. Each takes a module as a binary and as text.
var operations = []struct {
	name string
	run  func(binary, text []byte) error
}{
	{"validate", func(binary, _ []byte) error { return core.Validate(binary, vulkan) }},
	{"assemble", func(_, text []byte) error { _, err := core.Assemble(text, core.Options{}); return err }},
	{"disassemble", func(binary, _ []byte) error { _, err := core.Disassemble(binary, core.Options{}); return err }},
	{"reflect", func(binary, _ []byte) error { _, err := core.Reflect(binary, core.Options{}); return err }},
	{"verify", func(binary, _ []byte) error {
		comparison, err := core.Verify(binary, binary, core.Options{})
		// Some shapes nest loops so deeply that they do not end.
		if err == nil && comparison.Verdict != core.Same && !strings.Contains(comparison.Detail, "does not end") {
			err = fmt.Errorf("%s: %s", comparison.Verdict, comparison.Detail)
		}
		return err
	}},
}

// grown calls use with every shape and listing at one size.
func grown(t testing.TB, n int, use func(name string, binary, text []byte)) {
	t.Helper()
	for _, shape := range shapes.All {
		binary := asSPIRV(t, shape.Make(n))
		text, err := core.Disassemble(binary, core.Options{})
		if err != nil {
			t.Fatal(err)
		}
		use(shape.Name, binary, text)
	}
	for _, l := range listings {
		text := []byte(l.make(n).String())
		binary, err := core.Assemble(text, core.Options{})
		if err != nil {
			t.Fatal(l.name, err)
		}
		use(l.name, binary, text)
	}
}

func coldBytes(run func()) uint64 {
	var before, after runtime.MemStats
	core.DropWorkspaces()
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Allocation is exact where time is not, and shows work that is done again for each part of a module.
func TestOperationsAllocateInProportion(t *testing.T) {
	const small, large = 40, 400
	perByte := map[string]float64{}
	for _, n := range []int{small, large} {
		grown(t, n, func(name string, binary, text []byte) {
			for _, operation := range operations {
				key := operation.name + " of " + name
				rate := float64(coldBytes(func() {
					if err := operation.run(binary, text); err != nil {
						t.Errorf("%s: %v", key, err)
					}
				})) / float64(len(binary))
				// Slices grow in steps, so the rate swings.
				if n == large && rate > 2.5*perByte[key] {
					t.Errorf("%s allocates %.0f bytes for each byte of input, and %.0f for a tenth of it", key, rate, perByte[key])
				}
				perByte[key] = rate
			}
		})
	}
}

func TestTenThousandEntryPointsAreValid(t *testing.T) {
	entries := shapes.Repeat(10_000, `OpEntryPoint GLCompute %main "entry$n"`)
	if err := core.Validate([]byte(listing{entries: entries}.String()), vulkan); err != nil {
		t.Error(err)
	}
	err := core.Validate([]byte(listing{entries: entries + `OpEntryPoint GLCompute %main "entry7"` + "\n"}.String()), vulkan)
	if err == nil || !strings.HasPrefix(err.Error(), "10004:1: error: OpEntryPoint: another entry point has the same name") {
		t.Errorf("a repeated name: %v", err)
	}
}

// BenchmarkOperations times each at two sizes. The rate should not fall.
func BenchmarkOperations(b *testing.B) {
	for _, n := range []int{300, 3000} {
		grown(b, n, func(name string, binary, text []byte) {
			for _, operation := range operations {
				b.Run(fmt.Sprintf("%s/%s/%d", operation.name, name, n), func(b *testing.B) {
					defer b.ReportMetric(float64(coldBytes(func() { _ = operation.run(binary, text) })), "cold-B")
					b.SetBytes(int64(len(binary)))
					for b.Loop() {
						if err := operation.run(binary, text); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		})
	}
}
