package parallel

import (
	"bytes"
	"testing"
)

func TestFingerprintDependsOnTheValueAlone(t *testing.T) {
	// Two types of one shape get different numbers, as one type does in two processes.
	type first struct {
		Round int
		State []uint16
	}
	type second first
	seen := map[string]bool{}
	for _, task := range []first{{}, {Round: 1}, {Round: 2}, {1, []uint16{7}}, {1, make([]uint16, 70_000)}, {2, make([]uint16, 70_000)}} {
		a, errA := encode(&task)
		b, errB := encode((*second)(&task))
		if errA != nil || errB != nil || bytes.Equal(a, b) {
			t.Fatalf("the encodings should differ: %v, %v", errA, errB)
		}
		name := Fingerprint(a)
		if name != Fingerprint(b) {
			t.Errorf("round %d with %d nodes has two fingerprints", task.Round, len(task.State))
		}
		if seen[name] {
			t.Errorf("round %d with %d nodes shares its fingerprint", task.Round, len(task.State))
		}
		seen[name] = true
	}
}
