package ensemblerpc

import (
	"math"

	"github.com/graphodds/graphodds/internal/ensemble"
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

func measuringMethods() []*rpc.Method {
	return []*rpc.Method{
		rpc.Define(ensemblev1.EnsembleService_Stats_FullMethodName, planStats),
		rpc.Define(ensemblev1.EnsembleService_Backbone_FullMethodName, planBackbone),
		rpc.Define(ensemblev1.EnsembleService_Project_FullMethodName, planProject),
	}
}

// classes bounds the classes of interchangeable nodes in the source's fit.
func (s *source) classes() int64 {
	if s.fit != nil {
		return int64(len(s.fit.Classes().First))
	}
	if s.model == ensemble.UBCM || s.model == ensemble.BiCM {
		return min(2*s.sideDegrees(), s.nodes())
	}
	return min(2*s.cost.Edges+1, s.nodes()) // the isolated nodes are one class
}

// sideDegrees bounds the distinct degrees at one end of the edges: k of them take k (k - 1) / 2 edges.
func (s *source) sideDegrees() int64 { return int64(math.Sqrt(2*float64(s.cost.Edges))) + 2 }

// nodes bounds the nodes of the source's fit, since a label can name a node on each side.
func (s *source) nodes() int64 {
	if s.fit == nil && s.model.Spec().Bipartite {
		return s.cost.Nodes + min(s.cost.Nodes, s.cost.Edges)
	}
	return s.cost.Nodes
}

// rowSender gathers rows into chunks of about [rpc.ChunkBytes].
type rowSender[Row any] struct {
	send  func([]*Row) error
	rows  []*Row
	bytes int
}

// add takes a row whose encoding is its labels and at most rowBytes more.
func (s *rowSender[Row]) add(row *Row, labelBytes int) error {
	const rowBytes = 160
	if s.rows, s.bytes = append(s.rows, row), s.bytes+labelBytes+rowBytes; s.bytes < rpc.ChunkBytes {
		return nil
	}
	return s.flush()
}

func (s *rowSender[Row]) flush() error {
	rows := s.rows
	if s.rows, s.bytes = nil, 0; len(rows) == 0 {
		return nil
	}
	return s.send(rows)
}
