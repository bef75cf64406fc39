package canonical

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/graph/graphtest"
)

func TestObserve(t *testing.T) {
	for m, want := range map[Model][]float64{
		UBCM: {3}, UWCM: {17}, UMCM: {3, 17}, CReM: {3, 17},
		DBCM: {2, 2}, DWCM: {8, 9}, Gravity: {8, 9}, DECM: {2, 2, 8, 9}, DCReM: {2, 2, 8, 9},
		RBCM: {1, 1, 1}, RWCM: {6, 7, 2}, CRWCM: {1, 1, 1, 3, 7, 5, 2},
	} {
		c := m.Observe(graphtest.Parse(t, "a b 5, b a 2, a c 3, d a 7, c d 1", m.Need()))
		var got []float64
		for _, column := range c.Observed {
			got = append(got, column[0])
		}
		if err := c.Validate(); err != nil || !slices.Equal(got, want) || (c.Links == 5) != (m == Gravity) {
			t.Errorf("%s: node a has %v and there are %v links, want %v (%v)", m, got, c.Links, want, err)
		}
	}
}

func TestParseModel(t *testing.T) {
	for _, m := range Models() {
		if got, ok := ParseModel(strings.ToUpper(m.String())); !ok || got != m {
			t.Errorf("%s parses as %v", m, got)
		}
	}
	if m, _ := ParseModel("uecm"); m != UMCM {
		t.Errorf("uecm parses as %v", m)
	}
	if _, ok := ParseModel("ergm"); ok {
		t.Error("ergm parses")
	}
}

// mixedFit has a hub with y > 1, and two nodes whose y y' > 1 is harmless because they cannot be linked.
func mixedFit() *Fit {
	return &Fit{
		Constraints: Constraints{Model: UMCM, Nodes: graph.Nodes{NodeCount: 5}, Observed: Columns[float64](2, 5)},
		Parameters:  [][]float64{{0, 0, 1, 1, math.Inf(-1)}, {0.5, -2, 1, 1, 7}},
		Tiers:       [][]int32{{0, 1, -1, -1, 0}},
		Expected:    Columns[float64](2, 5),
	}
}

func TestValidate(t *testing.T) {
	if err := mixedFit().Validate(); err != nil {
		t.Fatal(err)
	}
	for phrase, spoil := range map[string]func(*Fit){
		"no model 99":                        func(f *Fit) { f.Model = 99 },
		"parameter columns":                  func(f *Fit) { f.Parameters = f.Parameters[:1] },
		"tier has 4 values for 5 nodes":      func(f *Fit) { f.Tiers[0] = f.Tiers[0][:4] },
		`node "1" has log_xy NaN`:            func(f *Fit) { f.Parameters[0][1] = math.NaN() },
		`node "1" has log_y +Inf`:            func(f *Fit) { f.Parameters[1][1] = math.Inf(1) },
		`node "3" has strength -1`:           func(f *Fit) { f.Observed[1][3] = -1 },
		`node "0" has tier 2147483647`:       func(f *Fit) { f.Tiers[0][0] = math.MaxInt32 },
		`node "0" and log_y of node "2"`:     func(f *Fit) { f.Tiers[0][2] = 0 },
		`node "1" and log_y of node "2"`:     func(f *Fit) { f.Parameters[1][1] = -1 },
		"would also link nodes of one side:": func(f *Fit) { f.Second = make([]bool, 5) },
	} {
		f := mixedFit()
		spoil(f)
		if err := f.Validate(); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %s", err, phrase)
		}
	}
}

func TestHidden(t *testing.T) {
	if hidden := mixedFit().Hidden(1, 5); !near(hidden[0][0], math.Exp(2), 1e-15) || !near(hidden[1][0], math.Exp(-2), 1e-15) || hidden[0][3] != 0 {
		t.Errorf("got %v", hidden)
	}
}

func TestClasses(t *testing.T) {
	want := Classes{Of: []int32{0, 1, 2, 2, 3}, First: []int32{0, 1, 2, 4}, Size: []int32{1, 1, 2, 1}}
	if got := mixedFit().Classes(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	columns := Columns[float64](2, 5000)
	for i := range columns[0] {
		columns[0][i], columns[1][i] = float64(i%37), float64(i%41)
	}
	columns[0][37*41] = math.Copysign(0, -1)
	for i, class := range Group(columns).Of {
		if int(class) != i%(37*41) {
			t.Fatalf("node %d is in class %d", i, class)
		}
	}
}

func TestCounterpart(t *testing.T) {
	for m, want := range map[Model]Model{DBCM: UBCM, RBCM: UBCM, BiCM: UBCM, DWCM: UWCM, RWCM: UWCM, DECM: UMCM, CRWCM: CReM, Gravity: CReM, BiWCM: UWCM, BiECM: UMCM, BiWCMC: CReM} {
		if got := m.Counterpart(false); got != want {
			t.Errorf("%s: got %s, want %s", m, got, want)
		}
	}
}

func TestBipartiteNodesKeepAllParameters(t *testing.T) {
	f := mixedFit()
	f.Second = []bool{false, true, true, true, false}
	if got := f.Node(1).Parameters; got[0] != 0 || got[1] != -2 {
		t.Errorf("the parameters are %v", got)
	}
	if f.Dyad(0, 1).Linked() != 1 || f.Dyad(1, 2).Linked() != 0 {
		t.Errorf("across the sides %+v, and within one %+v", f.Dyad(0, 1), f.Dyad(1, 2))
	}
}
