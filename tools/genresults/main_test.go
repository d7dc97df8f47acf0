package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root = "../.."
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if !bytes.Equal(testenv.Read(t, filepath.Join(root, path)), want) {
			t.Errorf("%s is stale: run go generate ./core", path)
		}
	}
}

// repository makes a folder whose package core has the declarations in source. A ~ stands for a backquote.
func repository(t *testing.T, source string) string {
	t.Helper()
	root := t.TempDir()
	for _, folder := range append([]string{filepath.Dir(typeScriptFile)}, packages...) {
		if err := os.MkdirAll(filepath.Join(root, folder), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	source = "package core\n" + strings.ReplaceAll(source, "~", "`")
	if err := os.WriteFile(filepath.Join(root, "core", "types.go"), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestEachFieldGetsAWriterAndAType(t *testing.T) {
	for _, c := range []struct{ field, writer, typeScript string }{
		{`Gain float64 ~json:"gain"~ // Gain is nil without [Options.FastMath]`, `w.Key("gain").Float(v.Gain)`,
			"/** `gain` is null without `fastMath`. */\n  gain: number;"},
		{`Rows [][2]int ~json:"rows"~`, `w.Int64(int64(v.Rows[i][j]))`, "rows: [number, number][];"},
		{`Limit *uint32 ~json:"limit,omitempty"~`, `if v.Limit != nil {`, "limit?: number;"},
		{`Tags *[]Tag ~json:"tags"~`, `w.String(string((*v.Tags)[i]))`, "tags: ('a' | 'b')[] | null;"},
	} {
		root := repository(t, "type Tag string\nconst (A Tag = \"a\"; B Tag = \"b\")\ntype T struct {\n"+c.field+"\n}")
		if err := update(root); err != nil {
			t.Fatal(err)
		}
		for path, want := range map[string]string{"core/" + writersFile: c.writer, typeScriptFile: c.typeScript} {
			if got := string(testenv.Read(t, filepath.Join(root, path))); !strings.Contains(got, want) {
				t.Errorf("%s lacks %s:\n%s", path, want, got)
			}
		}
	}
}

func TestRefusesWhatItCannotWrite(t *testing.T) {
	for field, want := range map[string]string{
		`M map[string]int ~json:"m"~`: "the type map[string]int cannot be part of a result",
		`Untagged int`:                "must be embedded, or have a `json` name",
		`N int ~json:"n,string"~`:     "no option but omitempty",
		`string`:                      "embeds a type that is not a result",
	} {
		err := update(repository(t, "type T struct {\nA int ~json:\"a\"~\n"+field+"\n}"))
		if err == nil || !strings.Contains(err.Error(), "types.go:4:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", field, err)
		}
	}
}
