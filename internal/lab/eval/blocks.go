package eval

import (
	"context"
	"errors"
	"io"

	"sensed/dsp/iq"
	"sensed/radio"
)

// BlockBytes stay in the CPU's cache while every sensor takes them.
const BlockBytes = 256 << 10

// EachBlock reads a source to its end, in blocks of up to sizeBytes.
func EachBlock(ctx context.Context, source radio.Source, sizeBytes int, use func(iq.Block) error) error {
	for buf := make([]byte, sizeBytes); ; {
		block, err := source.Read(ctx, buf)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if err := use(block); err != nil {
			return err
		}
	}
}
