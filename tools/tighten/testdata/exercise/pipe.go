//go:build !goroutines

package main

func pipe(produce func(out func(int)), consume func(int)) { produce(consume) }
