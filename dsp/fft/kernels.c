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

// Adding HALF rounds a float to its top 16 bits.
enum { HALF = 0x8000 };

// Samples come straight from files, at any alignment.
typedef int16_t any_int16 __attribute__((aligned(1), may_alias));
typedef int32_t any_int32 __attribute__((aligned(1), may_alias));
typedef uint32_t any_uint32 __attribute__((may_alias));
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
                  int columns, int format) {
	for (int first = 0; first < columns; first += LANES, table++) {
#pragma GCC ivdep
#pragma GCC unroll 1
		for (int lane = 0; lane < LANES; lane++) {
			int column = first + lane;
			pair x[ROWS], y[ROWS], turn[ROWS];
#pragma GCC unroll 8
			for (int r = 0; r < ROWS; r++) {
				pair v = read_sample(samples, r * columns + column, format);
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
	KERNEL int name(float *rows, const uint8_t *samples, const weights *table, int n) {      \
		split(rows, samples, table, n / ROWS, format);                                         \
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
__attribute__((target("avx2"))) static uint32_t add_power_avx2(float *sum, any_uint32 *packed, const float *x, int n) {
	__v8su logs = {0};
	for (int k = 0; k < n; k += 8) {
		__m256 low = _mm256_loadu2_m128(x + 2 * k + 8, x + 2 * k), high = _mm256_loadu2_m128(x + 2 * k + 12, x + 2 * k + 4);
		__m256 re = _mm256_shuffle_ps(low, high, 0x88), im = _mm256_shuffle_ps(low, high, 0xdd), power = re * re + im * im;
		logs += (__v8su)power >> 16;
		_mm256_storeu_ps(sum + k, _mm256_loadu_ps(sum + k) + power);
		_mm256_storeu_si256((__m256i *)(packed + k),
		                    _mm256_blend_epi16((__m256i)(((__v8su)re + HALF) >> 16), (__m256i)((__v8su)im + HALF), 0xaa));
	}
	return logs[0] + logs[1] + logs[2] + logs[3] + logs[4] + logs[5] + logs[6] + logs[7];
}

__attribute__((target("avx2"))) static void interleave_avx2(float *bins, const float *rows, int columns, int apart) {
	for (int k = 0; k < columns; k += 4, bins += 4 * ROWS) {
		__m256 v[4];
		for (int r = 0; r < 4; r++) v[r] = _mm256_loadu2_m128(rows + (r + 4) * apart + k, rows + r * apart + k);
		__m256 a = _mm256_unpacklo_ps(v[0], v[1]), b = _mm256_unpacklo_ps(v[2], v[3]);
		__m256 c = _mm256_unpackhi_ps(v[0], v[1]), d = _mm256_unpackhi_ps(v[2], v[3]);
		// These stores go past the cache, since few of the bins will ever be read.
		_mm256_stream_ps(bins, _mm256_shuffle_ps(a, b, 0x44)), _mm256_stream_ps(bins + 8, _mm256_shuffle_ps(a, b, 0xee));
		_mm256_stream_ps(bins + 16, _mm256_shuffle_ps(c, d, 0x44)), _mm256_stream_ps(bins + 24, _mm256_shuffle_ps(c, d, 0xee));
	}
}
#endif

INLINE uint32_t bits_of(float x) {
	uint32_t bits;
	memcpy(&bits, &x, sizeof bits);
	return bits;
}

// add_power also packs a row's bins, as Pack in packed.go does.
static uint32_t add_power(float *restrict sum, any_uint32 *restrict packed, const float *restrict x, int n) {
#if X86_GLIBC
	if (__builtin_cpu_supports("avx2")) return add_power_avx2(sum, packed, x, n);
#endif
	uint32_t logs = 0;
	for (int k = 0; k < n; k++) {
		float re = x[2 * k], im = x[2 * k + 1], power = re * re + im * im;
		sum[k] += power;
		logs += bits_of(power) >> 16;
		packed[k] = (bits_of(re) + HALF) >> 16 | ((bits_of(im) + HALF) & 0xffff0000u);
	}
	return logs;
}

// interleave puts the packed bins in order of frequency, so that a channel's share a cache line.
static void interleave(any_uint32 *restrict bins, const any_uint32 *restrict rows, int columns, int apart) {
#if X86_GLIBC
	if (__builtin_cpu_supports("avx2")) return interleave_avx2((float *)bins, (const float *)rows, columns, apart);
#endif
	for (int k = 0; k < columns; k++)
#pragma GCC unroll 8
		for (int r = 0; r < ROWS; r++) bins[k * ROWS + r] = rows[r * apart + k];
}

static int split_frame(float *rows, const uint8_t *samples, int first, const weights *table, int n, int format) {
	switch (format) {
	case CU8:
		return split_cu8(rows, samples + 2 * first, table, n);
	case CS8:
		return split_cs8(rows, samples + 2 * first, table, n);
	case CS16:
		return split_cs16(rows, samples + 4 * first, table, n);
	default: {
		int clipped = split_cf32(rows, samples + 8 * first, table, n);
		return clipped && beyond_full_scale((const any_float *)samples + 2 * first + n, n) ? -1 : clipped;
	}
	}
}

// run_batch leaves sum in the order of the rows. out has room for one row's bins.
void run_batch(fftwf_plan plan, int n, float *rows, float *out, const weights *table, int format,
               const uint8_t *samples, frame *frames, int from, int to, float *sum, uint32_t *bins, int stride) {
	const int columns = n / ROWS, apart = 2 * columns + ROW_GAP;
	memset(sum, 0, n * sizeof *sum);
	for (int f = from; f < to; f++) {
		uint32_t *packed = bins + (size_t)f * stride;
		if (frames[f].skip) {
			memset(packed, 0, n * sizeof *packed);
			continue;
		}
		frames[f].clipped = split_frame(rows, samples, f * (n / 2), table, n, format);
		uint64_t logs = 0;
		for (int r = 0; r < ROWS; r++) {
			fftwf_execute_dft(plan, (fftwf_complex *)(rows + r * apart), (fftwf_complex *)out);
			logs += add_power(sum + r * columns, (any_uint32 *)(rows + r * apart), out, columns);
		}
		interleave(packed, (any_uint32 *)rows, columns, apart);
		frames[f].log2_power = (float)logs / (128.0f * n);
	}
#if X86_GLIBC
	// Another core may read the streamed bins next.
	_mm_sfence();
#endif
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
