package config

import "fmt"

// SettingError is a fault in the value of one setting.
type SettingError struct {
	// Flag is the setting's name on the command line, without dashes.
	Flag string
	Err  error
}

func (e *SettingError) Error() string { return "--" + e.Flag + ": " + e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

// Bad blames err on a flag.
func Bad(flag string, err error) error { return &SettingError{Flag: flag, Err: err} }

// BadDataDir blames err on --data-dir.
func BadDataDir(err error) error {
	return Bad("data-dir", fmt.Errorf("%w: give a directory that this user can write to", err))
}
