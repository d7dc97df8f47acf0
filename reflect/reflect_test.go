package reflect_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected results")

// describe gives a shader's description as JSON, after checking that encoding/json agrees.
func describe(t *testing.T, name string, reflection core.Reflection) []byte {
	t.Helper()
	var w jsonw.Writer
	reflection.WriteJSON(&w)
	var ours, theirs bytes.Buffer
	encoder := json.NewEncoder(&theirs)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(reflection); err != nil {
		t.Fatal(name, err)
	}
	if err := json.Indent(&ours, append(w.Bytes, '\n'), "", "  "); err != nil || ours.String() != theirs.String() {
		t.Fatalf("%s: WriteJSON differs from encoding/json: %v\n%s", name, err, &ours)
	}
	return ours.Bytes()
}

func TestGolden(t *testing.T) {
	const folder = "../testdata/reflect"
	for _, path := range slices.Concat(testenv.Files(t, folder, ".spvasm"), testenv.Files(t, folder, ".wgsl")) {
		reflection, err := core.Reflect(testenv.Read(t, path), core.Options{})
		if err != nil {
			t.Fatal(path, err)
		}
		got := describe(t, path, reflection)
		if *update {
			if err := os.WriteFile(path+".json", got, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(got, testenv.Read(t, path+".json")) {
			t.Errorf("%s: got\n%s", path, got)
		}
	}
}

func TestCorpus(t *testing.T) {
	for _, path := range slices.Concat(testenv.Corpus(t, "spirv", ".spv"), testenv.Corpus(t, "wgsl", ".wgsl")) {
		input := testenv.Read(t, path)
		reflection, err := core.Reflect(input, core.Options{})
		if (err == nil) != (core.Validate(input, core.Options{}) == nil) {
			t.Error(path, err)
		} else if err == nil {
			describe(t, path, reflection)
		}
	}
}

func TestDoublingStructuresAreRefused(t *testing.T) {
	text := `OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450 OpDecorate %v Binding 0 %s0 = OpTypeFloat 32`
	for i := range 60 {
		text += fmt.Sprintf(" %%s%d = OpTypeStruct %%s%d %%s%d", i+1, i, i)
	}
	text += ` %p = OpTypePointer Uniform %s60 %v = OpVariable %p Uniform`
	if _, err := core.Reflect([]byte(text), core.Options{}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
}
