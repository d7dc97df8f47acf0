//go:build !js

package main

import (
	"context"
	"errors"
	"os/exec"
)

func succeeds(ctx context.Context, command []string) (bool, error) {
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	cancelWithChildren(process)
	err := process.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited || ctx.Err() != nil {
		return false, nil
	}
	return err == nil, err
}
