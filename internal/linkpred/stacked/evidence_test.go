package stacked

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/graph/graphtest"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/linkpred/linkpredtest"
	"github.com/graphodds/graphodds/internal/linkpred/pairs"
)

func fit(t *testing.T, d linkpred.Data) linkpred.Model {
	t.Helper()
	return must(linkpred.Train(t.Context(), Method{}, d, stacked(1, 2), linkpred.Query{Pairs: []linkpred.Pair{{Source: 0, Target: int32(d.Graph.NodeCount - 1)}}}, nil))
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("trains on hundreds of nodes")
	}
}

// draw links each pair of so many nodes with its chance.
func draw(t *testing.T, nodes int, seed uint64, chance func(linkpred.Pair) float64) *graph.Graph {
	t.Helper()
	like, random := &graph.Graph{Nodes: graph.Nodes{NodeCount: nodes}}, rand.New(rand.NewPCG(seed, 0))
	return linkpredtest.Relink(t, like, slices.DeleteFunc(slices.Collect(pairs.All(like)), func(p linkpred.Pair) bool { return random.Float64() >= chance(p) }))
}

// checkMeans checks that the pairs with each true chance have about that mean score.
func checkMeans(t *testing.T, m linkpred.Model, asked []linkpred.Pair, chance func(linkpred.Pair) float64, tolerance float64) {
	t.Helper()
	scores := map[float64][]float64{}
	for _, row := range must(m.Score(t.Context(), asked)) {
		scores[chance(row.Pair)] = append(scores[chance(row.Pair)], row.Score)
	}
	for want, all := range scores {
		if mean := stat.Mean(all, nil); !(math.Abs(math.Log(mean/want)) < tolerance) {
			t.Errorf("%d pairs with a chance of %.4f have a mean score of %.4f", len(all), want, mean)
		}
	}
}

func someNonLinks(g *graph.Graph) []linkpred.Pair {
	return pairs.NonLinks(g, 10_000, rand.New(rand.NewPCG(9, 9)))
}

func TestAttributesAndFeaturesShowWhoLinks(t *testing.T) {
	skipIfShort(t)
	const nodes, classes = 1200, 10
	text, number := graph.Attribute{ClassCount: classes}, graph.Attribute{ClassCount: nodes}
	words, random := &graph.Adjacency{Offsets: []int{0}}, rand.New(rand.NewPCG(1, 1))
	for i := range int32(nodes) {
		text.Classes = append(text.Classes, i%classes)
		number.Classes, number.Numbers = append(number.Classes, i), append(number.Numbers, math.Exp(float64(i)/10))
		words.Neighbors = append(words.Neighbors, i%classes, classes+random.Int32N(20))
		words.Offsets = append(words.Offsets, len(words.Neighbors))
	}
	for name, add := range map[string]func(*graph.Graph){
		"text":     func(g *graph.Graph) { g.Attributes = []graph.Attribute{text} },
		"features": func(g *graph.Graph) { g.Features, g.FeatureCount = words, classes+20 },
		"number":   func(g *graph.Graph) { g.Attributes = []graph.Attribute{number} },
	} {
		t.Run(name, func(t *testing.T) {
			chance := func(p linkpred.Pair) float64 {
				if gap := max(p.Source-p.Target, p.Target-p.Source); name == "number" && gap < nodes/20 || name != "number" && gap%classes == 0 {
					return 0.03
				}
				return 0.002
			}
			g := draw(t, nodes, 1, chance)
			add(g)
			m := fit(t, linkpred.Data{Graph: g})
			checkMeans(t, m, someNonLinks(g), chance, 0.4)
			alike := 0
			for i := range int32(20) {
				for _, row := range must(m.TopOf(t.Context(), i, linkpred.Selection{K: 5, Kind: linkpred.Missing})).Missing {
					if chance(row.Pair) > 0.01 {
						alike++
					}
				}
			}
			if alike < 85 {
				t.Errorf("%d of 100 suggestions are of the node's own class", alike)
			}
		})
	}
}

func TestDataThatSaysNothingChangesLittle(t *testing.T) {
	skipIfShort(t)
	const density = 0.03
	g := linkpredtest.Decorate(draw(t, 300, 2, func(linkpred.Pair) float64 { return density }))
	for _, asked := range [][]linkpred.Pair{someNonLinks(g), pairs.Links(g)} {
		var logs []float64
		for _, row := range must(fit(t, linkpred.Data{Graph: g}).Score(t.Context(), asked)) {
			logs = append(logs, math.Log(row.Score/density))
		}
		if mean, spread := stat.MeanStdDev(logs, nil); math.Abs(mean) > 0.15 || spread > 0.35 {
			t.Errorf("the log scores miss by %.2f and spread by %.2f", mean, spread)
		}
	}
}

// Only heavy links close triangles here.
func TestWeightsShowWhichPathsClose(t *testing.T) {
	skipIfShort(t)
	const nodes = 900
	in, random := graph.Input{Nodes: graph.Nodes{NodeCount: nodes}}, rand.New(rand.NewPCG(1, 1))
	var open [2][]linkpred.Pair
	for k := range 800 {
		hub, a, b, heavy := random.Uint32N(300), 300+random.Uint32N(300), 600+random.Uint32N(300), k%2
		weight := []float64{1e-3, 1}[heavy]
		in.Sources, in.Targets, in.Weights = append(in.Sources, hub, hub), append(in.Targets, a, b), append(in.Weights, weight, weight)
		if heavy == 1 && k > 100 {
			in.Sources, in.Targets, in.Weights = append(in.Sources, a), append(in.Targets, b), append(in.Weights, weight)
		} else if k < 100 {
			open[heavy] = append(open[heavy], linkpred.Pair{Source: int32(a), Target: int32(b)})
		}
	}
	m := fit(t, linkpred.Data{Graph: must(graph.Build(t.Context(), in, graph.Need{Weights: graph.RealWeights}))})
	var means [2]float64
	for heavy := range means {
		for _, row := range must(m.Score(t.Context(), open[heavy])) {
			means[heavy] += row.Score / float64(len(open[heavy]))
		}
	}
	if means[1] < 5*means[0] {
		t.Errorf("light and heavy paths have the mean scores %.3f", means)
	}
}

