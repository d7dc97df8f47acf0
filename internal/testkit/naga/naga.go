// Package naga asks the WGSL compiler of Firefox, Deno and wgpu to build shaders, with their overrides at their defaults.
// It uses the naga program if that is on PATH, and otherwise the copy inside Deno, which may be older and needs a Vulkan driver.
package naga

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Program is the name of the program that Refusals runs.
func Program() string {
	if _, err := exec.LookPath("naga"); err == nil {
		return "naga"
	}
	return "deno"
}

// Refusals returns naga's error for each shader, or an empty string if it builds the shader.
func Refusals(shaders []string) ([]string, error) {
	folder, err := os.MkdirTemp("", "naga")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if Program() == "deno" {
		return askDeno(folder, shaders)
	}
	return askProgram(folder, shaders)
}

// Builds fails a test unless naga builds all the shaders.
func Builds(t testing.TB, shaders ...string) {
	t.Helper()
	testenv.Tool(t, Program())
	refusals, err := Refusals(shaders)
	if err != nil {
		t.Fatal(err)
	}
	for i, refusal := range refusals {
		if refusal != "" {
			t.Errorf("naga refuses\n%s\n%s", shaders[i], refusal)
		}
	}
}

var colours = regexp.MustCompile("\x1b[^m]*m")

func askProgram(folder string, shaders []string) ([]string, error) {
	refusals, jobs := make([]string, len(shaders)), runtime.GOMAXPROCS(0)
	failures := make([]error, jobs)
	var workers sync.WaitGroup
	for job := range jobs {
		workers.Go(func() {
			for i := job; i < len(shaders) && failures[job] == nil; i += jobs {
				// Asking for SPIR-V makes naga apply the overrides.
				command := exec.Command("naga", "--stdin-file-path", "shader.wgsl", filepath.Join(folder, fmt.Sprint(job, ".spv")))
				command.Stdin = strings.NewReader(shaders[i])
				out, err := command.CombinedOutput()
				if _, refused := errors.AsType[*exec.ExitError](err); refused {
					refusals[i] = colours.ReplaceAllString(string(out), "") + err.Error()
				} else {
					failures[job] = err
				}
			}
		})
	}
	workers.Wait()
	return refusals, errors.Join(failures...)
}

//go:embed build.mjs
var script []byte

// askDeno starts Deno again after each shader on which naga panics, and takes the panic for a refusal.
func askDeno(folder string, shaders []string) (refusals []string, err error) {
	type job struct {
		Code      string     `json:"code"`
		Pipelines []pipeline `json:"pipelines"`
	}
	var jobs []job
	for _, code := range shaders {
		jobs = append(jobs, job{code, pipelinesOf(code)})
	}
	path := filepath.Join(folder, "build.mjs")
	if err := os.WriteFile(path, script, 0o600); err != nil {
		return nil, err
	}
	for len(refusals) < len(jobs) {
		const batch = 50 // what a restart has to read again
		request, err := json.Marshal(jobs[len(refusals):min(len(refusals)+batch, len(jobs))])
		if err != nil {
			return nil, err
		}
		var complaints bytes.Buffer
		command := exec.Command("deno", "run", path)
		command.Stdin, command.Stderr = bytes.NewReader(request), &complaints
		answers, failure := command.Output()
		for line := range bytes.Lines(answers) {
			var refusal string
			if err := json.Unmarshal(line, &refusal); err != nil {
				return nil, err
			}
			refusals = append(refusals, refusal)
		}
		if _, crash, ok := strings.Cut(complaints.String(), "panicked at "); ok {
			refusals = append(refusals, "naga panics at "+crash)
		} else if failure != nil {
			return nil, fmt.Errorf("deno: %w: %s", failure, &complaints)
		}
	}
	return refusals, nil
}
