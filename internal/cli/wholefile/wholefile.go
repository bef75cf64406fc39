// Package wholefile writes files that appear whole or not at all.
package wholefile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// File is a file being written. Until [File.Commit], whatever is at its path stays as it was.
type File struct {
	path string
	// target is where path leads, and is empty for a device, a pipe or an open stream, which is written directly.
	target string
	// mode is that of the file being replaced, if there is one.
	mode fs.FileMode
	file *os.File
}

// Create checks that path can be written, so that a long job does not fail at
// its end. It leaves nothing on disk until the first write.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, f.failure(err)
	case info.IsDir():
		return nil, f.failure(syscall.EISDIR)
	case !info.Mode().IsRegular() || path == "/dev/stdout" || path == "/dev/stderr" || filepath.Dir(path) == "/dev/fd":
		f.target = ""
		return f, nil
	default:
		if err := f.replace(info); err != nil {
			return nil, f.failure(err)
		}
	}
	if err := f.open(); err != nil {
		return nil, err
	}
	f.Discard()
	return f, nil
}

// replace prepares to take the place of a file, keeping its permissions and any link to it.
func (f *File) replace(info fs.FileInfo) error {
	old, err := os.OpenFile(f.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer old.Close()
	f.mode = info.Mode().Perm()
	f.target, err = filepath.EvalSymlinks(f.path)
	return err
}

func (f *File) open() (err error) {
	switch {
	case f.file != nil:
	case f.target == "":
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	default:
		draft := filepath.Join(filepath.Dir(f.target), ".graphodds-"+rand.Text())
		if f.file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil && f.mode != 0 {
			// Some file systems have no permissions to keep.
			_ = f.file.Chmod(f.mode)
		}
	}
	return f.failure(err)
}

// Write adds to the file.
func (f *File) Write(p []byte) (int, error) {
	if err := f.open(); err != nil {
		return 0, err
	}
	n, err := f.file.Write(p)
	return n, f.failure(err)
}

// Commit puts the file in place.
func (f *File) Commit() error {
	defer f.Discard()
	if err := f.open(); err != nil {
		return err
	}
	if f.target == "" {
		return nil
	}
	if err := f.file.Sync(); err != nil {
		return f.failure(err)
	}
	if err := f.file.Close(); err != nil {
		return f.failure(err)
	}
	return f.failure(os.Rename(f.file.Name(), f.target))
}

// Discard drops whatever has not been committed.
func (f *File) Discard() {
	if f.file == nil {
		return
	}
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
	f.file = nil
}

// Fill commits what write writes, or discards it if write fails.
func (f *File) Fill(write func(io.Writer) error) error {
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit()
}

// failure names the path that was asked for, and not the draft.
func (f *File) failure(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "cannot write", Path: f.path, Err: err}
}
