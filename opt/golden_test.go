package opt_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

var flagsLine = regexp.MustCompile(`(?m)^(?://|;) flags: (.*)$`)

// A case is a shader under testdata/passes with a "flags:" comment, beside its ".golden": the remarks and
// the IR that those flags give. The result must also be valid and behave as the input does, so -update
// cannot bless a wrong one.
func TestGolden(t *testing.T) {
	const root = "../testdata/passes"
	for _, path := range slices.Concat(testenv.Files(t, root, ".wgsl"), testenv.Files(t, root, ".spvasm")) {
		name, _ := filepath.Rel(root, path)
		t.Run(name, func(t *testing.T) {
			input := testenv.Read(t, path)
			var got bytes.Buffer
			for _, line := range flagsLine.FindAllSubmatch(input, -1) {
				fmt.Fprintf(&got, "== %s\n", line[1])
				got.WriteString(runCase(t, input, strings.Fields(string(line[1]))))
			}
			if got.Len() == 0 {
				t.Fatal(`it has no "flags:" comment`)
			}
			match(t, path+".golden", got.Bytes())
		})
	}
}

func runCase(t *testing.T, input []byte, flags []string) string {
	t.Helper()
	if flags[0] == "loops" {
		return describeLoops(t, input)
	}
	options, err := core.ParseFlags(flags)
	if err != nil {
		t.Fatal(err)
	}
	options.Verify, options.ValidateAfterAll, options.PrintAll = true, true, true
	result, err := core.Optimize(input, options)
	if err != nil || len(result.Warnings) > 0 {
		t.Fatal(err, result.Warnings)
	}
	var text strings.Builder
	for _, r := range result.Remarks {
		if r.Applied || slices.ContainsFunc(options.Passes, func(pass string) bool { return strings.Split(pass, "=")[0] == r.Pass }) {
			fmt.Fprintf(&text, "line %d, loop %d: %s: %s\n", r.Line, r.Loop, r.Pass, r.Message)
		}
	}
	return text.String() + result.Trace[len(result.Trace)-1].Text
}

func describeLoops(t *testing.T, input []byte) string {
	t.Helper()
	loops, err := core.Loops(input, core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, loop := range loops {
		if err := encoder.Encode(loop); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func match(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := testenv.Read(t, path); !bytes.Equal(got, want) {
		t.Errorf("if this is right, run \"go test ./opt -update\":\n%s", got)
	}
}
