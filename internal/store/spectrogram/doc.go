// Package spectrogram keeps the mean and the peak of the power spectral density on disk, and reads any part of it back.
//
// # Cells
//
// A cell's mean is that of the linear density over the time that was observed in it. Its peak is the highest mean over
// one slice of about 20 ms. Both are stored in steps of 0.5 dB. Rows begin at multiples of their step since 1970 in UTC,
// and bins are centred on multiples of their width, which divides 8.33 kHz an odd number of times. A channel's carrier
// therefore lies in the middle of a bin, and fine bins nest in coarse ones.
//
// A tile holds some rows of one tuning, each with the time that it was observed for. What lies in no tile was not
// observed. Tiles may overlap, as after a step of the clock, and are then averaged by their observed time.
//
// # Files
//
// A series is a directory: one for all live radios or scenes, and one for each recording. Each of its six tiers has one
// open file, to which records of tiles are appended. A record of the finest tier is a batch of 50 s. When a file is
// full it is folded into one record of the next tier, and sealed by a name that gives its extent. A view reads one
// tier, and the open files of the finer ones for what has not been folded yet, so every tier is as fresh as the finest.
//
// Files are numbered in the order of their making, and evicted in that order. No date decides what is deleted.
// There is no index and no state but the files, so a reader needs no lock and no right to write, and an analysis can
// write its own series beside a daemon. record.go and plane.go describe the bytes.
package spectrogram
