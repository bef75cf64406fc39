package numbering

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index Index
	want := map[string]uint32{}
	for step := range 100_000 {
		layout := []string{"%d", "0%d", "%d00", "%d00000000", "n%d", "\x00%d", "a long shared prefix %d"}[random.IntN(7)]
		label := fmt.Sprintf(layout, random.IntN(5000))
		if step%1000 == 0 {
			label = ""
		}
		before, known := want[label]
		batch, nodes := Batch{Text: []byte("." + label + "........"[:step%9])}, []uint32{0}
		batch.Add(1, 1+len(label))
		if err := index.NumberAll(&batch, nodes, func(int) (uint32, error) { return 0, io.EOF }); (err == nil) != known || nodes[0] != before {
			t.Fatalf("%q in a batch: found %d, %v; want %d, %v", label, nodes[0], err, before, known)
		}
		if node, found := index.FindBytes([]byte(label)); found != known || known && node != before {
			t.Fatalf("%q: found %d, %v; want %d, %v", label, node, found, before, known)
		}
		if repeat := step%50 == 0; repeat || !known {
			if want[label] = uint32(len(index.Labels())); repeat {
				index.Append(label)
			}
		}
		if node := index.Number(label); node != want[label] || index.Labels()[node] != label {
			t.Fatalf("%q has the number %d, want %d", label, node, want[label])
		}
	}
}

func TestWholeNumbersAreThoseThatPrintBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200_000 {
		text := []byte(strconv.FormatUint(random.Uint64()>>(30+random.IntN(34)), 10))
		if random.IntN(2) == 0 {
			text[random.IntN(len(text))] = byte(random.IntN(256))
		}
		label := string(text)
		want, err := strconv.Atoi(label)
		if err != nil || want <= 0 || len(label) > 8 || strconv.Itoa(want) != label {
			want = -1
		}
		batch := Batch{Text: append(text, "12345678"...)}
		if got := wholeNumber(headOf(label), len(label)); got != want || batch.Add(0, len(label)) != (want > 0) {
			t.Fatalf("%q is the number %d, want %d", label, got, want)
		}
	}
}
