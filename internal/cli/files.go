package cli

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/core"
)

// standardStream is the path of standard input and output.
const standardStream = "-"

// languageOf is the language that a path's extension names, if any.
func languageOf(path string) core.Language {
	if language := core.Language(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); language.Known() {
		return language
	}
	return ""
}

// read returns a shader, and the options with the language that its name implies.
func (in *invocation) read(path string) ([]byte, core.Options, error) {
	options := in.options
	if options.From == "" {
		options.From = languageOf(path)
	}
	// One byte past the limit is enough for core to refuse the input.
	const limit = core.MaxInputBytes + 1
	if path == standardStream {
		data, err := io.ReadAll(io.LimitReader(in.Stdin, limit))
		collectSoonerIfLarge(data)
		return data, options, err
	}
	data, err := readStart(path, limit)
	collectSoonerIfLarge(data)
	return data, options, err
}

// collectSoonerIfLarge trades speed for memory. The program starts with a lazy collector, which suits small shaders,
// but would let a large one take several times the memory that it needs.
func collectSoonerIfLarge(shader []byte) {
	const large = 512 << 10
	if len(shader) > large {
		debug.SetGCPercent(20)
	}
}

func readStart(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= limit {
		return os.ReadFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (in *invocation) write(path string, data []byte) error {
	if path == standardStream {
		_, err := in.Stdout.Write(data)
		return err
	}
	return replaceFile(path, data)
}

func (in *invocation) print(text string) error { return in.write(standardStream, []byte(text)) }

// replaceFile leaves path with all of data, or else as it was. It keeps a link and a file's permissions.
func replaceFile(path string, data []byte) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a device or a pipe cannot be replaced
	}
	exists := err == nil
	if exists {
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	temporary := filepath.Join(filepath.Dir(path), ".shaderopt-"+strconv.FormatUint(rand.Uint64(), 36)+".tmp")
	err = os.WriteFile(temporary, data, 0o666)
	if err == nil && exists {
		err = os.Chmod(temporary, old.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path != standardStream && err == nil && info.IsDir()
}
