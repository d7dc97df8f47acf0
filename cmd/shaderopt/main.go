// Shaderopt optimizes, translates, checks and reduces SPIR-V and WGSL shaders.
// Run "shaderopt --help" for its commands and flags.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/shaderopt/shaderopt/internal/cli"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(arguments []string) (status int) {
	debug.SetGCPercent(400) // most runs then end before the first collection
	// An interrupt lets files being written finish. A second one does not wait, nor does a blocked read for long.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(2 * time.Second)
		os.Exit(cli.ExitInterrupted)
	})
	stderr, err := os.Stderr.Stat()
	return cli.Main(ctx, arguments, cli.System{
		Stdin:    os.Stdin,
		Stdout:   os.Stdout,
		Stderr:   os.Stderr,
		Terminal: err == nil && stderr.Mode()&os.ModeCharDevice != 0,
		Succeeds: succeeds,
	})
}
