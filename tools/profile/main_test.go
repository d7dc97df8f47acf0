package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

func TestRecordsAProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hot.pgo")
	defer func(old []string) { os.Args = old }(os.Args)
	os.Args, duration = []string{"profile", path}, 100*time.Millisecond
	main()
	r, err := gzip.NewReader(bytes.NewReader(testenv.Read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	// How many samples it has depends on the machine, but it always names their unit.
	if content, err := io.ReadAll(r); err != nil || !bytes.Contains(content, []byte("nanoseconds")) {
		t.Errorf("got %v and %q", err, content)
	}
}
