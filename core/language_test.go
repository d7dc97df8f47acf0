package core

import (
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	for input, want := range map[string]string{
		"\x03\x02\x23\x07":                        "spv",
		"\x07\x23\x02\x03":                        "spv",
		"\ufeff; SPIR-V\r\n  OpCapability Shader": "spvasm",
		"; SPIR-V\rOpCapability Shader":           "spvasm",
		"%1 = OpTypeVoid":                         "spvasm",
		";\nfn f() {}":                            "wgsl",
		"":                                        "wgsl",
		"\xff\xfef\x00n\x00":                      "UTF-16",
		"f\x00n\x00 \x00":                         "UTF-16",
		"/* licence */\n// note\n#version 450\n":  "GLSL",
		"cbuffer Frame : register(b0) {}":         "HLSL",
		"DXBC\x00\x01":                            "DXIL",
	} {
		language, err := Detect([]byte(input))
		if string(language) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %s", input, language, err, want)
		}
	}
}

func TestUnknownInputLanguageIsRefused(t *testing.T) {
	if _, err := Optimize([]byte("void main() {}"), Options{From: "glsl"}); err == nil || AsError(err).Kind != BadUsage {
		t.Errorf("got %v", err)
	}
}

func TestPositionsInText(t *testing.T) {
	source := "a\r\n\n😀é bad here\r\nz"
	got := textError([]byte(source), strings.Index(source, "bad"), 3, "no").Diagnostics[0]
	if got.String() != "3:5: error: no" || got.Source != "😀é bad here" {
		t.Errorf("got %+v", got)
	}
}
