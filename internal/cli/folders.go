package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// listShaders returns the relative names of the shaders under root, leaving out the folder skip.
// A shader has one of our extensions or SPIR-V's magic number. Links are followed. A subfolder that
// cannot be read is listed too, so that it fails as a bad file does and stops nothing else.
func listShaders(root, skip string) ([]string, error) {
	l := lister{root: root}
	if info, err := os.Stat(skip); err == nil {
		l.excluded = append(l.excluded, info)
	}
	if err := l.list("."); err != nil {
		return nil, errors.New(root + ": " + cause(err))
	}
	if len(l.names) == 0 {
		return nil, errors.New(root + " holds no .spv, .spvasm or .wgsl file")
	}
	return l.names, nil
}

type lister struct {
	root  string
	names []string
	// excluded has the folder to skip, and those that are being listed, so that a link back to one is not followed.
	excluded []os.FileInfo
}

func (l *lister) list(folder string) error {
	path := filepath.Join(l.root, folder)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if folder != "." && slices.ContainsFunc(l.excluded, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	l.excluded = append(l.excluded, info)
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		path, kind := filepath.Join(l.root, name), entry.Type()
		if kind&os.ModeSymlink != 0 {
			if target, err := os.Stat(path); err == nil {
				kind = target.Mode()
			}
		}
		if kind.IsDir() {
			if err := l.list(name); err != nil {
				l.names = append(l.names, name)
			}
		} else if languageOf(name) != "" || kind.IsRegular() && startsWithMagic(path) {
			l.names = append(l.names, name)
		}
	}
	l.excluded = l.excluded[:len(l.excluded)-1]
	return nil
}

func startsWithMagic(path string) bool {
	start, err := readStart(path, 4)
	return err == nil && spirv.IsBinary(start)
}

// A job is one shader of a folder.
type job struct {
	input, output string
	err           error // why it cannot be done
}

// planFolder lists the work for optimizing a folder. It refuses if an output would replace any input but its own.
func (in *invocation) planFolder(root string) ([]job, error) {
	names, err := listShaders(root, in.output)
	if err != nil {
		return nil, err
	}
	var jobs []job
	var files fileIndex
	readers, writers := map[string]string{}, map[string]int{} // by the identity of a file: an input, and an index in jobs
	for _, name := range names {
		input := filepath.Join(root, name)
		if to := in.options.To; to != "" && to != languageOf(name) {
			name = strings.TrimSuffix(name, filepath.Ext(name)) + "." + string(to)
		}
		j := job{input: input, output: filepath.Join(in.output, name)}
		source, target := files.identify(j.input), files.identify(j.output)
		readers[source] = input
		if earlier, ok := writers[target]; ok {
			if files.identify(jobs[earlier].input) == source {
				continue // links lead to this input and to its output twice
			}
			j.err = fmt.Errorf("another input would also be written to %s", j.output)
			jobs[earlier].err = j.err
		}
		writers[target] = len(jobs)
		jobs = append(jobs, j)
	}
	for _, j := range jobs {
		target := files.identify(j.output)
		if victim, ok := readers[target]; ok && j.err == nil && target != files.identify(j.input) {
			return nil, fmt.Errorf("the output for %s would overwrite the input %s; nothing was written", j.input, victim)
		}
	}
	return jobs, nil
}

// A fileIndex gives one identity to all paths of a file, whether it exists yet or not.
type fileIndex struct {
	identities map[string]string   // by path
	spellings  map[string][]string // by identity in lower case
}

func (x *fileIndex) identify(path string) string {
	if x.identities == nil {
		x.identities, x.spellings = map[string]string{}, map[string][]string{}
	}
	if identity, ok := x.identities[path]; ok {
		return identity
	}
	identity := x.resolve(path)
	// Some file systems ignore the case of letters.
	folded := strings.ToLower(identity)
	isSame := func(other string) bool { return other == identity || sameFile(other, identity) }
	if i := slices.IndexFunc(x.spellings[folded], isSame); i >= 0 {
		identity = x.spellings[folded][i]
	} else {
		x.spellings[folded] = append(x.spellings[folded], identity)
	}
	x.identities[path] = identity
	return identity
}

// resolve makes a path absolute, and replaces the links in the part of it that exists.
func (x *fileIndex) resolve(path string) string {
	folder, name := filepath.Dir(path), filepath.Base(path)
	if folder == path { // the root or the working folder
		path, _ = filepath.Abs(path)
	} else {
		path = filepath.Join(x.identify(folder), name)
		if info, err := os.Lstat(path); err != nil || info.Mode()&os.ModeSymlink == 0 {
			return path
		}
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
