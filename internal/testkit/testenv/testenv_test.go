package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// An outcome records how a test would have ended.
type outcome struct {
	testing.TB
	ending string
}

func (o *outcome) Fatal(...any) { o.ending = cmp.Or(o.ending, "failed") }
func (o *outcome) Skip(...any)  { o.ending = cmp.Or(o.ending, "skipped") }

func TestMissingToolFailsOnlyUnderCI(t *testing.T) {
	for ci, want := range map[string]string{"": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		o := outcome{TB: t}
		Tool(&o, "no-such-program")
		if o.ending != want {
			t.Errorf("with CI=%s the test %s", ci, o.ending)
		}
	}
}

func TestCorpusIsListedAndSampled(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"c.spv", "a.spv", "b.spv", "d.txt"} {
		if err := os.WriteFile(filepath.Join(root, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("SHADEROPT_CORPUS", root)
	t.Setenv("SHADEROPT_FULL", "")
	all := Corpus(t, ".", ".spv")
	if got := Sample(all, 2); !slices.Equal(got, []string{filepath.Join(root, "a.spv"), filepath.Join(root, "c.spv")}) {
		t.Errorf("the sample is %v", got)
	}
	t.Setenv("SHADEROPT_FULL", "1")
	if got := Sample(all, 2); len(got) != 3 {
		t.Errorf("the full sample is %v", got)
	}
}
