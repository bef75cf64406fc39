package auth

import (
	"strings"
	"testing"

	"google.golang.org/grpc/metadata"
)

const secret = "0123456789abcdef"

func TestTokensFile(t *testing.T) {
	var tokens Tokens
	if err := tokens.AddLines("\ufeff# staff\r\n\r\nana " + secret + "\r\nana\tnext-" + secret + "\nben other-" + secret); err != nil {
		t.Fatal(err)
	}
	for header, want := range map[string]string{
		"Bearer " + secret:       "token:ana",
		"bearer next-" + secret:  "token:ana",
		"Bearer other-" + secret: "token:ben",
		"Bearer " + secret[1:]:   "",
		"Bearer " + secret + "0": "",
		"Basic " + secret:        "",
		"Bearer":                 "",
		secret:                   "",
	} {
		ctx, err := tokens.Authenticate(metadata.NewIncomingContext(t.Context(), metadata.Pairs("authorization", header)))
		if want == "" && err == nil || want != "" && Identity(ctx) != want {
			t.Errorf("%q: identity %q and error %v, want %q", header, Identity(ctx), err, want)
		}
	}
}

func TestBadTokensFileNamesTheLineButNoToken(t *testing.T) {
	for text, want := range map[string]string{
		"# nobody\n":                        "no token",
		"\n" + secret:                       "line 2",
		secret + " ana":                     "at least 16",
		"ana " + secret + "é":               "ASCII",
		"ana " + secret + "\nben " + secret: "twice",
	} {
		err := new(Tokens).AddLines(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
