package dispatch

import "github.com/shaderopt/shaderopt/core"

func unpack(packed []byte) (shaders [][]byte, err error) {
	tooLarge := core.NewError(core.BadInput, "the shaders together are larger than the limit of 64 MiB")
	if len(packed) > core.MaxInputBytes {
		return nil, tooLarge
	}
	for len(packed) >= 4 {
		n, rest := uint64(packed[0])|uint64(packed[1])<<8|uint64(packed[2])<<16|uint64(packed[3])<<24, packed[4:]
		if n > uint64(len(rest)) {
			return nil, tooLarge // the sender has cut it short
		}
		shaders = append(shaders, rest[:n])
		packed = rest[n:]
	}
	return shaders, nil
}

// link replies with the one module, or else with the code of each stage in turn.
func link(d *Dispatcher, packed, _ []byte) error {
	shaders, err := unpack(packed)
	if err != nil {
		return err
	}
	linked, err := core.Link(shaders, d.options)
	d.Code = linked.Code
	for _, stage := range linked.Stages {
		d.Code = append(d.Code, stage.Code...)
	}
	linked.WriteJSON(&d.JSON)
	return err
}
