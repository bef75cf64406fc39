package daemon

import (
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestFlagsAreCheckedBeforeListening(t *testing.T) {
	const tls = " --tls-cert c --tls-key k"
	for args, want := range map[string]string{
		"":                                  "",
		"--listen [::1]:0":                  "",
		"--listen :0":                       "--insecure",
		"--listen=":                         "--insecure",
		"--listen 0.0.0.0:0 --token t":      "--insecure",
		"--listen [::]:0" + tls:             "--insecure",
		"--listen :0 --insecure":            "",
		"--listen :0 --tokens-file f" + tls: "",
		"--listen :0 --client-ca a" + tls:   "",
		"--listen 127.0.0.1":                "missing port",
		"--client-ca a":                     "needs --tls-cert",
		"--tls-cert c":                      "go together",
		"--slots 0":                         "at least 1",
		"--threads 5000":                    "at most 4096",
		"--max-message 0":                   "at least 1",
		"--memory 2000":                     "64MiB",
		"--memory 2GiB --max-message 1.5GB": "",
		"--stall-timeout 0":                 "1ms",
	} {
		var s settings
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		s.declare(flags, "127.0.0.1:0")
		if err := flags.Parse(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		err := s.check()
		if err == nil {
			_, err = s.address()
		}
		if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestEstimatesSeeEveryThread(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, step := range [][2]int{{1, 2}, {5, 5}} {
		if allowThreads(step[0]); runtime.GOMAXPROCS(0) != step[1] {
			t.Errorf("with --threads %d, GOMAXPROCS is %d", step[0], runtime.GOMAXPROCS(0))
		}
	}
}
