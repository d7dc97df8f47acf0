package cli

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

func verify(in *invocation) error {
	if len(in.paths) > 2 || in.pipeline && len(in.paths) == 2 {
		return verifyPipelines(in)
	}
	if err := in.needPaths(2); err != nil {
		return err
	}
	switch a, b := in.paths[0], in.paths[1]; {
	case isFolder(a) != isFolder(b):
		return usageError("verify compares two files or two folders")
	case a == standardStream && b == standardStream:
		return usageError("only one shader can come from standard input")
	case isFolder(a):
		return verifyFolders(in, a, b)
	default:
		r, _ := verifyFiles(in, a, a, b)
		return in.finish(r)
	}
}

func verifyFolders(in *invocation, a, b string) error {
	names, err := listShaders(a, b)
	if err != nil {
		return err
	}
	var originals []string
	for _, name := range names {
		originals = append(originals, filepath.Join(a, name))
	}
	if err := in.checkNames(originals); err != nil {
		return err
	}
	var lock sync.Mutex
	verdicts := map[core.Verdict]int{}
	failures, err := in.forEach(len(names), func(i int) report {
		r, verdict := verifyFiles(in, filepath.ToSlash(names[i]), originals[i], namesake(b, names[i]))
		lock.Lock()
		defer lock.Unlock()
		verdicts[verdict]++
		return r
	})
	if err != nil {
		return err
	}
	return in.summarize(failures, "%d same, %d different, %d skipped",
		verdicts[core.Same], verdicts[core.Different], verdicts[core.Skipped])
}

// namesake is the file in a folder that has a relative name, or else that name in another language.
func namesake(folder, name string) string {
	path := filepath.Join(folder, name)
	stem := strings.TrimSuffix(path, filepath.Ext(path)) + "."
	for _, candidate := range []string{path, stem + string(core.SPIRV), stem + string(core.Assembly), stem + string(core.WGSL)} {
		if _, err := readStart(candidate, 0); err == nil {
			return candidate
		}
	}
	return path
}

// verifyFiles has no verdict if a file could not be read.
func verifyFiles(in *invocation, name, pathA, pathB string) (report, core.Verdict) {
	a, _, err := in.read(pathA)
	if err != nil {
		return failure(pathA, err), ""
	}
	comparison := core.Comparison{Verdict: core.Different, Detail: "B is missing"}
	if b, _, err := in.read(pathB); err == nil {
		comparison, err = core.Verify(a, b, in.options)
		if err != nil {
			return failure(pathA, err), ""
		}
	} else if !errors.Is(err, fs.ErrNotExist) || !isFolder(in.paths[1]) {
		return failure(pathB, err), ""
	}
	return in.reportComparison(name, comparison), comparison.Verdict
}

func (in *invocation) reportComparison(name string, comparison core.Comparison) report {
	r := report{failed: comparison.Verdict == core.Different || in.strict && comparison.Verdict == core.Skipped}
	if in.json {
		var w jsonw.Writer
		comparison.WriteFields(w.Object().Key("file").String(name))
		r.stdout = string(w.EndObject().Bytes) + "\n"
	} else {
		lines := append([]string{name + ": " + string(comparison.Verdict) + ": " + comparison.Detail}, comparison.Inputs...)
		r.stdout = printable(strings.Join(lines, "\n  ")) + "\n"
	}
	return r
}
