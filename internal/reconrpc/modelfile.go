package reconrpc

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/graphodds/graphodds/internal/cost"
	"github.com/graphodds/graphodds/internal/fault"
	"github.com/graphodds/graphodds/internal/graph"
	"github.com/graphodds/graphodds/internal/linkpred"
	"github.com/graphodds/graphodds/internal/rpc"
	graphv1 "github.com/graphodds/graphodds/sdk/gen/graph/v1"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
	"github.com/graphodds/graphodds/sdk/sealed"
)

// maxInfoBytes bounds the parts of a model that a response repeats as they are.
const maxInfoBytes = 256 << 10

// sendModel sends the file of the model that was just trained, and returns its id.
func (t *training) sendModel(p *predictor, stream *linksStream) (id string, err error) {
	saved := &reconv1.SavedLinkModel{
		Info: p.info, Training: t.savedRequest(), State: writeState(p.model.State()), Traces: p.traces,
	}
	saved.Training.Method = p.info.GetMethod()
	for _, group := range p.partition {
		saved.Partition = append(saved.Partition, uint32(group))
	}
	data, err := sealed.LinkModel.Seal(saved)
	if err != nil {
		return "", fault.TooLargef(fault.MessageLimit, "cannot `save` the model: %v", err)
	}
	for part := range slices.Chunk(data, rpc.ChunkBytes) {
		if err := stream.Send(&reconv1.LinksChunk{Model: part}); err != nil {
			return "", err
		}
	}
	return sealed.ID(data), nil
}

// savedRequest returns the fields that say how to train, with the graph as columns, which load fastest.
func (t *training) savedRequest() *reconv1.LinksRequest {
	saved := copyWithout(t.request, append([]protoreflect.Name{"save", "warm_start"}, queryFields...)...)
	saved.Graph = copyWithout(t.request.GetGraph(), "edges")
	saved.Graph.Nodes = t.input.Labels
	saved.Graph.Columns = &graphv1.EdgeColumns{Sources: t.input.Sources, Targets: t.input.Targets, Weights: t.input.Weights}
	return saved
}

// copyWithout returns a shallow copy of a message, without some fields.
func copyWithout[M proto.Message](message M, fields ...protoreflect.Name) M {
	copied := message.ProtoReflect().New()
	message.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if !slices.Contains(fields, field.Name()) {
			copied.Set(field, value)
		}
		return true
	})
	return copied.Interface().(M)
}

func writeState(state linkpred.State) (arrays []*reconv1.StateArray) {
	for _, name := range slices.Sorted(maps.Keys(state)) {
		a := state[name]
		shorts, _ := binary.Append(nil, binary.LittleEndian, a.Shorts) // the type has a fixed size
		arrays = append(arrays, &reconv1.StateArray{Name: name, Ints: a.Ints, Floats: a.Floats, Doubles: a.Doubles, Shorts: shorts})
	}
	return arrays
}

func readState(arrays []*reconv1.StateArray) (linkpred.State, error) {
	state := linkpred.State{}
	for _, a := range arrays {
		if _, repeated := state[a.GetName()]; repeated || len(a.GetShorts())%2 != 0 {
			return nil, errors.New("its state has an array that is repeated or cut short")
		}
		shorts := make([]uint16, len(a.GetShorts())/2)
		_, _ = binary.Decode(a.GetShorts(), binary.LittleEndian, shorts) // the lengths match
		state[a.GetName()] = linkpred.Array{Ints: a.GetInts(), Floats: a.GetFloats(), Doubles: a.GetDoubles(), Shorts: shorts}
	}
	return state, nil
}

// encodedModel is a model file whose checksum is right.
type encodedModel struct {
	body []byte
	// info is what the file says of itself, which is good only for rough costs.
	info *reconv1.LinkModelInfo
	// memory bounds the decoded message, and its state and labels once they are indexed.
	memory int64
}

func openModel(data []byte) (*encodedModel, error) {
	body, err := sealed.LinkModel.Open(data)
	if err != nil {
		return nil, fault.Invalidf(fault.InvalidLinkModel, "%v", err)
	}
	head := &reconv1.LinkModelHead{}
	if rpc.DecodedSize(body, head) > maxInfoBytes {
		return nil, unreadable(errors.New("its description is too long"))
	}
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(body, head); err != nil {
		return nil, unreadable(err)
	}
	return &encodedModel{body, head.GetInfo(), 2 * rpc.DecodedSize(body, &reconv1.SavedLinkModel{})}, nil
}

