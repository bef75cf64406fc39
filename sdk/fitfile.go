package sdk

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	ensemblev1 "github.com/graphodds/graphodds/sdk/gen/ensemble/v1"
)

// FitFilePrefix starts every fit file. Its version and a newline follow.
const FitFilePrefix = "\x89graphodds-fit "

const (
	fitFileVersion = 1
	// maxFitFileBytes is the limit of a protobuf message.
	maxFitFileBytes = 1<<31 - 1
)

// ErrFitFile means that data is not a fit file, is damaged, or is from a later release.
var ErrFitFile = errors.New("unreadable fit file")

// WriteFit writes a fit, and its Graph if it has one, in a form that every later
// release can read. A checksum makes [ReadFit] refuse a file that was cut short.
func WriteFit(w io.Writer, fit *Fit) error {
	saved := &ensemblev1.SavedFit{Fit: fit.FittedModel, Graph: fit.Graph}
	size := proto.Size(saved)
	if size+crc32.Size > maxFitFileBytes {
		return fmt.Errorf("the fit and its graph take %d bytes, and a fit file holds at most %d", size, maxFitFileBytes)
	}
	body, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(make([]byte, 0, size+crc32.Size), saved)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "%s%d\n", FitFilePrefix, fitFileVersion); err != nil {
		return err
	}
	_, err = w.Write(binary.BigEndian.AppendUint32(body, crc32.ChecksumIEEE(body)))
	return err
}

// ReadFit reads what [WriteFit] wrote. The server checks the fit's numbers when it is used.
func ReadFit(r io.Reader) (*Fit, error) {
	buffered := bufio.NewReader(r)
	if err := readFitHeader(buffered); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(buffered, maxFitFileBytes))
	if err != nil {
		return nil, err
	}
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, fmt.Errorf("%w: it was cut short or changed, since its checksum does not match", ErrFitFile)
	}
	saved := &ensemblev1.SavedFit{}
	if err := proto.Unmarshal(data[:end], saved); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrFitFile, err)
	}
	if saved.GetFit() == nil {
		return nil, fmt.Errorf("%w: it holds no fit", ErrFitFile)
	}
	return &Fit{FittedModel: saved.GetFit(), Graph: saved.GetGraph()}, nil
}

func readFitHeader(r *bufio.Reader) error {
	line, err := r.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	number, marked := strings.CutPrefix(string(line), FitFilePrefix)
	version, err := strconv.Atoi(strings.TrimSuffix(number, "\n"))
	switch {
	case !marked || err != nil || version < 1:
		return fmt.Errorf("%w: it does not start like one", ErrFitFile)
	case version > fitFileVersion:
		return fmt.Errorf("%w: it has version %d, and this release reads up to version %d: upgrade graphodds", ErrFitFile, version, fitFileVersion)
	}
	return nil
}
