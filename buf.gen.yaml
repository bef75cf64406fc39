version: v2
clean: true
plugins:
  - local: [go, run, google.golang.org/protobuf/cmd/protoc-gen-go]
    out: sdk/gen
    opt: module=github.com/graphodds/graphodds/sdk/gen
  - local: [go, tool, -modfile=internal/tools/go.mod, protoc-gen-go-grpc]
    out: sdk/gen
    opt: module=github.com/graphodds/graphodds/sdk/gen
