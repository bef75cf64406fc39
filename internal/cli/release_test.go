package cli

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// The files in testdata/release-VERSION were written by that release: a fit of each
// model that it added or changed, and what `pairs` and `info` printed for it. They
// must never be regenerated, since users hold files like them.
func TestFitsOfEachReleaseGiveTheAnswersThatItGave(t *testing.T) {
	fits, _ := filepath.Glob("testdata/release-*/*.fit")
	if len(fits) != 13+5 {
		t.Fatalf("found %d fits", len(fits))
	}
	for _, fit := range fits {
		for _, command := range []string{"pairs", "info"} {
			wantStoredTable(t, runFitting(t, "", command, fit).ok(), strings.TrimSuffix(fit, "fit")+command+".csv", 1e-6)
		}
		runFitting(t, "", "sample --count 2", fit).ok()
	}
}

// The files in testdata/link-models-1 are link models of format version 1, of
// every method and kind of evidence, each with what `links --all` printed for it.
// They must never be regenerated either.
func TestLinkModelsOfVersion1GiveTheAnswersThatTheyGave(t *testing.T) {
	models, _ := filepath.Glob("testdata/link-models-1/*.model")
	if len(models) != 9 {
		t.Fatalf("found %d models", len(models))
	}
	for _, model := range models {
		// The stacked learner computes in 32 bits, whose rounding differs between processors.
		wantStoredTable(t, runFitting(t, "", "links --all", model).ok(), strings.TrimSuffix(model, "model")+"all.csv", 1e-3)
		runFitting(t, "", "links --per-node --top 2", model).ok()
	}
}

// wantStoredTable allows for a relative error, and for columns after the stored ones.
func wantStoredTable(t *testing.T, output, path string, tolerance float64) {
	t.Helper()
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := csv.NewReader(strings.NewReader(string(stored))).ReadAll()
	got, _ := csv.NewReader(strings.NewReader(output)).ReadAll()
	if len(want) < 2 || len(got) != len(want) || len(got[0]) < len(want[0]) {
		t.Fatalf("%s: got\n%s", path, output)
	}
	for r, row := range want {
		for c, cell := range row {
			x, errX := strconv.ParseFloat(cell, 64)
			y, errY := strconv.ParseFloat(got[r][c], 64)
			if cell != got[r][c] && (errX != nil || errY != nil || !(math.Abs(x-y) <= tolerance*math.Abs(x))) {
				t.Errorf("%s, line %d: %s is %s, and was %s", path, r+1, want[0][c], got[r][c], cell)
			}
		}
	}
}
