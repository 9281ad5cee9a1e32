// Package rows prints a command's results as a table, CSV or JSON lines, so that every command
// formats and escapes values alike. It writes and sorts any number of rows in bounded memory.
package rows
