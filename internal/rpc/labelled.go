package rpc

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	"github.com/graphodds/graphodds/sdk/numbering"
)

// The tags of Graph.edges, and of the fields of Edge.
const (
	edgeTag   = 1<<3 | byte(protowire.BytesType)
	sourceTag = 1<<3 | byte(protowire.BytesType)
	targetTag = 2<<3 | byte(protowire.BytesType)
	weightTag = 3<<3 | byte(protowire.Fixed64Type)
)

// UnmarshalRequest is [Unmarshal], but may give the request's graph in columns where it has labelled
// edges, which [GraphInput] reads alike. That spares the three allocations of each edge.
func UnmarshalRequest(data []byte, request proto.Message) error {
	if unmarshalAsColumns(data, request) {
		return nil
	}
	return Unmarshal(data, request)
}

// unmarshalAsColumns takes valid edges in the order in which encoders write fields.
// It reports false for anything else, whose meaning or fault is for [Unmarshal] to find.
func unmarshalAsColumns(data []byte, request proto.Message) bool {
	message := request.ProtoReflect()
	field, graph := message.Descriptor().Fields().ByName("graph"), &graphv1.Graph{}
	if field == nil || field.Message() != graph.ProtoReflect().Descriptor() {
		return false
	}
	before, edges, after := splitAt(data, field.Number())
	count, others := 0, edges
	for len(others) > 0 && others[0] == edgeTag {
		_, others = cutBytes(others, edgeTag)
		count++
	}
	if count == 0 || others == nil {
		return false
	}
	proto.Reset(request)
	if merge(before, request) != nil || merge(after, request) != nil || merge(others, graph) != nil ||
		message.Has(field) || graph.Edges != nil || graph.Columns != nil {
		return false
	}
	columns := numbering.NewEdges(graph.Nodes, nilIfEmpty(graph.SecondSide), count)
	for range count {
		var edge []byte
		if edge, edges = cutBytes(edges, edgeTag); !addEdge(columns, edge) {
			return false
		}
	}
	graph.Nodes, graph.Columns = columns.Labels(), &graphv1.EdgeColumns{Sources: columns.Sources, Targets: columns.Targets, Weights: columns.Weights}
	message.Set(field, protoreflect.ValueOfMessage(graph.ProtoReflect()))
	return !slices.ContainsFunc(graph.Nodes, func(label string) bool { return !utf8.ValidString(label) })
}

func addEdge(columns *numbering.Edges, edge []byte) bool {
	source, edge := cutBytes(edge, sourceTag)
	target, edge := cutBytes(edge, targetTag)
	switch {
	case len(source) == 0 || len(target) == 0:
		return false
	case len(edge) == 0:
		columns.AddBytes(source, target, nil)
	case len(edge) == 1+8 && edge[0] == weightTag:
		weight := math.Float64frombits(binary.LittleEndian.Uint64(edge[1:]))
		columns.AddBytes(source, target, &weight)
	default:
		return false
	}
	return true
}

// cutBytes returns the value of the field at the start of data, and what follows it. Both are nil unless it has the tag.
func cutBytes(data []byte, tag byte) (value, rest []byte) {
	if len(data) > 0 && data[0] == tag {
		_, _, value, rest = cutField(data)
	}
	return value, rest
}

// splitAt returns the first submessage with a number, and the fields around it.
func splitAt(data []byte, wanted protowire.Number) (before, value, after []byte) {
	for rest := data; len(rest) > 0; {
		number, kind, value, after := cutField(rest)
		if number == wanted && kind == protowire.BytesType {
			return data[:len(data)-len(rest)], value, after
		}
		rest = after
	}
	return data, nil, nil
}
