#include <fftw3.h>
#include <stdbool.h>
#include <stdint.h>

// A frame is split into ROWS shorter transforms, LANES samples at a time.
// ROW_GAP floats keep the rows from competing for the same cache sets.
enum { ROWS = 8, LANES = 16, ROW_GAP = 48 };

// weights serves LANES neighbouring columns of a frame that is laid out in ROWS rows.
typedef struct {
	float window[ROWS][LANES];
	// The twiddle factor of row 1. Those of the others are its powers.
	float turn_re[LANES], turn_im[LANES];
} weights;

// Laid out as Frame in batch.go.
typedef struct {
	float log2_power;
	int32_t clipped;
	bool skip;
} frame;

void run_batch(fftwf_plan plan, int n, float *rows, float *out, const weights *table, int format,
               const uint8_t *samples, frame *frames, int from, int to, float *sum, uint32_t *bins, int stride);
void gather_sums(float *total, float *sums, int parts, int n);
