package ensemblerpc

import "github.com/graphodds/graphodds/internal/rpc"

func measuringMethods() []*rpc.Method { return nil }
