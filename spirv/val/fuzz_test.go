package val_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
	"github.com/shaderopt/shaderopt/spirv/val"
)

// FuzzValidate checks that any bytes get a verdict, the same from a fresh validator as from a used one,
// and that what decodes can be disassembled and what is valid described.
func FuzzValidate(f *testing.F) {
	for i, words := range ownModules(f) {
		f.Add(spirv.AppendBytes(nil, words, false), uint8(i))
	}
	var used val.Validator
	m := spirv.Module{BoundLimit: 1 << 14}
	f.Fuzz(func(t *testing.T, data []byte, flags uint8) {
		options := val.Options{BeforeHLSLLegalization: flags&2 != 0, RelaxStructStore: flags&4 != 0, ScalarBlockLayout: flags&8 != 0}
		if flags&1 != 0 {
			options.Env = vulkan(t, "vulkan1.3")
		}
		err := m.Decode(data)
		if err == nil {
			asm.Disassemble(nil, &m, asm.Format{})
			err = used.Validate(&m, options)
			if fresh := new(val.Validator).Validate(&m, options); fmt.Sprint(fresh) != fmt.Sprint(err) {
				t.Fatalf("fresh: %v; used: %v", fresh, err)
			}
		}
		if err == nil {
			if _, err := reflect.SPIRV(&m); err != nil && !errors.Is(err, reflect.ErrTooLarge) {
				t.Fatal(err)
			}
		} else if fault, ok := errors.AsType[*spirv.Error](err); !ok || fault.Offset > len(data)/4 {
			t.Fatalf("%#v is not an error within the module", err)
		}
	})
}
