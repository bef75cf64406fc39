version: v2
plugins:
  - local: [go, run, ./internal/apidoc]
    out: docs
    strategy: all
