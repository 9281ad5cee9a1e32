// Package evidence makes one zip of all that is stored about a channel in a period, for someone who has never seen sensed.
//
// Prepare finds out whether there is anything to tell, before a byte is sent. Write then streams the files. The summary comes
// last and is counted from the rows as they pass, so the two agree even while a daemon adds to the history.
//
// Nothing is written while the history is being read: each read fills a buffer of bounded size, and gives back its connection
// and its turn. A reader that stalls therefore holds up nobody else. The zip's directory is written only if all went well, and no
// program opens a zip without one.
package evidence
