package wholefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func fill(t *testing.T, path, text string, failure error) error {
	t.Helper()
	f, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	return f.Fill(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	})
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	if len(entries) != len(want) {
		t.Errorf("the folder holds %v, want %v", entries, want)
	}
	for name, text := range want {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != text {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, text)
		}
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	if _, err := Create(path); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, dir, nil)
	for _, want := range []map[string]string{nil, {"out": "whole"}} {
		if err := fill(t, path, "half", io.ErrUnexpectedEOF); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %v", err)
		}
		wantFiles(t, dir, want)
		if err := fill(t, path, "whole", nil); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReplacingKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link)); err != nil {
		t.Skip(err)
	}
	if err := fill(t, link, "new", nil); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, dir, map[string]string{"target": "new", "link": "new"})
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestABadPathFailsAtOnce(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "missing", "out")
	if _, err := Create(path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if _, err := Create(dir); err == nil {
		t.Error("a folder was accepted")
	}
}
