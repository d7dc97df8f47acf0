package host

import (
	"bytes"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

func TestReduceGivesTheSameBytes(t *testing.T) {
	h := start(t, Config{})
	for name, word := range map[string]string{"dunes.wgsl": "mix(", "raymarch.spvasm": "OpFMul"} {
		input := testenv.Read(t, examples+name)
		interesting := func(candidate []byte) (bool, error) { return bytes.Contains(candidate, []byte(word)), nil }
		got, want := must(h.Reduce(t.Context(), input, core.Options{}, interesting)), must(core.Reduce(input, core.Options{}, interesting))
		if !bytes.Equal(got, want) || len(got) > len(input)/8 {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}
