// Package reconrpc holds the handlers of reconsvc.
package reconrpc

import (
	"github.com/graphodds/graphodds/internal/rpc"
	reconv1 "github.com/graphodds/graphodds/sdk/gen/recon/v1"
)

// Service returns the reconstruction service.
func Service() rpc.Service {
	return rpc.Service{Name: reconv1.ReconService_ServiceDesc.ServiceName, Methods: []*rpc.Method{
		rpc.Define(reconv1.ReconService_Links_FullMethodName, planLinks),
		rpc.Define(reconv1.ReconService_Reconstruct_FullMethodName, planReconstruct),
		rpc.Define(reconv1.ReconService_Evaluate_FullMethodName, planEvaluate),
		rpc.Define(reconv1.ReconService_Groups_FullMethodName, planGroups),
	}}
}
