package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// gatherArguments moves the flags behind the arguments of a command that takes a list of them. kong ends such a list at
// the first flag, and so would refuse "eval roc --inject FILE".
func gatherArguments(app *kong.Application, args []string) []string {
	at := slices.IndexFunc(app.Children, func(command *kong.Node) bool {
		return command.Name == args[0] && len(command.Positional) == 1 && command.Positional[0].IsSlice()
	})
	if at < 0 || slices.Contains(args, "--") {
		return args
	}
	var list, flags []string
	isValue := false
	for _, arg := range args {
		if !isValue && !strings.HasPrefix(arg, "-") {
			list = append(list, arg)
			continue
		}
		flags = append(flags, arg)
		isValue = !isValue && slices.ContainsFunc(app.Children[at].Flags, func(f *kong.Flag) bool {
			return (arg == "--"+f.Name || arg == "-"+string(f.Short)) && !f.IsBool()
		})
	}
	return append(list, flags...)
}
