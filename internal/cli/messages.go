package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/shaderopt/shaderopt/core"
)

// describe words an error about a file as compilers do.
func describe(file string, err error) string {
	if failure, ok := errors.AsType[*core.Error](err); ok {
		return describeAll(file, failure.Diagnostics)
	}
	return printable(file+": error: "+cause(err)) + "\n"
}

func describeAll(file string, diagnostics []core.Diagnostic) string {
	if file == standardStream {
		file = "<stdin>"
	}
	var text strings.Builder
	for _, d := range diagnostics {
		separator := ": "
		if d.Line > 0 {
			separator = ":"
		}
		text.WriteString(printable(file+separator+d.String()) + "\n" + quote(d))
	}
	return text.String()
}

// quote shows the part of a line around a diagnostic, and marks the place.
func quote(d core.Diagnostic) string {
	const before, after = 60, 60 // minified lines are long
	if d.Source == "" {
		return ""
	}
	line := utf16.Encode([]rune(d.Source))
	at := min(d.Column-1, len(line))
	left := utf16.Decode(line[max(at-before, 0):at])
	right := string(utf16.Decode(line[at:min(at+after, len(line))]))
	width := max(len([]rune(right[:min(d.Length, len(right))])), 1)
	shown := strings.ReplaceAll(string(left)+right, "\t", " ")
	return fmt.Sprintf("  %s\n  %*s%s\n", printable(shown), len(left), "", strings.Repeat("^", width))
}

// printable keeps a shader's or a file name's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// cause is an error's text without the operation and path that package os puts first.
func cause(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}

func count[N int | int64 | uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
