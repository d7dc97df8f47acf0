package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCountsEachBlockOnce(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "profile")
	blocks := []string{
		"a/x.go:1.1,2.2 8 0", "a/x.go:3.1,4.2 2 0", "b/y.go:1.1,2.2 3 1", "b/y.go:3.1,4.2 1 0", "c/z.go:1.1,1.2 0 0",
		"a/x.go:1.1,2.2 8 1", "a/x.go:3.1,4.2 2 0", "b/y.go:1.1,2.2 3 1", "b/y.go:3.1,4.2 1 0",
	}
	if err := os.WriteFile(profile, []byte("mode: set\n"+module+strings.Join(blocks, "\n"+module)), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := run([]string{profile}, &out)
	if want := " 80.0%  a\n 75.0%  b\n"; out.String() != want || err == nil || err.Error() != "under 80%: b" {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	if _, err := sum("mode: set\nnot a block\n"); err == nil {
		t.Error("a malformed profile is no error")
	}
	for _, arguments := range [][]string{nil, {"no such file"}} {
		if run(arguments, os.Stdout) == nil {
			t.Errorf("%q is no error", arguments)
		}
	}
}
