// Package reserve keeps some of a disk free for the history, so that a full disk costs spectrogram and clips before it costs calls.
//
// The other stores claim room before they write, and give up their oldest data when the reserve is short, whoever has
// filled the disk.
package reserve
