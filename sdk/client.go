package sdk

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
)

// Client calls the services at one address. It is safe for concurrent use.
type Client struct {
	conn *grpc.ClientConn
}

// DialOption configures a [Client].
type DialOption func(*[]grpc.DialOption)

// WithGRPC passes options to grpc.NewClient.
func WithGRPC(options ...grpc.DialOption) DialOption {
	return func(all *[]grpc.DialOption) { *all = append(*all, options...) }
}

// Dial returns a client of the server at target. It connects on first use.
func Dial(target string, options ...DialOption) (*Client, error) {
	all := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}
	for _, option := range options {
		option(&all)
	}
	conn, err := grpc.NewClient(target, all...)
	if err != nil {
		return nil, err
	}
	return &Client{conn}, nil
}

// Close ends the client's calls and connections.
func (c *Client) Close() error { return c.conn.Close() }

// Conn returns the connection, for use with the generated stubs.
func (c *Client) Conn() grpc.ClientConnInterface { return c.conn }

// Start returns the reply to a call. The call is sent when the reply is read,
// and ctx governs it until then and while it is read.
func (c *Client) Start(ctx context.Context, call *Call) *Reply {
	receive := func(newResponse func() proto.Message, each func(proto.Message) error) error {
		if call.err != nil {
			return call.err
		}
		return c.stream(ctx, call.method, call.request, newResponse, each)
	}
	return &Reply{method: call.method, onProgress: call.onProgress, receive: receive}
}

func (c *Client) stream(
	ctx context.Context, method string, request proto.Message,
	newResponse func() proto.Message, each func(proto.Message) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return wrapError(err)
	}
	if err := stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) {
		return wrapError(err)
	}
	for {
		response := newResponse()
		if err := stream.RecvMsg(response); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return wrapError(err)
		}
		if err := each(response); err != nil {
			return err
		}
	}
}
