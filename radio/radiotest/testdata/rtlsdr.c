// A stand-in for librtlsdr.so.0: one R820T dongle, paced in real time. Without
// STANDIN_IQ, each sample's two bytes hold its position divided by 256.
// Controls: rtlsdr (attached), second (two attached), stall, busy, nolock.
// With a file "air" it plays that instead: the retune delay in seconds, then the
// frequency and C/N0 of each AM station. They speak the floats in the file "speech".
#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include "standin.h"

enum { kept_tunings = 64, max_stations = 64, speech_rate = 48000, speech_samples = 4 * speech_rate };

typedef struct {
	_Atomic uint32_t rate, center;
	atomic_int ppm, gain, reading, cancelled;
	// The latest centres, and when each was asked for.
	struct { double at_s; uint32_t hz; } tunings[kept_tunings];
	atomic_int tuned;
} dongle;

typedef struct {
	double delay_s, hz[max_stations], cn0_dbhz[max_stations];
	int stations, tuning;
	uint64_t noise;
	// speech is the envelope of a call, whose carrier is 1.
	float *speech;
} air;

static int read_air(air *a) {
	char path[4096];
	FILE *file = fopen(control_path(path, "air"), "r");
	if (!file) return 0;
	int found = fscanf(file, "%lf", &a->delay_s) == 1;
	while (a->stations < max_stations && fscanf(file, "%lf %lf", &a->hz[a->stations], &a->cn0_dbhz[a->stations]) == 2) a->stations++;
	fclose(file);
	if (!found || !(file = fopen(control_path(path, "speech"), "r"))) return 0;
	a->speech = calloc(speech_samples, sizeof *a->speech);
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

// hear makes count samples from position on, the first of which is taken at time_s.
static void hear(air *a, dongle *d, int64_t position, double time_s, unsigned char *buf, int count) {
	enum { run = 256 };
	const double noise_steps = 3, rate = d->rate ? d->rate : 2048000;
	for (int done = 0; done < count; done += run) {
		while (a->tuning + 1 < d->tuned && d->tunings[(a->tuning + 1) % kept_tunings].at_s + a->delay_s <= time_s + done / rate) a->tuning++;
		double complex sum[run] = {0};
		double t = (position + done) / rate;
		for (int s = 0; s < a->stations; s++) {
			double offset = a->hz[s] - d->tunings[a->tuning % kept_tunings].hz;
			if (fabs(offset) > rate / 2) continue;
			double level = noise_steps * sqrt(2 * pow(10, a->cn0_dbhz[s] / 10) / rate);
			double complex carrier = level * cexp(2 * I * M_PI * offset * t), step = cexp(2 * I * M_PI * offset / rate);
			// Each station is at another place in the speech.
			double at = (t + 0.57 * s) * speech_rate;
			for (int i = 0; i < run; i++, carrier *= step, at += speech_rate / rate) {
				int64_t n = at;
				float before = a->speech[n % speech_samples], after = a->speech[(n + 1) % speech_samples];
				sum[i] += carrier * (before + (at - n) * (after - before));
			}
		}
		for (int i = 0; i < 2 * run; i++) {
			double v = 127.9 + ((double *)sum)[i] + noise_steps * gauss(&a->noise);
			buf[2 * done + i] = v < 0 ? 0 : v > 255 ? 255 : v;
		}
	}
}

static const int gains[] = {0, 9, 14, 27, 37, 77, 87, 125, 144, 157, 166, 197, 207, 229, 254,
	280, 297, 328, 338, 364, 372, 386, 402, 421, 434, 439, 445, 480, 496};
enum { gain_count = sizeof gains / sizeof *gains };

uint32_t rtlsdr_get_device_count(void) { return is_set("rtlsdr") ? 1 + is_set("second") : 0; }
const char *rtlsdr_get_device_name(uint32_t index) { return "Generic RTL2832U OEM"; }

int rtlsdr_get_device_usb_strings(uint32_t index, char *maker, char *product, char *serial) {
	if (maker) strcpy(maker, "Realtek");
	if (product) strcpy(product, "RTL2838UHIDIR");
	if (serial) sprintf(serial, "%08u", index + 1);
	return 0;
}

int rtlsdr_get_index_by_serial(const char *serial) {
	int index = atoi(serial) - 1;
	return index >= 0 && index < (int)rtlsdr_get_device_count() ? index : -3;
}

int rtlsdr_open(dongle **d, uint32_t index) {
	if (index >= rtlsdr_get_device_count()) return -1;
	if (is_set("busy")) {
		fprintf(stderr, "usb_claim_interface error %d\n", -6);
		return -6;
	}
	fprintf(stderr, "Found Rafael Micro R820T tuner\n");
	*d = calloc(1, sizeof **d);
	return note("open %u", index);
}

int rtlsdr_close(dongle *d) {
	free(d);
	return note("close");
}

int rtlsdr_set_center_freq(dongle *d, uint32_t hz) {
	if (hz < 24000000 || hz > 1766000000 || is_set("nolock")) fprintf(stderr, "[R82XX] PLL not locked!\n");
	d->tunings[d->tuned % kept_tunings].at_s = now_s();
	d->tunings[d->tuned % kept_tunings].hz = hz;
	d->tuned++;
	return note("center %u", d->center = hz);
}

int rtlsdr_set_sample_rate(dongle *d, uint32_t hz) {
	if (hz <= 225000 || hz > 3200000 || (hz > 300000 && hz <= 900000)) {
		fprintf(stderr, "Invalid sample rate: %u Hz\n", hz);
		return -22;
	}
	if (!d->center) fprintf(stderr, "[R82XX] PLL not locked!\n");
	return note("rate %u", d->rate = hz);
}

int rtlsdr_set_freq_correction(dongle *d, int ppm) { return ppm == d->ppm ? -2 : note("ppm %d", d->ppm = ppm); }

int rtlsdr_get_tuner_gains(dongle *d, int *list) {
	if (list) memcpy(list, gains, sizeof gains);
	return gain_count;
}

// Like the tuner, this takes the first step that reaches the request.
int rtlsdr_set_tuner_gain(dongle *d, int tenths) {
	int i = 0;
	while (i < gain_count - 1 && gains[i] < tenths) i++;
	return note("gain %g", (d->gain = gains[i]) / 10.0);
}

uint32_t rtlsdr_get_center_freq(dongle *d) { return d->center; }
uint32_t rtlsdr_get_sample_rate(dongle *d) { return d->rate; }
int rtlsdr_get_freq_correction(dongle *d) { return d->ppm; }
int rtlsdr_get_tuner_gain(dongle *d) { return d->gain; }
int rtlsdr_get_tuner_type(dongle *d) { return 5; }
int rtlsdr_set_tuner_gain_mode(dongle *d, int manual) { return note("agc %d", !manual); }
int rtlsdr_set_agc_mode(dongle *d, int on) { return note("digital_agc %d", on); }
int rtlsdr_set_bias_tee(dongle *d, int on) { return note("bias_tee %d", on); }
int rtlsdr_set_direct_sampling(dongle *d, int on) { return 0; }
int rtlsdr_set_offset_tuning(dongle *d, int on) { return 0; }
int rtlsdr_set_testmode(dongle *d, int on) { return 0; }
int rtlsdr_set_tuner_bandwidth(dongle *d, uint32_t hz) { return 0; }
int rtlsdr_set_tuner_if_gain(dongle *d, int stage, int gain) { return 0; }
int rtlsdr_set_xtal_freq(dongle *d, uint32_t rtl_hz, uint32_t tuner_hz) { return 0; }
int rtlsdr_reset_buffer(dongle *d) { return 0; }

// As in the real library, a cancel that comes before the read is lost.
int rtlsdr_cancel_async(dongle *d) {
	if (!d->reading) return -2;
	d->cancelled = 1;
	return 0;
}

// Once the dongle is unplugged, this returns and no more samples come.
int rtlsdr_read_async(dongle *d, void (*deliver)(unsigned char *, uint32_t, void *), void *context, uint32_t count, uint32_t size) {
	if (!size || size % 512) size = 262144;
	note("buffer %u", size);
	unsigned char *buf = malloc(size);
	FILE *iq = open_iq();
	air a = {.tuning = d->tuned ? d->tuned - 1 : 0};
	int on_air = read_air(&a);
	d->cancelled = 0;
	d->reading = 1;
	double due_s = now_s();
	for (int64_t offset = 0; !d->cancelled && is_set("rtlsdr"); offset += size) {
		double first_s = due_s;
		wait_until(due_s += size / 2.0 / (d->rate ? d->rate : 2048000));
		if (is_set("stall")) continue;
		if (on_air) hear(&a, d, offset / 2, first_s, buf, size / 2);
		else if (iq) play(iq, offset, buf, size);
		else for (uint32_t i = 0; i < size; i++) buf[i] = (offset + i) >> (i & 1 ? 17 : 9);
		deliver(buf, size, context);
	}
	d->reading = 0;
	if (iq) fclose(iq);
	free(a.speech);
	free(buf);
	return 0;
}
