package predicate

import (
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

func compile(t *testing.T, body string) []byte {
	t.Helper()
	source := "fn twice(x: f32) -> f32 { return x + x; }\n" +
		"@fragment fn main(@location(3) input: f32) -> @location(0) f32 { var v = array(1f, 2f);" + body + "}"
	result, err := core.Optimize([]byte(source), core.Options{To: core.SPIRV, Level: core.LevelNone})
	if err != nil {
		t.Fatal(err)
	}
	return result.Code
}

func TestEachKindTellsShadersApart(t *testing.T) {
	with := compile(t, "loop { loop { v[1] = twice(input) / 3; if v[0] > 0 { break; } } if v[0] > 1 { break; } } return v[1];")
	without := compile(t, "loop { if input > 0 { break; } } loop { if v[0] > 1 { break; } } return twice(v[1]);")
	predicates := For(with)
	if len(predicates) != 3 || For(nil) != nil {
		t.Fatalf("the predicates are %v", predicates)
	}
	for _, p := range predicates {
		if !p.Holds(with) || p.Holds(nil) {
			t.Errorf("%v is wrong about its own shader, or about none", p)
		}
		if p.Kind != Opcode && p.Holds(without) {
			t.Errorf("%v holds without its cause", p)
		}
	}
}
