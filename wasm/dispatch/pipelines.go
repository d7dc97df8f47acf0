package dispatch

// Pack makes one input of a pipeline's shaders. Each follows its length in bytes, as a little-endian word.
func Pack(shaders [][]byte) (packed []byte) {
	for _, shader := range shaders {
		n := len(shader)
		packed = append(append(packed, byte(n), byte(n>>8), byte(n>>16), byte(n>>24)), shader...)
	}
	return packed
}
