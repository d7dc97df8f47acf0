// Package testenv finds what tests need from outside the repository: the corpus and other projects' tools.
package testenv

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Tool is the path of a program on PATH. Without it the test is skipped, or fails under CI.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "put "+name+" on PATH to run this test")
	}
	return path
}

// Corpus lists the files with an extension, such as ".spv", under a folder of the corpus, such as "spirv/apps".
// Without a corpus the test is skipped, or fails under CI.
func Corpus(t testing.TB, folder, extension string) []string {
	t.Helper()
	root := os.Getenv("SHADEROPT_CORPUS")
	if root == "" {
		missing(t, "set SHADEROPT_CORPUS to the corpus folder to run this test")
	}
	return Files(t, filepath.Join(root, folder), extension)
}

// Files lists the files with an extension under a folder, in order. There must be some.
func Files(t testing.TB, folder, extension string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == extension {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s files under %s: %v", extension, folder, err)
	}
	return paths
}

// Read returns a file's contents.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Sample keeps every nth path, or all of them when SHADEROPT_FULL is set.
func Sample[T any](paths []T, n int) (kept []T) {
	if os.Getenv("SHADEROPT_FULL") != "" {
		return paths
	}
	for i := 0; i < len(paths); i += n {
		kept = append(kept, paths[i])
	}
	return kept
}

func missing(t testing.TB, advice string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(advice)
	}
	t.Skip(advice)
}
