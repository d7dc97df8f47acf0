package main

//go:wasmexport run
func export() { run() }
