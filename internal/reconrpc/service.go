// Package reconrpc holds the handlers of reconsvc.
package reconrpc

import "github.com/graphodds/graphodds/internal/rpc"

// Service returns the reconstruction service.
func Service() rpc.Service {
	return rpc.Service{Name: "graphodds.recon.v1.ReconService"}
}
