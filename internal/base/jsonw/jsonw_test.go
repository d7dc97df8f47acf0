package jsonw

import (
	"encoding/json"
	"math"
	"testing"
)

func TestCommasAndValues(t *testing.T) {
	var w Writer
	w.Object().Key("a").Array().Int64(-1).Uint64(math.MaxUint64).Object().EndObject().Array().EndArray().Float(0.5).Float(math.NaN()).EndArray()
	w.Key("b").Int64(-1).Key("c").Null().Key("d").Bool(true).EndObject()
	const want = `{"a":[-1,18446744073709551615,{},[],0.5,null],"b":-1,"c":null,"d":true}`
	if string(w.Bytes) != want {
		t.Errorf("got %s, want %s", w.Bytes, want)
	}
}

func TestStringsReadBack(t *testing.T) {
	var w Writer
	var got string
	if err := json.Unmarshal(w.String("\"\\\n\x00\x1f é😀\xff").Bytes, &got); err != nil {
		t.Fatal(err)
	}
	if want := "\"\\\n\x00\x1f é😀\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
