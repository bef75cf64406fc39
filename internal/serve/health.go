package serve

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

// Health returns the health service, so that it can also be served on a port for probes.
func (s *Server) Health() healthpb.HealthServer { return s.health }

// SetServing sets the health of one service. A registered service starts as serving.
func (s *Server) SetServing(service string, ok bool) {
	state := healthpb.HealthCheckResponse_NOT_SERVING
	if ok {
		state = healthpb.HealthCheckResponse_SERVING
	}
	s.health.SetServingStatus(service, state)
}

// healthService is the stock service, but its watches end at shutdown, which
// they would otherwise hold up until the drain timeout.
type healthService struct {
	*health.Server
	alive context.Context
	end   context.CancelFunc
}

func newHealth() *healthService {
	alive, end := context.WithCancel(context.Background())
	return &healthService{health.NewServer(), alive, end}
}

func (h *healthService) shutDown() {
	h.Shutdown()
	h.end()
}

func (h *healthService) Watch(request *healthpb.HealthCheckRequest, stream healthpb.Health_WatchServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(h.alive, cancel)()
	err := h.Server.Watch(request, healthWatch{stream, ctx})
	if h.alive.Err() == nil {
		return err
	}
	_ = stream.Send(&healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING})
	return status.Error(codes.Unavailable, "the server is shutting down")
}

type healthWatch struct {
	healthpb.Health_WatchServer
	ctx context.Context
}

func (w healthWatch) Context() context.Context { return w.ctx }
