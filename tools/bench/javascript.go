package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A javaScript is a running time.mjs. It keeps its engines warm from one round to the next.
type javaScript struct {
	node     *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startJavaScript(s *set) *javaScript {
	node := exec.Command("node", "tools/bench/time.mjs", s.folder)
	if *everything {
		node.Args = append(node.Args, "full")
	}
	node.Stderr = os.Stderr
	js := &javaScript{node, must(node.StdinPipe()), json.NewDecoder(must(node.StdoutPipe()))}
	check(node.Start())
	return js
}

func (js *javaScript) time(operation string) (timings []timing) {
	must(fmt.Fprintln(js.requests, operation))
	check(js.answers.Decode(&timings))
	return timings
}

func (js *javaScript) stop() {
	check(js.requests.Close())
	check(js.node.Wait())
}
