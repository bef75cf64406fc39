// Package e2e tests `graphodds serve` as its users run it: as a process of its
// own, over TCP and TLS, with the real services.
package e2e
