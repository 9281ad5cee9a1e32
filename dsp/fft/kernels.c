//go:build cgo

// The vectorised twin of batch_plain.go. The loops are shaped for the
// compiler's vectoriser: AVX2 or SSE2 as the CPU allows, NEON on arm64.
//
// The pass that converts and windows a frame also does the transform's first,
// radix-8 step. That leaves FFTW eight rows that each fit in the cache, and
// row r yields the bins r, r+8, r+16 and so on.
#include "kernels.h"

#include <math.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GLIBC__)
#include <immintrin.h>
#define X86_GLIBC 1
#define KERNEL __attribute__((target_clones("avx2", "default"))) static
#else
#define KERNEL static
#endif
#define INLINE __attribute__((always_inline)) static inline

enum { CU8, CS8, CS16, CF32 };
enum { TAP_BINS = 16 };

// Samples come straight from files, at any alignment.
typedef int16_t any_int16 __attribute__((aligned(1), may_alias));
typedef int32_t any_int32 __attribute__((aligned(1), may_alias));
typedef float any_float __attribute__((aligned(1), may_alias));

typedef struct {
	float re, im;
} pair;

INLINE pair add(pair a, pair b) { return (pair){a.re + b.re, a.im + b.im}; }
INLINE pair sub(pair a, pair b) { return (pair){a.re - b.re, a.im - b.im}; }
INLINE pair mul(pair a, pair b) { return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
INLINE pair quarter_turn(pair a) { return (pair){a.im, -a.re}; }
INLINE pair eighth_turn(pair a) { return (pair){(a.re + a.im) * 0.70710678f, (a.im - a.re) * 0.70710678f}; }

// Reading I and Q as one integer spares the vectoriser its shuffles.
INLINE pair read_sample(const uint8_t *samples, int i, int format) {
	int32_t both;
	switch (format) {
	case CU8:
		both = ((const any_int16 *)samples)[i];
		return (pair){(both & 255) - 127.4f, (both >> 8 & 255) - 127.4f};
	case CS8:
		both = ((const any_int16 *)samples)[i];
		return (pair){(int32_t)((uint32_t)both << 24) >> 24, both >> 8};
	case CS16:
		both = ((const any_int32 *)samples)[i];
		return (pair){(int32_t)((uint32_t)both << 16) >> 16, both >> 16};
	default:
		return (pair){((const any_float *)samples)[2 * i], ((const any_float *)samples)[2 * i + 1]};
	}
}

INLINE void transform4(pair *y, pair a, pair b, pair c, pair d) {
	pair even = add(a, c), odd = add(b, d), across = sub(a, c), turned = quarter_turn(sub(b, d));
	y[0] = add(even, odd), y[2] = add(across, turned), y[4] = sub(even, odd), y[6] = sub(across, turned);
}

INLINE void split(float *restrict rows, const uint8_t *restrict samples, const weights *restrict table,
                  int columns, int format, bool cancel, pair image) {
	for (int first = 0; first < columns; first += LANES, table++) {
#pragma GCC ivdep
#pragma GCC unroll 1
		for (int lane = 0; lane < LANES; lane++) {
			int column = first + lane;
			pair x[ROWS], y[ROWS], turn[ROWS];
#pragma GCC unroll 8
			for (int r = 0; r < ROWS; r++) {
				pair v = read_sample(samples, r * columns + column, format);
				if (cancel) v = sub(v, mul(image, (pair){v.re, -v.im}));
				x[r] = (pair){v.re * table->window[r][lane], v.im * table->window[r][lane]};
			}
			transform4(y, add(x[0], x[4]), add(x[1], x[5]), add(x[2], x[6]), add(x[3], x[7]));
			transform4(y + 1, sub(x[0], x[4]), eighth_turn(sub(x[1], x[5])), quarter_turn(sub(x[2], x[6])),
			           quarter_turn(eighth_turn(sub(x[3], x[7]))));
			turn[1] = (pair){table->turn_re[lane], table->turn_im[lane]};
#pragma GCC unroll 8
			for (int r = 0; r < ROWS; r++) {
				if (r > 1) turn[r] = mul(turn[r / 2], turn[r - r / 2]);
				pair v = r > 0 ? mul(y[r], turn[r]) : y[0];
				float *row = rows + r * (2 * columns + ROW_GAP);
				row[2 * column] = v.re, row[2 * column + 1] = v.im;
			}
		}
	}
}

// Each kernel splits a frame of n samples, and counts the clipped values in its second half.
#define SPLIT_KERNEL(name, format, type, counter, clipped)                                     \
	KERNEL int name(float *rows, const uint8_t *samples, const weights *table, int n, pair image) { \
		if (image.re != 0 || image.im != 0)                                                    \
			split(rows, samples, table, n / ROWS, format, true, image);                        \
		else                                                                                   \
			split(rows, samples, table, n / ROWS, format, false, image);                       \
		int total = 0;                                                                         \
		for (int at = n; at < 2 * n; at += 16384) {                                            \
			counter count = 0;                                                                 \
			int end = at + 16384 < 2 * n ? at + 16384 : 2 * n;                                 \
			for (int i = at; i < end; i++) {                                                   \
				type v = ((const type *)samples)[i];                                           \
				count += clipped;                                                              \
			}                                                                                  \
			total += count;                                                                    \
		}                                                                                      \
		return total;                                                                          \
	}

SPLIT_KERNEL(split_cu8, CU8, uint8_t, uint16_t, (uint8_t)(v + 1) < 2)
SPLIT_KERNEL(split_cs8, CS8, int8_t, uint16_t, (uint8_t)(v + 129) < 3)
SPLIT_KERNEL(split_cs16, CS16, any_int16, uint16_t, (v >= 32500) | (v <= -32500))
SPLIT_KERNEL(split_cf32, CF32, any_float, int, fabsf(v) >= 0.99f)

KERNEL int beyond_full_scale(const any_float *src, int count) {
	int beyond = 0;
	for (int i = 0; i < count; i++) beyond |= fabsf(src[i]) > 1.01f;
	return beyond;
}

#if X86_GLIBC
// The vectoriser spends twice as long on parting I from Q.
__attribute__((target("avx2"))) static uint32_t add_power_avx2(float *sum, const float *x, int n) {
	__v8su logs = {0};
	for (int k = 0; k < n; k += 8) {
		__m256 low = _mm256_loadu_ps(x + 2 * k), high = _mm256_loadu_ps(x + 2 * k + 8);
		low *= low, high *= high;
		__m256 mixed = _mm256_shuffle_ps(low, high, 0x88) + _mm256_shuffle_ps(low, high, 0xdd);
		logs += (__v8su)mixed >> 16;
		_mm256_storeu_ps(sum + k, _mm256_loadu_ps(sum + k) + (__m256)_mm256_permute4x64_pd((__m256d)mixed, 0xd8));
	}
	return logs[0] + logs[1] + logs[2] + logs[3] + logs[4] + logs[5] + logs[6] + logs[7];
}
#endif

static uint32_t add_power(float *restrict sum, const float *restrict x, int n) {
#if X86_GLIBC
	if (__builtin_cpu_supports("avx2")) return add_power_avx2(sum, x, n);
#endif
	uint32_t logs = 0;
	for (int k = 0; k < n; k++) {
		float power = x[2 * k] * x[2 * k] + x[2 * k + 1] * x[2 * k + 1];
		uint32_t bits;
		memcpy(&bits, &power, sizeof bits);
		sum[k] += power;
		logs += bits >> 16;
	}
	return logs;
}

static int split_frame(float *rows, const uint8_t *samples, int first, const weights *table, int n,
                       int format, pair image) {
	switch (format) {
	case CU8:
		return split_cu8(rows, samples + 2 * first, table, n, image);
	case CS8:
		return split_cs8(rows, samples + 2 * first, table, n, image);
	case CS16:
		return split_cs16(rows, samples + 4 * first, table, n, image);
	default: {
		int clipped = split_cf32(rows, samples + 8 * first, table, n, image);
		return clipped && beyond_full_scale((const any_float *)samples + 2 * first + n, n) ? -1 : clipped;
	}
	}
}

// run_batch leaves sum in the order of the rows.
void run_batch(fftwf_plan plan, int n, float *rows, float *out, const weights *table, int format,
               const uint8_t *samples, float image_re, float image_im, frame *frames, int frame_count,
               int from, int to, float *sum, const int32_t *tap_starts, int tap_count, float *taps) {
	const int columns = n / ROWS;
	memset(sum, 0, n * sizeof *sum);
	for (int f = from; f < to; f++) {
		pair *tap = (pair *)taps + f * TAP_BINS;
		if (frames[f].skip) {
			for (int t = 0; t < tap_count; t++) memset(tap + t * frame_count * TAP_BINS, 0, TAP_BINS * sizeof *tap);
			continue;
		}
		frames[f].clipped = split_frame(rows, samples, f * (n / 2), table, n, format, (pair){image_re, image_im});
		uint64_t logs = 0;
		for (int r = 0; r < ROWS; r++) {
			fftwf_execute_dft(plan, (fftwf_complex *)(rows + r * (2 * columns + ROW_GAP)), (fftwf_complex *)out);
			logs += add_power(sum + r * columns, out, columns);
			for (int t = 0; t < tap_count; t++) {
				unsigned at = (r - tap_starts[t]) & (ROWS - 1);
				const pair *bin = (const pair *)out + (tap_starts[t] + at) / ROWS;
				pair *dst = tap + t * frame_count * TAP_BINS + at;
				for (int i = 0; i < TAP_BINS / ROWS; i++) dst[i * ROWS] = bin[i];
			}
		}
		frames[f].log2_power = (float)logs / (128.0f * n);
	}
}

KERNEL void gather(float *restrict total, float *restrict sums, int parts, int n) {
	for (int part = 1; part < parts; part++)
#pragma GCC ivdep
		for (int i = 0; i < n; i++) sums[i] += sums[part * n + i];
	const int columns = n / ROWS;
	for (int k = 0; k < columns; k++)
#pragma GCC unroll 8
		for (int r = 0; r < ROWS; r++) total[k * ROWS + r] = sums[r * columns + k];
}

void gather_sums(float *total, float *sums, int parts, int n) { gather(total, sums, parts, n); }
