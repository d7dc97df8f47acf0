package core_test

import (
	"encoding/json"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

func TestRequirements(t *testing.T) {
	for source, want := range map[string]string{
		"@compute @workgroup_size(256) fn main() {}": `[[],{}]`,
		"enable f16; override n = 16u; override m = n * 2; var<workgroup> a: array<vec4f, m * 64>;" +
			"@group(0) @binding(0) var<storage, read_write> out: vec4f;" +
			"@compute @workgroup_size(n, m) fn main() { a[u32(out.y)] = out; out = a[u32(out.x)]; }": `[["shader-f16"],` +
			`{"maxComputeWorkgroupStorageSize":32768,"maxComputeInvocationsPerWorkgroup":512}]`,
		"@group(4) @binding(0) var a: texture_storage_2d<rg16float, write>; @group(0) @binding(0) var b: texture_storage_2d<rgba8unorm, read_write>;" +
			"@compute @workgroup_size(1, 1, 65) fn main() { _ = a; _ = b; }": `[["texture-formats-tier1","texture-formats-tier2"],` +
			`{"maxBindGroups":5,"maxComputeWorkgroupSizeZ":65}]`,
		"@fragment fn main(@location(17) x: f32) -> @location(8) vec4f { return vec4f(x); }": `[[],` +
			`{"maxInterStageShaderVariables":18,"maxColorAttachments":9}]`,
	} {
		result, err := core.Optimize([]byte(source), core.Options{Minify: true})
		reflection, _ := core.Reflect([]byte(source), core.Options{})
		got, _ := json.Marshal([]any{result.RequiredFeatures, result.RequiredLimits})
		reflected, _ := json.Marshal([]any{reflection.RequiredFeatures, reflection.RequiredLimits})
		if err != nil || string(got) != want || string(reflected) != want {
			t.Errorf("%s: %v\n%s\n%s", source, err, got, reflected)
		}
	}
}
