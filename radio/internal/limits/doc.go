// Package limits checks a tuning or a gain against what a radio offers, so that every source refuses in the same words.
package limits
