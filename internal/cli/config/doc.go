// Package config reads a TOML file of settings into a command's flags, so that each setting is
// declared, parsed and checked once. A bad value is reported by its flag, or by its key and line.
package config
