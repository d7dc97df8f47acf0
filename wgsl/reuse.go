package wgsl

// Emptied returns an empty map, in m's memory if that is small. A large one would be slow to clear for ever after.
func Emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 256 {
		return map[K]V{}
	}
	clear(m)
	return m
}
