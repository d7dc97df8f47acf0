package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shaderopt/shaderopt/core"
)

func (s *set) hasPeer() bool {
	_, err := exec.LookPath("spirv-opt")
	return s.language == core.SPIRV && err == nil
}

// peerOutput is spirv-opt's result, or nil if it fails.
func peerOutput(path string, flags ...string) []byte {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, "spirv-opt", append(flags, path, "-o", "-")...).Output()
	if err != nil {
		return nil
	}
	return output
}

// timePeer times spirv-opt at a level: inside one process where peer-time is at hand, and else with its start-up.
func timePeer(s *set, level string) timing {
	flags := []string{level, "--skip-validation"}
	tool := filepath.Join(cmp.Or(os.Getenv("SHADEROPT_TOOLS"), "../shared/tools"), "peer-time/peer-time")
	if _, err := os.Stat(tool); err != nil {
		t := timeEach(s, "spirv-opt, a process per file", level, func(i int) { peerOutput(s.paths[i], flags...) })
		t.Peer = true
		return t
	}
	t := timing{Interface: "spirv-opt --skip-validation", Operation: level, Peer: true}
	for line := range strings.Lines(string(must(exec.Command(tool, append(flags, s.folder)...).Output()))) {
		t.Milliseconds = append(t.Milliseconds, must(strconv.ParseFloat(strings.Split(line, "\t")[1], 64)))
	}
	return t
}
