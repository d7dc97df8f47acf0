package core_test

import (
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// These are for profiling; "make bench" gives the figures.
func benchmarkCorpus(b *testing.B, folder string, options core.Options) {
	var inputs [][]byte
	var size int64
	for _, path := range testenv.Corpus(b, folder, ".spv") {
		inputs = append(inputs, testenv.Read(b, path))
		size += int64(len(inputs[len(inputs)-1]))
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, input := range inputs {
			if _, err := core.Optimize(input, options); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkApps(b *testing.B)     { benchmarkCorpus(b, "spirv/apps", core.Options{}) }
func BenchmarkAppsSize(b *testing.B) { benchmarkCorpus(b, "spirv/apps", core.Options{Minify: true}) }
func BenchmarkAppsCopy(b *testing.B) {
	benchmarkCorpus(b, "spirv/apps", core.Options{Level: core.LevelNone})
}
func BenchmarkKernels(b *testing.B) { benchmarkCorpus(b, "spirv/kernels", core.Options{}) }
func BenchmarkSuites(b *testing.B)  { benchmarkCorpus(b, "spirv/suites", core.Options{}) }
