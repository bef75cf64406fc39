package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/graphodds/graphodds/sdk"
)

type detachFlags struct{ detach bool }

func addDetachFlags(*cobra.Command) *detachFlags { return &detachFlags{} }

func (*detachFlags) submit(*cobra.Command, *connection, *sdk.Call) error {
	return errors.ErrUnsupported
}

func jobCommands() []*cobra.Command { return nil }
