// Package envflag gives every flag an environment variable.
package envflag

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Bind lets GRAPHODDS_SOME_FLAG stand for --some-flag in root and all the
// commands below it. The command line wins, and an empty variable is unset.
func Bind(root *cobra.Command) {
	root.SetUsageTemplate(root.UsageTemplate() + "\nEach flag can also be set in the environment: --some-flag is GRAPHODDS_SOME_FLAG.\n")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			name := "GRAPHODDS_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			_, builtIn := flag.Annotations[cobra.FlagSetByCobraAnnotation]
			if value := os.Getenv(name); value != "" && !flag.Changed && !builtIn {
				if failure := cmd.Flags().Set(flag.Name, value); failure != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
				}
			}
		})
		return err
	}
}
