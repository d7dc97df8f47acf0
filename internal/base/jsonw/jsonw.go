// Package jsonw writes JSON without reflection, which would add a fifth to the WebAssembly download.
package jsonw

import (
	"math"
	"strconv"
	"unicode/utf8"
)

// A Writer appends one JSON value to Bytes and places the commas. Calls chain:
//
//	w.Object().Key("depth").Int64(1).EndObject()
type Writer struct {
	Bytes []byte
	comma bool // a value has just ended
}

// A Value is a pointer to a T that can write itself.
type Value[T any] interface {
	*T
	WriteJSON(w *Writer)
}

// Reset empties w and keeps its storage.
func (w *Writer) Reset() { w.Bytes, w.comma = w.Bytes[:0], false }

// next is the text so far, ready for another value.
func (w *Writer) next() []byte {
	if w.comma {
		return append(w.Bytes, ',')
	}
	return w.Bytes
}

func (w *Writer) set(text []byte, comma bool) *Writer {
	w.Bytes, w.comma = text, comma
	return w
}

// Object starts an object.
func (w *Writer) Object() *Writer { return w.set(append(w.next(), '{'), false) }

// EndObject ends an object.
func (w *Writer) EndObject() *Writer { return w.set(append(w.Bytes, '}'), true) }

// Array starts an array.
func (w *Writer) Array() *Writer { return w.set(append(w.next(), '['), false) }

// EndArray ends an array.
func (w *Writer) EndArray() *Writer { return w.set(append(w.Bytes, ']'), true) }

// Key names the next value of an object.
func (w *Writer) Key(name string) *Writer {
	return w.set(append(appendString(w.next(), name), ':'), false)
}

// Null writes null.
func (w *Writer) Null() *Writer { return w.set(append(w.next(), "null"...), true) }

// Bool writes true or false.
func (w *Writer) Bool(b bool) *Writer { return w.set(strconv.AppendBool(w.next(), b), true) }

// Int64 writes an integer.
func (w *Writer) Int64(n int64) *Writer { return w.set(strconv.AppendInt(w.next(), n, 10), true) }

// Uint64 writes an integer.
func (w *Writer) Uint64(n uint64) *Writer { return w.set(strconv.AppendUint(w.next(), n, 10), true) }

// Float writes a number, or null for an infinity or NaN, which JSON lacks.
func (w *Writer) Float(x float64) *Writer {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return w.Null()
	}
	return w.set(strconv.AppendFloat(w.next(), x, 'g', -1, 64), true)
}

// String writes a string. Bytes that are not UTF-8 become U+FFFD.
func (w *Writer) String(s string) *Writer { return w.set(appendString(w.next(), s), true) }

// List writes an array of values.
func List[T any, P Value[T]](w *Writer, items []T) {
	w.Array()
	for i := range items {
		P(&items[i]).WriteJSON(w)
	}
	w.EndArray()
}

func appendString(text []byte, s string) []byte {
	const hex = "0123456789abcdef"
	text = append(text, '"')
	plain := 0
	for plain < len(s) && s[plain] >= ' ' && s[plain] < utf8.RuneSelf && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	text = append(text, s[:plain]...) // which is usually all of it
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			text = append(text, '\\', byte(r))
		case r == '\n':
			text = append(text, `\n`...)
		case r < ' ':
			text = append(text, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			text = utf8.AppendRune(text, r)
		}
	}
	return append(text, '"')
}
