package auth

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// TLSFiles names the PEM files of one end of a connection. Any may be empty.
type TLSFiles struct {
	// Cert and Key are this end's certificate chain and private key.
	Cert, Key string
	// CA holds the authorities that sign the other end's certificate.
	CA string
}

// Server returns a server's configuration, which demands a client certificate if CA is set.
func (f TLSFiles) Server() (*tls.Config, error) {
	config, authorities, err := f.load()
	if authorities != nil {
		config.ClientCAs, config.ClientAuth = authorities, tls.RequireAndVerifyClientCert
	}
	return config, err
}

// Client returns a client's configuration, which trusts the system's authorities unless CA is set.
func (f TLSFiles) Client() (*tls.Config, error) {
	config, authorities, err := f.load()
	if authorities != nil {
		config.RootCAs = authorities
	}
	return config, err
}

func (f TLSFiles) load() (*tls.Config, *x509.CertPool, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.Cert != "" || f.Key != "" {
		pair, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		if err != nil {
			return nil, nil, fmt.Errorf("load the certificate %q with the key %q: %w", f.Cert, f.Key, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if f.CA == "" {
		return config, nil, nil
	}
	pem, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(pem) {
		return nil, nil, fmt.Errorf("%s holds no PEM certificate", f.CA)
	}
	return config, authorities, nil
}
