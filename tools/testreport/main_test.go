package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestReportKeepsFailuresAndReasonsToSkip(t *testing.T) {
	var in, out strings.Builder
	for _, e := range []event{
		{"output", "x/a", "TestGood", "=== RUN TestGood\n"}, {"output", "x/a", "TestGood", "chatter\n"}, {"pass", "x/a", "TestGood", ""},
		{"output", "x/a", "TestTool/1", "a_test.go:1: install it\n"}, {"output", "x/a", "TestTool/1", "--- SKIP\n"},
		{"skip", "x/a", "TestTool/1", ""},
		{"output", "x/a", "", "ok x/a\n"}, {"pass", "x/a", "", ""},
		{"output", "x/b", "TestBad", "wrong\n"}, {"fail", "x/b", "TestBad", ""},
		{"output", "x/b", "TestHangs", "timed out\n"},
		{"output", "x/b", "", "FAIL x/b\n"}, {"fail", "x/b", "", ""},
		{"build-output", "", "", "c.go:1: syntax error\n"},
	} {
		if err := json.NewEncoder(&in).Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	condense(strings.NewReader(in.String()), &out)
	const want = "ok x/a\nwrong\nFAIL x/b\ntimed out\nc.go:1: syntax error\n" +
		"Skipped: install it\n    a.TestTool\nGo tests: 1 passed, 1 failed, 1 skipped\n"
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}
