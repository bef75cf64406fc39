package graphio

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var (
	// ErrAmbiguous marks a file that has two readings. The message names the option that picks one.
	ErrAmbiguous = errors.New("graphio: ambiguous file")
	// ErrTooLarge marks a file past one of the limits.
	ErrTooLarge = errors.New("graphio: limit exceeded")
)

// Error is a failure to read a file.
type Error struct {
	// File is [Options.Name].
	File string
	// Line counts from 1, and is 0 if no one line is at fault. In a workbook it is the row.
	Line int
	// Message gives the cause.
	Message string
	// Err is [ErrAmbiguous], [ErrTooLarge], the reader's own error, or nil.
	Err error
}

// Error returns the file, the line and the message.
func (e *Error) Error() string {
	text := e.Message
	if e.Line > 0 {
		text = fmt.Sprintf("line %d: %s", e.Line, text)
	}
	if e.File != "" {
		text = e.File + ": " + text
	}
	return text
}

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

func invalid(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

func ambiguous(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...), Err: ErrAmbiguous}
}

func tooLarge(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...), Err: ErrTooLarge}
}

// inFile makes any error an [Error] that names its file.
func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	var known *Error
	if !errors.As(err, &known) {
		known = &Error{Message: err.Error(), Err: err}
	}
	if known.File == "" {
		known.File = name
	}
	return known
}

// quote shows text from a file in a message: short, and with no control characters.
func quote[Text string | []byte](text Text) string {
	const most = 60
	if runes := []rune(string(text[:min(len(text), 4*most+4)])); len(runes) > most {
		return strconv.Quote(string(runes[:most])) + "..."
	}
	return strconv.Quote(string(text))
}

// quoteAll shows the first few of a list.
func quoteAll[Text string | []byte](texts []Text) string {
	const most = 8
	var shown []string
	for _, text := range texts[:min(len(texts), most)] {
		shown = append(shown, quote(text))
	}
	if len(texts) > most {
		shown = append(shown, "...")
	}
	return strings.Join(shown, ", ")
}
