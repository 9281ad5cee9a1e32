// Package level turns a radio's dBFS into levels that do not depend on its gain.
//
// In go a radio's gain and, if it has been calibrated, a Table of the power that fills its converter. Out comes a Scale.
// That refers every level to one reference gain and, only with a table, gives dBm and dBµV/m:
//
//	dBm    = dBFS + full scale in dBm + cable loss
//	dBµV/m = dBm + 107 + antenna factor
package level
