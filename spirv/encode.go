package spirv

import (
	"slices"
	"unsafe"
)

// AppendHeader starts a module.
func AppendHeader(words []uint32, version, generator, bound uint32) []uint32 {
	return append(words, Magic, version, generator, bound, 0)
}

// AppendInst adds an instruction. Its result type and result, if any, come first among the operands.
func AppendInst(words []uint32, op Op, operands ...uint32) []uint32 {
	return append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

// AppendBytes adds the binary form of words.
func AppendBytes(data []byte, words []uint32, bigEndian bool) []byte {
	start := len(data)
	data = append(data, bytesOf(words)...)
	if bigEndian != hostIsBigEndian() {
		for word := range slices.Chunk(data[start:], 4) {
			slices.Reverse(word)
		}
	}
	return data
}

// bytesOf is the memory of words, in the host's byte order.
func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

func hostIsBigEndian() bool { return bytesOf([]uint32{1})[0] == 0 }

// AppendString adds a literal string, with its terminating zero.
func AppendString(words []uint32, s string) []uint32 {
	var word uint32
	for i := range len(s) {
		word |= uint32(s[i]) << (i % 4 * 8)
		if i%4 == 3 {
			words = append(words, word)
			word = 0
		}
	}
	return append(words, word)
}

// StringWords is the number of words in the literal string that starts words, or zero if it does not end.
func StringWords(words []uint32) int {
	for i, w := range words {
		if (w-0x01010101)&^w&0x80808080 != 0 { // has a zero byte
			return i + 1
		}
	}
	return 0
}

// AppendText adds the bytes of the literal string that starts words.
func AppendText(text []byte, words []uint32) []byte {
	for _, w := range words {
		for range 4 {
			if byte(w) == 0 {
				return text
			}
			text = append(text, byte(w))
			w >>= 8
		}
	}
	return text
}

// Text is the literal string that starts words.
func Text(words []uint32) string {
	var buffer [64]byte
	return string(AppendText(buffer[:0], words))
}

// HasTextPrefix reports whether the literal string that starts words starts with prefix.
func HasTextPrefix(words []uint32, prefix string) bool {
	for i := range len(prefix) {
		if i/4 >= len(words) || byte(words[i/4]>>(i%4*8)) != prefix[i] {
			return false
		}
	}
	return true
}
