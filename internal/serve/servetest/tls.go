package servetest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/graphodds/graphodds/internal/serve/auth"
)

// Authority is a certificate authority that lasts for one test.
type Authority struct {
	// File holds the authority's own certificate.
	File string

	tb          testing.TB
	certificate *x509.Certificate
	key         ed25519.PrivateKey
}

// NewAuthority returns an authority that nothing trusts yet.
func NewAuthority(tb testing.TB) *Authority {
	tb.Helper()
	a := &Authority{tb: tb}
	a.certificate = &x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	a.key = a.newKey()
	a.File = a.sign(a.certificate, a.key)
	return a
}

// Issue returns the files of a client, or of a server on loopback, that trusts this authority.
func (a *Authority) Issue(name string) auth.TLSFiles {
	key := a.newKey()
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	a.check(err)
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	return auth.TLSFiles{Cert: a.sign(leaf, key), Key: a.write("PRIVATE KEY", encoded), CA: a.File}
}

func (a *Authority) newKey() ed25519.PrivateKey {
	_, key, err := ed25519.GenerateKey(nil)
	a.check(err)
	return key
}

func (a *Authority) sign(certificate *x509.Certificate, key ed25519.PrivateKey) (file string) {
	certificate.NotBefore, certificate.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	signed, err := x509.CreateCertificate(rand.Reader, certificate, a.certificate, key.Public(), a.key)
	a.check(err)
	return a.write("CERTIFICATE", signed)
}

func (a *Authority) write(kind string, content []byte) (file string) {
	file = filepath.Join(a.tb.TempDir(), "test.pem")
	a.check(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return file
}

func (a *Authority) check(err error) {
	if err != nil {
		a.tb.Fatal(err)
	}
}
