// Bench measures speed, size and executed steps on a folder of shaders, beside spirv-opt if it is
// on PATH. Run it from the repository's root after make, as "make bench SHADERS=folder" does.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/shaderopt/shaderopt/core"
)

var (
	everything = flag.Bool("all", false, "time every operation, not only -O")
	rounds     = flag.Int("rounds", 5, "take so many turns with the peer; a ratio is the median of theirs")
	speedOnly  = flag.Bool("speed", false, "leave out sizes and steps")
)

// A set is the shaders of one language, copied to a folder where other programs read them.
type set struct {
	language core.Language
	folder   string
	paths    []string
	shaders  [][]byte
	bytes    int
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() == 0 || *rounds < 1 {
		log.Fatal("usage: bench [-all] [-speed] [-rounds N] [-reduce N] [-reduce-only] [-growth N] FOLDER...")
	}
	if *runPredicate {
		bePredicate(flag.Args())
	}
	if *oneCall {
		beOneCall(flag.Arg(0))
	}
	work := must(os.MkdirTemp("", "shaderopt-bench"))
	defer os.RemoveAll(work)
	if *growth > 0 {
		reportGrowth(work)
		return
	}
	for _, language := range []core.Language{core.SPIRV, core.WGSL} {
		s := collect(flag.Args(), language, filepath.Join(work, string(language)))
		if len(s.shaders) == 0 {
			continue
		}
		fmt.Printf("%d .%s shaders, %d bytes (%s, %s)\n\n", len(s.shaders), language, s.bytes, runtime.GOARCH, runtime.Version())
		if !*reduceOnly {
			reportSpeed(s)
			reportStart(s)
		}
		if !*speedOnly && !*reduceOnly {
			reportOutput(s)
		}
		if !*speedOnly && language == core.SPIRV {
			reportReduction(s)
		}
	}
}

// collect finds the shaders that shaderopt, and for SPIR-V also spirv-opt, accepts. Assembly counts as SPIR-V.
func collect(folders []string, language core.Language, folder string) *set {
	s := &set{language: language, folder: folder}
	check(os.Mkdir(folder, 0o700))
	refused := 0
	visit := func(path string, _ os.DirEntry, err error) error {
		extension := strings.ToLower(filepath.Ext(path))
		if err != nil || extension != "."+string(language) && (extension != ".spvasm" || language != core.SPIRV) {
			return err
		}
		shader := must(os.ReadFile(path))
		if extension == ".spvasm" {
			shader, _ = core.Assemble(shader, core.Options{}) // if it fails, so does the next step
		}
		copied := filepath.Join(folder, fmt.Sprintf("%05d.%s", len(s.paths), language))
		check(os.WriteFile(copied, shader, 0o600))
		_, err = core.Optimize(shader, core.Options{From: language})
		if err != nil || !*reduceOnly && s.hasPeer() && peerOutput(copied, "-O") == nil {
			refused++
			return os.Remove(copied)
		}
		s.paths = append(s.paths, copied)
		s.shaders = append(s.shaders, shader)
		s.bytes += len(shader)
		return nil
	}
	for _, root := range folders {
		check(filepath.WalkDir(root+string(filepath.Separator), visit))
	}
	if refused > 0 {
		fmt.Printf("Left out: %d .%s shaders that an optimizer refuses.\n", refused, language)
	}
	return s
}

// table prints rows of tab-separated cells.
func table(rows []string) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, strings.Join(rows, "\n")+"\n")
	check(w.Flush())
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
