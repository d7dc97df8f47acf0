package naga

import (
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// The other tests rest on this: both routes apply the overrides, in every stage.
func TestOverridesAreApplied(t *testing.T) {
	var shaders []string
	for _, value := range []string{"1.0", "0.0"} {
		for _, entryPoint := range []string{
			"@group(0) @binding(0) var<storage, read_write> o: f32; @compute @workgroup_size(1) fn main() { o = 1 / g; }",
			"@vertex fn main(@location(3) p: vec3u) -> @builtin(position) vec4f { return vec4f(vec3f(p), 1 / g); }",
			"@fragment fn main(@location(1) @interpolate(flat) p: i32) -> @location(0) f32 { return f32(p) + 1 / g; }",
		} {
			shaders = append(shaders, "override g = "+value+"; "+entryPoint)
		}
	}
	routes := map[string]func(string, []string) ([]string, error){"deno": askDeno}
	if Program() == "naga" {
		routes["naga"] = askProgram
	}
	for program, ask := range routes {
		t.Run(program, func(t *testing.T) {
			testenv.Tool(t, program)
			refusals, err := ask(t.TempDir(), shaders)
			if err != nil {
				t.Fatal(err)
			}
			for i, shader := range shaders {
				if isValid := i < len(shaders)/2; isValid != (refusals[i] == "") {
					t.Errorf("%s: %q", shader, refusals[i])
				}
			}
		})
	}
}
