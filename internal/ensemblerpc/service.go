// Package ensemblerpc holds the handlers of ensemblesvc.
package ensemblerpc

import (
	"github.com/graphodds/graphodds/internal/rpc"
	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

// Service returns the ensemble service.
func Service() rpc.Service {
	methods := []*rpc.Method{
		rpc.Define(ensemblev1.EnsembleService_Fit_FullMethodName, planFit),
		rpc.Define(ensemblev1.EnsembleService_Generate_FullMethodName, planGenerate),
		rpc.Define(ensemblev1.EnsembleService_Pairs_FullMethodName, planPairs),
		rpc.Define(ensemblev1.EnsembleService_Sample_FullMethodName, planSample),
		rpc.Define(ensemblev1.EnsembleService_Compare_FullMethodName, planCompare),
		rpc.Define(ensemblev1.EnsembleService_Describe_FullMethodName, planDescribe),
		rpc.Define(ensemblev1.EnsembleService_Stats_FullMethodName, planStats),
		rpc.Define(ensemblev1.EnsembleService_Backbone_FullMethodName, planBackbone),
		rpc.Define(ensemblev1.EnsembleService_Project_FullMethodName, planProject),
	}
	return rpc.Service{Name: ensemblev1.EnsembleService_ServiceDesc.ServiceName, Methods: methods}
}
