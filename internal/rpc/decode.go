package rpc

import (
	"math"
	"reflect"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/graphodds/graphodds/internal/fault"
)

// maxDepth bounds the nesting of messages, and so the stack that decoding takes.
const maxDepth = 32

// Unmarshal decodes a request. It refuses one with an unknown field at any
// depth, since an answer that ignored the field could be to another question.
func Unmarshal(data []byte, message proto.Message) error {
	proto.Reset(message)
	return merge(data, message)
}

func merge(data []byte, message proto.Message) error {
	if err := layoutOf(message).checkFields(data, maxDepth); err != nil {
		return err
	}
	if err := (proto.UnmarshalOptions{Merge: true, RecursionLimit: maxDepth}).Unmarshal(data, message); err != nil {
		return fault.Invalidf(fault.MalformedMessage, "the request is not a valid %s: %v", message.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}

// DecodedSize bounds the memory that [Unmarshal] would hold at once, without
// decoding. An empty edge takes 2 bytes on the wire and about 100 in memory, so
// a limit on encoded size alone protects nothing.
func DecodedSize(data []byte, message proto.Message) int64 {
	var lists listSizes
	return int64(min(layoutOf(message).measure(data, &lists, maxDepth), math.MaxInt64/8))
}

func layoutOf(message proto.Message) *layout {
	descriptor := message.ProtoReflect().Descriptor()
	known, ok := layouts.Load(descriptor)
	if !ok {
		known, _ = layouts.LoadOrStore(descriptor, newLayout(message.ProtoReflect(), map[protoreflect.FullName]*layout{}))
	}
	return known.(*layout)
}

// layouts maps a message descriptor to its *layout.
var layouts sync.Map

// layout says what a type of message takes in memory.
type layout struct {
	name  protoreflect.FullName
	bytes float64
	// fields is indexed by field number, and nil where there is no field.
	fields []*fieldLayout
}

type fieldLayout struct {
	repeated bool
	// wire is the wire type of one value.
	wire protowire.Type
	// element is the size of a number, a string's header or a message's pointer.
	element float64
	// packedWidth is the encoded size of a fixed-width number, and 0 for a varint.
	packedWidth int
	text        bool
	message     *layout
}

// listSizes holds the bytes so far in each list of numbers of one message.
type listSizes map[*fieldLayout]float64

const (
	// rounding allows for the allocator's size classes.
	rounding = 1.25
	// growth allows for append, which holds a list and its larger copy at once.
	growth = 3
)

func newLayout(message protoreflect.Message, seen map[protoreflect.FullName]*layout) *layout {
	descriptor := message.Descriptor()
	if l, ok := seen[descriptor.FullName()]; ok {
		return l
	}
	l := &layout{name: descriptor.FullName(), bytes: rounding * float64(reflect.TypeOf(message.Interface()).Elem().Size())}
	seen[descriptor.FullName()] = l
	for i := range descriptor.Fields().Len() {
		field := descriptor.Fields().Get(i)
		f := newFieldLayout(field)
		switch {
		case field.IsMap():
			panic("rpc: cannot bound the size of the map " + field.FullName())
		case field.Message() != nil && field.IsList():
			f.message = newLayout(message.NewField(field).List().NewElement().Message(), seen)
		case field.Message() != nil:
			f.message = newLayout(message.NewField(field).Message(), seen)
		}
		l.fields = append(l.fields, make([]*fieldLayout, max(0, int(field.Number())+1-len(l.fields)))...)
		l.fields[field.Number()] = f
	}
	return l
}

func newFieldLayout(field protoreflect.FieldDescriptor) *fieldLayout {
	f := &fieldLayout{repeated: field.IsList(), element: 8}
	switch field.Kind() {
	case protoreflect.StringKind:
		f.element, f.text = 16, true
	case protoreflect.BytesKind:
		f.element, f.text = 24, true
	case protoreflect.BoolKind:
		f.element = 1
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Uint32Kind, protoreflect.EnumKind:
		f.element = 4
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		f.element, f.packedWidth = 4, 4
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		f.packedWidth = 8
	}
	switch {
	case f.text || field.Message() != nil:
		f.wire = protowire.BytesType
	case f.packedWidth == 4:
		f.wire = protowire.Fixed32Type
	case f.packedWidth == 8:
		f.wire = protowire.Fixed64Type
	}
	return f
}

// cutField returns the field at the start of data, with its value if that has a length, and what follows.
// The number is 0 at the end, and at malformed data, where decoding will stop too.
func cutField(data []byte) (number protowire.Number, kind protowire.Type, value, rest []byte) {
	// Most fields are labels, whose tag and length take a byte each.
	if len(data) >= 2 && data[0]&0x87 == byte(protowire.BytesType) && data[1] < 0x80 && int(data[1]) <= len(data)-2 {
		return protowire.Number(data[0] >> 3), protowire.BytesType, data[2 : 2+data[1]], data[2+data[1]:]
	}
	number, kind, size := protowire.ConsumeField(data)
	if size < 0 {
		return 0, 0, nil, nil
	}
	if _, _, tagBytes := protowire.ConsumeTag(data); kind == protowire.BytesType {
		value, _ = protowire.ConsumeBytes(data[tagBytes:])
	}
	return number, kind, value, data[size:]
}

// field returns nil for what protobuf takes as unknown: a new number, or a known one of another type.
func (l *layout) field(number protowire.Number, kind protowire.Type) *fieldLayout {
	if int(number) < len(l.fields) {
		if f := l.fields[number]; f != nil && (kind == f.wire || f.repeated && kind == protowire.BytesType) {
			return f
		}
	}
	return nil
}

func (l *layout) checkFields(data []byte, depth int) error {
	for len(data) > 0 {
		number, kind, value, rest := cutField(data)
		switch f := l.field(number, kind); {
		case number == 0:
			return nil
		case f == nil:
			return fault.Invalidf(fault.UnknownField,
				"this server does not know field %d of %s: it may be older than the client", number, l.name).With(fault.Value, number)
		case f.message != nil && depth > 0:
			if err := f.message.checkFields(value, depth-1); err != nil {
				return err
			}
		}
		data = rest
	}
	return nil
}

func (l *layout) measure(data []byte, lists *listSizes, depth int) float64 {
	total := l.bytes
	for len(data) > 0 {
		number, kind, value, rest := cutField(data)
		if number == 0 {
			break
		}
		if f := l.field(number, kind); f != nil && depth > 0 {
			total += f.measure(kind, value, lists, depth)
		}
		data = rest
	}
	return total
}

func (f *fieldLayout) measure(kind protowire.Type, value []byte, lists *listSizes, depth int) float64 {
	slot := f.element
	if f.repeated {
		slot *= growth
	}
	if kind != protowire.BytesType {
		if f.repeated {
			lists.add(f, f.element)
		}
		return slot
	}
	switch {
	case f.text && f.repeated:
		return slot + rounding*float64(len(value)) + 8
	case f.text:
		return rounding*float64(len(value)) + 8
	case f.message != nil && f.repeated:
		var own listSizes
		return slot + f.message.measure(value, &own, depth-1)
	case f.message != nil:
		// A message given twice is merged, so its lists go on growing.
		return slot + f.message.measure(value, lists, depth-1)
	default:
		// Each packed run copies the whole list. Counting every copy also bounds
		// the time, which is quadratic in the number of runs.
		return lists.add(f, f.element*float64(f.packedCount(value)))
	}
}

func (f *fieldLayout) packedCount(run []byte) int {
	if f.packedWidth > 0 {
		return len(run) / f.packedWidth
	}
	continued := 0
	for _, b := range run {
		continued += int(b >> 7)
	}
	return len(run) - continued
}

func (s *listSizes) add(f *fieldLayout, bytes float64) (total float64) {
	if *s == nil {
		*s = listSizes{}
	}
	(*s)[f] += bytes
	return (*s)[f]
}
