package syntax

// Name numbers the distinct words of one source from 1, so that tables by name are slices.
type Name uint32

// word is the first occurrence of a name.
type word struct {
	start, end uint32
	hash       uint32
	kind       TokenKind
}

// names interns words in an open-addressed table.
type names struct {
	words []word // by Name
	slots []Name
}

const minSlots = 1024

func (n *names) reset() {
	n.words = append(n.words[:0], word{})
	n.resize(minSlots)
}

func (n *names) resize(size int) {
	if cap(n.slots) < size {
		n.slots = make([]Name, size)
	}
	n.slots = n.slots[:size]
	clear(n.slots)
	mask := uint32(size - 1)
	for name := 1; name < len(n.words); name++ {
		i := n.words[name].hash & mask
		for n.slots[i] != 0 {
			i = (i + 1) & mask
		}
		n.slots[i] = Name(name)
	}
}

// intern returns the name of src[start:end], whose bytes were summed into hash by hashByte.
func (n *names) intern(src string, start, end int, hash uint32) (Name, TokenKind) {
	hash ^= hash >> 15
	text := src[start:end]
	mask := uint32(len(n.slots) - 1)
	i := hash & mask
	for ; n.slots[i] != 0; i = (i + 1) & mask {
		if w := &n.words[n.slots[i]]; w.hash == hash && src[w.start:w.end] == text {
			return n.slots[i], w.kind
		}
	}
	name, kind := Name(len(n.words)), classify(text)
	n.words = append(n.words, word{uint32(start), uint32(end), hash, kind})
	n.slots[i] = name
	if 2*len(n.words) > len(n.slots) {
		n.resize(4 * len(n.slots))
	}
	return name, kind
}

// hashByte is a step of FNV-1a.
func hashByte(hash uint32, b byte) uint32 { return (hash ^ uint32(b)) * 16777619 }
