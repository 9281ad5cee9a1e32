// A stand-in for librtlsdr.so.0: one R820T dongle, paced in real time. Without
// STANDIN_IQ, each sample's two bytes hold its position divided by 256.
// With a file "air" it plays that instead. Controls: rtlsdr (attached), second (two attached), stall, busy, nolock,
// barred (no permission), v4 (a Blog V4), v4aware (the library is 2.0.2, not 0.6.0), amplify (the air follows the gain),
// lossy (every other buffer is lost on USB), slip (one byte is lost).
#include <stdatomic.h>
#include <string.h>
#include "standin.h"
#include "air.h"

enum { kept_tunings = 64 };

typedef struct {
	uint32_t index;
	_Atomic uint32_t rate, center;
	atomic_int ppm, gain, reading, cancelled;
	// The latest centres, and when each was asked for.
	struct { double at_s; uint32_t hz; } tunings[kept_tunings];
	atomic_int tuned;
} dongle;

// The RTL2832U's filter is 7 dB down at the span's edge, so what lies just beyond comes in as an alias.
static double response(double offset, double rate) { return skirt(offset, 0.4 * rate, 0.7 * rate); }

// A tuner's steps are only near their nominal size.
static double true_gain_db(int tenths) { return 0.09 * tenths + 0.8 * sin(tenths); }

// receive makes count samples from position on, the first of which is taken at time_s. tuning is the one in force.
static void receive(air *a, dongle *d, int *tuning, int64_t position, double time_s, unsigned char *buf, int count) {
	const int usual_gain = 328;
	front_end f = {0, d->rate ? d->rate : 2048000, 3, 1, response};
	if (is_set("amplify")) f.noise *= pow(10, (true_gain_db(d->gain) - true_gain_db(usual_gain)) / 20);
	for (int done = 0; done < count; done += run) {
		while (*tuning + 1 < d->tuned && d->tunings[(*tuning + 1) % kept_tunings].at_s + a->delay_s <= time_s + done / f.rate) ++*tuning;
		float out[2 * run];
		f.center = d->tunings[*tuning % kept_tunings].hz;
		hear(a, f, position + done, out);
		for (int i = 0; i < 2 * run; i++) {
			// The converter's own noise dithers its steps.
			double v = 127.9 + out[i] + (f.noise < 1 ? 0.5 * gauss(&a->noise) : 0);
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
	// The strings are read from the open device.
	if (is_set("barred")) return -3;
	if (maker) strcpy(maker, is_set("v4") ? "RTLSDRBlog" : "Realtek");
	if (product) strcpy(product, is_set("v4") ? "Blog V4" : "RTL2838UHIDIR");
	if (serial) sprintf(serial, "%08u", index + 1);
	return 0;
}

int rtlsdr_get_index_by_serial(const char *serial) {
	int index = atoi(serial) - 1;
	return !is_set("barred") && index >= 0 && index < (int)rtlsdr_get_device_count() ? index : -3;
}

int rtlsdr_open(dongle **d, uint32_t index) {
	if (index >= rtlsdr_get_device_count()) return -1;
	if (is_set("barred")) {
		fprintf(stderr, "usb_open error %d\n", -3);
		return -3;
	}
	if (is_set("busy")) {
		fprintf(stderr, "usb_claim_interface error %d\n", -6);
		return -6;
	}
	fprintf(stderr, "Found Rafael Micro %s tuner\n", is_set("v4") ? "R828D" : "R820T");
	if (is_set("v4") && is_set("v4aware")) fprintf(stderr, "RTL-SDR Blog V4 Detected\n");
	*d = calloc(1, sizeof **d);
	return note("open %u", (*d)->index = index);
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
int rtlsdr_get_tuner_type(dongle *d) { return is_set("v4") ? 6 : 5; }
int rtlsdr_set_tuner_gain_mode(dongle *d, int manual) { return note("agc %d", !manual); }
int rtlsdr_set_agc_mode(dongle *d, int on) { return note("digital_agc %d", on); }
int rtlsdr_set_bias_tee(dongle *d, int on) { return note("bias_tee %d", on); }
int rtlsdr_set_direct_sampling(dongle *d, int on) { return note("direct_sampling %d", on); }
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
	air a = {0};
	int on_air = read_air(&a), tuning = d->tuned ? d->tuned - 1 : 0, slipped = 0;
	d->cancelled = 0;
	d->reading = 1;
	double due_s = now_s();
	for (int64_t offset = 0; !d->cancelled && d->index < rtlsdr_get_device_count(); offset += size) {
		double first_s = due_s;
		wait_until(due_s += size / 2.0 / (d->rate ? d->rate : 2048000));
		if (is_set("stall") || (is_set("lossy") && offset / size % 2)) continue;
		if (on_air) receive(&a, d, &tuning, offset / 2, first_s, buf, size / 2);
		else if (iq) play(iq, offset, buf, size);
		else for (uint32_t i = 0; i < size; i++) buf[i] = (offset + i) >> (i & 1 ? 17 : 9);
		int lost = !slipped && is_set("slip");
		slipped |= lost;
		deliver(buf + lost, size - lost, context);
	}
	d->reading = 0;
	if (iq) fclose(iq);
	free(a.speech);
	free(buf);
	return 0;
}