var communities = graphtest.Planted{Nodes: 400, Groups: 8, Inside: 0.4, Outside: 0.01}

func communityChance(p linkpred.Pair) float64 {
	return communities.Chance(int(p.Source), int(p.Target))
}

func TestUntestedPairsGetTheChanceOfATest(t *testing.T) {
	skipIfShort(t)
	truth, tested := communities.Draw(t, 1), make([]bool, communities.Nodes)
	for i := range 160 {
		tested[i] = true
	}
	g := pairs.Subgraph(truth, func(p linkpred.Pair) bool { return pairs.IsTested(tested, p) })
	m, all := fit(t, linkpred.Data{Graph: g, Tested: tested}), pairs.Choose(slices.Collect(pairs.All(g)), 20_000, rand.New(rand.NewPCG(1, 1)))
	for _, want := range []bool{false, true} {
		checkMeans(t, m, slices.DeleteFunc(slices.Clone(all), func(p linkpred.Pair) bool { return pairs.IsTested(tested, p) != want }), communityChance, 0.3)
	}
}

func TestOnlyListedPairsAreLearnedFrom(t *testing.T) {
	skipIfShort(t)
	truth, random := communities.Draw(t, 1), rand.New(rand.NewPCG(1, 1))
	listed := pairs.Choose(slices.Collect(pairs.All(truth)), 40_000, random)
	isLink := func(p linkpred.Pair) bool { return pairs.Linked(truth, p) }
	d := linkpred.Data{ListedOnly: true, Negatives: slices.DeleteFunc(slices.Clone(listed), isLink)}
	d.Graph = linkpredtest.Relink(t, truth, slices.DeleteFunc(listed, func(p linkpred.Pair) bool { return !isLink(p) }))
	checkMeans(t, fit(t, d), someNonLinks(d.Graph), communityChance, 0.3)
}

// Nodes are active for a while, and link only then. So the next links are among the latest nodes.
func TestTimesForecastTheNextLinks(t *testing.T) {
	skipIfShort(t)
	const nodes, active, known = 700, 100, 3000
	random, seen := rand.New(rand.NewPCG(1, 1)), map[linkpred.Pair]bool{}
	var links []linkpred.Pair
	var events []linkpred.Event
	for float64(len(links)) < known/pastShare {
		first := int32(len(links) * (nodes - active) / 3600)
		i, j := first+random.Int32N(active), first+random.Int32N(active)
		if p := (linkpred.Pair{Source: min(i, j), Target: max(i, j)}); i != j && !seen[p] {
			seen[p], links, events = true, append(links, p), append(events, linkpred.Event{Pair: p, Time: float64(len(links) / 10)})
		}
	}
	g := linkpredtest.Relink(t, &graph.Graph{Nodes: graph.Nodes{NodeCount: nodes}}, links[:known])
	hits, expected := 0.0, 0.0
	for _, row := range must(fit(t, linkpred.Data{Graph: g, Events: events[:known]}).Top(t.Context(), linkpred.Selection{K: 1500, Kind: linkpred.Missing})).Missing {
		if expected += row.Score; seen[row.Pair] {
			hits++
		}
	}
	// Without times, the likeliest pairs are old ones, and almost none links.
	if hits < 50 || math.Abs(math.Log(expected/hits)) > 0.35 {
		t.Errorf("%v of the likeliest pairs linked next, where %.0f were expected", hits, expected)
	}
}

func TestTooLittleToMakeAHoleIn(t *testing.T) {
	g := graphtest.Parse(t, "a b, a c, b c, c d, e", graph.Need{})
	var atOnce, inTurn []linkpred.Event
	for at, link := range pairs.Links(g) {
		atOnce, inTurn = append(atOnce, linkpred.Event{Pair: link}), append(inTurn, linkpred.Event{Pair: link, Time: float64(at)})
	}
	empty := pairs.Subgraph(g, func(linkpred.Pair) bool { return false })
	for name, d := range map[string]linkpred.Data{
		"one time":     {Graph: g, Events: atOnce},
		"few times":    {Graph: g, Events: inTurn},
		"no events":    {Graph: empty, Events: []linkpred.Event{}},
		"one tested":   {Graph: g, Tested: []bool{false, false, true, false, false}},
		"none tested":  {Graph: empty, Tested: make([]bool, 5)},
		"all tested":   {Graph: g, Tested: slices.Repeat([]bool{true}, 5), Events: inTurn},
		"no negatives": {Graph: g, ListedOnly: true},
		"no rows":      {Graph: empty, ListedOnly: true},
	} {
		for _, row := range must(fit(t, d).Score(t.Context(), slices.Collect(pairs.All(g)))) {
			if !(row.Score > 0 && row.Score < 1 && row.StdError >= 0) {
				t.Errorf("%s: got %+v", name, row)
			}
		}
	}
}
