// Package fault defines the errors that callers can act on. Numeric packages
// return them, and package rpc turns them into gRPC statuses in one place.
package fault

import "fmt"

// Kind says what a caller can do about an error.
type Kind int

const (
	// Invalid means that the request is wrong and will never succeed.
	Invalid Kind = iota + 1
	// TooLarge means that the request is past a stated limit.
	TooLarge
	// Unsolved means that a valid request could not be answered to its tolerance.
	Unsolved
)

// Error is a failure with a stable reason and a message for people.
type Error struct {
	Kind Kind
	// Reason is an UPPER_SNAKE_CASE name that programs may rely on.
	Reason string
	// Message names the field, node or edge at fault, and the way out.
	Message string
}

func (e *Error) Error() string { return e.Message }

// Invalidf returns an [Invalid] error.
func Invalidf(reason, format string, args ...any) error {
	return &Error{Invalid, reason, fmt.Sprintf(format, args...)}
}

// TooLargef returns a [TooLarge] error.
func TooLargef(reason, format string, args ...any) error {
	return &Error{TooLarge, reason, fmt.Sprintf(format, args...)}
}

// Setting returns the [Invalid] error for a setting that breaks a rule, such
// as Setting("alpha", 2, "between 0 and 1").
func Setting(name string, value any, rule string) error {
	return Invalidf("INVALID_SETTING", "%s is %v, but must be %s", name, value, rule)
}
