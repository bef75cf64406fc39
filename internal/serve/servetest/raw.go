package servetest

import (
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"strconv"

	"google.golang.org/grpc/codes"
)

// Frame returns the five bytes that announce a gRPC message.
func Frame(size int) []byte { return binary.BigEndian.AppendUint32([]byte{0}, uint32(size)) }

// Post makes an RPC over its own plain connection with any bytes as its body,
// which a gRPC client could not cut short or hold back. It returns the status code.
func Post(ctx context.Context, address, method string, body io.Reader) (codes.Code, error) {
	transport := &http.Transport{Protocols: new(http.Protocols), DisableKeepAlives: true}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+method, body)
	if err != nil {
		return codes.Unknown, err
	}
	request.Header.Set("Content-Type", "application/grpc")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return codes.Unknown, err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return codes.Unknown, err
	}
	code, err := strconv.Atoi(response.Header.Get("Grpc-Status") + response.Trailer.Get("Grpc-Status"))
	return codes.Code(code), err
}

// Stalled returns a body that gives these bytes, and then nothing until it is closed.
func Stalled(start []byte) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { _, _ = writer.Write(start) }()
	return reader
}
