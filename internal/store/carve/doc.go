// Package carve reads the records of a damaged SQLite database, page by page, without following its b-trees.
// It does what SQLite's recovery extension does, which modernc's build leaves out.
//
// The layout is that of https://sqlite.org/fileformat2.html, for a file in UTF-8 with auto-vacuum and no reserved bytes.
// Nothing in the file is trusted, not even its header, so the caller gives the size of a page.
package carve
