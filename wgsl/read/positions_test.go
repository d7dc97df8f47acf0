package read_test

import (
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/read"
)

func readAndOptimize(t *testing.T, source string) *ir.Module {
	t.Helper()
	var checked check.Module
	m := new(ir.Module)
	err := checked.Check(source)
	if err == nil {
		err = new(read.Reader).Read(m, &checked, read.Options{Dialect: ir.WGSL})
	}
	if err == nil {
		err = new(opt.Optimizer).Run(m, []string{"O"}, pass.Options{Target: target.WGSL})
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEveryOperationKeepsAPosition(t *testing.T) {
	for _, path := range testenv.Files(t, "../../testdata/wgsl/traps", ".wgsl") {
		m := readAndOptimize(t, string(testenv.Read(t, path)))
		for _, f := range m.Functions {
			for v := range m.Inside(f) {
				if ir.IsOperation(m.Op(v)) && m.Op(v) != spirv.OpUnreachable && m.Place(m.At(v).Loc).Offset == 0 {
					t.Errorf("%s: %v has no position", path, m.Op(v))
				}
			}
		}
	}
}

func TestAnInlinedOperationIsWhereItWasWritten(t *testing.T) {
	const source = `@group(0) @binding(0) var<storage, read_write> o: f32;
		fn wave(x: f32) -> f32 { return 2 * sin(x); }
		@compute @workgroup_size(1) fn main() { o = wave(o); }`
	m, found := readAndOptimize(t, source), ""
	for v := range m.Inside(m.Functions[0]) {
		if m.Op(v) == spirv.GLSLSin {
			found = source[m.Place(m.At(v).Loc).Offset-1:]
		}
	}
	if !strings.HasPrefix(found, "sin(x)") {
		t.Errorf("the sine is at %.10q", found)
	}
}
