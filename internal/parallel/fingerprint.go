package parallel

import (
	"crypto/sha256"
	"encoding/hex"
)

// Fingerprint names a task that [Map] encoded, by its value alone. The encoding
// itself will not do, because gob numbers types in the order that a process
// first meets them. A task that holds a map has many fingerprints.
func Fingerprint(task []byte) string {
	// The encoding is a series of (length, type number, body); the last body is the value.
	var body []byte
	for len(task) > 0 {
		length, rest := cutUint(task)
		length = min(length, uint64(len(rest)))
		_, body = cutUint(rest[:length])
		task = rest[length:]
	}
	digest := sha256.Sum256(body)
	return hex.EncodeToString(digest[:16])
}

// cutUint reads gob's unsigned integer: one byte below 128, or else a negated
// count of big-endian bytes.
func cutUint(data []byte) (value uint64, rest []byte) {
	if len(data) == 0 {
		return 0, nil
	}
	if data[0] < 128 {
		return uint64(data[0]), data[1:]
	}
	end := min(1+int(-data[0]), len(data))
	for _, b := range data[1:end] {
		value = value<<8 | uint64(b)
	}
	return value, data[end:]
}
