//go:build !amd64 || noasm

package kernel

const best = scalar

func (unit) addLinkOdds(logWeight []float64, t *Table, links []Link) {
	addLinkOddsGo(logWeight, t, links)
}

func (unit) addRows(sum, base, table []float64, rows []int32) { addRowsGo(sum, base, table, rows) }

func (unit) exponentiate(x []float64, scale float64) float64 { return exponentiateGo(x, scale) }
