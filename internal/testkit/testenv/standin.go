package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// StandIn puts a shell script on PATH under a program's name, until the test ends. It serves to test code that runs the program.
func StandIn(t *testing.T, name, script string) {
	t.Helper()
	Tool(t, "sh")
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Printed returns what run writes to standard output.
func Printed(t *testing.T, run func()) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	os.Stdout = file
	run()
	return string(Read(t, file.Name()))
}
