package core

import (
	"bytes"
	"strings"
	"testing"
)

const libraryText = "; Version: 1.2\nOpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n%7 = OpTypeFloat 32\n"

func TestValidateReportsThePlace(t *testing.T) {
	invalid := libraryText + "%v = OpTypeVector %7 5\n"
	binary, err := Assemble([]byte(invalid), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ input, env, want string }{
		{invalid, "", "6:6: error: %2 = OpTypeVector: a vector has 2 to 4 components"},
		{"\ufeff" + strings.ReplaceAll(invalid, "\n", "\r\n"), "", "6:6: error: %2 = OpTypeVector"},
		{string(binary), "", "word 15: error: %2 = OpTypeVector"},
		{libraryText + "OpNope", "", "6:1: error: expected an instruction"},
		{libraryText, "vulkan1.1", "4:1: error: OpMemoryModel: Vulkan forbids the capability Linkage"},
		{libraryText, "vulkan9", "error: unknown target environment"},
		{"fn f() { let x = y; }", "", "1:18: error:"},
	} {
		if err := Validate([]byte(c.input), Options{Validation: Validation{TargetEnv: c.env}}); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if _, err := Optimize(binary, Options{}); err == nil || !strings.Contains(err.Error(), "OpTypeVector") {
		t.Errorf("Optimize did not validate: %v", err)
	}
}

func TestAssembleAndDisassemble(t *testing.T) {
	for options, want := range map[*Options]string{
		{}:             "; Version: 1.2\n; Generator: 0; 0\n; Bound: 2\n",
		{RawIDs: true}: "%7 = OpTypeFloat 32\n",
		{Validation: Validation{TargetEnv: "vulkan1.2"}}: "; Version: 1.5\n",
	} {
		binary, err := Assemble([]byte(libraryText), *options)
		if err != nil {
			t.Fatal(err)
		}
		if text, err := Disassemble(binary, *options); err != nil || !bytes.Contains(text, []byte(want)) {
			t.Errorf("got %v\n%s\nwant %s", err, text, want)
		}
	}
}

func TestOptimizeNeverIgnoresTheTargetEnvironment(t *testing.T) {
	for flags, want := range map[string]string{
		"--target-env metal":                 "unknown target environment metal",
		"--target-env vulkan1.0 --to spv":    "too new for vulkan1.0",
		"--target-env spv1.2 --to spvasm":    "too new for spv1.2",
		"--target-env vulkan1.0":             "",
		"--target-env vulkan1.1 --to spvasm": "",
	} {
		options, err := ParseFlags(strings.Fields(flags))
		if err == nil {
			_, err = Optimize([]byte("@compute @workgroup_size(1) fn main() {}"), options)
		}
		if (err == nil) != (want == "") || err != nil && (AsError(err).Kind != BadUsage || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
