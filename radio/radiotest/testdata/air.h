// What the stand-in radios hear. The file "air" holds the retune delay in seconds, and then a line for each AM station:
// frequency, C/N0, first key-up, length of a call (0 for ever), time between key-ups, and depth (0 for a bare carrier).
// They speak the floats in the file "speech".
#include <math.h>

enum { max_stations = 64, speech_rate = 48000, speech_samples = 4 * speech_rate, run = 256 };

typedef struct { double hz, cn0_dbhz, start_s, call_s, period_s, depth; } station;

typedef struct {
	double delay_s;
	station stations[max_stations];
	int count;
	uint64_t noise;
	// speech is the envelope of a call, whose carrier is 1.
	float *speech;
} air;

// front_end says how the air reaches the converter.
typedef struct {
	double center, rate;
	// noise is the deviation of I and of Q, in steps. signal is the share of each carrier's amplitude that gets in.
	double noise, signal;
	// response is the filter's amplitude at some distance from the centre. What it passes beyond the span becomes an alias.
	double (*response)(double offset, double rate);
} front_end;

static int read_air(air *a) {
	char path[4096];
	FILE *file = fopen(control_path(path, "air"), "r");
	if (!file) return 0;
	int found = fscanf(file, "%lf", &a->delay_s) == 1;
	for (station *s = a->stations; a->count < max_stations &&
		fscanf(file, "%lf %lf %lf %lf %lf %lf", &s->hz, &s->cn0_dbhz, &s->start_s, &s->call_s, &s->period_s, &s->depth) == 6; s++) a->count++;
	fclose(file);
	if (!found || !(file = fopen(control_path(path, "speech"), "r"))) return 0;
	a->speech = (float *)calloc(speech_samples, sizeof *a->speech);
	found = fread(a->speech, sizeof *a->speech, speech_samples, file) == speech_samples;
	fclose(file);
	return found;
}

// gauss has a variance of 1: it is the sum of eight random bytes.
static float gauss(uint64_t *state) {
	uint64_t x = *state += 0x9e3779b97f4a7c15;
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	x ^= x >> 31;
	x = (x & 0x00ff00ff00ff00ff) + (x >> 8 & 0x00ff00ff00ff00ff);
	return ((int)(x * 0x0001000100010001 >> 48) - 1020) / 209.0f;
}

// skirt is flat up to pass, and falls by 60 dB on the way to stop.
static double skirt(double offset, double pass, double stop) {
	return fabs(offset) >= stop ? 0 : pow(10, -3 * pow(fmax(0, fabs(offset) - pass) / (stop - pass), 2));
}

// hear makes a run of samples, I and Q in turn, from position on.
static void hear(air *a, front_end f, int64_t position, float *out) {
	const double ramp_s = 0.005, t = position / f.rate;
	for (int i = 0; i < 2 * run; i++) out[i] = f.noise * gauss(&a->noise);
	for (int n = 0; n < a->count; n++) {
		const station *s = &a->stations[n];
		double offset = s->hz - f.center, into_s = s->period_s ? fmod(t - s->start_s, s->period_s) : t - s->start_s;
		double keyed = fmin(1, fmin(s->start_s ? into_s / ramp_s : 1, s->call_s ? (s->call_s - into_s) / ramp_s : 1));
		double level = keyed * f.signal * f.response(offset, f.rate) * f.noise * sqrt(2 * pow(10, s->cn0_dbhz / 10) / f.rate);
		if (level <= 0) continue;
		double turn = 2 * M_PI * offset, re = level * cos(turn * t), im = level * sin(turn * t), c = cos(turn / f.rate), q = sin(turn / f.rate);
		// Each station is at another place in the speech.
		double at = (t + 0.57 * n) * speech_rate, step = speech_rate / f.rate;
		for (int i = 0; i < run; i++, at += step) {
			int64_t k = at;
			float before = a->speech[k % speech_samples], after = a->speech[(k + 1) % speech_samples];
			double envelope = 1 + s->depth * (before + (at - k) * (after - before) - 1), next = re * c - im * q;
			out[2 * i] += re * envelope, out[2 * i + 1] += im * envelope;
			im = re * q + im * c, re = next;
		}
	}
}
