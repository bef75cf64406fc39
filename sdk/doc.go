// Package sdk is the Go client of ensemblesvc and reconsvc.
//
// [Dial] once and share the [Client]: it is safe for concurrent use. Each
// analysis is a method that takes a context, its required arguments and then
// options, and returns the assembled result:
//
//	fit, err := client.Fit(ctx, graph, sdk.UBCM, sdk.Tolerance(1e-9))
//
// The same analysis can be prepared as a [Call], to be started later or
// submitted as a durable job; either way its result is read from a [Reply].
//
// A failure on the server is an [*Error]. Test for a class of failure with
// errors.Is, against the Err values here or the context package's errors.
package sdk

//go:generate go -C .. tool -modfile=internal/tools/go.mod buf generate
