// Nagacheck fails unless naga builds each result whose input it builds.
//
//	nagacheck INPUTS RESULTS...
//
// The folders hold WGSL files under the same names.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shaderopt/shaderopt/internal/testkit/naga"
)

func main() {
	if err := run(os.Args[1:]...); err != nil {
		fmt.Fprintln(os.Stderr, "nagacheck:", err)
		os.Exit(1)
	}
}

func run(folders ...string) error {
	if len(folders) < 2 {
		return errors.New("give a folder of inputs, and at least one of results")
	}
	inputs, results := folders[0], folders[1:]
	var names []string
	err := fs.WalkDir(os.DirFS(inputs), ".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".wgsl" {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	refusals, err := build(inputs, names)
	if err != nil {
		return err
	}
	var built []string
	for i, name := range names {
		if refusals[i] == "" {
			built = append(built, name)
		}
	}
	if len(built) == 0 {
		return errors.New("none of the inputs builds")
	}

	failures := 0
	for _, folder := range results {
		refusals, err := build(folder, built)
		if err != nil {
			return err
		}
		for i, refusal := range refusals {
			if refusal != "" {
				failures++
				fmt.Printf("%s: %s\n", filepath.Join(folder, built[i]), refusal)
			}
		}
	}
	fmt.Printf("%s builds %d of %d inputs, and refuses %d of their results\n", naga.Program(), len(built), len(names), failures)
	if failures > 0 {
		return errors.New("some results do not build")
	}
	return nil
}

func build(folder string, names []string) (refusals []string, err error) {
	var shaders []string
	for _, name := range names {
		code, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		shaders = append(shaders, string(code))
	}
	return naga.Refusals(shaders)
}
