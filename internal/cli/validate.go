package cli

import (
	"path/filepath"

	"github.com/shaderopt/shaderopt/core"
)

func validate(in *invocation) error {
	if len(in.paths) == 0 {
		return in.usage()
	}
	paths, err := expandFolders(in.paths)
	if err != nil {
		return err
	}
	failures, err := in.forEach(len(paths), func(i int) report {
		input, options, err := in.read(paths[i])
		var warnings []core.Diagnostic
		if err == nil {
			warnings, err = core.Diagnose(input, options)
		}
		if err != nil {
			return failure(paths[i], err)
		}
		return report{stderr: describeAll(paths[i], warnings)}
	})
	switch {
	case err != nil:
		return err
	case len(in.paths) == 1 && !isFolder(in.paths[0]):
		return in.finish(report{failed: failures > 0})
	}
	return in.summarize(failures, "%s", count(len(paths)-failures, "valid shader"))
}

func expandFolders(paths []string) (files []string, err error) {
	for _, path := range paths {
		if !isFolder(path) {
			files = append(files, path)
			continue
		}
		names, err := listShaders(path, "")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, nil
}
