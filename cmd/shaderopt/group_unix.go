//go:build unix

package main

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes a time limit end all that a test script has started, such as a hung driver.
func cancelWithChildren(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
}
