package syntax

// Letters are the names of one character.
const Letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// ShortNames lists the names that may be declared, shortest first.
type ShortNames struct {
	// Avoid, if not nil, says which names to leave out.
	Avoid func(name string) bool

	names []string
	made  int // how many words have been considered
}

// At returns the name of a rank, from 0.
func (n *ShortNames) At(rank int) string {
	for ; len(n.names) <= rank; n.made++ {
		const more = Letters + "0123456789_"
		word := []byte{Letters[n.made%len(Letters)]}
		for rest := n.made / len(Letters); rest > 0; rest = (rest - 1) / len(more) {
			word = append(word, more[(rest-1)%len(more)])
		}
		if name := string(word); IsName(name) && (n.Avoid == nil || !n.Avoid(name)) {
			n.names = append(n.names, name)
		}
	}
	return n.names[rank]
}

// IsWordByte reports whether a byte can be part of a name or a number.
func IsWordByte(b byte) bool { return asciiWord[b] != 0 || b >= 0x80 }
