//go:build unix

package e2e

import (
	"crypto/tls"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/graphodds/graphodds/internal/cli"
	"github.com/graphodds/graphodds/internal/serve/auth"
	"github.com/graphodds/graphodds/internal/serve/servetest"
	"github.com/graphodds/graphodds/sdk"
)

// allMethods asks the server what it serves, so that a new RPC is tested without being listed.
func allMethods(t *testing.T, client *sdk.Client) (methods []string) {
	t.Helper()
	reflection, err := reflectionpb.NewServerReflectionClient(client.Conn()).ServerReflectionInfo(t.Context())
	check(t, err)
	ask := func(request *reflectionpb.ServerReflectionRequest) *reflectionpb.ServerReflectionResponse {
		check(t, reflection.Send(request))
		response, err := reflection.Recv()
		if err != nil || response.GetErrorResponse() != nil {
			t.Fatalf("%v: got %v, %v", request, response, err)
		}
		return response
	}
	describe := func(symbol string) {
		ask(&reflectionpb.ServerReflectionRequest{MessageRequest: &reflectionpb.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: symbol}})
	}
	describe("google.rpc.ErrorInfo")
	list := ask(&reflectionpb.ServerReflectionRequest{MessageRequest: &reflectionpb.ServerReflectionRequest_ListServices{}})
	for _, service := range list.GetListServicesResponse().GetService() {
		describe(service.GetName())
		descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.GetName()))
		check(t, err)
		declared := descriptor.(protoreflect.ServiceDescriptor).Methods()
		for i := range declared.Len() {
			methods = append(methods, "/"+service.GetName()+"/"+string(declared.Get(i).Name()))
		}
	}
	check(t, reflection.CloseSend())
	return methods
}

// poke sends an empty message, and returns how the server first answers.
func poke(t *testing.T, client *sdk.Client, method string) codes.Code {
	t.Helper()
	stream, err := client.Conn().NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, method)
	if err == nil {
		_ = stream.SendMsg(&emptypb.Empty{})
		err = stream.RecvMsg(&emptypb.Empty{})
	}
	if errors.Is(err, io.EOF) {
		return codes.OK
	}
	return status.Code(err)
}

func TestEveryRPCNeedsTokenAndCertificate(t *testing.T) {
	authority := servetest.NewAuthority(t)
	files := authority.Issue("server")
	server := startServer(t, []string{"GRAPHODDS_TOKEN=" + token},
		"--tls-cert", files.Cert, "--tls-key", files.Key, "--client-ca", files.CA, "--health-listen", "127.0.0.1:0", "--data-dir", t.TempDir())
	dial := func(files auth.TLSFiles, token string) *sdk.Client {
		files.CA = authority.File
		config, err := files.Client()
		check(t, err)
		// Present the certificate even if the server's list of authorities rules it out.
		if len(config.Certificates) > 0 {
			config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &config.Certificates[0], nil }
		}
		return servetest.Dial(t, server.Address, sdk.WithTLS(config), sdk.WithToken(token))
	}
	member := authority.Issue("member")
	trusted := dial(member, token)
	refused := map[string]struct {
		client *sdk.Client
		code   codes.Code
	}{
		"no token":          {dial(member, ""), codes.Unauthenticated},
		"wrong token":       {dial(member, token+"x"), codes.Unauthenticated},
		"no certificate":    {dial(auth.TLSFiles{}, token), codes.Unavailable},
		"wrong certificate": {dial(servetest.NewAuthority(t).Issue("member"), token), codes.Unavailable},
		"no TLS":            {servetest.Dial(t, server.Address, sdk.WithToken(token)), codes.Unavailable},
	}
	probes := servetest.Dial(t, server.Health)
	methods := allMethods(t, trusted)
	t.Logf("%d RPCs", len(methods))
	for _, method := range methods {
		if code := poke(t, trusted, method); code != codes.OK && code != codes.InvalidArgument && code != codes.NotFound {
			t.Errorf("%s: a trusted client got %v", method, code)
		}
		isHealth := strings.Contains(method, healthpb.Health_ServiceDesc.ServiceName)
		for name, test := range refused {
			if isHealth && test.code == codes.Unauthenticated {
				test.code = codes.OK
			}
			if code := poke(t, test.client, method); code != test.code {
				t.Errorf("%s with %s: got %v, want %v", method, name, code, test.code)
			}
		}
		if code := poke(t, probes, method); isHealth && code != codes.OK || !isHealth && code != codes.Unimplemented {
			t.Errorf("%s on the health port: got %v", method, code)
		}
	}
}

func TestCommandLineGivesTheSameOverTLS(t *testing.T) {
	authority, dir := servetest.NewAuthority(t), t.TempDir()
	files, member := authority.Issue("server"), authority.Issue("member")
	check(t, os.WriteFile(filepath.Join(dir, "tokens"), []byte("ana "+token+"\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "token"), []byte(token+"\r\n"), 0o600))
	server := startServer(t, nil, "--tls-cert", files.Cert, "--tls-key", files.Key, "--client-ca", files.CA, "--tokens-file", filepath.Join(dir, "tokens"))
	fit := func(args ...string) (code int, stdout, stderr string) {
		var out, errs strings.Builder
		code = cli.Run(t.Context(), append([]string{"fit", karateFile, "--model", "ubcm"}, args...), strings.NewReader(""), &out, &errs)
		return code, out.String(), errs.String()
	}
	_, here, _ := fit("--threads", "1")
	t.Setenv("GRAPHODDS_SERVER", server.Address+","+server.Address)
	t.Setenv("GRAPHODDS_CA_CERT", "overridden.pem")
	credentials := []string{"--ca-cert", member.CA, "--client-cert", member.Cert, "--client-key", member.Key}
	if code, there, stderr := fit(append(credentials, "--token-file", filepath.Join(dir, "token"))...); code != 0 || there != here {
		t.Errorf("exit %d, %s\n%s\nwant\n%s", code, stderr, there, here)
	}
	if code, _, stderr := fit(credentials...); code != 1 || !strings.HasSuffix(stderr, "Unauthenticated\n") {
		t.Errorf("without a token: exit %d, %s", code, stderr)
	}
	t.Setenv("GRAPHODDS_THREADS", "many")
	if code, _, stderr := fit(); code != 2 || !strings.Contains(stderr, "GRAPHODDS_THREADS") {
		t.Errorf("with a bad variable: exit %d, %s", code, stderr)
	}
}
