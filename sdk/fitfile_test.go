package sdk_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/ensemblerpc"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
)

// versionOneFile is a UMCM fit of a-b 1, a-c 6, a-d 1, b-c 2, b-d 13 and the
// isolated node é. It must never be regenerated: users hold files like it.
func versionOneFile(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/version1.fit")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestAVersionOneFitFileKeepsItsMeaning(t *testing.T) {
	fit, err := sdk.ReadFit(bytes.NewReader(versionOneFile(t)))
	if err != nil {
		t.Fatal(err)
	}
	if fit.Model != sdk.UMCM || !slices.Contains(fit.Nodes, "é") || !slices.Equal(fit.Graph.Columns.Weights, []float64{1, 6, 1, 2, 13}) {
		t.Fatalf("got %v of %v", fit.FittedModel, fit.Graph)
	}
	want, pairs := map[string]float64{"ab": 1, "ac": 3, "ad": 4, "bc": 5, "bd": 10}, 0
	for law, err := range servetest.Client(t, ensemblerpc.Service()).Pairs(t.Context(), fit).All() {
		if pairs++; err != nil || !(math.Abs(law.ExpectedWeight-want[law.Source+law.Target]) < 1e-4) {
			t.Errorf("got %v, %v", law, err)
		}
	}
	if pairs != 10 {
		t.Errorf("got %d pairs", pairs)
	}
}

func TestReadFitRefusesAnyCutOrChangedFile(t *testing.T) {
	data := versionOneFile(t)
	for at := range data {
		changed := slices.Clone(data)
		changed[at] ^= 0x10
		for _, damaged := range [][]byte{data[:at], changed} {
			if _, err := sdk.ReadFit(bytes.NewReader(damaged)); !errors.Is(err, sdk.ErrFitFile) {
				t.Fatalf("byte %d: got %v", at, err)
			}
		}
	}
	if _, err := sdk.ReadFit(strings.NewReader(sdk.FitFilePrefix + "2\n")); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later version: got %v", err)
	}
}

// FuzzReadFit also gives each input a right checksum, to get past it. Whatever is read must write back the same.
func FuzzReadFit(f *testing.F) {
	data := versionOneFile(f)
	header := sdk.FitFilePrefix + "1\n"
	f.Add(data)
	f.Add(data[len(header) : len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		sealed := binary.BigEndian.AppendUint32(append([]byte(header), data...), crc32.ChecksumIEEE(data))
		for _, file := range [][]byte{data, sealed} {
			fit, err := sdk.ReadFit(bytes.NewReader(file))
			if errors.Is(err, sdk.ErrFitFile) {
				continue
			}
			var written bytes.Buffer
			if err = errors.Join(err, sdk.WriteFit(&written, fit)); err != nil {
				t.Fatal(err)
			}
			again, err := sdk.ReadFit(&written)
			if err != nil || !proto.Equal(again.FittedModel, fit.FittedModel) || !proto.Equal(again.Graph, fit.Graph) {
				t.Fatalf("got %v, %v", again, err)
			}
		}
	})
}
