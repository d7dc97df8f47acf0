package core

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestPipeline(t *testing.T) {
	for flags, want := range map[string]string{
		"":                       "O",
		"--fast-math":            "O",
		"-O0":                    "",
		"--strip-debug":          "strip-debug",
		"--strip-debug -Os -O":   "strip-debug Os O",
		"--minify":               "Os strip-debug",
		"--minify --strip-debug": "Os strip-debug",
		"--minify -O":            "O strip-debug",
		"--minify -O0":           "strip-debug",
	} {
		options, err := ParseFlags(strings.Fields(flags))
		if got := strings.Join(options.AppendPipeline(nil), " "); err != nil || got != want {
			t.Errorf("%q runs %q (%v), want %q", flags, got, err, want)
		}
	}
}

func TestEveryFlagSurvivesArgs(t *testing.T) {
	values := map[string]string{"spv|spvasm|wgsl": "wgsl", "NAME_OR_ID=VALUE": "radius=4", "NAME=VALUE": "radius=4", "IMAGE=FORMAT": "a=r8uint"}
	for _, flag := range Flags() {
		args := []string{"--" + flag.Name}
		if value, ok := values[flag.Argument]; ok {
			args = append(args, value)
		} else if flag.Argument != "" {
			args = append(args, "7")
		}
		first, err := ParseFlags(args)
		if err != nil || reflect.DeepEqual(first, Options{}) {
			t.Fatalf("%v sets nothing (%v)", args, err)
		}
		second, err := ParseFlags(first.Args())
		if err != nil || !slices.Equal(first.AppendPipeline(nil), second.AppendPipeline(nil)) {
			t.Fatalf("%v became %v (%v)", args, first.Args(), err)
		}
		if second.Level, second.Passes = first.Level, first.Passes; !reflect.DeepEqual(first, second) {
			t.Errorf("%v: %+v became %+v", args, first, second)
		}
	}
}

func TestBadFlags(t *testing.T) {
	if _, err := new(Options).ParseFlag(nil); err == nil {
		t.Error("no flag was taken for one")
	}
	for flags, want := range map[string]string{
		"--frobnicate":     "unknown flag --frobnicate",
		"-O3":              "unknown flag -O3",
		"--minify=1":       "--minify takes no value",
		"--to":             "--to needs a value",
		"--to glsl":        `--to takes spv|spvasm|wgsl, not "glsl"`,
		"--set radius":     "--set takes NAME_OR_ID=VALUE",
		"--max-id-bound=x": "--max-id-bound takes N",
	} {
		_, err := ParseFlags(strings.Fields(flags))
		if err == nil || AsError(err).Kind != BadUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
