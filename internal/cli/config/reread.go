package config

import (
	"reflect"

	"github.com/alecthomas/kong"
)

// Rereader returns a function that fills a blank command from the command line and the file at path, so flags still beat the file
// and a key that was removed returns to its default. The function lists the settings that have changed but lack the tag `reloads`.
func Rereader(path string, command *kong.Context) func(blank any) (needRestart []string, err error) {
	// Flags are matched by name, because the first parser may have reordered them for its help.
	inForce := map[string]any{}
	for _, flag := range command.Selected().Flags {
		inForce[flag.Name] = flag.Target.Interface()
	}
	return func(blank any) (needRestart []string, err error) {
		parser, err := kong.New(&struct{}{}, command.Model.Vars(), kong.DynamicCommand(command.Selected().Name, "", "", blank))
		if err != nil {
			return nil, err
		}
		again, err := parser.Parse(command.Args)
		if err != nil {
			return nil, err
		}
		if _, err := Load(path, again); err != nil {
			return nil, err
		}
		for _, flag := range again.Selected().Flags {
			if !flag.Tag.Has("reloads") && !reflect.DeepEqual(flag.Target.Interface(), inForce[flag.Name]) {
				needRestart = append(needRestart, key(flag.Name))
			}
		}
		return needRestart, nil
	}
}
