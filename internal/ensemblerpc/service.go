// Package ensemblerpc holds the handlers of ensemblesvc.
package ensemblerpc

import "github.com/graphodds/graphodds/internal/rpc"

// Service returns the ensemble service.
func Service() rpc.Service {
	return rpc.Service{Name: "graphodds.ensemble.v1.EnsembleService", Methods: measuringMethods()}
}
