// Package wire holds the records as users see them, where the API, printed rows and the history must agree on names,
// rounding and what is unknown. The API gives each type the same name.
package wire
