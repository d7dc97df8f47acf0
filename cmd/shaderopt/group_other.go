//go:build !unix && !js

package main

import "os/exec"

func cancelWithChildren(*exec.Cmd) {}
