package jobs_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/graphodds/graphodds/internal/cli"
	"github.com/graphodds/graphodds/internal/serve"
)

// Each archive in testdata holds a data directory that a release wrote (store),
// the name, id and command of each job in it (jobs.txt), and what that
// release's `jobs wait --format csv` printed (printed/NAME.csv). The job named
// unsolved failed, and the server was stopped with some tasks of unfinished
// answered. Never edit an archive: every release must open it.
func TestTheStoreOfEachReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	archives, _ := filepath.Glob("testdata/store-*.zip")
	if len(archives) == 0 {
		t.Fatal("there are no archives")
	}
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := zip.OpenReader(name)
			must(t, err)
			defer archive.Close()
			checkReleasedStore(t, archive)
		})
	}
}

func checkReleasedStore(t *testing.T, archive fs.FS) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	e := embedded(filepath.Join(dir, "store"))
	e.Retention = 200 * 365 * 24 * time.Hour
	r := start(t, e, serve.Config{Services: realServices()})
	run := func(args ...string) (stdout, stderr string, code int) {
		var out, notes bytes.Buffer
		code = cli.Run(bounded(t), append(args, "--format=csv", "--server", r.Address), strings.NewReader(""), &out, &notes)
		return out.String(), notes.String(), code
	}
	index, err := fs.ReadFile(archive, "jobs.txt")
	must(t, err)
	for line := range strings.Lines(string(index)) {
		fields := strings.Fields(line)
		name, id, command := fields[0], fields[1], fields[2:]
		got, stderr, code := run("jobs", "wait", id)
		switch {
		case name == "unsolved":
			if code != 1 || !strings.Contains(stderr, "iteration limit") {
				t.Errorf("the failed job exits with %d and %q", code, stderr)
			}
		case code != 0:
			t.Errorf("%s: exit code %d: %s", name, code, stderr)
		case name == "unfinished":
			command[1] = filepath.Join("../../docs/examples", command[1])
			if want, _, _ := run(command...); got != want {
				t.Errorf("the resumed job printed\n%s\nand the command\n%s", got, want)
			}
		default:
			want, err := fs.ReadFile(archive, "printed/"+name+".csv")
			must(t, err)
			wantSameColumns(t, name, got, string(want))
		}
	}
	if listed, want := len(listIDs(t, r.Jobs)), bytes.Count(index, []byte("\n")); listed != want {
		t.Errorf("%d of %d jobs are listed", listed, want)
	}
}

// wantSameColumns checks that a table begins with the columns of an older one,
// and that no later column shows the zeros of a field that the release lacked.
func wantSameColumns(t *testing.T, name, table, older string) {
	t.Helper()
	got, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	must(t, err)
	want, err := csv.NewReader(strings.NewReader(older)).ReadAll()
	must(t, err)
	width := len(want[0])
	if !slices.EqualFunc(got, want, func(a, b []string) bool { return len(a) >= width && slices.Equal(a[:width], b) }) {
		t.Errorf("%s printed\n%.600s\nand the release\n%.600s", name, table, older)
		return
	}
	for column := width; column < len(got[0]); column++ {
		if !slices.ContainsFunc(got[1:], func(row []string) bool { return row[column] != "0" }) {
			t.Errorf("%s: the new column %s is 0 throughout, and should be blank", name, got[0][column])
		}
	}
}
