package asm

import (
	"errors"
	"slices"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

// FuzzAssemble checks that any text gets words or an error within it, and that disassembling loses nothing.
func FuzzAssemble(f *testing.F) {
	for _, path := range testenv.Files(f, "../../testdata", ".spvasm") {
		f.Add(testenv.Read(f, path))
	}
	f.Add([]byte(`%h = OpTypeFloat 16 %a = OpConstant %h -0x1.8p+3 %l = OpTypeInt 64 1 %b = OpConstant %l -7 OpSwitch %b %x 0x10 %y`))
	f.Add([]byte(`%s = OpString "a\"b" OpName %s "7" %c = OpSpecConstantOp %t IAdd %a %a OpStore %a %a Volatile|Aligned 4 !0x10000`))
	f.Fuzz(func(t *testing.T, text []byte) {
		words, err := Assemble(text, Options{})
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Offset+fault.Length > len(text) {
				t.Fatalf("%#v is not an error within the text", err)
			}
			return
		}
		var m spirv.Module
		if m.DecodeWords(words) != nil || slices.Contains(text, '!') { // raw words can hold what text cannot
			return
		}
		checkRoundTrip(t, "fuzz", &m)
	})
}
