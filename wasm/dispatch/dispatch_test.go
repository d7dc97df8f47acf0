//go:build !lean

package dispatch

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

const shader = `@fragment fn main(@location(0) v: f32) -> @location(0) f32 {
	var sum = v;
	for (var i = 0; i < 3; i++) { sum = sin(sum) + cos(sum); }
	return sum;
}`

// call sends a request whose header is written with spaces.
func call(d *Dispatcher, header string, a, b []byte) bool {
	return d.Call([]byte(strings.ReplaceAll(header, " ", Separator)), a, b)
}

func TestEachOperationReplies(t *testing.T) {
	const vertex = `struct Out { @builtin(position) p: vec4f, @location(0) v: f32, @location(1) unread: f32 }
		@vertex fn place(@location(0) p: vec4f) -> Out { return Out(p, p.x, p.y); }`
	pipeline := string(Pack([][]byte{[]byte(vertex), []byte(shader)}))
	var d Dispatcher
	for _, c := range []struct {
		header, a, b string
		ok           bool
		json, code   string
	}{
		{"optimize --minify", shader, "", true, `"language":"wgsl"`, "@fragment fn main("},
		{"optimize --minify", "fn f( {", "", false, `"kind":"input"`, ""},
		{"validate", shader, "", true, "[]", ""},
		{"reflect", shader, "", true, `"stage":"fragment"`, ""},
		{"loops", shader, "", true, `"tripCount":3`, ""},
		{"cost", shader, "", true, `"loops":1`, ""},
		{"link", pipeline, "", true, `"removed-varying"`, "struct "},
		{"link", pipeline[:len(pipeline)-1], "", false, `"kind":`, ""},
		{"verify-pipelines", pipeline, pipeline, true, `"verdict":"same"`, ""},
		{"passes", "", "", true, `"name":"loop-unroll"`, ""},
		{"assemble", "OpCapability Shader", "", true, "null", "\x03\x02\x23\x07"},
		{"verify", shader, strings.Replace(shader, "sin", "cos", 1), true, `"verdict":"different"`, ""},
		{"optimize --no-such-flag", shader, "", false, `"kind":"usage"`, ""},
		{"compile", shader, "", false, "compile is not in this WebAssembly module", ""},
	} {
		ok := call(&d, c.header, []byte(c.a), []byte(c.b))
		if ok != c.ok || !json.Valid(d.JSON.Bytes) || !strings.Contains(string(d.JSON.Bytes), c.json) {
			t.Errorf("%s: %v, %s", c.header, ok, d.JSON.Bytes)
		}
		if !strings.HasPrefix(string(d.Code), c.code) || c.code == "" && d.Code != nil {
			t.Errorf("%s: the code is %q", c.header, d.Code)
		}
	}
}

// A host may replace its instance between requests, so the reply must not depend on what the module remembers.
func TestReductionMatchesCoreWithAndWithoutMemory(t *testing.T) {
	interesting := func(candidate []byte) (bool, error) { return bytes.Contains(candidate, []byte("cos")), nil }
	want, err := core.Reduce([]byte(shader), core.Options{}, interesting)
	if err != nil {
		t.Fatal(err)
	}
	for _, forget := range []bool{false, true} {
		var d Dispatcher
		var verdicts []byte
		for call(&d, "reduce", []byte(shader), verdicts) && string(d.JSON.Bytes) == "false" {
			verdict := byte(0)
			if yes, _ := interesting(d.Code); yes {
				verdict = 1
			}
			verdicts = append(verdicts, verdict)
			if forget {
				reductions = nil
			}
		}
		if !bytes.Equal(d.Code, want) {
			t.Errorf("forgetting: %v, got %s and %q, want %q", forget, d.JSON.Bytes, d.Code, want)
		}
	}
}
