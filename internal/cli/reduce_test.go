package cli

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// reduceWith runs a command line whose test is a function of the candidate's path and text.
func reduceWith(ctx context.Context, line string, test func(ctx context.Context, path, text string) bool) (status int, output string) {
	var printed bytes.Buffer
	status = Main(ctx, strings.Fields(line),
		System{Stdout: &printed, Stderr: &printed, Succeeds: func(ctx context.Context, command []string) (bool, error) {
			path := command[len(command)-1]
			text, err := os.ReadFile(path)
			return test(ctx, path, string(text)), err
		}})
	return status, printed.String()
}

func TestReduceWithAnyNumberOfJobs(t *testing.T) {
	inFolder(t, nil)
	for extension, word := range map[string]string{".wgsl": "mix(", ".spvasm": "OpFMul", ".spv": "GLSL"} {
		for _, jobs := range []string{"1", "4"} {
			status, output := reduceWith(t.Context(), "reduce a"+extension+" --jobs "+jobs+" -o "+jobs+extension+" -- test",
				func(_ context.Context, path, text string) bool {
					return filepath.Ext(path) == extension && strings.Contains(text, word)
				})
			if status != ExitDone || !strings.Contains(output, " bytes, ") {
				t.Fatalf("status %d: %s", status, output)
			}
		}
		if got := get(t, "1"+extension); got != get(t, "4"+extension) || !strings.Contains(got, word) ||
			len(got) > len(get(t, "a"+extension))/8 {
			t.Errorf("one job gave\n%s\nand four\n%s", got, get(t, "4"+extension))
		}
	}
}

func TestReduceRefuses(t *testing.T) {
	inFolder(t, map[string]string{"bad.wgsl": "fn"})
	for line, want := range map[string]string{
		"reduce a.spv -o out.spv -- test":     "not interesting",
		"reduce bad.wgsl -o out.wgsl -- test": "bad.wgsl:1:3",
		"reduce a.spv -o out.wgsl -- test":    "keeps the input's language",
		"reduce a.spv -o out.spv":             "usage",
	} {
		status, output := reduceWith(t.Context(), line, func(context.Context, string, string) bool { return false })
		if written, _ := filepath.Glob("out.*"); status == ExitDone || !strings.Contains(output, want) || len(written) > 0 {
			t.Errorf("%s: status %d, wrote %v: %s", line, status, written, output)
		}
	}
}

func TestReduceKeepsItsBestThroughTimeoutsAndAnInterrupt(t *testing.T) {
	inFolder(t, nil)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	tests, best := 0, ""
	status, output := reduceWith(ctx, "reduce a.wgsl -o out.wgsl --timeout 0.05 -- test", func(ctx context.Context, _, text string) bool {
		tests++
		switch tests {
		case 2:
			<-ctx.Done()
		case 1, 4:
			best = text
		case 5:
			interrupt()
		}
		return text == best
	})
	if status != ExitInterrupted || !strings.Contains(output, "ran out of time") || get(t, "out.wgsl") != best || best == get(t, "a.wgsl") {
		t.Errorf("status %d: %s", status, output)
	}
}
