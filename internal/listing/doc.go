// Package listing gives the columns of each kind of record, for the commands that print them and for the evidence bundle.
//
// A format is that of rows.Flags. A new column goes last, so that a script that counts columns finds the rest in their places.
package listing
