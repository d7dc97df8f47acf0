package syntax

// Name numbers the distinct words of a Names from 1, so that tables by name are slices.
type Name uint32

type word struct {
	start, end uint32 // in Names.text
	hash       uint64
	kind       TokenKind
}

// Names interns words in an open-addressed table. Reset it before use.
type Names struct {
	text  []byte
	words []word // by Name
	slots []Name
}

const minSlots = 1024

// Reset forgets all words.
func (n *Names) Reset() {
	n.text = n.text[:0]
	n.words = append(n.words[:0], word{})
	n.resize(minSlots)
}

func (n *Names) resize(size int) {
	if cap(n.slots) < size {
		n.slots = make([]Name, size)
	}
	n.slots = n.slots[:size]
	clear(n.slots)
	mask := uint32(size - 1)
	for name := 1; name < len(n.words); name++ {
		i := slotOf(n.words[name].hash) & mask
		for n.slots[i] != 0 {
			i = (i + 1) & mask
		}
		n.slots[i] = Name(name)
	}
}

// Spelling returns the text of a name.
func (n *Names) Spelling(name Name) []byte { return n.text[n.words[name].start:n.words[name].end] }

// IsIdentifier reports whether a word is no keyword and is not reserved.
func (n *Names) IsIdentifier(name Name) bool { return n.words[name].kind == Identifier }

// Intern returns the name of a word that is not empty.
func (n *Names) Intern(text string) Name {
	var hash uint64
	for i := range len(text) {
		hash = hashByte(hash, text[i])
	}
	name, _ := n.intern(text, hash)
	return name
}

// intern takes a word whose bytes were summed into hash by hashByte.
func (n *Names) intern(text string, hash uint64) (Name, TokenKind) {
	mask := uint32(len(n.slots) - 1)
	i := slotOf(hash) & mask
	for ; n.slots[i] != 0; i = (i + 1) & mask {
		w := &n.words[n.slots[i]]
		if w.hash == hash && int(w.end-w.start) == len(text) && (len(text) <= exactLength || string(n.text[w.start:w.end]) == text) {
			return n.slots[i], w.kind
		}
	}
	name, kind, start := Name(len(n.words)), classify(text), len(n.text)
	n.text = append(n.text, text...)
	n.words = append(n.words, word{uint32(start), uint32(len(n.text)), hash, kind})
	n.slots[i] = name
	if 2*len(n.words) > len(n.slots) {
		n.resize(4 * len(n.slots))
	}
	return name, kind
}

// hashByte reads a word as a number in base 257, so no two words of up to exactLength bytes have one hash.
func hashByte(hash uint64, b byte) uint64 { return hash*257 + uint64(b) }

const exactLength = 7

func slotOf(hash uint64) uint32 { return uint32(hash * 0x9e3779b97f4a7c15 >> 40) }
