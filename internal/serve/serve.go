// Package serve runs gRPC services.
package serve

import (
	"context"
	"net"
	"path"

	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/proto"

	"github.com/graphodds/graphodds/internal/rpc"
	"github.com/graphodds/graphodds/sdk"
)

// InProcess serves the services on an in-memory listener, and returns a client
// of them and a function that stops both.
func InProcess(services ...rpc.Service) (client *sdk.Client, stop func(), err error) {
	server := grpc.NewServer(grpc.MaxRecvMsgSize(1<<31 - 1))
	for _, service := range services {
		description := &grpc.ServiceDesc{ServiceName: service.Name}
		for _, method := range service.Methods {
			description.Streams = append(description.Streams,
				grpc.StreamDesc{StreamName: path.Base(method.Name), ServerStreams: true, Handler: handler(method)})
		}
		server.RegisterService(description, nil)
	}
	listener := bufconn.Listen(1 << 20)
	go func() { _ = server.Serve(listener) }()
	client, err = sdk.Dial("passthrough:///localhost", sdk.WithGRPC(grpc.WithContextDialer(
		func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) })))
	if err != nil {
		server.Stop()
		return nil, nil, err
	}
	return client, func() { _ = client.Close(); server.Stop() }, nil
}

func handler(method *rpc.Method) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		request := method.NewRequest()
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		work, err := method.Prepare(request)
		if err == nil {
			err = work.Run(stream.Context(), func(m proto.Message) error { return stream.SendMsg(m) }, nil)
		}
		return rpc.Status(err).Err()
	}
}
