package main

import (
	"context"
	"errors"
	"time"

	"github.com/hack-pad/safejs"
)

// succeeds asks Node to run the program, through the function that js/src/bin.ts defines.
func succeeds(ctx context.Context, command []string) (bool, error) {
	type outcome struct {
		ok  bool
		err error
	}
	done := make(chan outcome, 1)
	callback, err := safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		ok, err := args[0].Bool()
		if message, _ := args[1].String(); message != "" {
			err = errors.New(message)
		}
		done <- outcome{ok, err}
		return nil
	})
	if err != nil {
		return false, err
	}
	defer callback.Release()
	args := []any{callback, 0}
	if deadline, ok := ctx.Deadline(); ok {
		args[1] = max(time.Until(deadline).Milliseconds(), 1)
	}
	for _, word := range command {
		args = append(args, word)
	}
	if _, err := safejs.Global().Call("shaderoptSpawn", args...); err != nil {
		return false, err
	}
	result := <-done
	return result.ok, result.err
}
