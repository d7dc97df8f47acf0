// Package collector holds the settings of Go's garbage collector inside the reactor.
package collector

import "github.com/tetratelabs/wazero"

// Tune makes a module collect rarely until memory gets scarce, and all at once: with one thread, a concurrent
// collection only keeps write barriers on.
func Tune(config wazero.ModuleConfig) wazero.ModuleConfig {
	return config.WithEnv("GOGC", "400").WithEnv("GOMEMLIMIT", "2GiB").WithEnv("GODEBUG", "gcstoptheworld=1")
}
