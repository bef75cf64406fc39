package jobs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/graphodds/graphodds/internal/jobs"
	"github.com/graphodds/graphodds/internal/serve"
	"github.com/graphodds/graphodds/internal/serve/servetest"
)

// operator returns the options of a server that takes only the credentials in the returned file.
func operator(t *testing.T) (options *server.Options, credentials string) {
	t.Helper()
	pair := func(create func() (nkeys.KeyPair, error)) (nkeys.KeyPair, string) {
		key, err := create()
		must(t, err)
		public, err := key.PublicKey()
		must(t, err)
		return key, public
	}
	operatorKey, operatorID := pair(nkeys.CreateOperator)
	_, systemID := pair(nkeys.CreateAccount)
	accountKey, accountID := pair(nkeys.CreateAccount)
	userKey, userID := pair(nkeys.CreateUser)

	account, accounts := jwt.NewAccountClaims(accountID), &server.MemAccResolver{}
	account.Limits.DiskStorage = 1 << 30
	for _, claims := range []*jwt.AccountClaims{account, jwt.NewAccountClaims(systemID)} {
		token, err := claims.Encode(operatorKey)
		must(t, err)
		must(t, accounts.Store(claims.Subject, token))
	}
	token, err := jwt.NewUserClaims(userID).Encode(accountKey)
	must(t, err)
	seed, err := userKey.Seed()
	must(t, err)
	text, err := jwt.FormatUserConfig(token, seed)
	must(t, err)
	credentials = filepath.Join(t.TempDir(), "user.creds")
	must(t, os.WriteFile(credentials, text, 0o600))
	return &server.Options{
		TrustedOperators: []*jwt.OperatorClaims{jwt.NewOperatorClaims(operatorID)}, AccountResolver: accounts, SystemAccount: systemID,
	}, credentials
}

func TestNATSWithCredentialsAndMutualTLS(t *testing.T) {
	t.Parallel()
	options, credentials := operator(t)
	authority := servetest.NewAuthority(t)
	var err error
	options.TLSConfig, err = authority.Issue("nats").Server()
	must(t, err)
	options.TLSVerify, options.TLSTimeout, options.AuthTimeout = true, patience.Seconds(), patience.Seconds()
	url, files := startNATS(t, options).ClientURL(), authority.Issue("worker")
	trusted := func() *jobs.Extension {
		e := shared(url)
		e.Credentials, e.CA, e.Cert, e.Key = credentials, files.CA, files.Cert, files.Key
		return e
	}
	r := start(t, trusted(), serve.Config{})
	wantDirect(t, r.client, r.Reply(bounded(t), submit(t, r.Jobs, small.call(1))), small, 1)

	for name, spoil := range map[string]func(*jobs.Extension){
		"no credentials":    func(e *jobs.Extension) { e.Credentials = "" },
		"no certificate":    func(e *jobs.Extension) { e.Cert, e.Key = "", "" },
		"another authority": func(e *jobs.Extension) { e.CA = servetest.NewAuthority(t).File },
	} {
		e := trusted()
		spoil(e)
		if _, err := serve.New(bounded(t), serve.Config{Extensions: []serve.Extension{e}}); err == nil {
			t.Errorf("a replica with %s started", name)
		}
	}
}
