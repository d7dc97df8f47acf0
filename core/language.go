package core

import (
	"bytes"

	"github.com/shaderopt/shaderopt/spirv"
)

// A Language is a form that a shader takes. The zero value leaves the choice to the operation.
type Language string

// The languages, named as their files' extensions are.
const (
	SPIRV    Language = "spv"
	Assembly Language = "spvasm"
	WGSL     Language = "wgsl"
)

func (l Language) String() string { return string(l) }

// Known reports whether l is one of the three languages.
func (l Language) Known() bool { return l == SPIRV || l == Assembly || l == WGSL }

// translates reports whether an input is SPIR-V, in either form, that the options want as WGSL.
func (o *Options) translates(input []byte) bool {
	_, from, _ := detect(input, o.From) // the operation reports a bad input
	return from != WGSL && o.To == WGSL
}

// MaxInputBytes is the size of the largest shader that is read, in any language.
const MaxInputBytes = spirv.MaxBytes

// The largest shaders that are optimized or translated. Dense code of this size needs 1 to 2 GB of memory.
const (
	MaxWGSLBytes         = 2 << 20
	MaxSPIRVInstructions = 1_500_000
)

// Detect tells the language of input from its first bytes. It fails for forms that are often
// mistaken for one of ours: UTF-16 text, GLSL, HLSL and DXIL.
func Detect(input []byte) (Language, error) {
	_, language, err := detect(input, "")
	return language, err
}

// detect returns input without a byte-order mark, and its language. A binary is known by its magic
// number, whatever from says.
func detect(input []byte, from Language) ([]byte, Language, error) {
	if len(input) > MaxInputBytes {
		return nil, "", NewError(BadInput, "the shader is larger than the limit of 64 MiB")
	}
	if from != "" && !from.Known() {
		return nil, "", NewError(BadUsage, "unknown language "+string(from))
	}
	if spirv.IsBinary(input) {
		return input, SPIRV, nil
	}
	input = bytes.TrimPrefix(input, []byte("\ufeff"))
	if mistake := mistakenForm(input); mistake != "" {
		return nil, "", NewError(BadInput, mistake)
	}
	switch {
	case from != "":
		return input, from, nil
	case bytes.IndexByte(input[:min(len(input), 64)], 0) >= 0:
		return input, SPIRV, nil
	}
	if line := firstLine(input, ";"); hasPrefix(line, "%") || hasPrefix(line, "Op") {
		return input, Assembly, nil
	}
	return input, WGSL, nil
}

func mistakenForm(input []byte) string {
	ascii := func(b byte) bool { return b >= '\t' && b < 0x7f }
	switch line := firstLine(input, "//"); {
	case hasPrefix(input, "\xff\xfe"), hasPrefix(input, "\xfe\xff"),
		len(input) >= 4 && ascii(input[0]) && input[1] == 0 && ascii(input[2]) && input[3] == 0,
		len(input) >= 4 && input[0] == 0 && ascii(input[1]) && input[2] == 0 && ascii(input[3]):
		return "this is UTF-16 text; save it as UTF-8"
	case hasPrefix(input, "DXBC"), hasPrefix(input, "DXIL"), hasPrefix(input, "BC\xc0\xde"):
		return "this is Direct3D bytecode (DXIL or DXBC); compile its source to SPIR-V with dxc -spirv"
	case hasPrefix(line, "#version"), hasPrefix(line, "precision "):
		return "this is GLSL; compile it to SPIR-V first, with glslang -V or glslc"
	case hasPrefix(line, "cbuffer "), hasPrefix(line, "[numthreads"):
		return "this is HLSL; compile it to SPIR-V first, with dxc -spirv"
	}
	return ""
}

// firstLine is text from its first character that is neither blank nor in a comment.
func firstLine(text []byte, lineComment string) []byte {
	for {
		text = bytes.TrimLeft(text, " \t\r\n")
		switch {
		case hasPrefix(text, lineComment):
			end := bytes.IndexAny(text, "\r\n")
			if end < 0 {
				return nil
			}
			text = text[end:]
		case hasPrefix(text, "/*"):
			_, text, _ = bytes.Cut(text[2:], []byte("*/"))
		default:
			return text
		}
	}
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
