package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/naga"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

func TestOnlyResultsOfGoodInputsMustBuild(t *testing.T) {
	testenv.Tool(t, naga.Program())
	const good, bad = "@compute @workgroup_size(1) fn main() {}", "fn main( {"
	folderOf := func(a, b string) string {
		folder := t.TempDir()
		for name, code := range map[string]string{"a.wgsl": a, "b.wgsl": b} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(code), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return folder
	}
	inputs := folderOf(good, bad)
	if err := run(inputs, folderOf(good, bad)); err != nil {
		t.Errorf("a result whose input does not build was held against it: %v", err)
	}
	if run(inputs, folderOf(bad, good)) == nil {
		t.Error("a result that does not build went unnoticed")
	}
	if run(folderOf(bad, bad), inputs) == nil || run(inputs) == nil {
		t.Error("a check of no shader passed")
	}
}