// unreadable blames the model for what is wrong in it, and not the request that brought it.
func unreadable(err error) error {
	return fault.Invalidf(fault.InvalidLinkModel, "%v: %v", sealed.LinkModel.Err, err)
}

// blameModel is [unreadable] for an error that may instead be a limit or the end of the call.
func blameModel(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Kind == fault.Invalid && known.Reason != fault.InvalidLinkModel {
		return unreadable(err)
	}
	return err
}

// decodedModel is a model whose parts are each valid, but for its state.
type decodedModel struct {
	*training
	saved *reconv1.SavedLinkModel
	state linkpred.State
}

func (m *encodedModel) decode() (d decodedModel, err error) {
	d.saved = &reconv1.SavedLinkModel{}
	if err := rpc.Unmarshal(m.body, d.saved); err != nil {
		return d, unreadable(err)
	}
	if d.state, err = readState(d.saved.GetState()); err != nil {
		return d, unreadable(err)
	}
	d.saved.State = nil
	if !validTraces(d.saved.GetTraces()) {
		return d, unreadable(errors.New("its traces are not those of any chains"))
	}
	d.training, err = planTraining(d.saved.GetTraining())
	return d, blameModel(err)
}

func validTraces(traces []*reconv1.Trace) bool {
	return len(traces) <= maxTraces && !slices.ContainsFunc(traces, func(t *reconv1.Trace) bool {
		points := len(t.GetSweeps())
		return points > maxTracePoints || len(t.GetEnergies()) != points || len(t.GetGroups()) != points
	})
}

// load makes a predictor of the model, and returns the memory that it holds. It
// refines the call's cost as it learns it.
func (m *encodedModel) load(ctx context.Context) (p *predictor, memory int64, err error) {
	d, err := m.decode()
	if err != nil {
		return nil, 0, err
	}
	if err := cost.Refine(ctx, d.cost(cost.Estimate{Memory: m.memory + finderMemory(d.nodes)}, 0)); err != nil {
		return nil, 0, err
	}
	if p, err = d.prepare(ctx); err != nil {
		return nil, 0, blameModel(err)
	}
	if err := p.describe(d.saved); err != nil {
		return nil, 0, unreadable(err)
	}
	if p.model, err = d.method.Load(ctx, p.data.Data, d.state); err != nil {
		return nil, 0, blameModel(err)
	}
	return p, heldMemory(p.data.Graph) + p.data.HeldMemory() + d.input.AttributeMemory() + p.model.Memory(), nil
}

// describe takes what a saved model says about its sampling.
func (p *predictor) describe(saved *reconv1.SavedLinkModel) error {
	g := p.data.Graph
	if p.pairCount == 0 {
		return errors.New("no link is possible in its graph")
	}
	p.info.Diagnostics, p.traces = saved.GetInfo().GetDiagnostics(), saved.GetTraces()
	var valid bool
	if p.errors, valid = loadErrors(p.data, saved.GetInfo().GetErrors()); !valid {
		return errors.New("its rates of error are not those of any evidence")
	}
	p.info.Errors = errorModel(p.errors)
	partition := saved.GetPartition()
	if len(partition) == 0 {
		return nil
	}
	if len(partition) != g.NodeCount || slices.Max(partition) >= 1<<16 {
		return errors.New("its partition is not one of its nodes")
	}
	p.partition = make([]uint16, len(partition))
	for i, group := range partition {
		p.partition[i] = uint16(group)
	}
	return nil
}

func finderMemory(nodes int64) int64 { return 64 * nodes }

// heldMemory bounds a predictor apart from its model, evidence and attributes.
func heldMemory(g *graph.Graph) int64 {
	nodes, rows := int64(g.NodeCount), 8*int64(cap(g.Out.Offsets)+cap(g.Out.Weights))+4*int64(cap(g.Out.Neighbors))
	if g.Directed {
		rows *= 2
	}
	bytes := maxInfoBytes + finderMemory(nodes) + 40*nodes + rows
	for _, label := range g.Labels {
		bytes += int64(len(label)) * 5 / 4
	}
	return bytes
}
