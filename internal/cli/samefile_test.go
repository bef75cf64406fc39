package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSameFileKnowsAFileYetToBeWritten(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Skip(err)
	}
	for other, want := range map[string]bool{
		filepath.Join(link, "out.csv"):        true,
		filepath.Join(dir, "page.html"):       false,
		filepath.Join(t.TempDir(), "out.csv"): false,
	} {
		if got := sameFile(filepath.Join(dir, "out.csv"), other); got != want {
			t.Errorf("%s: got %v", other, got)
		}
	}
}
