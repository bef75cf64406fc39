version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        numerics:
          files:
            - "**/internal/{ensemble,statistic,blockmodel,linkpred,mcmc,topk,radix,graph,parallel,progress,fault,cost}/**"
          deny:
            - { pkg: google.golang.org, desc: numeric packages know no gRPC or protobuf }
            - { pkg: go.opentelemetry.io, desc: numeric packages report through a callback }
            - { pkg: github.com/nats-io, desc: numeric packages know no queue }
            - { pkg: github.com/graphodds/graphodds/sdk, desc: numeric packages know no messages }
        ensemble:
          files: ["**/internal/{ensemble,statistic,ensemblerpc}/**", "**/services/ensemblesvc/**"]
          deny:
            - { pkg: github.com/graphodds/graphodds/internal/blockmodel, desc: the services deploy separately }
            - { pkg: github.com/graphodds/graphodds/internal/linkpred, desc: the services deploy separately }
            - { pkg: github.com/graphodds/graphodds/internal/reconrpc, desc: the services deploy separately }
        recon:
          files: ["**/internal/{blockmodel,linkpred,reconrpc}/**", "**/services/reconsvc/**"]
          deny:
            - { pkg: github.com/graphodds/graphodds/internal/ensemble, desc: the services deploy separately }
        blockmodel:
          files: ["**/internal/blockmodel/**"]
          deny:
            - { pkg: github.com/graphodds/graphodds/internal/linkpred, desc: link methods build on block models }
        shared:
          files: ["**/internal/{rpc,serve,jobs}/**"]
          deny:
            - { pkg: github.com/graphodds/graphodds/internal/ensemble, desc: both servers link this package }
            - { pkg: github.com/graphodds/graphodds/internal/blockmodel, desc: both servers link this package }
            - { pkg: github.com/graphodds/graphodds/internal/linkpred, desc: both servers link this package }
            - { pkg: github.com/graphodds/graphodds/internal/reconrpc, desc: both servers link this package }
        sdk:
          files: ["**/sdk/**"]
          deny:
            - { pkg: github.com/graphodds/graphodds/internal, desc: the SDK links no server code }
            - { pkg: github.com/graphodds/graphodds/services, desc: the SDK links no server code }
            - { pkg: github.com/nats-io, desc: the SDK links no server code }
        cli:
          files: ["**/internal/{cli,report}/**"]
          deny:
            - { pkg: github.com/graphodds/graphodds/internal/ensemble$, desc: the command line is a client of the SDK }
            - { pkg: github.com/graphodds/graphodds/internal/ensemble/, desc: the command line is a client of the SDK }
            - { pkg: github.com/graphodds/graphodds/internal/blockmodel, desc: the command line is a client of the SDK }
            - { pkg: github.com/graphodds/graphodds/internal/linkpred$, desc: the command line reads only the names and help of link methods }
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [depguard]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/graphodds/graphodds]
