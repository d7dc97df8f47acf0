package write

import (
	"bytes"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// The writer moves, copies and cuts its text, so a mark travels inside the text until the end: it is an offset
// in the source between two null characters, which WGSL never holds.
const markQuote = 0

// mark says that the text which follows comes from where an instruction did.
func (w *Writer) mark(v ir.ID) {
	if !w.WantsMarks {
		return
	}
	if offset := w.m.Place(w.m.At(v).Loc).Offset; offset != 0 {
		w.out = append(strconv.AppendUint(append(w.out, markQuote), uint64(offset-1), 10), markQuote)
	}
}

// extractMarks moves the marks out of the text from start on, and into w.Marks.
func (w *Writer) extractMarks(text []byte, start int) []byte {
	out, rest := text[:start], text[start:]
	for {
		plain, marked, found := bytes.Cut(rest, []byte{markQuote})
		out = append(out, plain...)
		if !found {
			return out
		}
		var digits []byte
		digits, rest, _ = bytes.Cut(marked, []byte{markQuote})
		offset, _ := strconv.Atoi(string(digits))
		w.Marks = append(w.Marks, wgsl.Mark{Output: int32(len(out)), Input: int32(offset)})
	}
}
