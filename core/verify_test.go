package core

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/generate"
	"github.com/shaderopt/shaderopt/internal/jsonw"
)

func TestVerify(t *testing.T) {
	shader := generate.Shader(1, generate.Options{})
	text, err := Optimize(shader, Options{Level: LevelNone, To: Assembly})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		b    []byte
		want Verdict
	}{
		"in another language": {text.Code, Same},
		"changed":             {[]byte(strings.ReplaceAll(string(text.Code), "OpIAdd", "OpISub")), Different},
		"truncated":           {shader[:len(shader)-1], Different},
	} {
		got, err := Verify(shader, c.b, Options{})
		if err != nil || got.Verdict != c.want {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
		var w jsonw.Writer
		var parsed Comparison
		if got.WriteJSON(&w); json.Unmarshal(w.Bytes, &parsed) != nil || parsed.Detail != got.Detail || parsed.Steps != got.Steps {
			t.Errorf("%s: %s", name, w.Bytes)
		}
	}
	if _, err := Verify(shader[:len(shader)-1], shader, Options{}); err == nil || AsError(err).Kind != BadInput {
		t.Errorf("an invalid A gives %v", err)
	}
}
