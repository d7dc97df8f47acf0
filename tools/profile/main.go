// Profile records where -O spends its time, for the compiler to inline the hottest calls of the WebAssembly modules:
//
//	go run ./tools/profile wasm/hot.pgo
//
// It optimizes random shaders in both languages, so that it knows nothing of those on which speed is measured.
package main

import (
	"bytes"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
)

var duration = time.Minute

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: profile FILE")
	}
	profile, err := record()
	if err == nil {
		err = os.WriteFile(os.Args[1], profile, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func record() ([]byte, error) {
	var shaders [][]byte
	for seed := range uint64(200) {
		shaders = append(shaders, generate.Shader(seed, generate.Options{}), []byte(wgslgen.Shader(seed)))
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return nil, err
	}
	defer pprof.StopCPUProfile()
	for start, i := time.Now(), 0; time.Since(start) < duration; i++ {
		if _, err := core.Optimize(shaders[i%len(shaders)], core.Options{}); err != nil {
			return nil, err
		}
	}
	pprof.StopCPUProfile()
	return profile.Bytes(), nil
}
