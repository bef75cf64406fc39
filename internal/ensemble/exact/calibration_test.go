package exact

import (
	"flag"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/graphodds/graphodds/internal/ensemble/canonical"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/sample"
	"github.com/graphodds/graphodds/internal/ensemble/canonical/solve"
	"github.com/graphodds/graphodds/internal/ensemble/measure"
	"github.com/graphodds/graphodds/internal/statistic"
)

var (
	calibrationGraphs = flag.Int("graphs", 20, "the graphs of each model that the calibration draws")
	calibrationNodes  = flag.Int("nodes", 24, "their nodes")
)

// calibrationSamples is the fewest that give a two-sided p-value of 0.05.
const calibrationSamples = 39

// verdicts collects what the tests of many graphs say of one row.
type verdicts struct {
	kind               statistic.Kind
	tests, significant float64
	z                  []float64
}

func (v *verdicts) add(row *measure.Row) {
	if v.kind = row.Kind; !math.IsNaN(row.P) {
		v.tests, v.significant = v.tests+1, v.significant+float64(indicator(row.P <= 0.05))
	}
	// A count that is 0 in some samples is too skewed for so few of them to give its z.
	if row.Low != 0 && !math.IsNaN(row.Z) {
		v.z = append(v.z, row.Z)
	}
}

// tooOften reports whether so many of so many tests are implausible at a rate of 5%.
func tooOften(significant, tests float64) bool {
	return tests > 0 && (distuv.Binomial{N: tests, P: 0.05}).Survival(significant-1) < 1e-4
}

// Graphs drawn from a model have nothing to find. Each is tested against its own constraints, as by default.
func TestGraphsOfTheModelGiveNoFindings(t *testing.T) {
	graphs := *calibrationGraphs
	if testing.Short() {
		graphs = 1
	}
	for _, model := range chainModels() {
		t.Run(model.String(), func(t *testing.T) {
			fit := must(solve.Graph(t.Context(), heavyTailed(t, model, *calibrationNodes, 5, 2), model, solve.Settings{}, nil))
			truth := must(sample.New(t.Context(), fit, 1))
			rows, anyFinding, lengthened := map[string]*verdicts{}, 0.0, 0
			for index := range uint64(graphs) {
				// Trial runs take as long as the samples, so only every tenth graph has them.
				g, sweeps := draw(t, truth, model, index), 0
				preset := must(NewChains(g, model, 0)).Sweeps
				if index%10 != 0 {
					sweeps = preset
				}
				null, found := start(t, g, model, sweeps, index), false
				lengthened += int(indicator(null.Sweeps > preset))
				for _, row := range analyze(t, null, calibrationSamples) {
					if rows[row.Name] == nil {
						rows[row.Name] = new(verdicts)
					}
					rows[row.Name].add(&row)
					found = found || row.AdjustedP <= 0.05
				}
				anyFinding += float64(indicator(found))
			}
			t.Logf("%.0f of %d graphs have an adjusted p-value of at most 0.05; %d had their runs lengthened", anyFinding, graphs, lengthened)
			if tooOften(anyFinding, float64(graphs)) {
				t.Error("that is too many findings")
			}
			checkVerdicts(t, model, rows)
		})
	}
}

func checkVerdicts(t *testing.T, model canonical.Model, rows map[string]*verdicts) {
	t.Helper()
	var tests, significant, most, bias, spread float64
	for name, v := range rows {
		tests, significant, most = tests+v.tests, significant+v.significant, max(most, v.significant/max(v.tests, 1))
		if tooOften(v.significant, v.tests) {
			t.Errorf("%s is significant in %.0f of %.0f graphs", name, v.significant, v.tests)
		}
		n := float64(len(v.z))
		if n < 20 || n < 0.9*v.tests || NeedsFit(model) && v.kind.Spec().Needs&statistic.Weighted != 0 && !v.kind.Spec().Nonlinear {
			continue
		}
		mean, deviation := stat.MeanStdDev(v.z, nil)
		deviationError := deviation * math.Sqrt((max(stat.ExKurtosis(v.z, nil), 0)+2)/(4*n))
		bias, spread = max(bias, math.Abs(mean)), max(spread, math.Abs(deviation-1))
		if math.Abs(mean) > 0.25+3/math.Sqrt(n) || math.Abs(deviation-1) > 0.2+3*deviationError {
			t.Errorf("z of %s has the mean %.2f and the deviation %.2f over %.0f graphs", name, mean, deviation, n)
		}
	}
	t.Logf("%.1f%% of p-values are at most 0.05, and %.1f%% in the worst of %d rows; z has a mean within %.2f of 0 and a deviation within %.2f of 1",
		100*significant/tests, 100*most, len(rows), bias, spread)
}
